import type { Change, ChangeNode, Comparison, Coverage, Profile } from '../../../protocol/comparison.ts';
import { PART_KEYS, PARTS } from '../../../protocol/insights.ts';
import { UNATTRIBUTED } from '../devices/device-time.ts';

type Entry = Profile['entries'][number];
type Level = 'phase' | 'op' | 'shape' | 'kernel';

const timeOf = (entries: Entry[]) => entries.reduce((sum, { timeNs }) => sum + timeNs, 0);
const countOf = (entries: Entry[]) => Number(entries.reduce((sum, { count }) => sum + count, 0).toFixed(2));

function change(name: string, before: number, after: number): Change {
  const [beforeNs, afterNs] = [Math.round(before), Math.round(after)];
  return { name, beforeNs, afterNs, changeNs: afterNs - beforeNs };
}

/** Both sides' entries, by a key. */
function pair(before: Entry[], after: Entry[], keyOf: (entry: Entry) => string): Map<string, [Entry[], Entry[]]> {
  const pairs = new Map<string, [Entry[], Entry[]]>();
  for (const side of [0, 1] as const) {
    for (const entry of side ? after : before) {
      const sides = pairs.get(keyOf(entry)) ?? [[], []];
      sides[side].push(entry);
      pairs.set(keyOf(entry), sides);
    }
  }
  return pairs;
}

/** A level at which nothing has a name, as where shapes were not recorded, is left out. */
function tree(before: Entry[], after: Entry[], [level, ...deeper]: Level[]): ChangeNode[] {
  if (!level) return [];
  const pairs = pair(before, after, (entry) => entry[level]);
  if (pairs.size === 1 && pairs.has('')) return tree(before, after, deeper);
  return Array.from(pairs, ([name, [was, is]]) => ({
    ...change(name, timeOf(was), timeOf(is)),
    shortName: level === 'kernel' ? (is[0] ?? was[0])?.shortKernel : undefined,
    beforeCount: countOf(was),
    afterCount: countOf(is),
    children: tree(was, is, deeper),
  })).sort((a, b) => Math.abs(b.changeNs) - Math.abs(a.changeNs) || b.afterNs - a.afterNs);
}

function coverage(before: Entry[], after: Entry[], keyOf: (entry: Entry) => string): Coverage {
  const pairs = [...pair(before, after, keyOf)].flatMap(([key, sides]) => (key ? [sides] : []));
  const matched = pairs.filter(([was, is]) => was.length && is.length);
  const percent = (side: 0 | 1, all: Entry[]) =>
    Math.round((1e4 * timeOf(matched.flatMap((sides) => sides[side]))) / (timeOf(all) || 1)) / 100;
  return {
    before: pairs.filter(([was]) => was.length).length,
    after: pairs.filter(([, is]) => is.length).length,
    matched: matched.length,
    beforePercent: percent(0, before),
    afterPercent: percent(1, after),
  };
}

export function compare(before: Profile, after: Profile): Comparison {
  const hasDevices = Boolean(before.breakdown ?? after.breakdown);
  // Host time is no match for device time.
  const [was = [], is = []] = [before, after].map(({ breakdown, entries }) =>
    hasDevices && !breakdown ? [] : entries,
  );
  const hasSteps = before.stepsNs.length > 0 || after.stepsNs.length > 0;
  const parts = hasDevices
    ? PART_KEYS.map((key) => change(PARTS[key], before.breakdown?.[key] ?? 0, after.breakdown?.[key] ?? 0))
    : [];
  const names = new Set([...Object.keys(before.setUp), ...Object.keys(after.setUp)]);
  return {
    totals: [
      change(hasSteps ? 'Step time' : hasDevices ? 'Device span' : 'Duration', before.stepNs, after.stepNs),
      change(hasDevices ? 'Device time' : 'Host time', timeOf(was), timeOf(is)),
      ...parts.filter(({ beforeNs, afterNs }) => beforeNs || afterNs),
    ],
    steps: before.stepsNs
      .slice(0, after.stepsNs.length)
      .map((ns, index) => change(`Step ${index + 1}`, ns, after.stepsNs[index] ?? 0)),
    phases: tree(was, is, ['phase', 'op', 'shape', 'kernel']),
    ops: tree(was, is, ['op', 'shape', 'kernel']),
    coverage: {
      opsAndShapes: coverage(was, is, ({ op, shape }) => (op === UNATTRIBUTED ? '' : `${op}\n${shape}`)),
      kernels: coverage(was, is, ({ kernel }) => kernel),
    },
    setUp: Array.from(names, (name) => ({
      name,
      before: before.setUp[name] ?? '',
      after: after.setUp[name] ?? '',
    })).filter((row) => row.before !== row.after),
  };
}

/** The places of the entries below a path in `phases`, or in `ops`. */
export function entriesAt({ entries }: Profile, path: string[], byPhase: boolean): number[] {
  const isAt = ({ phase, op, shape, kernel }: Entry) => {
    const start = byPhase ? [phase, op] : [op];
    const paths = [[...start, shape, kernel], ...(shape ? [] : [[...start, kernel]])];
    return paths.some((own) => path.every((name, level) => name === own[level]));
  };
  return entries.flatMap((entry, index) => (isAt(entry) ? index : []));
}
