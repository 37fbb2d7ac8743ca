// Where no annotation marks steps, the repetitions of the outermost loop stand in for them.

import type { Selection } from '../../../protocol/analysis.ts';
import type { Step } from '../../../protocol/insights.ts';
import { isKernel, Role } from '../../../protocol/roles.ts';
import { remember } from '../../import/remember.ts';
import { itemAt } from '../../model/columns.ts';
import { derived } from '../../model/derived.ts';
import type { Trace } from '../../model/trace.ts';
import type { Process, SliceTrack } from '../../model/tracks.ts';
import type { Job } from '../../query/job.ts';
import { moved, wholeOf } from '../../query/outline.ts';
import { inRank } from '../../query/ranks.ts';
import { breakDown } from '../devices/breakdown.ts';
import type { DeviceWork } from '../devices/device-work.ts';
import { wholeWork, workDuring } from '../devices/device-work.ts';
import { devicesOf } from '../devices/devices.ts';
import { earlierWorkOf } from '../devices/earlier-work.ts';
import { NO_TIME, selectStep } from '../devices/steps.ts';
import { leadThreadsByRun } from '../host/lead-threads.ts';
import type { Loop } from './loop.ts';
import { findLoop } from './loop.ts';

interface RunLoop {
  process: Process;
  loop: Loop;
  /** The rank's devices or, in a trace without any, its threads. */
  works: DeviceWork[];
  threads: SliceTrack[];
}

const MARKING_ROLES = [Role.Annotation, Role.PythonFunction, Role.FrameworkOp, Role.ApiCall, Role.BlockingCall];

const known = derived((): { loops?: RunLoop[] } => ({}));

/** The loop of each rank that has one. It is found among the kernels of the busiest device, or else the ops of a thread. */
export async function loopsOf(job: Job, trace: Trace): Promise<RunLoop[]> {
  const kept = known(trace);
  if (kept.loops) return kept.loops;
  const loops: RunLoop[] = [];
  const add = async (process: Process, marks: Int32Array, works: DeviceWork[], threads: SliceTrack[] = []) => {
    const loop = await findLoop(job, trace, marks, loops[0]?.loop.anchor);
    if (loop) loops.push({ process, loop, works, threads });
  };
  const byRun = new Map<string, DeviceWork[]>();
  for (const work of await ownWork(trace)) remember(byRun, work.device.process.run, () => []).push(work);
  for (const works of byRun.values()) {
    const { device, ops } = works.reduce((a, b) => (b.ops.length > a.ops.length ? b : a));
    await add(
      device.process,
      ops.filter((op) => isKernel(trace.labelOf(op).role)),
      works,
    );
  }
  for (const threads of devicesOf(trace).length ? [] : threadsByRun(trace)) {
    const marks = threads.map((thread) => marksOn(trace, thread)).reduce((a, b) => (b.length > a.length ? b : a));
    await add(itemAt(threads, 0).process, marks, [], threads);
  }
  kept.loops = loops;
  return loops;
}

/** Each device's whole work, from its first operation that was launched during the capture. */
export async function ownWork(trace: Trace): Promise<DeviceWork[]> {
  const works = [];
  for (const device of devicesOf(trace)) {
    const work = await wholeWork(trace, device);
    const earlier = earlierWorkOf(trace, device);
    const ops = Number.isFinite(earlier.endNs) ? work.ops.filter((op) => !earlier.has(op)) : work.ops;
    const [first] = ops;
    if (first !== undefined)
      works.push({ ...work, ops, span: { ...work.span, startNs: trace.slices.timeNs.get(first) } });
  }
  return works;
}

/** Those that lead or, in a trace with no op or call, those with annotations or Python frames. */
function threadsByRun(trace: Trace): SliceTrack[][] {
  if (leadThreadsByRun(trace).size) return [...leadThreadsByRun(trace).values()];
  const byRun = new Map<string, SliceTrack[]>();
  for (const track of trace.tracks)
    if (track.kind === 'thread' && marksOn(trace, track).length && !byRun.get(track.process.run)?.push(track))
      byRun.set(track.process.run, [track]);
  return [...byRun.values()];
}

/** The slices whose order shows a loop. Python frames count only where nothing else does. */
function marksOn(trace: Trace, { order }: SliceTrack): Int32Array {
  const all = order.sorted.view().filter((slice) => MARKING_ROLES.includes(trace.labelOf(slice).role));
  const unframed = all.filter((slice) => trace.labelOf(slice).role !== Role.PythonFunction);
  return unframed.length ? unframed : all;
}

export async function repetitionsIn(job: Job, trace: Trace, selection: Selection): Promise<Step[]> {
  const rows: Step[] = [];
  for (const { process, loop, works } of trace.isLive ? [] : await loopsOf(job, trace)) {
    for (let number = 1; number < loop.edgesNs.length; number++) {
      const range = { startNs: itemAt(loop.edgesNs, number - 1), endNs: itemAt(loop.edgesNs, number) };
      if (range.endNs <= selection.startNs || range.startNs >= selection.endNs) continue;
      const [name, durationNs] = [inRank(trace, process, `Repetition ${number}`), range.endNs - range.startNs];
      const step = { name, title: name, startNs: range.startNs - wholeOf(trace).startNs, durationNs };
      if (!works.length) rows.push({ ...step, operations: 0, ...NO_TIME, spanNs: durationNs });
      for (const work of works.flatMap(({ device, history }) => workDuring(device, history, range) ?? []))
        rows.push({
          ...step,
          device: work.device.name,
          operations: work.ops.length,
          ...(await breakDown(job, trace, work)),
        });
      await job.takeTurns();
    }
  }
  return rows.sort((a, b) => a.startNs - b.startNs);
}

/** The window of a row of the steps. */
export function windowOfStep(trace: Trace, { slice, startNs, durationNs }: Step): Selection {
  if (slice !== undefined) return selectStep(trace, slice);
  return moved({ startNs, endNs: startNs + durationNs }, wholeOf(trace).startNs);
}
