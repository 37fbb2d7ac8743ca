import type { Breakdown } from './insights.ts';
import { formatDuration, formatPercent, type Nanoseconds } from './units.ts';

/** All that one engine needs of another's trace to compare with it. Times and counts are means for one step and device. */
export interface Profile {
  setUp: Record<string, string>;
  /** Of its first process with steps. Without steps, the whole trace counts as one. */
  stepsNs: Nanoseconds[];
  stepNs: Nanoseconds;
  /** Missing without device work. The entries then have the host's self time, as ops. */
  breakdown?: Breakdown;
  entries: {
    phase: string;
    op: string;
    shape: string;
    kernel: string;
    shortKernel: string;
    timeNs: number;
    count: number;
  }[];
}

export interface Change {
  name: string;
  beforeNs: Nanoseconds;
  afterNs: Nanoseconds;
  changeNs: Nanoseconds;
}

/** A phase has ops, an op has shapes, and a shape has kernels. The largest change comes first. */
export interface ChangeNode extends Change {
  shortName?: string;
  beforeCount: number;
  afterCount: number;
  children: ChangeNode[];
}

/** How many names or pairs each side has, how many of them both have, and those ones' share of each side's time. */
export interface Coverage {
  before: number;
  after: number;
  matched: number;
  beforePercent: number;
  afterPercent: number;
}

export interface Comparison {
  /** Step time and device time, and then the breakdown. */
  totals: Change[];
  steps: Change[];
  phases: ChangeNode[];
  /** The same without phases. */
  ops: ChangeNode[];
  coverage: { opsAndShapes: Coverage; kernels: Coverage };
  /** Only what differs. */
  setUp: { name: string; before: string; after: string }[];
}

export const formatChange = (ns: Nanoseconds): string => (ns > 0 ? '+' : '') + formatDuration(ns, 1);

export function formatGrowth({ beforeNs, afterNs, changeNs }: Change): string {
  if (!changeNs) return '';
  if (!beforeNs || !afterNs) return afterNs ? 'new' : 'gone';
  return (changeNs > 0 ? '+' : '−') + formatPercent((100 * Math.abs(changeNs)) / beforeNs);
}

export const describeCoverage = (
  what: string,
  { matched, before, after, beforePercent, afterPercent }: Coverage,
): string =>
  `${what}: ${matched} in common, of ${before} before and ${after} after. They hold ${formatPercent(beforePercent)} of the time before and ${formatPercent(afterPercent)} after.`;
