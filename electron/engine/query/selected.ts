import type { Selection } from '../../protocol/analysis.ts';
import type { SliceId, TimeRange } from '../../protocol/units.ts';
import type { Trace } from '../model/trace.ts';
import type { SliceTrack, Track } from '../model/tracks.ts';
import { holdsSamples } from '../model/tracks.ts';
import { sliceTieBreak } from '../pipeline/sort.ts';
import type { Job } from './job.ts';
import { rankOf } from './ranks.ts';

/** A rank's step selects that rank's tracks. Mirrors are left out, since their slices are on other tracks too. */
export function selectedTracks(trace: Trace, { tracks, step }: Selection): Track[] {
  if (tracks) return [...new Set(tracks)].filter((id) => id >= 0).map((id) => trace.track(id));
  const rank = step === undefined ? undefined : rankOf(trace, trace.trackOf(step).process);
  return rank ? trace.tracks.filter(({ process }) => rankOf(trace, process) === rank) : trace.tracks;
}

/**
 * A track's slices that overlap a range, in order: those that reach into it, then those that start in it. One of no
 * length counts at either edge, and a longer one that only touches an edge does not.
 */
export function slicesIn(trace: Trace, { lanes, order }: SliceTrack, { startNs, endNs }: TimeRange): Int32Array[] {
  const { slices } = trace;
  const tieBreak = sliceTieBreak(trace);
  const reaching = lanes.flatMap((lane): SliceId | [] => {
    const before = lane.slices.firstFrom(slices.timeNs, startNs);
    return before && slices.endNs(lane.slices.at(before - 1)) > startNs ? lane.slices.at(before - 1) : [];
  });
  reaching.sort((a, b) => slices.timeNs.get(a) - slices.timeNs.get(b) || tieBreak(a, b));
  const end = order.firstFrom(endNs);
  const atEnd = order.sorted.view(end, order.firstAfter(endNs)).filter((slice) => slices.durNs.get(slice) === 0);
  return [Int32Array.from(reaching), order.sorted.view(order.firstFrom(startNs), end), atEnd];
}

/** Calls `visit` with slabs of the selected slices, track by track and in order. Duplicates and samples are left out. */
export async function visitSelected(
  job: Job,
  trace: Trace,
  selection: Selection,
  visit: (rows: Int32Array, track: SliceTrack) => void,
): Promise<void> {
  for (const track of selectedTracks(trace, selection)) {
    if (track.kind === 'counter' || track.kind === 'duplicates' || holdsSamples(track)) continue;
    for (const rows of slicesIn(trace, track, selection))
      await job.inSlabs(rows.length, (from, to) => visit(rows.subarray(from, to), track));
  }
}
