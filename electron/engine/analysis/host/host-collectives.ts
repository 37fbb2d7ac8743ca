// Collectives that run on the host, as gloo's and MPI's do.
import type { Nanoseconds, SliceId, TimeRange } from '../../../protocol/units.ts';
import { isHostCollective, isLocalOp } from '../../dialects/communication.ts';
import { countWhere } from '../../model/bisect.ts';
import { NONE } from '../../model/columns.ts';
import { derived } from '../../model/derived.ts';
import type { Trace } from '../../model/trace.ts';
import type { Process, SliceTrack } from '../../model/tracks.ts';
import { innermostAt } from '../devices/attribution.ts';
import { leadThreadsOf } from './lead-threads.ts';

/** A thread that waited goes on within this of the end, or within this share of its wait on a crowded machine. */
const WAKE_UP_NS = 1_000_000;
const WAKE_UP_SHARE = 0.1;

/** How far back from a collective's end a wait is looked for. */
const MAX_STRETCHES = 400;

/** The finished ones of each process that has any, by start. One inside another is part of that. */
export const hostCollectivesOf = derived((trace): Map<Process, SliceId[]> => {
  const { slices } = trace;
  const wanted = Uint8Array.from(trace.labels, ({ name }) => Number(isHostCollective(name)));
  const found = new Map<Process, SliceId[]>();
  trace.forEachLabelled(wanted, (slice) => {
    const { kind, process } = trace.trackOf(slice);
    const parent = slices.parent.get(slice);
    const isPart =
      parent !== NONE && wanted[slices.label.get(parent)] && slices.label.get(parent) !== slices.label.get(slice);
    if (kind === 'thread' && !isPart && Number.isFinite(slices.endNs(slice)) && !found.get(process)?.push(slice))
      found.set(process, [slice]);
  });
  for (const list of found.values()) list.sort((a, b) => slices.timeNs.get(a) - slices.timeNs.get(b));
  return found;
});

export interface CollectiveWait extends TimeRange {
  collective: SliceId;
}

const knownWaits = derived(() => new Map<SliceTrack, CollectiveWait[]>());

/**
 * When a thread waited for its process's collectives, in time order. gloo runs them on a worker, and the wait has no
 * slice: it is the stretch without a start or an end on this thread that is over just after the collective.
 */
export function collectiveWaitsOf(trace: Trace, track: SliceTrack): CollectiveWait[] {
  const waits = knownWaits(trace).get(track) ?? findWaits(trace, track);
  knownWaits(trace).set(track, waits);
  return waits;
}

/** The waits that overlap a range, cut to it. */
export function collectiveWaitsIn(trace: Trace, track: SliceTrack, { startNs, endNs }: TimeRange): CollectiveWait[] {
  const waits = collectiveWaitsOf(trace, track);
  const low = countWhere(waits, (wait) => wait.endNs <= startNs);
  let high = low;
  while ((waits[high]?.startNs ?? endNs) < endNs) high++;
  return waits
    .slice(low, high)
    .map((wait) => ({ ...wait, startNs: Math.max(wait.startNs, startNs), endNs: Math.min(wait.endNs, endNs) }));
}

function findWaits(trace: Trace, track: SliceTrack): CollectiveWait[] {
  const { slices } = trace;
  const found = (hostCollectivesOf(trace).get(track.process) ?? []).flatMap((collective): CollectiveWait[] => {
    const wait = { collective, startNs: slices.timeNs.get(collective), endNs: slices.endNs(collective) };
    if (trace.trackOf(collective) === track) return [wait];
    const inner = innermostAt(trace, track, wait.endNs);
    const quiet = quietAround(trace, track, inner, wait.endNs);
    const startNs = Math.max(wait.startNs, quiet.startNs);
    const waitNs = wait.endNs - startNs;
    const isWoken = quiet.endNs - wait.endNs <= Math.max(Math.min(WAKE_UP_NS, waitNs), WAKE_UP_SHARE * waitNs);
    return earlyWake(trace, track, wait) ?? (isWoken && !isComputing(trace, inner) ? [{ ...wait, startNs }] : []);
  });
  // Where several were waited for at once, each has the time since the one before it ended.
  let untilNs = Number.NEGATIVE_INFINITY;
  return found
    .sort((a, b) => a.endNs - b.endNs)
    .filter((wait) => {
      wait.startNs = Math.max(wait.startNs, untilNs);
      untilNs = wait.endNs;
      return wait.startNs < wait.endNs;
    });
}

const isComputing = (trace: Trace, slice: SliceId) => slice !== NONE && isLocalOp(trace.labelOf(slice).name);

/** A worker wakes the waiting thread before it closes its slice, and may lose its core in between. */
function earlyWake(trace: Trace, track: SliceTrack, whole: CollectiveWait): CollectiveWait[] | undefined {
  if (!leadThreadsOf(trace, track.process).includes(track)) return undefined;
  const earliestNs = whole.endNs - WAKE_UP_SHARE * (whole.endNs - whole.startNs);
  for (let atNs = whole.endNs, tries = MAX_STRETCHES; tries && atNs > earliestNs; tries--) {
    const inner = innermostAt(trace, track, atNs);
    const quiet = quietAround(trace, track, inner, atNs);
    const startNs = Math.max(whole.startNs, quiet.startNs);
    if (atNs - startNs > Math.max(WAKE_UP_NS, (whole.endNs - atNs) / WAKE_UP_SHARE))
      return atNs === whole.endNs || isComputing(trace, inner) ? undefined : [{ ...whole, startNs, endNs: atNs }];
    atNs = startNs - 1;
  }
  return undefined;
}

/** When a collective was done: at its slice's end, or earlier if a thread that waited for it went on earlier. */
export function doneAtNs(trace: Trace, collective: SliceId): Nanoseconds {
  const whole = { collective, startNs: trace.slices.timeNs.get(collective), endNs: trace.slices.endNs(collective) };
  const own = trace.trackOf(collective);
  const waits = leadThreadsOf(trace, own.process).flatMap(
    (track) => (track !== own && earlyWake(trace, track, whole)) || [],
  );
  return waits[0]?.endNs ?? whole.endNs;
}

/** The stretch around a time in which no slice of a thread starts or ends. `inner` is the innermost slice then. */
function quietAround({ slices }: Trace, { order }: SliceTrack, inner: SliceId, timeNs: Nanoseconds): TimeRange {
  const next = order.firstAfter(timeNs);
  let last = order.sorted.at(next - 1);
  while (last !== inner && slices.parent.get(last) !== inner) last = slices.parent.get(last);
  const startNs = last === NONE ? timeNs : last === inner ? slices.timeNs.get(inner) : slices.endNs(last);
  const nextNs = next < order.sorted.length ? order.timeAt(next) : Number.POSITIVE_INFINITY;
  return { startNs, endNs: inner === NONE ? nextNs : Math.min(nextNs, slices.endNs(inner)) };
}
