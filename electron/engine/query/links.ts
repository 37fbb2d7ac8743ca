// Framework op → launch → device work, by correlation id, flows and enclosure.
import { isApiCall, isDeviceOp, Role } from '../../protocol/roles.ts';
import type { SliceId } from '../../protocol/units.ts';
import { NONE } from '../model/columns.ts';
import type { Trace } from '../model/trace.ts';
import { opsWithExternalId } from '../pipeline/correlate.ts';
import { flowSources, flowTargets } from './flows.ts';

export const isDeviceWork = (role: Role): boolean => isDeviceOp(role) || role === Role.DeviceWait;

/** The call that launched some device work, or NONE. Flows stand in where the record has no id. */
export function launchOf(trace: Trace, work: SliceId): SliceId {
  const id = trace.slices.correlation.get(work);
  if (id !== NONE) return trace.launchesByCorrelation.first(id);
  return flowSources(trace, work).find((source) => isApiCall(trace.labelOf(source).role)) ?? NONE;
}

/** What a call launched, in time order. Duplicates are left out. */
export function deviceWorkOf(trace: Trace, call: SliceId): SliceId[] {
  const { slices } = trace;
  const id = slices.correlation.get(call);
  const holdsId = id !== NONE && trace.launchesByCorrelation.first(id) === call;
  const candidates = holdsId ? trace.deviceWorkByCorrelation.rows(id) : flowTargets(trace, call);
  return candidates
    .filter((work) => isDeviceWork(trace.labelOf(work).role) && trace.trackOf(work).kind !== 'duplicates')
    .filter((work) => holdsId || launchOf(trace, work) === call)
    .sort((a, b) => slices.timeNs.get(a) - slices.timeNs.get(b));
}

/**
 * The op behind a call or device work, or NONE: the innermost op around the call, else the one that the record's
 * external id names, else whatever is around the call, as with a kernel launched straight from Python.
 */
export function opOf(trace: Trace, slice: SliceId): SliceId {
  const { slices } = trace;
  const call = isDeviceWork(trace.labelOf(slice).role) ? launchOf(trace, slice) : slice;
  let caller = NONE;
  for (let outer = call === NONE ? NONE : slices.parent.get(call); outer !== NONE; outer = slices.parent.get(outer)) {
    const { role } = trace.labelOf(outer);
    if (role === Role.FrameworkOp) return outer;
    if (caller === NONE && !isApiCall(role)) caller = outer;
  }
  return findByExternalId(trace, slice, call) ?? caller;
}

/** Some versions write the correlation id there, so an op counts only if it was running when it had to be. */
function findByExternalId(trace: Trace, slice: SliceId, call: SliceId): SliceId | undefined {
  const { slices } = trace;
  const id = slices.externalId.get(slice);
  if (id === NONE || (call === NONE && id === slices.correlation.get(slice))) return undefined;
  const timeNs = slices.timeNs.get(call === NONE ? slice : call);
  return opsWithExternalId(trace, id)
    .filter((op) => slices.timeNs.get(op) <= timeNs && (call === NONE || timeNs <= slices.endNs(op)))
    .sort((a, b) => slices.timeNs.get(b) - slices.timeNs.get(a))[0];
}

/** The API calls inside a host slice, at any depth, in time order. */
export function* callsWithin(trace: Trace, outer: SliceId): Generator<SliceId> {
  const { slices } = trace;
  const { order } = trace.trackOf(outer);
  const startNs = slices.timeNs.get(outer);
  if (Number.isNaN(startNs)) return;
  const outerLane = slices.lane.get(outer);
  for (const slice of order.sorted.view(order.firstFrom(startNs), order.firstAfter(slices.endNs(outer)))) {
    if (!isApiCall(trace.labelOf(slice).role)) continue;
    let ancestor = slices.parent.get(slice);
    while (ancestor !== NONE && slices.lane.get(ancestor) > outerLane) ancestor = slices.parent.get(ancestor);
    if (ancestor === outer) yield slice;
  }
}
