// A kernel's first use can cost a thousand times its later uses: its code is loaded, a library starts, or an algorithm is chosen.
import { isKernel, Role } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { derived } from '../../model/derived.ts';
import type { Trace } from '../../model/trace.ts';
import { type Job, SharedResult } from '../../query/job.ts';
import { callersOf, launchOf } from '../../query/links.ts';
import { wholeOf } from '../../query/outline.ts';
import { Group } from '../groups.ts';
import { loopsOf } from '../loops/repetitions.ts';
import { breakDown } from './breakdown.ts';
import { type DeviceWork, wholeWork, workDuring } from './device-work.ts';
import { type Device, devicesOf } from './devices.ts';
import { numberOfStep, stepsByProcess } from './steps.ts';
import { wholeSteps } from './whole-steps.ts';

const MIN_STALL_NS = 1_000_000;

/** A first call takes this many times as long as a later call that launches the same kernel. */
const MIN_RATIO = 10;

/** First uses that take a smaller share of the trace distort no answer by much. */
const MIN_SHARE = 0.1;

/** So many later launches of a kernel are searched for a call with the first call's name. */
const MAX_LATER = 50;

export interface WarmUp {
  /** The device that loses most. */
  device: Device;
  /** The first calls that keep this device idle, each with that idle time. */
  calls: Group;
  /** The steps or repetitions after the warm-up: when they start, and their numbers. Missing if the trace has none. */
  steady?: { startNs: Nanoseconds; first: number; last: number };
}

const known = derived(() => new SharedResult<WarmUp | undefined>());

/** Nothing if the capture began after the program had warmed up. */
export const warmUpOf = (job: Job, trace: Trace): Promise<WarmUp | undefined> =>
  known(trace).get(job, () => findWarmUp(job, trace));

async function findWarmUp(job: Job, trace: Trace): Promise<WarmUp | undefined> {
  const found = [];
  for (const device of trace.isLive ? [] : devicesOf(trace))
    found.push({ device, calls: await slowFirstCalls(job, trace, await wholeWork(trace, device)) });
  const [worst] = found.toSorted((a, b) => b.calls.totalNs - a.calls.totalNs);
  const whole = wholeOf(trace);
  if (!worst?.calls.count || worst.calls.totalNs < MIN_SHARE * (whole.endNs - whole.startNs)) return undefined;
  // A kernel that is new in a late step, as for a new shape, does not make the steps before it a warm-up.
  const starts = await startsOfSteps(job, trace);
  const middleNs = starts[starts.length >> 1]?.startNs ?? Number.NEGATIVE_INFINITY;
  const endsNs = found.flatMap(({ calls }) => Array.from(calls.members, (call) => trace.slices.endNs(call)));
  const endNs = endsNs.reduce((last, ns) => (ns <= middleNs ? Math.max(last, ns) : last), Number.NEGATIVE_INFINITY);
  const isEarly = trace.slices.endNs(worst.calls.largest) <= endNs;
  const [first, last] = [starts.find(({ startNs }) => startNs >= endNs), starts.at(-1)];
  if (!isEarly || !first || !last) return worst;
  return { ...worst, steady: { startNs: first.startNs, first: first.number, last: last.number } };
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

/** For each kernel, the outermost op around its first launch if that op is slow, or else the launch if that is slow. */
async function slowFirstCalls(job: Job, trace: Trace, work: DeviceWork): Promise<Group> {
  const { label, durNs } = trace.slices;
  const runsByKernel: SliceId[][] = [];
  await job.forEach(work.ops, (op) => {
    const runs = runsByKernel[label.get(op)];
    if (!runs) runsByKernel[label.get(op)] = [op];
    else if (runs.length < MAX_LATER) runs.push(op);
  });
  const kernels = runsByKernel.filter((runs) => isKernel(trace.labelOf(itemAt(runs, 0)).role));
  const callsAround = (op: SliceId) => {
    const launch = launchOf(trace, op);
    if (launch === NONE) return [];
    return [callersOf(trace, launch).findLast((outer) => trace.labelOf(outer).role === Role.FrameworkOp), launch];
  };
  const firsts = kernels.map((runs) => callsAround(itemAt(runs, 0)));
  const firstCalls = new Set(firsts.flat());
  const isLong = (call: SliceId) => durNs.get(call) >= MIN_STALL_NS && Number.isFinite(durNs.get(call));

  const recurring = new Map<string, Promise<Nanoseconds>>();
  /** The longest stall in a call of the same name and thread that launches no new kernel. */
  const recurringNs = (call: SliceId) =>
    remember(recurring, `${trace.trackOf(call).id} ${label.get(call)}`, async () => {
      const isLike = (other: SliceId) => label.get(other) === label.get(call) && !firstCalls.has(other);
      const others: SliceId[] = [];
      await job.forEach(trace.trackOf(call).order.sorted.view(), (other) => {
        if (isLike(other) && isLong(other)) others.push(other);
      });
      let longestNs = 0;
      for (const other of others) longestNs = Math.max(longestNs, await idleDuring(job, trace, work, other));
      return longestNs;
    });

  const stalls = new Map<SliceId, Nanoseconds>();
  for (const [at, [op, launch]] of firsts.entries()) {
    // An op can be slow for reasons of its own, so only a fast repeat shows that its first time was special.
    const isFastLater = (own: SliceId) =>
      itemAt(kernels, at).some((run) => {
        const [later = own] = callsAround(run);
        return label.get(later) === label.get(own) && MIN_RATIO * durNs.get(later) <= durNs.get(own);
      });
    const call = op !== undefined && isLong(op) && isFastLater(op) ? op : launch;
    if (call === undefined || !isLong(call) || stalls.has(call)) continue;
    const idleNs = await idleDuring(job, trace, work, call);
    if (2 * idleNs > durNs.get(call) && idleNs > 2 * (await recurringNs(call))) stalls.set(call, idleNs);
  }
  const calls = new Group();
  for (const [call, idleNs] of stalls)
    if (!callersOf(trace, call).some((outer) => stalls.has(outer))) calls.add(call, idleNs);
  return calls;
}

async function idleDuring(job: Job, trace: Trace, { device, history }: DeviceWork, call: SliceId) {
  const range = { startNs: trace.slices.timeNs.get(call), endNs: trace.slices.endNs(call) };
  const work = workDuring(device, history, range);
  const parts = work && (await breakDown(job, trace, work));
  return range.endNs - range.startNs - (parts ? parts.spanNs - parts.idleNs : 0);
}
