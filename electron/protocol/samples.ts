// Samples of stacks. `docs/sampling.md` says how they are taken and added up.

/** What a thread does at a sample. These are the names of the slices that stand for samples and states. */
export const STATES = {
  running: 'Running',
  ready: 'Waiting for a core',
  asleep: 'Asleep',
  /** Where a profiler does not say whether the thread sleeps or waits for a core. */
  off: 'Off the CPU',
  awaitingGil: 'Waiting for the GIL',
} as const;

export type StateName = (typeof STATES)[keyof typeof STATES];

/** Follows a state's name if the thread holds Python's global interpreter lock. */
export const WITH_GIL = ', with the GIL';

/** Any name that is not one of the others counts as running. */
export const stateOf = (name: string): StateName =>
  Object.values(STATES).find((state) => name.startsWith(state)) ?? STATES.running;

export const STATE_CATEGORY = 'thread_state';
export const SAMPLE_CATEGORY = 'stack_sample';
export const COLLECTION_CATEGORY = 'python_gc';

/** Samples a second. It is a prime, so that it keeps in step with no timer of the program's. */
export const DEFAULT_SAMPLE_RATE = 199;
const MAX_SAMPLE_RATE = 10_000;

export const RATE_HELP = `a whole number from 1 to ${MAX_SAMPLE_RATE}`;

export const parseRate = (text: string): number | undefined =>
  /^\s*[1-9]\d*\s*$/.test(text) && Number(text) <= MAX_SAMPLE_RATE ? Number(text) : undefined;
