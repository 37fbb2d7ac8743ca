// A kernel's first use can cost a thousand times its later uses: its code is loaded, a library starts, or an algorithm is chosen.
import { isKernel, Role } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { isDeviceAllocation, isFree } from '../../dialects/symptoms.ts';
import { remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { callersOf, callsWithin, launchOf } from '../../query/links.ts';
import { breakDown } from './breakdown.ts';
import { type DeviceWork, workDuring } from './device-work.ts';
import type { Device } from './devices.ts';

const MIN_STALL_NS = 1_000_000;

/** A first call takes this many times as long as a later call that launches the same kernel. */
const MIN_RATIO = 10;

/** So many later launches of a kernel are searched for a call with the first call's name. */
const MAX_LATER = 50;

/** A call that launches a kernel for the first time, and the time for which the device is idle during that call. */
export interface Stall {
  device: Device;
  call: SliceId;
  idleNs: Nanoseconds;
}

/** For each kernel, the outermost op around its first launch if that op is slow, or else the launch if that is slow. */
export async function slowFirstCalls(job: Job, trace: Trace, work: DeviceWork): Promise<Stall[]> {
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
