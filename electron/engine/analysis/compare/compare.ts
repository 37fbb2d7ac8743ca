import type {
  Change,
  ChangeNode,
  Comparison,
  Coverage,
  Entry,
  FigureChanges,
  Measure,
  Profile,
} from '../../../protocol/comparison.ts';
import { PART_KEYS, PARTS } from '../../../protocol/insights.ts';
import { readableName } from '../../dialects/names.ts';
import { itemAt } from '../../model/columns.ts';
import { assertRoomToAnalyse } from '../../model/memory-room.ts';
import { UNATTRIBUTED } from '../devices/causes.ts';
import { percentOf, ROW_BYTES } from '../groups.ts';
import { chooseMeasures } from './choose-measures.ts';

type Level = 'phase' | 'op' | 'shape' | 'kernel';

/** Shared by all who have none, and never added to. */
const NO_ENTRIES: Entry[] = [];
const NO_NODES: ChangeNode[] = [];

const timeOf = (entries: Entry[]) => entries.reduce((sum, { timeNs }) => sum + timeNs, 0);
const countOf = (entries: Entry[]) => Math.round(100 * entries.reduce((sum, { count }) => sum + count, 0)) / 100;

function change(name: string, before: number, after: number): Change {
  const [beforeNs, afterNs] = [Math.round(before), Math.round(after)];
  return { name, beforeNs, afterNs, changeNs: afterNs - beforeNs };
}

/** Both sides' entries that have one key. */
type Sides = [before: Entry[], after: Entry[]];

function pair([before, after]: Sides, keyOf: (entry: Entry) => string): [key: string, sides: Sides][] {
  const first = before[0] ?? after[0];
  const key = first && keyOf(first);
  const hasKey = (entry: Entry) => keyOf(entry) === key;
  // With millions of names, nearly every node has one entry a side, which is not worth a map.
  if (key !== undefined && before.every(hasKey) && after.every(hasKey)) return [[key, [before, after]]];
  const pairs = new Map<string, Sides>();
  for (const side of [0, 1] as const) {
    for (const entry of side ? after : before) {
      const own = keyOf(entry);
      const sides = pairs.get(own) ?? [NO_ENTRIES, NO_ENTRIES];
      if (sides[side].length) sides[side].push(entry);
      else sides[side] = [entry];
      pairs.set(own, sides);
    }
  }
  return [...pairs];
}

/** A level at which nothing has a name, as where shapes were not recorded, is left out. */
function tree(sides: Sides, levels: Level[], depth = 0): ChangeNode[] {
  const level = levels[depth];
  if (!level) return NO_NODES;
  const pairs = pair(sides, (entry) => entry[level]);
  if (pairs.length === 1 && pairs[0]?.[0] === '') return tree(sides, levels, depth + 1);
  return pairs.map(([name, own]) => nodeOf(name, own, level, tree(own, levels, depth + 1))).sort(largestChangeFirst);
}

function nodeOf(name: string, [was, is]: Sides, level: Level, children: ChangeNode[]): ChangeNode {
  const { beforeNs, afterNs, changeNs } = change(name, timeOf(was), timeOf(is));
  const readable = readableName(name);
  const shortName = level === 'kernel' ? (is[0] ?? was[0])?.shortKernel : readable === name ? undefined : readable;
  return { name, beforeNs, afterNs, changeNs, shortName, beforeCount: countOf(was), afterCount: countOf(is), children };
}

const largestChangeFirst = (a: Change, b: Change) =>
  Math.abs(b.changeNs) - Math.abs(a.changeNs) || b.afterNs - a.afterNs;

function coverage(before: Entry[], after: Entry[], keyOf: (entry: Entry) => string): Coverage {
  const [was, is] = [before, after].map((entries) => new Set(entries.map(keyOf).filter(Boolean))) as [
    Set<string>,
    Set<string>,
  ];
  const percent = (entries: Entry[], others: Set<string>) =>
    percentOf(timeOf(entries.filter((entry) => others.has(keyOf(entry)))), timeOf(entries));
  return {
    before: was.size,
    after: is.size,
    matched: [...was].filter((key) => is.has(key)).length,
    beforePercent: percent(before, is),
    afterPercent: percent(after, was),
  };
}

function withSpread(total: Change, spreadsNs: (number | undefined)[]): Change {
  const known = spreadsNs.filter((ns) => ns !== undefined);
  const spreadNs = Math.max(...known);
  return known.length ? { ...total, spreadNs, isWithinSpread: Math.abs(total.changeNs) <= spreadNs } : total;
}

