// How far past its end a step's queued work runs.
import { isApiCall } from '../../../protocol/roles.ts';
import type { SliceId, TimeRange } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { SliceTrack } from '../../model/tracks.ts';
import { dequeuesOf, isHandoff, isLayered, lowerTracks } from '../../query/host-queue.ts';
import type { Job } from '../../query/job.ts';
import { deviceWorkOf, unlaunchedWorkWithin } from '../../query/links.ts';
import type { Members } from './members.ts';
import { visitRows } from './visit-rows.ts';

/** An unfinished slice is only known to reach its start. */
function extendOver(range: TimeRange, { slices }: Trace, slice: SliceId): void {
  const endNs = slices.endNs(slice);
  const reachedNs = Number.isFinite(endNs) ? endNs : slices.timeNs.get(slice);
  if (reachedNs > range.endNs) range.endNs = reachedNs;
}

/** For the tracks of each thread that serves a host queue: when it ran the requests that were made in a step. */
export async function queuedRangesOf(job: Job, trace: Trace, threads: SliceTrack[], step: TimeRange) {
  const ranges = new Map<SliceTrack, TimeRange>();
  for (const { order } of threads) {
    const rows = order.sorted.view(order.firstFrom(step.startNs), order.firstFrom(step.endNs));
    await visitRows(job, rows.length, (at) => {
      const slice = rows[at] ?? NONE;
      if (!isHandoff(trace, slice)) return;
      for (const dequeue of dequeuesOf(trace, slice)) {
        const track = trace.trackOf(dequeue);
        const startNs = Math.max(step.startNs, trace.slices.timeNs.get(dequeue));
        const range = ranges.get(track) ?? { startNs, endNs: startNs };
        range.startNs = Math.min(range.startNs, startNs);
        extendOver(range, trace, dequeue);
        for (const layer of [track, ...lowerTracks(trace, track)]) ranges.set(layer, range);
      }
    });
  }
  return ranges;
}

/** From a step's start to the end of the device work that its host slices, the members so far, lead to. */
export async function deviceRangeOf(job: Job, members: Members, { startNs, endNs }: TimeRange, step: SliceId) {
  const { trace } = members;
  const range = { startNs, endNs };
  await visitRows(job, members.length, (member) => {
    if (!isApiCall(members.role(member))) return;
    for (const work of deviceWorkOf(trace, members.slice.get(member))) extendOver(range, trace, work);
  });
  for (const unlaunched of isLayered(trace, step) ? unlaunchedWorkWithin(trace, step) : []) {
    for (const work of unlaunched) extendOver(range, trace, work);
    await job.takeTurns();
  }
  return range;
}
