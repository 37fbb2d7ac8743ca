// A kernel's first use can cost a thousand times its later uses: its code is loaded, a library starts, or an algorithm is chosen.
import { isKernel, Role } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { isDeviceAllocation, isFree } from '../../dialects/symptoms.ts';
import { remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { derived } from '../../model/derived.ts';
import type { Trace } from '../../model/trace.ts';
import { type Job, SharedResult } from '../../query/job.ts';
import { callersOf, callsWithin, launchOf } from '../../query/links.ts';
import { wholeOf } from '../../query/outline.ts';
import { type Group, Groups } from '../groups.ts';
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

/** A warm-up lasts at most so many steps, or half of the trace's. */
const MAX_WARM_STEPS = 2;

interface Stall {
  device: Device;
  call: SliceId;
  idleNs: Nanoseconds;
}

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
  const [whole, laterNs] = [
    wholeOf(trace),
    later.reduce((ns, one) => ns + (one.device === device ? one.idleNs : 0), 0),
  ];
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

/** For each kernel, the outermost op around its first launch if that op is slow, or else the launch if that is slow. */
async function slowFirstCalls(job: Job, trace: Trace, work: DeviceWork): Promise<Stall[]> {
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
      // Under autocast, an op holds a second op of its own name.
      const isFirst = (other: SliceId) => [other, ...callersOf(trace, other)].some((one) => firstCalls.has(one));
      const others: SliceId[] = [];
      await job.forEach(trace.trackOf(call).order.sorted.view(), (other) => {
        if (label.get(other) === label.get(call) && isLong(other) && !isFirst(other)) others.push(other);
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
    const call = op !== undefined && isLong(op) && isFastLater(op) && !mostlyAllocates(trace, op) ? op : launch;
    if (call === undefined || !isLong(call) || stalls.has(call)) continue;
    const idleNs = await idleDuring(job, trace, work, call);
    if (2 * idleNs > durNs.get(call) && idleNs > 2 * (await recurringNs(call))) stalls.set(call, idleNs);
  }
  return Array.from(stalls, ([call, idleNs]) => ({ device: work.device, call, idleNs })).filter(
    ({ call }) => !callersOf(trace, call).some((outer) => stalls.has(outer)),
  );
}

/** An allocator that grows can stall any step. */
function mostlyAllocates(trace: Trace, op: SliceId): boolean {
  let ns = 0;
  for (const call of callsWithin(trace, op)) {
    const { name } = trace.labelOf(call);
    if (isDeviceAllocation(name) && !isFree(name)) ns += trace.slices.durNs.get(call);
  }
  return 2 * ns > trace.slices.durNs.get(op);
}

async function idleDuring(job: Job, trace: Trace, { device, history }: DeviceWork, call: SliceId) {
  const range = { startNs: trace.slices.timeNs.get(call), endNs: trace.slices.endNs(call) };
  const work = workDuring(device, history, range);
  const parts = work && (await breakDown(job, trace, work));
  return range.endNs - range.startNs - (parts ? parts.spanNs - parts.idleNs : 0);
}
