import { compare } from '../engine/analysis/compare/compare.ts';
import { profileOf } from '../engine/analysis/compare/profile.ts';
import { lossesOf } from '../engine/analysis/findings/warnings.ts';
import { Job } from '../engine/query/job.ts';
import type { Column } from '../protocol/analysis.ts';
import {
  type Change,
  type ChangeNode,
  type Comparison,
  describeCoverage,
  formatChange,
  formatGrowth,
} from '../protocol/comparison.ts';
import { withTrace } from './load.ts';
import { printSections, sentences, textTable } from './text-table.ts';

interface Options {
  json?: boolean;
  cache?: boolean;
  failAbove?: number;
  top?: number;
}

const TEXT_ROWS = 10;
const TEXT_CHILDREN = 3;

export async function diff(
  beforePath: string,
  afterPath: string,
  { json, failAbove, top, cache }: Options,
): Promise<void> {
  // One after the other, so that only one trace is in memory.
  const read = (path: string) =>
    withTrace([path], { cache, takesNoRange: true }, async (loaded) => ({
      ...(await profileOf(new Job(), loaded)).profile,
      path,
      losses: lossesOf(loaded.trace),
    }));
  const [before, after] = [await read(beforePath), await read(afterPath)];
  const comparison = compare(before, after);
  const limit = failAbove ?? Number.POSITIVE_INFINITY;
  const regressions = comparison.totals
    .slice(0, 2)
    .filter(({ beforeNs, changeNs }) => changeNs > 0 && 100 * changeNs > limit * beforeNs);
  if (json) {
    const result = {
      ...comparison,
      regressions: failAbove === undefined ? undefined : regressions.map(({ name }) => name),
    };
    process.stdout.write(`${JSON.stringify(result, undefined, 2)}\n`);
  } else {
    print(comparison, top ?? TEXT_ROWS);
  }
  if (failAbove === undefined) return;
  // A run that broke does less work, and must not pass for a faster one.
  for (const { path, losses, entries, breakdown } of [before, after]) {
    if (losses.length) throw new Error(`${path}: it is incomplete, so it cannot be judged: ${losses.join('; ')}`);
    if (!entries.length || (!breakdown && (before.breakdown ?? after.breakdown)))
      throw new Error(`${path}: it has no ${entries.length ? 'device work' : 'slices'} to compare`);
  }
  if (!comparison.coverage.opsAndShapes.matched && !comparison.coverage.kernels.matched)
    throw new Error(`${afterPath}: it has no op or kernel in common with ${beforePath}`);
  const growths = regressions.map((change) => `${change.name.toLowerCase()} ${formatGrowth(change)}`);
  if (growths.length) throw new Error(`${afterPath}: slower by more than ${failAbove}%: ${growths.join(', ')}`);
}

function print({ totals, steps, phases, ops, coverage, setUp }: Comparison, top: number): void {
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
    ['Means for one step and device', table('', totals)],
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
    ['Step by step', table('', steps.length > 1 ? steps.slice(0, top) : [])],
    ['By phase and op', table('', phases.length > 1 ? flatten(phases, [top, TEXT_CHILDREN]) : [])],
    ['By op, input shapes and kernel', table('', flatten(ops, [top, TEXT_CHILDREN, TEXT_CHILDREN]))],
  ]);
}
