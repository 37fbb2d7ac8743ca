// Slow first uses of kernels are a warm-up at the start of a trace, and a fault if they go on.
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { derived } from '../../model/derived.ts';
import type { Trace } from '../../model/trace.ts';
import { type Job, SharedResult } from '../../query/job.ts';
import { wholeOf } from '../../query/outline.ts';
import { type Group, Groups } from '../groups.ts';
import { loopsOf } from '../loops/repetitions.ts';
import { wholeWork } from './device-work.ts';
import { type Device, devicesOf } from './devices.ts';
import { type Stall, slowFirstCalls } from './slow-first-calls.ts';
import { numberOfStep, stepsByProcess } from './steps.ts';
import { wholeSteps } from './whole-steps.ts';

/** First uses that take a smaller share of the trace distort no answer by much. */
const MIN_SHARE = 0.1;

/** A warm-up lasts at most so many steps, or half of the trace's. */
const MAX_WARM_STEPS = 2;

export interface WarmUp {
  /** The device that loses most. */
  device: Device;
  /** The first calls that keep this device idle, each with that idle time. */
  calls: Group;
  /** The steps or repetitions after the warm-up: when they start, and their numbers. Missing if the trace has none. */
  steady?: { startNs: Nanoseconds; first: number; last: number };
}

interface FirstUses {
  /** Missing if the capture began after the program had warmed up. */
  warmUp?: WarmUp;
  /** The slow first calls of later steps, if several steps have some. */
  recurring: SliceId[];
}

const known = derived(() => new SharedResult<FirstUses>());

export const firstUsesOf = (job: Job, trace: Trace): Promise<FirstUses> =>
  known(trace).get(job, () => findFirstUses(job, trace));

async function findFirstUses(job: Job, trace: Trace): Promise<FirstUses> {
  const stalls: Stall[] = [];
  for (const device of trace.isLive ? [] : devicesOf(trace))
    for (const stall of await slowFirstCalls(job, trace, await wholeWork(trace, device))) stalls.push(stall);
  if (!stalls.length) return { recurring: [] };
  const starts = await startsOfSteps(job, trace);
  const stepOf = ({ call }: Stall) =>
    Math.max(
      0,
      starts.findLastIndex(({ startNs }) => startNs < trace.slices.endNs(call)),
    );
  const stalled = new Set(stalls.map(stepOf));
  // A loop's first repetition can be a prefill, or start after the first stalls, so a warm-up may start in the second.
  let warmSteps = !stalled.has(0) && stalled.has(1) ? 1 : 0;
  while (stalled.has(warmSteps)) warmSteps++;
  if (warmSteps > Math.max(MAX_WARM_STEPS, starts.length / 2)) warmSteps = 0;
  const later = stalls.filter((stall) => stepOf(stall) >= warmSteps);
  const recurring = new Set(later.map(stepOf)).size > 1 ? later.map(({ call }) => call) : [];

  const byDevice = new Groups<Device>();
  for (const stall of stalls) if (stepOf(stall) < warmSteps) byDevice.of(stall.device).add(stall.call, stall.idleNs);
  const [[device, calls] = []] = byDevice.largestFirst;
  const whole = wholeOf(trace);
  const laterNs = later.reduce((ns, one) => ns + (one.device === device ? one.idleNs : 0), 0);
  if (!device || !calls || calls.totalNs < Math.max(MIN_SHARE * (whole.endNs - whole.startNs), laterNs))
    return { recurring };
  const [first, last] = [starts[warmSteps], starts.at(-1)];
  const steady = first && last && { startNs: first.startNs, first: first.number, last: last.number };
  return { warmUp: { device, calls, steady }, recurring };
}

/** The first rank's steps or, without steps, the repetitions of its loop. */
async function startsOfSteps(job: Job, trace: Trace) {
  const [steps] = stepsByProcess(trace);
  if (steps)
    return wholeSteps(trace, steps).map((step) => ({
      startNs: trace.slices.timeNs.get(step),
      number: numberOfStep(trace, step),
    }));
  const edgesNs = (await loopsOf(job, trace))[0]?.loop.edgesNs ?? [];
  return edgesNs.slice(0, -1).map((startNs, at) => ({ startNs, number: at + 1 }));
}
