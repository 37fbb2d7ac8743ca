// What laying out a trace and finding its bounds need to know of each track, so that they read no page.
import { Role } from '../../protocol/roles.ts';
import type { Nanoseconds, TimeRange } from '../../protocol/units.ts';
import { itemAt } from '../model/columns.ts';
import { derived } from '../model/derived.ts';
import type { Source } from '../model/source.ts';
import { UNFINISHED } from '../model/tables.ts';
import type { Trace } from '../model/trace.ts';
import type { SliceTrack, Track } from '../model/tracks.ts';
import { hardlyRuns, onlySleeps } from './sleeping.ts';
import { sourceFact } from './source-fact.ts';

/** How many of a stream's operations are looked at to tell what it is for. */
const STREAM_SAMPLE = 2000;

export enum StreamUse {
  Compute = 0,
  Communication = 1,
  Copies = 2,
}

export interface TrackOutline {
  /** From its first row's time to its last known time. */
  bounds: TimeRange;
  /** That of its first slice. */
  firstRole?: Role;
  isAsleep?: boolean;
  /** Of a counter. */
  values?: { min: number; max: number };
  stream?: { use: StreamUse; finished: TimeRange; middleNs: Nanoseconds };
}

/** A track without a timed row has none. */
export const OUTLINE = sourceFact('outline', (draft) => draft.tracks.map((track) => outline(draft, track)));

/** Its times lack its source's shift. */
export function outlineOf(trace: Trace, { id, process: { source } }: Track): TrackOutline | undefined {
  return OUTLINE.of(trace, source)[id - itemAt(source.tracks, 0).id];
}

export const moved = ({ startNs, endNs }: TimeRange, byNs: number): TimeRange => ({
  startNs: startNs + byNs,
  endNs: endNs + byNs,
});

/** Nothing if there are none. */
export function spanning(ranges: (TimeRange | undefined)[]): TimeRange | undefined {
  let [startNs, endNs] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const range of ranges) {
    if (range) [startNs, endNs] = [Math.min(startNs, range.startNs), Math.max(endNs, range.endNs)];
  }
  return startNs <= endNs ? { startNs, endNs } : undefined;
}

/** Without its shift. Nothing if none of its events has a time. */
export const ownBounds = (trace: Trace, source: Source): TimeRange | undefined =>
  spanning(OUTLINE.of(trace, source).map((track) => track?.bounds));

export function boundsOfSource(trace: Trace, source: Source): TimeRange | undefined {
  const bounds = ownBounds(trace, source);
  return bounds && moved(bounds, source.shiftNs);
}

export const boundsOf = derived((trace) => spanning(trace.sources.map((source) => boundsOfSource(trace, source))));

/** The same, but an empty range for a trace without a time. */
export const wholeOf = (trace: Trace): TimeRange => boundsOf(trace) ?? { startNs: 0, endNs: 0 };

function outline(trace: Trace, track: Track): TrackOutline | undefined {
  const { order } = track;
  const { length } = order.sorted;
  if (!length) return undefined;
  const bounds = { startNs: order.timeAt(0), endNs: order.timeAt(length - 1) };
  if (track.kind === 'counter') {
    const { min, max } = track.values.over(0, length);
    return { bounds, values: { min, max } };
  }
  for (const lane of track.lanes) {
    const endNs = trace.slices.endNs(lane.slices.last());
    if (lane.slices.length && endNs !== UNFINISHED) bounds.endNs = Math.max(bounds.endNs, endNs);
  }
  const firstRole = trace.labelOf(order.sorted.at(0)).role;
  if (track.kind === 'thread') return { bounds, firstRole, isAsleep: onlySleeps(trace, track, bounds) };
  if (track.kind === 'samples') return { bounds, firstRole, isAsleep: hardlyRuns(trace, track) };
  if (track.kind !== 'stream') return { bounds, firstRole };
  return {
    bounds,
    firstRole,
    stream: { use: purposeOf(trace, track), finished: finishedSpan(trace, track), middleNs: order.timeAt(length >> 1) },
  };
}

function purposeOf(trace: Trace, { order: { sorted: ops } }: SliceTrack): StreamUse {
  const roles = { kernels: 0, communication: 0 };
  for (let position = 0; position < ops.length; position += Math.ceil(ops.length / STREAM_SAMPLE)) {
    const { role } = trace.labelOf(ops.at(position));
    const weight = 1 + trace.slices.durNs.get(ops.at(position));
    if (role === Role.Kernel) roles.kernels += weight;
    if (role === Role.Communication) roles.communication += weight;
  }
  if (roles.communication > roles.kernels) return StreamUse.Communication;
  return roles.kernels ? StreamUse.Compute : StreamUse.Copies;
}

/** It ends before it starts if no operation is finished. */
function finishedSpan({ slices }: Trace, { lanes }: SliceTrack): TimeRange {
  const span = { startNs: Number.POSITIVE_INFINITY, endNs: Number.NEGATIVE_INFINITY };
  for (const { slices: rows } of lanes) {
    // An unfinished slice is the last of its lane.
    const finished = rows.length - Number(rows.length > 0 && slices.durNs.get(rows.last()) === UNFINISHED);
    if (!finished) continue;
    span.startNs = Math.min(span.startNs, slices.timeNs.get(rows.at(0)));
    span.endNs = Math.max(span.endNs, slices.endNs(rows.at(finished - 1)));
  }
  return span;
}
