// What a change would gain. `docs/predict.md` gives the rules.
import type { Selection } from './analysis.ts';
import type { Evidence, PathPart } from './insights.ts';
import type { Role } from './roles.ts';
import type { Nanoseconds } from './units.ts';
import { formatDuration, formatPercent } from './units.ts';

export const PRESETS = {
  'no-host-overhead': 'No host overhead, as with CUDA graphs',
  'fast-communication': 'Communication twice as fast',
  'overlapped-communication': 'Communication fully overlapped',
  'no-stragglers': 'No stragglers',
  roofline: 'Every modelled op at its roofline',
} as const;

export type Preset = keyof typeof PRESETS;

export type Target =
  /** A slice's name, or one of `role:`, `op:`, `module:`, `function:` and `category:` before a name. */
  | { kind: 'named'; what: string }
  /** The slices behind a figure. */
  | { kind: 'evidence'; evidence: Evidence }
  /** What starts in a range. */
  | { kind: 'range'; selection: Selection }
  | { kind: 'preset'; preset: Preset };

export interface Change {
  target: Target;
  /** The new time over the old. A preset has its own. */
  factor: number;
  /** Whether a call that blocks also stops waiting for the device. */
  isRemoval?: boolean;
  rank?: number;
}

export interface Prediction {
  /** Times are those of the mean step or, without steps, of the span. */
  unit: 'step' | 'span';
  /** How many steps were replayed, on all ranks together. */
  steps: number;
  measuredNs: Nanoseconds;
  /** With no change. */
  replayedNs: Nanoseconds;
  predictedNs: Nanoseconds;
  /** The time saved over the measured time. It is negative for a loss. */
  gainPercent: number;
  /** The part with most of the predicted critical path, and the name with most of that part. */
  limit: { part: PathPart; name: string; percent: number };
  assumptions: string[];
}

/** One step as it was and as it would be. Times count from its start. */
export interface PredictedRow {
  name: string;
  /** Each has its measured start and end, and then its predicted ones. */
  bars: { role: Role; ns: [number, number, number, number] }[];
}

export interface PredictedView extends Prediction {
  title: string;
  rows: PredictedRow[];
}

export function describePrediction({ unit, measuredNs, predictedNs, gainPercent }: Prediction): string {
  const change = gainPercent
    ? `${formatPercent(Math.abs(gainPercent))} ${gainPercent > 0 ? 'less' : 'more'}`
    : 'no gain';
  const [from, to] = [measuredNs, predictedNs].map((ns) => formatDuration(ns, 2));
  return `${unit === 'step' ? 'A step' : 'The span'} would take ${to} in place of ${from}: ${change}.`;
}

export const describeLimit = ({ limit: { part, name, percent } }: Prediction): string =>
  `The limit is then ${LIMITS[part]}, with ${formatPercent(percent)} of the critical path${name && `, most of all ${name}`}.`;

const LIMITS: Record<PathPart, string> = {
  host: 'the host',
  launch: 'the delay of launches',
  compute: 'compute',
  communication: 'communication',
  copy: 'copying',
  gap: 'the gaps between kernels',
  unrecorded: 'work from before the capture',
};

export const describeReplay = ({ measuredNs, replayedNs }: Prediction): string =>
  `With no change, the replay gives ${formatDuration(replayedNs, 2)}, ${formatPercent((100 * Math.abs(replayedNs - measuredNs)) / (measuredNs || 1))} from what was measured.`;
