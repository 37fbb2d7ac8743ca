// The calls of ops that have a model, each with the device operations that were launched under it.

import type { Selection } from '../../../protocol/analysis.ts';
import { isDeviceOp, Role } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { isMatrixKind } from '../../../protocol/work.ts';
import { isLaunch } from '../../dialects/registry.ts';
import type { CallFacts } from '../../dialects/work/models.ts';
import { typeOnDevice } from '../../dialects/work/models.ts';
import type { Work } from '../../dialects/work/op-model.ts';
import { newMap, remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { RowList } from '../../model/row-list.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { callsWithin, deviceWorkOf, launchOf } from '../../query/links.ts';
import { visitSelected } from '../../query/selected.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import type { DeviceWork } from '../devices/device-work.ts';
import { visitOps } from '../devices/device-work.ts';
import { inWindow } from '../devices/host-window.ts';
import type { CapturedCall, CapturedLaunch } from './captured-graphs.ts';
import { anchorOf, factsOfCalls, modelledLabels, outermostFinder, sameFacts } from './context.ts';
import type { Replays } from './replays.ts';

/** A window, or the capture, can cut through this many calls at each end of a device's work. */
const EDGE_CALLS = 32;

/** The calls that have work in one device's window, by number. Equal ops and inputs have the same facts. */
export class DeviceCalls {
  /** The op's slice or, for a call in a graph, NONE. */
  readonly slices = new RowList();
  readonly facts: CallFacts[] = [];
  readonly deviceNs: Nanoseconds[] = [];
  /** The operation that takes longest. */
  readonly longest = new RowList();
  /** For each of the window's operations, its call or NONE. */
  readonly callAt = new RowList();
  readonly captured = new Map<number, CapturedLaunch>();
  /** The calls of which some work is outside the window, or missing from the trace. */
  readonly partial = new Set<number>();
  allNs: Nanoseconds = 0;
  /** The time of the operations of graphs for which no capture is known. */
  uncapturedNs: Nanoseconds = 0;

  constructor(
    private readonly trace: Trace,
    readonly work: DeviceWork,
  ) {}

  /** Nothing if its time says nothing about its rate: it is cut, or it is a copy, which can cross a slower link. */
  workOf(call: number): Work | undefined {
    const isCopy = this.trace.labelOf(this.longest.at(call)).role === Role.Copy;
    return isCopy || this.partial.has(call) || !this.deviceNs[call] ? undefined : this.facts[call]?.work;
  }

  typeOf(call: number): string {
    const { work, model } = itemAt(this.facts, call);
    const isMatrix = work?.type === 'fp32' && model && isMatrixKind(model.kind);
    return isMatrix ? typeOnDevice(work.type, this.trace.labelOf(this.longest.at(call)).name) : (work?.type ?? '');
  }

  add(slice: SliceId, op: SliceId): number {
    this.slices.push(slice);
    this.longest.push(op);
    return this.deviceNs.push(0) - 1;
  }
}

export async function findCalls(
  job: Job,
  loaded: LoadedTrace,
  work: DeviceWork,
  replays: Replays,
  known = new Map<string, CallFacts>(),
): Promise<DeviceCalls> {
  const { trace } = loaded;
  const { durNs } = trace.slices;
  const calls = new DeviceCalls(trace, work);
  const callOf = outermostFinder(trace, modelledLabels(trace));
  const [bySlice, byReplay] = [new Map<SliceId, number>(), new Map<SliceId, Map<CapturedCall, number>>()];
  const inGraph = (op: SliceId, ns: Nanoseconds, replay: SliceId) => {
    const launch = replays.capturedLaunchOf(op, replay);
    if (!launch) calls.uncapturedNs += ns;
    if (!launch?.call) return NONE;
    return remember(remember(byReplay, replay, newMap<CapturedCall, number>), launch.call, () => {
      calls.captured.set(calls.slices.length, launch);
      return calls.add(NONE, op);
    });
  };
  const eager = (op: SliceId, slice: SliceId) => {
    if (slice === NONE || slice === calls.slices.last()) return slice === NONE ? NONE : calls.slices.length - 1;
    const call = bySlice.get(slice) ?? calls.add(slice, op);
    // On one stream, a call's operations follow each other.
    if (work.device.streams.length > 1) bySlice.set(slice, call);
    return call;
  };
  await visitOps(job, trace, [work], (op, ns) => {
    const anchor = anchorOf(trace, op);
    const call = replays.isGraph(anchor) ? inGraph(op, ns, anchor) : eager(op, callOf(anchor));
    calls.callAt.push(call);
    calls.allNs += ns;
    if (call === NONE) return;
    calls.deviceNs[call] = itemAt(calls.deviceNs, call) + ns;
    if (ns < durNs.get(op)) calls.partial.add(call);
    if (ns > durNs.get(calls.longest.at(call))) calls.longest.view()[call] = op;
  });
  await describeCalls(job, loaded, calls, known);
  await findPartial(job, trace, calls, replays);
  return calls;
}

async function describeCalls(job: Job, loaded: LoadedTrace, calls: DeviceCalls, known: Map<string, CallFacts>) {
  const slices = calls.slices.view();
  const facts = await factsOfCalls(
    job,
    loaded,
    calls.captured.size ? slices.filter((slice) => slice !== NONE) : slices,
    known,
  );
  for (let call = 0, next = 0; call < slices.length; call++) {
    const captured = slices[call] === NONE ? calls.captured.get(call)?.call?.facts : undefined;
    calls.facts.push(captured ? sameFacts(known, captured) : itemAt(facts, next++));
  }
}

async function findPartial(job: Job, trace: Trace, calls: DeviceCalls, replays: Replays): Promise<void> {
  const { length } = calls.slices;
  const { source } = calls.work.device.process;
  const checksAll = source.hasLostDeviceWork || source.problems.has('dropped-records');
  for (let call = 0; call < length; call++) {
    if (call === EDGE_CALLS && !checksAll) call = Math.max(call, length - EDGE_CALLS);
    const ops = opsOfCall(trace, replays, calls.slices.at(call), calls.longest.at(call));
    const wholeNs = ops?.reduce((sum, op) => sum + trace.slices.durNs.get(op), 0);
    if (wholeNs !== calls.deviceNs[call]) calls.partial.add(call);
    await job.takeTurns();
  }
}

/**
 * All operations of a call, which is an op's slice or, with NONE, the call in a graph that `op` belongs to. Nothing if
 * a launch has no work in the trace.
 */
export function opsOfCall(trace: Trace, replays: Replays, call: SliceId, op: SliceId): SliceId[] | undefined {
  const isOp = (work: SliceId) => isDeviceOp(trace.labelOf(work).role);
  if (call === NONE) {
    const replay = launchOf(trace, op);
    const own = replays.capturedLaunchOf(op, replay)?.call;
    return deviceWorkOf(trace, replay).filter((other) => replays.capturedLaunchOf(other, replay)?.call === own);
  }
  const launches = [...callsWithin(trace, call)].map((launch) => ({ launch, ops: deviceWorkOf(trace, launch) }));
  // Of a runtime's call and the driver's call inside it, either can have the work.
  const hasInnerWork = (launch: SliceId) =>
    launches.some(
      (one) =>
        one.ops.length &&
        (trace.slices.parent.get(one.launch) === launch || trace.slices.parent.get(launch) === one.launch),
    );
  if (launches.some(({ launch, ops }) => !ops.length && isLaunch(trace.labelOf(launch).name) && !hasInnerWork(launch)))
    return undefined;
  const ops = launches.flatMap((one) => one.ops).filter(isOp);
  return ops.length || op === NONE ? ops : [op];
}

/** The outermost ops with a model among a selection's host slices, whether or not they have device work. */
export async function hostCallsIn(job: Job, trace: Trace, selection: Selection): Promise<Int32Array> {
  const wanted = modelledLabels(trace);
  const [callOf, isInWindow] = [outermostFinder(trace, wanted), inWindow(trace, selection)];
  const calls = new RowList();
  await visitSelected(job, trace, selection, (rows) => {
    for (const slice of rows)
      if (wanted[trace.slices.label.get(slice)] && isInWindow(slice) && callOf(slice) === slice) calls.push(slice);
  });
  return calls.view();
}
