import { isApiCall, isDeviceOp, Role } from '../../protocol/roles.ts';
import type { SliceId } from '../../protocol/units.ts';
import { NONE } from '../model/columns.ts';
import type { Source } from '../model/source.ts';
import type { LinkId } from '../model/tables.ts';
import type { Trace } from '../model/trace.ts';
import type { Thread } from '../model/tracks.ts';

/**
 * Files the batch's launches, device work and flow points under their ids. A link is then a look-up
 * (query/links.ts), so it is the same whichever end arrived first.
 */
export function correlate(trace: Trace): void {
  const { slices, settled } = trace;
  for (const slice of trace.reclassified.take()) addSlice(trace, slice);
  for (let slice = settled.slices; slice < slices.length; slice++) addSlice(trace, slice);
  addFlowPoints(trace);
}

function addSlice(trace: Trace, slice: SliceId): void {
  if (trace.slices.correlation.get(slice) === NONE) return;
  const { role } = trace.labelOf(slice);
  if (isApiCall(role)) addLaunch(trace, slice);
  else if (isDeviceOp(role) || role === Role.DeviceWait) trace.sourceOf(slice).deviceWorkByCorrelation.add(slice);
}

/** External ids are a fallback that most traces never need, so ops are filed on first use. */
export function opsWithExternalId(trace: Trace, source: Source, id: LinkId): SliceId[] {
  const { slices, settled } = trace;
  for (; settled.ops < settled.slices; settled.ops++) {
    const isOp = trace.labelOf(settled.ops).role === Role.FrameworkOp;
    if (isOp && slices.externalId.get(settled.ops) !== NONE)
      trace.sourceOf(settled.ops).opsByExternalId.add(settled.ops);
  }
  return source.opsByExternalId.rows(id);
}

function addFlowPoints({ flows, settled, threads }: Trace): void {
  for (let point = settled.flows; point < flows.length; point++)
    (threads[flows.thread.get(point)] as Thread).process.source.flowPointsById.add(point);
}

/** An id has one launch. A runtime call and the driver call inside it can share one, and the outer keeps it. */
function addLaunch(trace: Trace, call: SliceId): void {
  const launches = trace.sourceOf(call).launchesByCorrelation;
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
    return Number.isFinite(timeNs) ? timeNs : trace.sourceOf(slice).zeroNs;
  };
  return (startNs(call) - startNs(holder) || trace.labelOf(holder).level - trace.labelOf(call).level) < 0;
}
