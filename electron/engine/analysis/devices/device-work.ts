import type { Selection } from '../../../protocol/analysis.ts';
import type { Nanoseconds, SliceId, TimeRange } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import { derived } from '../../model/derived.ts';
import { RowList } from '../../model/row-list.ts';
import { UNFINISHED } from '../../model/tables.ts';
import type { Trace } from '../../model/trace.ts';
import { mergeSort } from '../../pipeline/sort.ts';
import { Job } from '../../query/job.ts';
import { slicesIn } from '../../query/selected.ts';
import { summarize } from '../../query/summary.ts';
import { requestOf, stepFinder } from './attribution.ts';
import { type Device, devicesIn, devicesOf } from './devices.ts';

/** What one device did in a window. */
export interface DeviceWork {
  device: Device;
  /** By start. Unfinished ones are left out. */
  ops: Int32Array;
  /** For a step: those and all others that overlap its span, in the same order. */
  withOthers?: Int32Array;
  /** Times are cut to this. */
  span: TimeRange;
  /** The first operation after the span, or NONE. */
  next: SliceId;
}

/** Sorting this many takes a few milliseconds. */
const OPS_A_TURN = 100_000;

const caches = derived(() => ({
  whole: new Map<Device, Promise<DeviceWork>>(),
  bySteps: new Map<Device, Map<SliceId, RowList>>(),
}));

/** A step has the operations that were launched during it. A range has the part of each device's span that is in it. */
export async function workIn(job: Job, trace: Trace, selection: Selection): Promise<DeviceWork[]> {
  // Where nothing has a launch, times are all that can tie work to a step.
  const step = summarize(trace).totals.linkedDeviceOps ? selection.step : undefined;
  const all = [];
  const source = selection.step === undefined ? undefined : trace.sourceOf(selection.step);
  const devices = source
    ? devicesOf(trace).filter(({ process }) => process.source === source)
    : devicesIn(trace, selection);
  for (const device of devices) {
    const startNs = Math.max(selection.startNs, device.span.startNs);
    const endNs = Math.min(selection.endNs, device.span.endNs);
    if (step !== undefined) all.push(await workOfStep(job, trace, device, step));
    else if (startNs === device.span.startNs && endNs === device.span.endNs) all.push(await wholeWork(trace, device));
    else if (startNs < endNs) all.push(await gather(job, trace, device, { startNs, endNs }));
  }
  return all.filter((work) => work !== undefined);
}

/** Every analysis starts from this, so it is made once, and is not abandoned with the one that asked first. */
export function wholeWork(trace: Trace, device: Device): Promise<DeviceWork> {
  const { whole } = caches(trace);
  const work = whole.get(device) ?? gather(new Job(), trace, device, device.span);
  whole.set(device, work);
  return work;
}

/** Nothing if the step launched nothing on the device. */
async function workOfStep(job: Job, trace: Trace, device: Device, step: SliceId): Promise<DeviceWork | undefined> {
  const { bySteps } = caches(trace);
  const byStep = bySteps.get(device) ?? (await sortIntoSteps(job, trace, device));
  bySteps.set(device, byStep);
  const ops = byStep.get(step)?.view();
  if (!ops) return undefined;
  const endNs = ops.reduce((last, op) => Math.max(last, trace.slices.endNs(op)), Number.NEGATIVE_INFINITY);
  const around = await gather(job, trace, device, { startNs: trace.slices.timeNs.get(ops[0] ?? 0), endNs });
  return { ...around, ops, withOthers: around.ops };
}

async function sortIntoSteps(job: Job, trace: Trace, device: Device): Promise<Map<SliceId, RowList>> {
  const byStep = new Map<SliceId, RowList>();
  const stepOf = stepFinder(trace);
  await job.forEach((await wholeWork(trace, device)).ops, (op) => {
    const step = stepOf(requestOf(trace, op));
    if (!byStep.has(step)) byStep.set(step, new RowList());
    byStep.get(step)?.push(op);
  });
  return byStep;
}

/** The streams are merged a stretch of time at a time, so that tiles get through. */
async function gather(job: Job, trace: Trace, device: Device, span: TimeRange): Promise<DeviceWork> {
  const { timeNs } = trace.slices;
  const lists = span.startNs <= span.endNs ? device.streams.flatMap((stream) => slicesIn(trace, stream, span)) : [];
  const rests = lists.map((rows) => {
    const list = new RowList();
    list.replace(0, 0, rows);
    return { list, from: 0 };
  });
  const ops = new Int32Array(lists.reduce((sum, { length }) => sum + length, 0));
  const stride = Math.ceil(OPS_A_TURN / device.streams.length);
  let count = 0;
  for (let open = rests; open.length; open = open.filter(({ list, from }) => from < list.length)) {
    const untilNs = open.reduce(
      (first, { list, from }) =>
        from + stride < list.length ? Math.min(first, timeNs.get(list.at(from + stride))) : first,
      Number.POSITIVE_INFINITY,
    );
    const parts = open.map((rest) => {
      const part = rest.list.view(rest.from, rest.list.firstAfter(timeNs, untilNs));
      rest.from += part.length;
      return part;
    });
    count += mergeInto(ops.subarray(count), trace, parts);
    await job.takeTurns();
  }
  const later = device.streams.map(({ order }) => order.sorted.at(order.firstFrom(span.endNs)));
  const [next = NONE] = later.filter((op) => op !== NONE).sort((a, b) => timeNs.get(a) - timeNs.get(b));
  return { device, ops: ops.subarray(0, count), span, next };
}

/** Returns how many it wrote. */
function mergeInto(target: Int32Array, { slices: { timeNs, durNs } }: Trace, parts: Int32Array[]): number {
  const times = new Float64Array(parts.reduce((sum, { length }) => sum + length, 0));
  let count = 0;
  for (const part of parts) {
    for (let i = 0; i < part.length; i++) {
      const op = part[i] ?? 0;
      if (durNs.get(op) === UNFINISHED) continue;
      target[count] = op;
      times[count++] = timeNs.get(op);
    }
  }
  target.set(mergeSort({ rows: target.subarray(0, count), times: times.subarray(0, count) }, (a, b) => a - b).rows);
  return count;
}

/** Gives each operation with its time in the window. */
export async function visitOps(
  job: Job,
  { slices }: Trace,
  works: DeviceWork[],
  visit: (op: SliceId, ns: Nanoseconds) => void,
): Promise<void> {
  for (const { ops, span } of works)
    await job.forEach(ops, (op) =>
      visit(op, Math.min(slices.endNs(op), span.endNs) - Math.max(slices.timeNs.get(op), span.startNs)),
    );
}
