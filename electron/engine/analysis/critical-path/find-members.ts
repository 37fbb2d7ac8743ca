// Which slices a window puts in the graph.
import type { Selection } from '../../../protocol/analysis.ts';
import { isApiCall, isDeviceOp, Role } from '../../../protocol/roles.ts';
import type { SliceId, TimeRange } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import type { Source } from '../../model/source.ts';
import type { Trace } from '../../model/trace.ts';
import { TraceError } from '../../model/trace-error.ts';
import type { SliceTrack } from '../../model/tracks.ts';
import { enqueueOf, isLayered } from '../../query/host-queue.ts';
import type { Job } from '../../query/job.ts';
import { deviceWorkOf, launchOf, opOf } from '../../query/links.ts';
import { selectedTracks, slicesIn } from '../../query/selected.ts';
import { Members } from './members.ts';
import { deviceRangeOf, queuedRangesOf } from './step-reach.ts';
import { visitRows } from './visit-rows.ts';

export interface PathWindow extends Selection {
  /** A host slice whose times the window has. */
  step?: SliceId;
}

const MAX_SLICES = 5_000_000;

/** Other host slices only mark a stretch of the program. */
export const isHostWork = (role: Role): boolean =>
  role === Role.FrameworkOp || role === Role.Handoff || isApiCall(role);

export async function findMembers(job: Job, trace: Trace, window: PathWindow): Promise<Members> {
  const source = window.step === undefined ? undefined : trace.sourceOf(window.step);
  const tracks = selectedTracks(trace, window)
    .filter((track): track is SliceTrack => track.kind === 'thread' || track.kind === 'stream')
    .filter(({ process }) => !source || process.source === source);
  const count = tracks.flatMap((track) => slicesIn(trace, track, window)).reduce((sum, { length }) => sum + length, 0);
  if (count > MAX_SLICES)
    throw new TraceError('A critical path can cover at most 5 million slices. Select a step or a shorter range.');

  const members = new Members(trace);
  const threads = tracks.filter(({ kind }) => kind === 'thread');
  threads.sort((a, b) => Number(Boolean(a.process.whole)) - Number(Boolean(b.process.whole)));
  const marked = await tracksWithMarks(job, trace, tracks, window);
  const queuedRanges = source && (await queuedRangesOf(job, trace, threads, window));
  for (const track of threads)
    await addThread(job, members, track, queuedRanges?.get(track) ?? window, window.step, marked.has(track));
  await visitRows(job, members.length, (member) => {
    if (members.role(member) === Role.Handoff)
      members.cause.set(member, members.of(enqueueOf(trace, members.slice.get(member))));
  });

  const deviceRange = window.step === undefined ? window : await deviceRangeOf(job, members, window, window.step);
  for (const track of tracks)
    if (track.kind === 'stream') await addStream(job, members, track, deviceRange, window.step !== undefined);
  return members;
}

/**
 * The threads whose annotations and other marks count. In a source with framework ops there are none. Failing ops,
 * they are those that call a device's API, and in a source that uses no device, all.
 */
async function tracksWithMarks(job: Job, trace: Trace, tracks: SliceTrack[], range: TimeRange) {
  const withOps = new Set<Source>();
  const usingDevice = new Set<SliceTrack>();
  for (const track of tracks) {
    for (const rows of withOps.has(track.process.source) ? [] : slicesIn(trace, track, range)) {
      await job.inSlabs(rows.length, (from, to) => {
        const slab = rows.subarray(from, to);
        if (slab.some((slice) => trace.labelOf(slice).role === Role.FrameworkOp)) withOps.add(track.process.source);
        if (track.kind === 'stream' || slab.some((slice) => isApiCall(trace.labelOf(slice).role)))
          usingDevice.add(track);
      });
    }
  }
  const withDevice = new Set(Array.from(usingDevice, ({ process }) => process.source));
  const isMarked = (track: SliceTrack) => usingDevice.has(track) || !withDevice.has(track.process.source);
  return new Set(tracks.filter((track) => !withOps.has(track.process.source) && isMarked(track)));
}

async function addThread(
  job: Job,
  members: Members,
  track: SliceTrack,
  range: TimeRange,
  step: SliceId | undefined,
  hasMarks: boolean,
): Promise<void> {
  const { trace } = members;
  const { timeNs, durNs } = trace.slices;
  for (const rows of slicesIn(trace, track, range)) {
    // What comes before a step on its own track is around it.
    const inside = step !== undefined && trace.trackOf(step) === track ? Math.max(0, rows.indexOf(step)) : 0;
    await visitRows(job, rows.length - inside, (at) => {
      const slice = rows[inside + at] ?? NONE;
      const { role, isRedundant } = trace.labelOf(slice);
      if (isRedundant || !(hasMarks || isHostWork(role))) return;
      if (step !== undefined && timeNs.get(slice) < range.startNs) return;
      const counts = durNs.get(slice) > 0 || role === Role.Handoff || (isApiCall(role) && launches(trace, slice));
      if (!counts) return;
      const member = members.add(slice, range);
      if (role === Role.BlockingCall) members.blocks.set(member, 1);
    });
  }
}

const launches = (trace: Trace, call: SliceId) =>
  deviceWorkOf(trace, call).some((work) => isDeviceOp(trace.labelOf(work).role));

/** Drivers queue about a thousand operations, and then make each launch wait for room. */
const FULL_QUEUE = 800;
const MIN_FULL_QUEUE_NS = FULL_QUEUE * 1000;

function findsQueueFull({ slices }: Trace, { order }: SliceTrack, call: SliceId, work: SliceId): boolean {
  const [calledNs, startNs] = [slices.timeNs.get(call), slices.timeNs.get(work)];
  return startNs - calledNs >= MIN_FULL_QUEUE_NS && order.firstFrom(startNs) - order.firstFrom(calledNs) >= FULL_QUEUE;
}

/** Work without a launch is a step's unless it follows that of another step. */
async function addStream(job: Job, members: Members, track: SliceTrack, range: TimeRange, isStep: boolean) {
  const { trace } = members;
  const { slices } = trace;
  let freeNs = Number.NEGATIVE_INFINITY;
  let launchedNs = Number.NEGATIVE_INFINITY;
  let isOwn = true;
  for (const rows of slicesIn(trace, track, range)) {
    await visitRows(job, rows.length, (at) => {
      const work = rows[at] ?? NONE;
      const call = launchOf(trace, work);
      const origin = call === NONE && isLayered(trace, work) ? opOf(trace, work) : call;
      const cause = members.of(origin);
      if (origin !== NONE) {
        isOwn = cause !== NONE;
        launchedNs = slices.timeNs.get(origin);
      }
      if (!isStep || cause !== NONE || (isOwn && slices.timeNs.get(work) >= range.startNs)) {
        const member = members.add(work, range);
        members.cause.set(member, cause);
        members.launchedNs.set(member, launchedNs);
        members.streamFreeNs.set(member, freeNs);
        // A copy that is asynchronous by name blocks when the host's memory is pageable.
        const isCopyByCall = cause !== NONE && call !== NONE && members.role(member) === Role.Copy;
        if (isCopyByCall && members.startNs.get(member) <= members.endNs.get(cause)) members.blocks.set(cause, 1);
        if (cause !== NONE && call !== NONE && findsQueueFull(trace, track, call, work)) members.blocks.set(cause, 1);
      }
      freeNs = Math.max(freeNs, Math.min(slices.endNs(work), range.endNs));
    });
  }
}
