import { ActivityBit } from './native-constants.ts';
import { type Nanoseconds, parseBytes } from './units.ts';

/** The kinds of activity, by their names on the command line. */
export const ACTIVITIES = {
  api: { bit: ActivityBit.ApiCalls, label: 'API calls' },
  kernels: { bit: ActivityBit.Kernels, label: 'Kernels' },
  copies: { bit: ActivityBit.Copies, label: 'Copies' },
  fills: { bit: ActivityBit.Fills, label: 'Fills' },
  annotations: { bit: ActivityBit.Annotations, label: 'Annotations' },
  memory: { bit: ActivityBit.MemoryObjects, label: 'Memory objects' },
  correlation: { bit: ActivityBit.Correlation, label: 'External correlation' },
  samples: { bit: ActivityBit.Samples, label: 'Stack samples' },
  markers: { bit: ActivityBit.DeviceMarkers, label: 'Barriers and markers' },
} as const;

export type Activity = keyof typeof ACTIVITIES;

export const ALL_ACTIVITIES = Object.keys(ACTIVITIES) as Activity[];
export const DEFAULT_ACTIVITIES = ALL_ACTIVITIES.filter((activity) => activity !== 'markers');

export const DEFAULT_LIMIT = '2GB';
const MIN_LIMIT_BYTES = 64_000;
const MAX_LIMIT_BYTES = 1e12;

export const LIMIT_HELP = 'a size from 64kB to 1TB, such as 500MB or 2GiB';

export function parseLimit(text: string): number | undefined {
  const bytes = parseBytes(text) ?? 0;
  return bytes >= MIN_LIMIT_BYTES && bytes <= MAX_LIMIT_BYTES ? bytes : undefined;
}

export const DEFAULT_MAX_KERNELS = 100_000;

/** Counters for each dispatch of an OpenCL or HIP kernel. */
export interface Profiling {
  counters: string[];
  /** By default, as many as the processor can count at once. */
  countersPerPass?: number;
  /** Names or shell patterns. With none, every kernel is profiled. */
  kernels: string[];
  maxKernels: number;
  isSinglePass: boolean;
}

export const splitNames = (text: string): string[] =>
  text
    .split(',')
    .map((name) => name.trim())
    .filter(Boolean);

export interface RecordOptions {
  program: string;
  args: string[];
  folder?: string;
  /** On top of Warpline's own. */
  environment?: Record<string, string>;
  activities: Activity[];
  delayNs: Nanoseconds;
  /** From the end of the delay. */
  durationNs?: Nanoseconds;
  limitBytes: number;
  startsPaused: boolean;
  profiling?: Profiling;
  /** Samples a second of each thread. */
  sampleRate?: number;
  /** A running process to sample, in place of starting the program. */
  pid?: number;
}

/** A signal of 0 means that it exited by itself, with that code. */
export interface ProgramExit {
  code: number;
  signal: number;
}

/** By their numbers on Linux, from 1. */
const SIGNALS = 'HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM'.split(' ');

export function describeExit({ code, signal }: ProgramExit): string {
  if (!signal) return `exited with status ${code}`;
  return `was ended by ${SIGNALS[signal - 1] ? `SIG${SIGNALS[signal - 1]}` : `signal ${signal}`}`;
}

export const describeStragglers = (count: number): string =>
  count === 1
    ? 'one process runs on, and is no longer recorded'
    : `${count} processes run on, and are no longer recorded`;

export interface RecordingStatus {
  /** A recording is `over` when its duration is, and `ended` when nothing more can come. */
  phase: 'delayed' | 'recording' | 'paused' | 'over' | 'ended';
  activities: Activity[];
  elapsedNs: Nanoseconds;
  usedBytes: number;
  limitBytes: number;
  dropped: number;
  /** Why the file could not grow, such as "the disk is full". */
  whyNoGrowth?: string;
  profiledKernels: number;
  /** Changes with each clear. */
  clearedNs: Nanoseconds;
  exit?: ProgramExit;
  /** Whether it was Warpline that ended the program. */
  wasStopped: boolean;
  /** How many of its processes outlived the recording. */
  stillRunning: number;
}
