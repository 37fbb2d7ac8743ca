import { Role } from '../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../protocol/units.ts';
import { itemAt, NONE } from '../model/columns.ts';
import { FlowFlag } from '../model/tables.ts';
import type { Trace } from '../model/trace.ts';
import type { SliceTrack, Thread } from '../model/tracks.ts';

/** The slices that a slice's flows come from. */
export function flowSources(trace: Trace, slice: SliceId): SliceId[] {
  const sources = pointsOf(trace, slice, FlowFlag.Arrives).map((point) =>
    linksOf(trace, point).find(({ to }) => to === point),
  );
  return boundSlices(
    trace,
    slice,
    sources.flatMap((link) => link?.from ?? []),
  );
}

/** The slices that a slice's flows lead to. */
export function flowTargets(trace: Trace, slice: SliceId): SliceId[] {
  const links = pointsOf(trace, slice, FlowFlag.Leaves).flatMap((point) =>
    linksOf(trace, point).filter(({ from }) => from === point),
  );
  return boundSlices(
    trace,
    slice,
    links.map(({ to }) => to),
  );
}

function boundSlices(trace: Trace, self: SliceId, points: number[]): SliceId[] {
  return [...new Set(points.map((point) => bind(trace, point)))].filter((slice) => slice !== NONE && slice !== self);
}

/**
 * The links among the points that share a point's id. Ids are reused, and a graph launch has one start for many
 * ends, so a point comes from the latest one before it that leaves. With skewed clocks there may be none, and
 * then it comes from the first.
 */
function linksOf({ flows, flowPointsById }: Trace, member: number): { from: number; to: number }[] {
  const points = flowPointsById
    .rows(flows.id.get(member))
    .filter((point) => flows.scope(point) === flows.scope(member) && Number.isFinite(flows.timeNs.get(point)))
    .sort((a, b) => flows.timeNs.get(a) - flows.timeNs.get(b) || flows.record.get(a) - flows.record.get(b));
  let from = points.find((point) => flows.has(point, FlowFlag.Leaves));
  const links = [];
  for (const point of points) {
    if (from !== undefined && from !== point && flows.has(point, FlowFlag.Arrives)) links.push({ from, to: point });
    if (flows.has(point, FlowFlag.Leaves)) from = point;
  }
  return links;
}

/** The flow points that bind to a slice and have a flag. */
function pointsOf(trace: Trace, slice: SliceId, flag: number): number[] {
  const { slices, flows } = trace;
  const { owner, order } = trace.trackOf(slice);
  const startNs = slices.timeNs.get(slice);
  if (typeof owner === 'string' || Number.isNaN(startNs)) return [];
  const { flowPoints } = owner;
  const earlier = order.firstFrom(startNs);
  const end = flowPoints.firstAfter(slices.endNs(slice));

  const points = [];
  // A point that binds to the next slice lies between the previous start and this one.
  for (let at = earlier ? flowPoints.firstAfter(order.timeAt(earlier - 1)) : 0; at < end; at++) {
    const point = flowPoints.sorted.at(at);
    const canBind = flows.has(point, FlowFlag.BindsNext) || flows.timeNs.get(point) >= startNs;
    if (canBind && flows.has(point, flag) && bind(trace, point) === slice) points.push(point);
  }
  return points;
}

/** The slice that a point belongs to, or NONE. */
function bind(trace: Trace, point: number): SliceId {
  const { slices, flows } = trace;
  const timeNs = flows.timeNs.get(point);
  const tracks = workTracks(itemAt(trace.threads, flows.thread.get(point)));
  const starting = tracks.flatMap(({ order }) => [
    ...order.sorted.view(order.firstFrom(timeNs), order.firstAfter(timeNs)),
  ]);
  if (flows.has(point, FlowFlag.BindsOwner)) {
    return starting.find((slice) => slices.record.get(slice) === flows.record.get(point)) ?? NONE;
  }
  // Coarse clocks start several slices at once. Profilers give a launch's flow its correlation id.
  const correlated = starting.find((slice) => slices.correlation.get(slice) === flows.id.get(point));
  if (correlated !== undefined) return correlated;

  const find = flows.has(point, FlowFlag.BindsNext) ? nextSlice : enclosingSlice;
  const found = tracks.map((track) => find(trace, track, timeNs)).filter((slice) => slice !== NONE);
  const distanceNs = (slice: SliceId) => Math.abs(slices.timeNs.get(slice) - timeNs);
  return found.sort((a, b) => distanceNs(a) - distanceNs(b))[0] ?? NONE;
}

function workTracks({ tracks }: Thread): SliceTrack[] {
  return [tracks.stream, tracks.thread, tracks.waits].filter((track) => track !== undefined);
}

function nextSlice(_trace: Trace, { order }: SliceTrack, timeNs: Nanoseconds): SliceId {
  const position = order.firstFrom(timeNs);
  return position < order.sorted.length ? order.sorted.at(position) : NONE;
}

function enclosingSlice(trace: Trace, track: SliceTrack, timeNs: Nanoseconds): SliceId {
  const { slices } = trace;
  const position = track.order.firstAfter(timeNs);
  let slice = position ? track.order.sorted.at(position - 1) : NONE;
  const instant = slice !== NONE && trace.labelOf(slice).role === Role.Instant && slices.timeNs.get(slice) === timeNs;
  const alone = instant ? slice : NONE;
  while (slice !== NONE && (slice === alone || slices.endNs(slice) < timeNs)) slice = slices.parent.get(slice);
  return slice === NONE ? alone : slice;
}
