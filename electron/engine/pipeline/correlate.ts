import { isApiCall, isDeviceOp, Role } from '../../protocol/roles.ts';
import type { SliceId } from '../../protocol/units.ts';
import { NONE } from '../model/columns.ts';
import type { LinkId } from '../model/tables.ts';
import type { Trace } from '../model/trace.ts';

/**
 * Files the batch's launches, device work and flow points under their ids. A link is then a look-up
 * (query/links.ts), so it is the same whichever end arrived first.
 */
export function correlate(trace: Trace): void {
  const { slices, flows, settled } = trace;
  // At most half the slices of a GPU trace are calls, and fewer are device work.
  trace.launchesByCorrelation.reserve((slices.length - settled.slices) / 2);
  trace.deviceWorkByCorrelation.reserve((slices.length - settled.slices) / 4);
  trace.flowPointsById.reserve(flows.length - settled.flows);
  addSlices(trace);
  addFlowPoints(trace);
}

function addSlices(trace: Trace): void {
  const { slices } = trace;
  for (let slice = trace.settled.slices; slice < slices.length; slice++) {
    if (slices.correlation.get(slice) === NONE) continue;
    const { role } = trace.labelOf(slice);
    if (isApiCall(role)) addLaunch(trace, slice);
    else if (isDeviceOp(role) || role === Role.DeviceWait) trace.deviceWorkByCorrelation.add(slice);
  }
}

/** External ids are a fallback that most traces never need, so ops are filed on first use. */
export function opsWithExternalId(trace: Trace, id: LinkId): SliceId[] {
  const { slices, settled, opsByExternalId } = trace;
  opsByExternalId.reserve(settled.slices - settled.ops);
  for (; settled.ops < settled.slices; settled.ops++) {
    const isOp = trace.labelOf(settled.ops).role === Role.FrameworkOp;
    if (isOp && slices.externalId.get(settled.ops) !== NONE) opsByExternalId.add(settled.ops);
  }
  return opsByExternalId.rows(id);
}

function addFlowPoints({ flows, settled, flowPointsById }: Trace): void {
  for (let point = settled.flows; point < flows.length; point++) flowPointsById.add(point);
}

/** An id has one launch. A runtime call and the driver call inside it can share one, and the outer keeps it. */
function addLaunch(trace: Trace, call: SliceId): void {
  const launches = trace.launchesByCorrelation;
  const holder = launches.first(trace.slices.correlation.get(call));
  if (holder === NONE) {
    launches.add(call);
  } else if (outranks(trace, call, holder)) {
    launches.swap(holder, call);
    trace.outrankedLaunches.push(holder);
  } else {
    trace.outrankedLaunches.push(call);
  }
}

function outranks(trace: Trace, call: SliceId, holder: SliceId): boolean {
  const startNs = (slice: SliceId) => {
    const timeNs = trace.slices.timeNs.get(slice);
    // The same before and after the align stage has settled it.
    return Number.isFinite(timeNs) ? timeNs : trace.zeroNs;
  };
  return (startNs(call) - startNs(holder) || trace.labelOf(holder).level - trace.labelOf(call).level) < 0;
}
