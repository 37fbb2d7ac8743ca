// What the analyses of device time give. `docs/analyses.md` defines each figure.
import type { NameId, Selection } from './analysis.ts';
import type { StepChoice, Unit } from './comparison.ts';
import { countOf, formatCount, formatPercent, type Nanoseconds, type SliceId } from './units.ts';

/** A device's place among all of its trace. */
export type DeviceId = number;

/** Compute, exposed communication, exposed copies, other work, unrecorded work and idle time add up to the span. The last three add up to idle. */
export interface Breakdown {
  spanNs: Nanoseconds;
  computeNs: Nanoseconds;
  communicationNs: Nanoseconds;
  exposedCommunicationNs: Nanoseconds;
  exposedCopyNs: Nanoseconds;
  /** In a step's span, the time in which only work runs that the step did not launch. */
  otherWorkNs: Nanoseconds;
  /** The time in which the device most likely ran work from before the capture, which the trace does not hold. */
  unrecordedNs: Nanoseconds;
  idleNs: Nanoseconds;
  waitingForHostNs: Nanoseconds;
  queuedNs: Nanoseconds;
  unexplainedIdleNs: Nanoseconds;
}

/** The parts that a span is drawn in. */
export const PARTS = {
  computeNs: 'Compute',
  exposedCommunicationNs: 'Exposed communication',
  exposedCopyNs: 'Copies',
  otherWorkNs: 'Work from outside the step',
  unrecordedNs: 'Work from before the capture',
  waitingForHostNs: 'Idle, waiting for the host',
  queuedNs: 'Idle, queued',
  unexplainedIdleNs: 'Idle, launch unknown',
} as const satisfies Partial<Record<keyof Breakdown, string>>;

export type Part = keyof typeof PARTS;

export const PART_KEYS = Object.keys(PARTS) as Part[];

export interface DeviceBreakdown extends Breakdown {
  device: DeviceId;
  name: string;
  model: string;
  rank?: number;
  operations: number;
  /** For a step: how long its own work ran before its span, beside earlier steps' work. */
  beforeSpanNs?: Nanoseconds;
  /** Of the span. */
  idlePercent: number;
}

export type StackKind = 'self-time' | 'idle' | 'device-time' | 'cpu-samples' | 'all-samples';

export const PATH_PARTS = {
  host: 'Host',
  launch: 'Launch',
  compute: 'Compute',
  communication: 'Communication',
  copy: 'Copies',
  gap: 'Between kernels',
  unrecorded: 'Work from before the capture',
} as const;

export type PathPart = keyof typeof PATH_PARTS;

/** The slices behind a figure. */
export type Evidence =
  | { kind: 'part'; selection: Selection; device: DeviceId; part: Part }
  | { kind: 'finding'; selection: Selection; index: number }
  | { kind: 'row'; analysis: string; selection: Selection; key: number; column?: number }
  | { kind: 'change'; path: string[]; byPhase: boolean; unit?: Unit; steps?: StepChoice }
  | { kind: 'stack'; of: StackKind; selection: Selection; path: NameId[] }
  | { kind: 'critical-path'; selection: Selection; part?: PathPart };

export interface Finding {
  /** Stays the same from release to release. */
  kind: string;
  text: string;
  /** The time that it is about. 0 for a warning. */
  timeNs: Nanoseconds;
  /** What to change. A warning has none. */
  advice?: string;
  /** The share of the time that would be saved, and the clause that says under what change. */
  gainPercent?: number;
  assumes?: string;
  /** For its evidence. Missing if it has none. */
  index?: number;
}

export interface HostThread {
  name: string;
  /** The time in which any of its slices ran, other than one that sleeps. */
  busyNs: Nanoseconds;
  slices: number;
}

export interface Assessment {
  devices: DeviceBreakdown[];
  /** Whether the devices compute nearly all the time, and no rule has advice. */
  isHealthy: boolean;
  /** The part of the window that the findings are of, if the window starts with a warm-up. */
  afterWarmUp?: Selection;
  /** What the findings' gains rest on. */
  caveat?: string;
  /** By their gain or, without one, by their share of the time. */
  findings: Finding[];
  warnings: Finding[];
  /** The busiest, if there is no device work. */
  threads: HostThread[];
}

export const HEALTHY =
  'This is healthy: the devices compute nearly all the time, and no known fault shows. Only faster kernels would gain much.';

/** Such as "Gains 12% if batches are always ready." Empty without a prediction. */
export const describeGain = ({ gainPercent, assumes }: Pick<Finding, 'gainPercent' | 'assumes'>): string =>
  gainPercent === undefined ? '' : `Gains ${gainPercent < 0.1 ? 'nothing' : formatPercent(gainPercent)} ${assumes}.`;

export const describeNoFindings = (warnings: unknown[]): string =>
  warnings.length
    ? 'None that the trace bears out. See the warnings.'
    : 'None: no op, call or device work takes any time here.';

export interface Step extends Breakdown, Pick<DeviceBreakdown, 'beforeSpanNs'> {
  /** Missing for a repetition of a loop that no annotation marks. */
  slice?: SliceId;
  name: string;
  /** The readable form of its name. */
  title: string;
  /** For a step of an inference engine. */
  phase?: 'prefill' | 'decode' | 'mixed';
  tokens?: number;
  requests?: number;
  /** Missing if its process uses no device. */
  device?: string;
  /** From the start of the trace. */
  startNs: Nanoseconds;
  durationNs: Nanoseconds;
  operations: number;
}

export interface PathSummary {
  totalNs: Nanoseconds;
  slices: number;
  partsNs: Record<PathPart, Nanoseconds>;
}

export interface RankWait {
  name: string;
  matched: number;
  unmatched: number;
  waitNs: Nanoseconds;
  transferNs: Nanoseconds;
  /** How often it started last, and how long the others waited then. */
  timesLast: number;
  causedWaitNs: Nanoseconds;
}

export interface RankSummary {
  ranks: RankWait[];
  /** Set if one rank is late alone. */
  straggler?: string;
  /** That rank, or the ranks that are late together. */
  stragglers?: string[];
  /** The sum of the times by which the stragglers came after all other ranks. */
  leadNs?: Nanoseconds;
  /** Why the waits are taken from durations, if they are. */
  skew?: string;
  /** Why the waits cannot be trusted, if they cannot. */
  doubt?: string;
  /** If a trace tells. */
  worldSize?: number;
  matched: number;
  unmatched: number;
}

const MAX_LISTED_RANKS = 4;

export function listRanks(names: string[]): string {
  const more = names.length - (MAX_LISTED_RANKS - 1);
  const listed = more > 1 ? [...names.slice(0, MAX_LISTED_RANKS - 1), `${formatCount(more)} more`] : names;
  return new Intl.ListFormat('en-GB').format(listed);
}

export function describeRanks({
  matched,
  unmatched,
  stragglers,
  doubt,
  skew,
  ranks,
  worldSize = 0,
}: RankSummary): string {
  const count = formatCount(ranks.length);
  const among =
    worldSize > ranks.length ? `the ${count} of ${formatCount(worldSize)} ranks that are open` : `these ${count} ranks`;
  const plain = matched ? `Among ${among}, none stands out as a straggler. ` : '';
  const named =
    stragglers && `Among ${among}, the straggler${stragglers.length > 1 ? 's are' : ' is'} ${listRanks(stragglers)}. `;
  const verdict = named ?? (doubt ? `${doubt} ` : plain);
  return `${verdict}${skew ? `${skew} ` : ''}${countOf(matched, 'collective')} matched, and ${formatCount(unmatched)} had no partner. Waiting for a rank that is not open counts as transfer.`;
}
