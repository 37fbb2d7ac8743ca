import { compare } from '../engine/analysis/compare/compare.ts';
import { Insights } from '../engine/analysis/insights.ts';
import { Job } from '../engine/query/job.ts';
import type { Column } from '../protocol/analysis.ts';
import {
  type Change,
  type ChangeNode,
  type Comparison,
  describeBasis,
  describeCoverage,
  formatChange,
  formatGrowth,
  formatPercentChange,
  numberedSteps,
  type StepChoice,
} from '../protocol/comparison.ts';
import { blaming, fail } from './failure.ts';
import { printJson } from './json-output.ts';
import type { LoadFlags } from './load.ts';
import { withAdvice, withTrace } from './load.ts';
import { printSections, sentences, textTable } from './text-table.ts';

interface Options
  extends Partial<Record<'steps' | 'beforeSteps' | 'afterSteps', StepChoice>>,
    Pick<LoadFlags, 'cache' | 'store' | 'capture' | 'stepBy' | 'peaks'> {
  json?: boolean;
  failAbove?: number;
  regressionStatus?: number;
  top?: number;
}

const TEXT_ROWS = 10;
const TEXT_CHILDREN = 3;

export async function diff(beforePath: string, afterPath: string, options: Options): Promise<void> {
  const { json, failAbove, top, cache, store, capture, stepBy, peaks } = options;
  // One after the other, so that only one trace is in memory.
  const read = (path: string, steps = options.steps) =>
    withTrace(
      [path],
      { cache, store, capture, stepBy, peaks, takesNoRange: true },
      async (loaded) => (await new Insights(loaded).profile(new Job(), steps)).profile,
    );
  const [before, after] = [await read(beforePath, options.beforeSteps), await read(afterPath, options.afterSteps)];
  const comparison = await blaming(
    afterPath,
    withAdvice({ takesNoRange: true }, () => compare(before, after)),
  );
  const limit = failAbove ?? Number.POSITIVE_INFINITY;
  const regressions = comparison.totals
    .slice(0, 2)
    .filter(({ beforeNs, changeNs }) => changeNs > 0 && 100 * changeNs > limit * beforeNs);
  const withPaths = (notes: Comparison['doubts']) =>
    notes.map(({ side, text }) => `${side === 'before' ? beforePath : afterPath}: ${text}`);
  const doubts = withPaths(comparison.doubts);
  const names = failAbove === undefined ? undefined : regressions.map(({ name }) => name);
  if (json) await printJson({ ...comparison, regressions: names });
  else print(comparison, [...doubts, ...withPaths(comparison.warnings)], top ?? TEXT_ROWS);

  if (failAbove === undefined) return;
  if (doubts[0]) return fail(doubts[0]);
  const growths = regressions.map(
    (change) =>
      `${change.name.toLowerCase()} ${formatGrowth(change)}${change.isWithinSpread ? ' (within the spread between steps)' : ''}`,
  );
  if (growths.length)
    fail(`${afterPath}: slower by more than ${failAbove}%: ${growths.join(', ')}`, options.regressionStatus);
}

function print(comparison: Comparison, warnings: string[], top: number): void {
  const { totals, steps, phases, ops, coverage, setUp, figures } = comparison;
  const table = (title: string, changes: Change[]) =>
    textTable(
      [
        { title, type: 'name' },
        ...['Before', 'After', 'Change', ''].map((heading): Column => ({ title: heading, type: 'duration' })),
      ],
      changes.map((change) => [
        change.name,
        change.beforeNs,
        change.afterNs,
        formatChange(change.changeNs),
        formatGrowth(change),
      ]),
    );
  const flatten = (nodes: ChangeNode[], limits: number[], indent = ''): Change[] =>
    nodes
      .slice(0, limits[0] ?? 0)
      .flatMap((node) => [
        { ...node, name: indent + ((node.shortName ?? node.name) || '(none)') },
        ...flatten(node.children, limits.slice(1), `${indent}  `),
      ]);
  const texts = ['Set-up', 'Before', 'After'].map((title): Column => ({ title, type: 'text' }));
  printSections([
    ['Warnings', sentences(warnings)],
    ['Means for one step and device', [...table('', totals), ...sentences(describeBasis(comparison))]],
    [
      'Differences in the set-up',
      textTable(
        texts,
        setUp.map(({ name, before, after }) => [name, before || 'unknown', after || 'unknown']),
      ),
    ],
    [
      'Coverage',
      sentences([
        describeCoverage('Ops with their shapes', coverage.opsAndShapes),
        ...(coverage.kernels.before + coverage.kernels.after
          ? [describeCoverage('Kernel names', coverage.kernels)]
          : []),
      ]),
    ],
    ['Step by step', table('', steps.length > 1 ? numberedSteps(comparison).slice(0, top) : [])],
    ['By phase and op', table('', phases.length > 1 ? flatten(phases, [top, TEXT_CHILDREN]) : [])],
    ['By op, input shapes and kernel', table('', flatten(ops, [top, TEXT_CHILDREN, TEXT_CHILDREN]))],
    ...figures.map(({ title, type, rows }): [string, string[]] => [
      title,
      textTable(
        [{ title: '', type: 'name' }, ...['Before', 'After', 'Change'].map((heading) => ({ title: heading, type }))],
        rows
          .slice(0, top)
          .map(({ name, before, after, changePercent }) => [name, before, after, formatPercentChange(changePercent)]),
      ),
    ]),
  ]);
}
