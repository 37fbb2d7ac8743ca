import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { SliceTrack } from '../../model/tracks.ts';
import { sameThreadIn } from '../../query/host-queue.ts';
import { handoffsOf } from '../../query/links.ts';
import { State, type StretchVisitor } from './breakdown.ts';

/** `slice` is the innermost on the thread, or NONE. `launch` is the call that the device waits for. */
export type WaitVisitor = (slice: SliceId, startNs: Nanoseconds, endNs: Nanoseconds, launch: SliceId) => void;

/** The next launch is usually this few slices on from the last. */
const NEAR = 64;

/** Turns the stretches in which a device waits for the host into what the launching thread ran meanwhile. */
export function followWaits(trace: Trace, visit: WaitVisitor): StretchVisitor {
  const { timeNs, durNs, parent } = trace.slices;
  const lastPositions = new Int32Array(trace.tracks.length);

  const firstAfter = ({ id, order }: SliceTrack, atNs: Nanoseconds) => {
    const last = lastPositions[id] ?? 0;
    const near = Math.min(order.sorted.length, last + NEAR);
    const isNear = last > 0 && order.timeAt(last - 1) <= atNs && order.timeAt(near - 1) > atNs;
    return isNear ? order.sorted.firstFrom(timeNs, atNs + 1, last, near) : order.firstAfter(atNs);
  };

  const walk = (track: SliceTrack, fromNs: Nanoseconds, toNs: Nanoseconds, launch: SliceId) => {
    const rows = track.order.sorted;
    let position = firstAfter(track, fromNs);
    let slice = rows.at(position - 1);
    for (let nowNs = fromNs; nowNs < toNs; ) {
      while (slice !== NONE && timeNs.get(slice) + durNs.get(slice) <= nowNs) slice = parent.get(slice);
      const nextNs = position < rows.length ? timeNs.get(rows.at(position)) : toNs;
      const untilNs = Math.min(toNs, nextNs, slice === NONE ? toNs : timeNs.get(slice) + durNs.get(slice));
      if (untilNs > nowNs) visit(slice, nowNs, untilNs, launch);
      nowNs = untilNs;
      if (nowNs === nextNs && nowNs < toNs) slice = rows.at(position++);
    }
    lastPositions[track.id] = position;
  };

  return (state, startNs, endNs, launch) => {
    if (state !== State.WaitingForHost) return;
    const track = trace.trackOf(launch);
    const { whole } = track.process;
    if (!whole) return walk(track, startNs, endNs, launch);
    // Until the request is on the host's queue, the device waits for the thread that puts it there.
    const [enqueue] = handoffsOf(trace, launch);
    const askedNs = enqueue === undefined ? startNs : Math.max(startNs, Math.min(endNs, timeNs.get(enqueue)));
    if (enqueue !== undefined) walk(trace.trackOf(enqueue), startNs, askedNs, launch);
    walk(sameThreadIn(whole, track) ?? track, askedNs, endNs, launch);
  };
}
