// The peak of each pool of memory, what is alive then, and how much each step leaves behind.

import type { Selection } from '../../../protocol/analysis.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { countOf, formatBytes } from '../../../protocol/units.ts';
import { BEFORE_THE_CAPTURE, HOW_TO_RECORD_MEMORY } from '../../dialects/memory-events.ts';
import { remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { wholeOf } from '../../query/outline.ts';
import { inRank } from '../../query/ranks.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import type { Question } from '../analysis.ts';
import { declareAnalysis } from '../analysis.ts';
import { inWindow } from '../devices/host-window.ts';
import { selectStep, stepsByProcess, titleOfStep } from '../devices/steps.ts';
import type { Row } from '../groups.ts';
import { Group } from '../groups.ts';
import { describeFailures, describeSegments } from './allocator-state.ts';
import { hasAllocations, type Pool, poolsOf } from './ledger.ts';
import type { Maker } from './makers.ts';
import { makersOf } from './makers.ts';

/** Of the allocations that are alive at a peak, so many of the largest are listed. */
const MAX_LISTED = 1000;

interface Alive extends Maker {
  bytes: number;
  /** From the start of the trace. Missing for what was allocated before the capture. */
  startNs?: Nanoseconds;
  /** Missing if the trace does not have its free. */
  lifetimeNs?: Nanoseconds;
}

export interface PoolUse {
  name: string;
  peakBytes: number;
  /** From the start of the trace. */
  peakAtNs: Nanoseconds;
  /** The most that a caching allocator held of the device. */
  reservedBytes?: number;
  /** At the end of the window. */
  endBytes: number;
  /** How many of the trace's allocations are alive at the peak. Missing if the trace has no addresses. */
  alive?: number;
  /** How much of the peak was allocated before the capture. */
  earlierBytes?: number;
  atPeak: Alive[];
}

interface StepUse extends Record<'endBytes' | 'growthBytes' | 'peakBytes', number> {
  name: string;
  memory: string;
  startNs: Nanoseconds;
}

interface MemoryUse {
  pools: Row<PoolUse>[];
  atPeak: Row<Alive & { memory: string }>[];
  steps: Row<StepUse>[];
}

const groupOf = (slice: SliceId) => {
  const group = new Group();
  if (slice !== NONE) group.add(slice, 0);
  return group;
};

/** Programs of one rank are told apart by their pids. */
export function nameOfPool(trace: Trace, pool: Pool, all: Pool[]): string {
  const isShared = all.some(
    (other) => other !== pool && other.name === pool.name && other.process.isInRunOf(pool.process),
  );
  return inRank(trace, pool.process, isShared ? `${pool.name} (pid ${pool.process.ownPid})` : pool.name);
}

async function memoryUse(job: Job, loaded: LoadedTrace, selection: Selection): Promise<MemoryUse> {
  const { trace } = loaded;
  const use: MemoryUse = { pools: [], atPeak: [], steps: [] };
  const run = selection.step === undefined ? undefined : trace.trackOf(selection.step).process;
  const steps = hasAllocations(trace) ? stepsByProcess(trace).map((own) => own.filter(inWindow(trace, selection))) : [];
  for (const source of trace.sourcesInOrder) {
    const pools = run && run.source !== source ? [] : await poolsOf(job, loaded, source);
    for (const pool of pools.filter(({ process }) => !run || process.isInRunOf(run))) {
      const memory = nameOfPool(trace, pool, pools);
      const [fields, slices, peak] = await describePool(job, loaded, pool, selection);
      use.pools.push({ fields: { name: memory, ...fields }, group: groupOf(peak) });
      for (const [at, alive] of fields.atPeak.entries())
        use.atPeak.push({ fields: { memory, ...alive }, group: groupOf(itemAt(slices, at)) });
      const own = steps.find(([first]) => first !== undefined && trace.trackOf(first).process.isInRunOf(pool.process));
      for (const step of own ?? []) use.steps.push(describeStep(trace, pool, memory, step));
    }
  }
  return use;
}

async function describePool(job: Job, loaded: LoadedTrace, pool: Pool, selection: Selection) {
  const { ledger, entries } = pool;
  const { bytes, partners, places, timesNs } = ledger;
  const zeroNs = wholeOf(loaded.trace).startNs;
  const [count, end] = [pool.peakIn(selection), pool.countAt(selection.endNs)];
  const [alive, earlier]: [number[], number[]] = [[], []];
  let [aliveBytes, reservedBytes] = [0, 0];
  const first = pool.countAt(selection.startNs) - 1;
  await job.forEach(entries.view(), (entry, place) => {
    const [size = 0, partner = NONE] = [bytes[entry], partners[entry]];
    if (place >= first && place < end) reservedBytes = Math.max(reservedBytes, ledger.reserved[entry] ?? 0);
    if (!pool.hasAddresses) return;
    if (size < 0 && partner === NONE && place >= count && pool.firstBytes) earlier.push(entry);
    if (size <= 0 || place >= count || (partner !== NONE && itemAt(places, partner) < count)) return;
    alive.push(entry);
    aliveBytes += size;
  });
  const sizeOf = (entry: number) => Math.abs(itemAt(bytes, entry));
  const listed = [...alive, ...earlier].sort((a, b) => sizeOf(b) - sizeOf(a) || a - b).slice(0, MAX_LISTED);
  const slices = Int32Array.from(listed, (entry) => itemAt(ledger.slices, entry));
  const makers = await makersOf(job, loaded, slices);
  const atPeak = listed.map((entry, at): Alive => {
    const [startNs, partner] = [itemAt(timesNs, entry), itemAt(partners, entry)];
    if (itemAt(bytes, entry) < 0) return { bytes: sizeOf(entry), op: BEFORE_THE_CAPTURE };
    const lifetimeNs = partner === NONE ? undefined : itemAt(timesNs, partner) - startNs;
    return { bytes: sizeOf(entry), ...makers[at], startNs: startNs - zeroNs, lifetimeNs };
  });
  const peakBytes = pool.allocatedAfter(count);
  const fields = {
    peakBytes,
    peakAtNs: Math.max(selection.startNs, timesNs[entries.at(count - 1)] ?? Number.NEGATIVE_INFINITY) - zeroNs,
    reservedBytes: pool.hasReserved ? reservedBytes : undefined,
    endBytes: pool.allocatedAfter(end),
    ...(pool.hasAddresses && { alive: alive.length, earlierBytes: Math.max(0, peakBytes - aliveBytes) }),
    atPeak,
  };
  return [fields, slices, ledger.slices[entries.at(count - 1)] ?? NONE] as const;
}

function describeStep(trace: Trace, pool: Pool, memory: string, step: SliceId): Row<StepUse> {
  const range = selectStep(trace, step);
  const [startBytes, endBytes] = [pool.countAt(range.startNs, true), pool.countAt(range.endNs)].map((count) =>
    pool.allocatedAfter(count),
  ) as [number, number];
  const fields = {
    name: inRank(trace, pool.process, titleOfStep(trace, step)),
    memory,
    startNs: range.startNs - wholeOf(trace).startNs,
    peakBytes: pool.allocatedAfter(pool.peakIn(range)),
    endBytes,
    growthBytes: endBytes - startBytes,
  };
  return { fields, group: groupOf(step) };
}

const NO_ALLOCATIONS = `This trace has no allocations. ${HOW_TO_RECORD_MEMORY}`;

const NO_ADDRESSES =
  'The allocations have no addresses, so sizes count from the start of the capture, and what is alive is not known.';

export const memoryPeaks = declareAnalysis({
  name: 'memory',
  title: 'Memory',
  noun: 'pool',
  whenEmpty: NO_ALLOCATIONS,
  columns: [
    ['name', 'Memory', 'text'],
    ['peakBytes', 'Peak', 'bytes'],
    ['peakAtNs', 'At', 'time'],
    ['reservedBytes', 'Most reserved', 'bytes'],
    ['endBytes', 'At the end', 'bytes'],
    ['alive', 'Allocations at the peak', 'count'],
    ['earlierBytes', 'From before the capture', 'bytes'],
  ],
  sortedBy: 'peakBytes',
  appliesTo: hasAllocations,
  rowsInReport: 'all in JSON',
  rows: async ({ shared }: Question) => (await shared(memoryUse)).pools,
  preface: async (question, rows) => ({
    sentences: [
      ...(await describeFailures(question)),
      ...(rows.some(({ fields }) => fields.alive === undefined) ? [NO_ADDRESSES] : []),
      ...describeGrowth((await question.shared(memoryUse)).steps),
      ...(await describeSegments(question)),
    ],
  }),
  compared: [{ figure: 'peakBytes', nameOf: ({ name }) => name }],
});

export const memoryAtPeak = declareAnalysis({
  name: 'memoryAtPeak',
  title: 'Alive at the peak',
  noun: 'allocation',
  whenEmpty: NO_ALLOCATIONS,
  columns: [
    ['bytes', 'Size', 'bytes'],
    ['op', 'Op', 'name'],
    ['module', 'Module', 'text'],
    ['source', 'Source', 'path'],
    ['memory', 'Memory', 'text'],
    ['startNs', 'Allocated', 'time'],
    ['lifetimeNs', 'Lifetime', 'duration'],
    ['stack', '', 'text'],
  ],
  sortedBy: 'bytes',
  rows: async ({ shared }: Question) =>
    (await shared(memoryUse)).atPeak.toSorted((a, b) => b.fields.bytes - a.fields.bytes),
  // Each row of `memory` has its own.
  json: () => ({}),
});

export const memoryBySteps = declareAnalysis({
  name: 'memorySteps',
  title: 'Memory from step to step',
  noun: 'row',
  whenEmpty: 'No step here has allocations.',
  columns: [
    ['name', 'Step', 'name'],
    ['memory', 'Memory', 'text'],
    ['peakBytes', 'Peak', 'bytes'],
    ['endBytes', 'At its end', 'bytes'],
    ['growthBytes', 'Growth', 'bytes'],
    ['startNs', 'Start', 'time'],
  ],
  sortedBy: 'startNs',
  rows: async ({ shared }: Question) =>
    (await shared(memoryUse)).steps.toSorted((a, b) => a.fields.startNs - b.fields.startNs),
});

/** The first step can make an optimiser's state, and the capture can cut the last short. */
const MIN_GROWING_STEPS = 3;
const MAX_TOLD = 3;

function describeGrowth(steps: Row<StepUse>[]): string[] {
  const byPool = new Map<string, number[]>();
  for (const { fields } of steps) remember(byPool, fields.memory, () => []).push(fields.growthBytes);
  const sentences = Array.from(byPool, ([name, [, ...later]]) => {
    const growths = later.at(-1) ? later : later.slice(0, -1);
    if (growths.length < MIN_GROWING_STEPS || growths.some((bytes) => bytes <= 0)) return [];
    const meanBytes = Math.round(growths.reduce((sum, bytes) => sum + bytes) / growths.length);
    return `${name} grows in each of ${countOf(growths.length, 'step')} after the first, by ${formatBytes(meanBytes)} on average.`;
  });
  return sentences.flat().slice(0, MAX_TOLD);
}
