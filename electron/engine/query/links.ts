// Framework op → launch → device work, by correlation id, flows and enclosure.
import { isApiCall, isDeviceOp, Role } from '../../protocol/roles.ts';
import type { SliceId } from '../../protocol/units.ts';
import { NONE } from '../model/columns.ts';
import { UNFINISHED } from '../model/tables.ts';
import type { Trace } from '../model/trace.ts';
import type { SliceTrack } from '../model/tracks.ts';
import { indexOf } from '../pipeline/correlate.ts';
import { callWithId, workWithIdOf } from '../pipeline/launches.ts';
import { contains } from '../pipeline/placer.ts';
import { sliceTieBreak } from '../pipeline/sort.ts';
import { flowSources, flowsThrough, flowTargets } from './flows.ts';
import { dequeuesOf, enqueueOf, isHandoff } from './handoffs.ts';
import { isLayered, layersOf, lowerTracks, slicesAbove } from './layers.ts';
import { isStep } from './mirrors.ts';

export const isDeviceWork = (role: Role): boolean => isDeviceOp(role) || role === Role.DeviceWait;

/** The call that launched some device work, or NONE. Flows stand in where the record has no id. */
export function launchOf(trace: Trace, work: SliceId): SliceId {
  const id = trace.slices.correlation.get(work);
  if (id !== NONE) return callWithId(trace, id, work);
  return flowSources(trace, work).find((source) => isApiCall(trace.labelOf(source).role)) ?? NONE;
}

/** What a call launched, in time order. Duplicates are left out. */
export function deviceWorkOf(trace: Trace, call: SliceId): SliceId[] {
  const { slices } = trace;
  if (trace.labelOf(call).isRedundant) return [];
  const byId = workWithIdOf(trace, call);
  return (byId.length ? byId : flowTargets(trace, call))
    .filter((work) => isDeviceWork(trace.labelOf(work).role) && trace.trackOf(work).kind !== 'duplicates')
    .filter((work) => byId.length || launchOf(trace, work) === call)
    .sort((a, b) => slices.timeNs.get(a) - slices.timeNs.get(b));
}

/**
 * The op behind a call or device work, or NONE: the innermost op around the call, else the one that the record's
 * external id names, else whatever is around the call, as with a kernel launched straight from Python. Work without a
 * launch can have a flow from its op.
 */
export function opOf(trace: Trace, slice: SliceId): SliceId {
  const { slices } = trace;
  const call = isDeviceWork(trace.labelOf(slice).role) ? launchOf(trace, slice) : slice;
  // An enqueue's parent is nearly always its op, which saves a search through a thread's many Python frames.
  const [enqueue] = call !== NONE && trace.trackOf(call).process.whole ? handoffsOf(trace, call) : [];
  const parent = enqueue === undefined ? NONE : slices.parent.get(enqueue);
  const isOp = (outer: SliceId) =>
    trace.labelOf(outer).role === Role.FrameworkOp && (trace.isLive || slices.durNs.get(outer) !== UNFINISHED);
  if (parent !== NONE && isOp(parent)) return parent;
  const around = call === NONE ? opsFlowingTo(trace, slice) : callersOf(trace, call);
  const op = around.find(isOp);
  const isCaller = (outer: SliceId) => !isApiCall(trace.labelOf(outer).role) && !isHandoff(trace, outer);
  return op ?? findByExternalId(trace, slice, call) ?? around.find(isCaller) ?? NONE;
}

const opsFlowingTo = (trace: Trace, work: SliceId) =>
  isLayered(trace, work)
    ? flowSources(trace, work).filter((source) => trace.labelOf(source).role === Role.FrameworkOp)
    : [];

/** The enqueue and the dequeue that a call was made through, or none. */
export function handoffsOf(trace: Trace, call: SliceId): SliceId[] {
  return findHandoffs(trace, [call, ...slicesAround(trace, call), ...slicesAbove(trace, call)]);
}

function findHandoffs(trace: Trace, around: SliceId[]): SliceId[] {
  const dequeue = around.find((outer) => isHandoff(trace, outer));
  const enqueue = dequeue === undefined ? NONE : enqueueOf(trace, dequeue);
  return dequeue === undefined || enqueue === NONE ? [] : [enqueue, dequeue];
}

/** Innermost first. At a dequeue they go on around its enqueue. */
export function callersOf(trace: Trace, call: SliceId): SliceId[] {
  const around = slicesAround(trace, call);
  if (trace.trackOf(call).process.whole) around.push(...slicesAbove(trace, call));
  const [enqueue, dequeue] = findHandoffs(trace, isHandoff(trace, call) ? [call] : around);
  if (enqueue === undefined || dequeue === undefined) return around;
  return [...around.slice(0, around.indexOf(dequeue) + 1), ...slicesAround(trace, enqueue)];
}

/** The innermost annotation around a call, or around the launch of device work. One with an external id goes first. */
export function annotationOf(trace: Trace, slice: SliceId): SliceId {
  const { role } = trace.labelOf(slice);
  const call = isDeviceWork(role) ? launchOf(trace, slice) : isApiCall(role) ? slice : NONE;
  const around = call === NONE ? [] : callersOf(trace, call);
  const annotations = around.filter((outer) => trace.labelOf(outer).role === Role.Annotation);
  return annotations.find((outer) => trace.slices.externalId.get(outer) !== NONE) ?? annotations[0] ?? NONE;
}

