// A launching thread that records nothing may wait for another thread. A profiler may also split one thread in two, as XLA does on ROCm.
import type { SliceId, TimeRange } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import { clipName } from '../../query/names.ts';
import { innermostAt } from '../devices/attribution.ts';
import { sleepLabels } from '../host/lead-threads.ts';
import { nameIn, time } from './finding.ts';

const MIN_WAIT_NS = 1_000_000;

/** A sentence, if another thread of the launch's process has a slice that lasts about as long as the wait. */
export function describeMeanwhile(trace: Trace, launch: SliceId, { startNs, endNs }: TimeRange): string {
  const { slices } = trace;
  const [own, waitNs] = [trace.trackOf(launch), endNs - startNs];
  const sharedNs = (slice: SliceId) =>
    Math.min(endNs, slices.endNs(slice)) - Math.max(startNs, slices.timeNs.get(slice));
  const found = [];
  for (const { name, tid, tracks } of waitNs < MIN_WAIT_NS ? [] : own.process.threads.values()) {
    let slice = tracks.thread && tracks.thread !== own ? innermostAt(trace, tracks.thread, startNs + waitNs / 2) : NONE;
    while (slice !== NONE && 2 * sharedNs(slice) < waitNs) slice = slices.parent.get(slice);
    if (slice !== NONE && slices.durNs.get(slice) < 2 * waitNs && !sleepLabels(trace)[slices.label.get(slice)])
      found.push({ slice, thread: name || tid });
  }
  // A thread with few slices is mostly a pool's, whose long slices are waits themselves.
  const sizeOf = (slice: SliceId) => trace.trackOf(slice).order.sorted.length;
  const [best] = found.sort((a, b) => sizeOf(b.slice) - sizeOf(a.slice));
  if (!best) return '';
  return ` For most of the longest wait, ${time(waitNs)}, the thread ${clipName(best.thread)} is in ${nameIn(trace, trace.labelOf(best.slice))}.`;
}