export function compare(beforeProfile: Profile, afterProfile: Profile): Comparison {
  const { before, after, doubt, warning } = chooseMeasures(beforeProfile, afterProfile);
  const hasDevices = Boolean(before.breakdown ?? after.breakdown);
  // Host time is no match for device time.
  const [was = [], is = []] = [before, after].map(({ breakdown, entries }) =>
    hasDevices && !breakdown ? [] : entries,
  );
  assertRoomToAnalyse(Math.max(was.length, is.length) * ROW_BYTES);
  const hasSteps = before.unit !== 'whole' || after.unit !== 'whole';
  const parts = hasDevices
    ? PART_KEYS.map((key) => change(PARTS[key], before.breakdown?.[key] ?? 0, after.breakdown?.[key] ?? 0))
    : [];
  const totals = [
    change(hasSteps ? 'Step time' : hasDevices ? 'Device span' : 'Duration', before.stepNs, after.stepNs),
    change(hasDevices ? 'Device time' : 'Host time', timeOf(was), timeOf(is)),
  ].map((total, at) => withSpread(total, [before.spreadsNs?.[at], after.spreadsNs?.[at]]));
  const covered = {
    opsAndShapes: coverage(was, is, ({ op, shape }) =>
      op === UNATTRIBUTED ? '' : shape ? `${op}\n${shape}` : op || '\n',
    ),
    kernels: coverage(was, is, ({ kernel }) => kernel),
  };

  const doubtsOf = (side: 'before' | 'after', { faults }: Profile, { entries, breakdown }: Measure) => {
    const lack = !entries.length ? 'slices' : hasDevices && !breakdown ? 'device work' : undefined;
    return [...faults, ...(lack ? [`it has no ${lack} to compare`] : [])].map((text) => ({ side, text }));
  };
  const doubts = [...doubtsOf('before', beforeProfile, before), ...doubtsOf('after', afterProfile, after)];
  if (!doubts.length && !covered.opsAndShapes.matched && !covered.kernels.matched)
    doubts.push({ side: 'after', text: 'it has no op or kernel in common with the other trace' });
  if (!doubts.length && doubt) doubts.push({ side: 'after', text: doubt });
  const warnings = [
    ...beforeProfile.warnings.map((text) => ({ side: 'before' as const, text })),
    ...[...afterProfile.warnings, ...(warning ? [warning] : [])].map((text) => ({ side: 'after' as const, text })),
  ];

  const ops = tree([was, is], ['op', 'shape', 'kernel']);
  const byPhase = pair([was, is], ({ phase }) => phase);
  const phases = byPhase
    .map(([name, own]) => nodeOf(name, own, 'phase', byPhase.length > 1 ? tree(own, ['op', 'shape', 'kernel']) : ops))
    .sort(largestChangeFirst);
  const [earlier, later] = [beforeProfile.setUp, afterProfile.setUp];
  const basisOf = ({ unit, stepsNs }: Measure) => ({ unit, count: stepsNs.length || 1 });
  return {
    basis: { before: basisOf(before), after: basisOf(after) },
    doubts,
    warnings,
    totals: [...totals, ...parts.filter(({ beforeNs, afterNs }) => beforeNs || afterNs)],
    steps: before.numbers.slice(0, after.numbers.length).map((beforeStep, at) => ({
      ...change(`Step ${at + 1}`, itemAt(before.stepsNs, at), itemAt(after.stepsNs, at)),
      beforeStep,
      afterStep: itemAt(after.numbers, at),
    })),
    phases,
    ops,
    coverage: covered,
    figures: figureChanges(beforeProfile, afterProfile),
    setUp: Object.keys({ ...earlier, ...later })
      .map((name) => ({ name, before: earlier[name] ?? '', after: later[name] ?? '' }))
      .filter((row) => row.before !== row.after),
  };
}

function figureChanges(beforeProfile: Profile, afterProfile: Profile): FigureChanges[] {
  return afterProfile.figures.flatMap(({ values, ...figure }) => {
    const earlier = new Map(beforeProfile.figures.find(({ key }) => key === figure.key)?.values);
    const rows = values.flatMap(([name, after]) => {
      const before = earlier.get(name);
      return before ? { name, before, after, changePercent: percentOf(after - before, before) } : [];
    });
    return rows.length ? { ...figure, rows } : [];
  });
}

/** The places of the entries below a path in `phases`, or in `ops`. */
export function entriesAt({ entries }: Measure, path: string[], byPhase: boolean): number[] {
  const isAt = ({ phase, op, shape, kernel }: Entry) => {
    const start = byPhase ? [phase, op] : [op];
    const paths = [[...start, shape, kernel], ...(shape ? [] : [[...start, kernel]])];
    return paths.some((own) => path.every((name, level) => name === own[level]));
  };
  return entries.flatMap((entry, index) => (isAt(entry) ? index : []));
}