/** Innermost first. Where slices partly overlap, not all of them are ancestors. */
function slicesAround(trace: Trace, slice: SliceId): SliceId[] {
  const { slices } = trace;
  const { lanes, displaced } = trace.trackOf(slice);
  const around = new Set<SliceId>();
  for (let outer = slices.parent.get(slice); outer !== NONE; outer = slices.parent.get(outer)) around.add(outer);
  if (!displaced.length) return [...around];

  const startNs = slices.timeNs.get(slice);
  for (const { slices: rows } of lanes) {
    const before = rows.firstFrom(slices.timeNs, startNs);
    if (
      before &&
      slices.endNs(rows.at(before - 1)) > startNs &&
      slices.endNs(rows.at(before - 1)) >= slices.endNs(slice)
    )
      around.add(rows.at(before - 1));
  }
  const tieBreak = sliceTieBreak(trace);
  return [...around].sort((a, b) => slices.timeNs.get(b) - slices.timeNs.get(a) || tieBreak(b, a));
}

/** Some versions write the correlation id there, so an op counts only if it was running when it had to be. */
function findByExternalId(trace: Trace, slice: SliceId, call: SliceId): SliceId | undefined {
  const { slices } = trace;
  const id = slices.externalId.get(slice);
  if (id === NONE || (call === NONE && id === slices.correlation.get(slice))) return undefined;
  const timeNs = slices.timeNs.get(call === NONE ? slice : call);
  const { process } = trace.trackOf(slice);
  return indexOf(trace, process.source, 'ops')
    .rows(id)
    .filter((op) => trace.trackOf(op).process.isInRunOf(process))
    .filter((op) => slices.timeNs.get(op) <= timeNs && (call === NONE || timeNs <= slices.endNs(op)))
    .sort((a, b) => slices.timeNs.get(b) - slices.timeNs.get(a))[0];
}

/** A step also has its process's other threads, such as autograd's. */
function tracksWithin(trace: Trace, outer: SliceId): SliceTrack[] {
  const home = trace.trackOf(outer);
  const { isRedundant } = trace.labelOf(outer);
  if (home.kind !== 'thread' || isRedundant || !(trace.slices.durNs.get(outer) > 0)) return [];
  if (!isStep(trace, outer)) return [home, ...lowerTracks(trace, home)];
  const threads = [home.process, ...layersOf(trace, home.process)].flatMap(({ threads }) => [...threads.values()]);
  return [home, ...threads.flatMap(({ tracks }) => (tracks.thread && tracks.thread !== home ? tracks.thread : []))];
}

/** The API calls that a host slice leads to: those inside it at any depth, and those that it put on a host queue. */
export function* callsWithin(trace: Trace, outer: SliceId): Generator<SliceId> {
  const isOfStep = isStep(trace, outer);
  function* queuedBy(enqueue: SliceId) {
    for (const dequeue of dequeuesOf(trace, enqueue))
      for (const inner of callsAndHandoffsIn(trace, dequeue)) if (!isHandoff(trace, inner)) yield inner;
  }
  yield* queuedBy(outer);
  for (const inner of callsAndHandoffsIn(trace, outer)) {
    if (isHandoff(trace, inner)) yield* queuedBy(inner);
    // A queued call belongs to the step of its enqueue.
    else if (!isOfStep || !trace.trackOf(inner).process.whole || !handoffsOf(trace, inner).length) yield inner;
  }
}

function* callsAndHandoffsIn(trace: Trace, outer: SliceId): Generator<SliceId> {
  const { slices } = trace;
  const home = trace.trackOf(outer);
  const [startNs, endNs] = [slices.timeNs.get(outer), slices.endNs(outer)];
  const isOfStep = isStep(trace, outer);
  for (const { order, process } of tracksWithin(trace, outer)) {
    const first = order.firstFrom(startNs);
    const from = order === home.order ? order.sorted.positionOf(outer, first) + 1 : first;
    for (const slice of order.sorted.view(from, order.firstAfter(endNs))) {
      if (!isApiCall(trace.labelOf(slice).role) && !isHandoff(trace, slice)) continue;
      const callNs = slices.timeNs.get(slice);
      const isInside =
        callNs < endNs
          ? isOfStep || process !== home.process || contains(endNs, callNs, slices.endNs(slice))
          : slicesAround(trace, slice).includes(outer);
      if (isInside) yield slice;
    }
  }
}

/** For each flow point inside a host slice, the device work without a launch that it leads to from an op. */
export function* unlaunchedWorkWithin(trace: Trace, outer: SliceId): Generator<SliceId[]> {
  const { slices } = trace;
  const [startNs, endNs] = [slices.timeNs.get(outer), slices.endNs(outer)];
  const isInside = (op: SliceId) =>
    trace.labelOf(op).role === Role.FrameworkOp &&
    (trace.trackOf(op) !== trace.trackOf(outer) || (slices.timeNs.get(op) >= startNs && slices.endNs(op) <= endNs));
  const isUnlaunched = (work: SliceId) => isDeviceWork(trace.labelOf(work).role) && launchOf(trace, work) === NONE;
  for (const { owner } of tracksWithin(trace, outer)) {
    if (typeof owner === 'string') continue;
    const { flowPoints } = owner;
    for (const point of flowPoints.sorted.view(flowPoints.firstFrom(startNs), flowPoints.firstFrom(endNs)))
      yield flowsThrough(trace, point).flatMap(([op, work]) =>
        op !== NONE && work !== NONE && isInside(op) && isUnlaunched(work) ? work : [],
      );
  }
}
