import type { Selection } from '../../../protocol/analysis.ts';
import type { Nanoseconds, SliceId, TimeRange } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { TALLY } from '../../query/tally.ts';
import { Group } from '../groups.ts';
import { type DeviceHistory, historyOf } from './device-history.ts';
import { type Device, devicesIn, devicesOfRun } from './devices.ts';
import { type StepShare, stepSharesOf } from './step-shares.ts';

/** What one device did in a window. */
export interface DeviceWork {
  device: Device;
  history: DeviceHistory;
  /** By start. Unfinished operations are left out. */
  ops: Int32Array;
  span: TimeRange;
  /** Set if the window is a step. Its operations are then those that it launched, and can start before its span. */
  share?: StepShare;
}

/** A step has the operations that were launched during it. A range has the part of each device's span that is in it. */
export async function workIn(job: Job, trace: Trace, selection: Selection): Promise<DeviceWork[]> {
  const { step } = selection;
  const devices = step === undefined ? devicesIn(trace, selection) : devicesOfRun(trace, trace.trackOf(step).process);
  // Where nothing has a launch, times are all that can tie work to a step.
  const isByLaunch = step !== undefined && TALLY.of(trace, trace.sourceOf(step)).counts.linkedDeviceOps > 0;
  const all = [];
  for (const device of devices) {
    const history = await historyOf(trace, device);
    const share = isByLaunch ? (await stepSharesOf(job, trace, device)).get(step) : undefined;
    if (share) all.push({ device, history, ops: share.ops.view(), span: share.span, share });
    else if (!isByLaunch) all.push(workDuring(device, history, selection));
  }
  return all.filter((work) => work !== undefined);
}

/** Nothing if the range is outside the device's span. */
export function workDuring(device: Device, history: DeviceHistory, range: TimeRange): DeviceWork | undefined {
  const span = {
    startNs: Math.max(range.startNs, device.span.startNs),
    endNs: Math.min(range.endNs, device.span.endNs),
  };
  if (span.startNs === device.span.startNs && span.endNs === device.span.endNs)
    return { device, history, ops: history.ops.view(), span };
  return span.startNs < span.endNs ? { device, history, ops: history.overlapping(span), span } : undefined;
}

export async function wholeWork(trace: Trace, device: Device): Promise<DeviceWork> {
  const history = await historyOf(trace, device);
  return { device, history, ops: history.ops.view(), span: device.span };
}

/** The first operation after a window's span, or NONE. What follows a step is no part of it. */
export const nextAfter = ({ history, span, share }: DeviceWork): SliceId =>
  share ? NONE : history.ops.at(history.firstFrom(span.endNs));

/** Gives each operation with its time in the window. A step has the whole of each operation that it launched. */
export async function visitOps(
  job: Job,
  { slices }: Trace,
  works: DeviceWork[],
  visit: (op: SliceId, ns: Nanoseconds) => void,
): Promise<void> {
  for (const { ops, span, share } of works) {
    const fromNs = share ? Number.NEGATIVE_INFINITY : span.startNs;
    await job.forEach(ops, (op) =>
      visit(op, Math.min(slices.endNs(op), span.endNs) - Math.max(slices.timeNs.get(op), fromNs)),
    );
  }
}

/** A step's own work that ran before its span began, and the time in which any of that work ran. */
export function workBeforeSpan({ slices }: Trace, { ops, span, share }: DeviceWork): Group {
  const early = new Group();
  let untilNs = Number.NEGATIVE_INFINITY;
  for (const op of share ? ops : []) {
    if (slices.timeNs.get(op) >= span.startNs) break;
    const endNs = Math.min(slices.endNs(op), span.startNs);
    if (endNs > untilNs) early.addDuring(op, Math.max(untilNs, slices.timeNs.get(op)), endNs);
    untilNs = Math.max(untilNs, endNs);
  }
  return early;
}
