// Which slices a window puts in the graph.
import { isApiCall, isDeviceOp, Role } from '../../../protocol/roles.ts';
import type { SliceId, TimeRange } from '../../../protocol/units.ts';
import { effectOf } from '../../dialects/registry.ts';
import { isPoll } from '../../dialects/symptoms.ts';
import { NONE } from '../../model/columns.ts';
import { labelTable } from '../../model/derived.ts';
import type { Trace } from '../../model/trace.ts';
import { Unanswerable } from '../../model/trace-error.ts';
import type { SliceTrack } from '../../model/tracks.ts';
import { enqueueOf } from '../../query/handoffs.ts';
import type { Job } from '../../query/job.ts';
import { isLayered } from '../../query/layers.ts';
import { deviceWorkOf, launchOf, opOf } from '../../query/links.ts';
import { slicesIn } from '../../query/selected.ts';
import { unaskedLabels } from '../devices/device-history.ts';
import { doneAtNs, hostCollectivesOf } from '../host/host-collectives.ts';
import { Members } from './members.ts';
import type { PathWindow } from './path-window.ts';
import { visitRows } from './visit-rows.ts';

export const MAX_SLICES = 5_000_000;

/** Other host slices only mark a stretch of the program. They are no nodes, and are charged the time between nodes. */
export const isHostWork = (role: Role): boolean =>
  role === Role.FrameworkOp || role === Role.Handoff || isApiCall(role);

/** Those that start in a range. */
export const countSlices = (tracks: SliceTrack[], { startNs, endNs }: TimeRange): number =>
  tracks.reduce((sum, { order }) => sum + order.firstAfter(endNs) - order.firstFrom(startNs), 0);

export async function findMembers(job: Job, trace: Trace, window: PathWindow): Promise<Members> {
  const { tracks } = window;
  if (countSlices(tracks, window) > MAX_SLICES)
    throw new Unanswerable('A critical path can cover at most 5 million slices. Select a step or a shorter range.');

  const members = new Members(trace);
  const threads = tracks.filter(({ kind }) => kind === 'thread');
  threads.sort((a, b) => Number(Boolean(a.process.whole)) - Number(Boolean(b.process.whole)));
  for (const track of threads) await addThread(job, members, track, window);
  await visitRows(job, members.length, (member) => {
    if (members.role(member) === Role.Handoff)
      members.cause.set(member, members.of(enqueueOf(trace, members.slice.get(member))));
  });
  for (const track of tracks) if (track.kind === 'stream') await addStream(job, members, track, window);
  return members;
}

/** Freeing device memory waits for the device too. */
const blockingLabels = labelTable(({ role, name }) =>
  Number(role === Role.BlockingCall || (role === Role.ApiCall && effectOf(name) === 'frees-memory')),
);

async function addThread(job: Job, members: Members, track: SliceTrack, range: PathWindow): Promise<void> {
  const { trace } = members;
  const { timeNs, durNs, parent, label } = trace.slices;
  const collectives = new Set(hostCollectivesOf(trace).get(track.process));
  const marks = (range.markedSteps ?? [])
    .filter((step) => trace.trackOf(step) === track)
    .flatMap((step) => [timeNs.get(step), trace.slices.endNs(step)].map((atNs) => ({ step, atNs })))
    .sort((a, b) => a.atNs - b.atNs)
    .reverse();
  for (const { step } of marks) members.marks.set(step, []);
  const markUntil = (untilNs: number) => {
    for (let mark = marks.at(-1); mark && mark.atNs <= untilNs; mark = marks.at(-1)) {
      members.add(mark.step, { startNs: mark.atNs, endNs: mark.atNs });
      marks.pop();
    }
  };
  const [blocking, joinsPolls] = [blockingLabels(trace), pollJoiner(members, range)];
  for (const rows of slicesIn(trace, track, range)) {
    await visitRows(job, rows.length, (at) => {
      const slice = rows[at] ?? NONE;
      const { role, isRedundant } = trace.labelOf(slice);
      if (isRedundant || !(isHostWork(role) || (collectives.size && collectives.has(slice)))) return;
      const counts = durNs.get(slice) > 0 || role === Role.Handoff || (isApiCall(role) && launches(trace, slice));
      if (!counts || joinsPolls(slice)) return;
      markUntil(timeNs.get(slice));
      const member = members.add(
        slice,
        collectives.has(slice) ? { ...range, endNs: Math.min(range.endNs, doneAtNs(trace, slice)) } : range,
      );
      // The driver call inside a blocking call is what really waits.
      const outer = members.of(parent.get(slice));
      if (blocking[label.get(slice)] || (outer !== NONE && members.blocks.get(outer))) members.blocks.set(member, 1);
    });
  }
  markUntil(Number.POSITIVE_INFINITY);
}

const pollLabels = labelTable(({ role, name }) => Number(isApiCall(role) && isPoll(name)));

/** From so many queries in a row, each within this time of the last, a thread waits for the device. */
const [MIN_POLLS, MAX_POLL_GAP_NS] = [5, 20_000_000];

/** Makes a function that takes a thread's members in order, and turns a loop of queries into one blocking call. */
function pollJoiner(members: Members, range: TimeRange): (slice: SliceId) => boolean {
  const { slices } = members.trace;
  const polls = pollLabels(members.trace);
  let [count, last] = [0, NONE];
  return (slice) => {
    const goesOn = last !== NONE && slices.timeNs.get(slice) - slices.endNs(last) < MAX_POLL_GAP_NS;
    if (goesOn && slices.parent.get(slice) === last) return count >= MIN_POLLS;
    count = polls[slices.label.get(slice)]
      ? goesOn && slices.parent.get(slice) === slices.parent.get(last)
        ? count + 1
        : 1
      : 0;
    last = count ? slice : NONE;
    if (count <= MIN_POLLS || !polls[slices.label.get(members.slice.get(members.length - 1))]) return false;
    members.endNs.set(members.length - 1, Math.min(range.endNs, slices.endNs(slice)));
    members.blocks.set(members.length - 1, 1);
    return true;
  };
}

const launches = (trace: Trace, call: SliceId) =>
  deviceWorkOf(trace, call).some((work) => isDeviceOp(trace.labelOf(work).role));

/** Drivers queue about a thousand operations, and then make each launch wait for room. */
const FULL_QUEUE = 800;
const MIN_FULL_QUEUE_NS = FULL_QUEUE * 1000;

/** No driver queues more on one stream. */
const MAX_QUEUED = 4 * FULL_QUEUE;

async function addStream(job: Job, members: Members, track: SliceTrack, window: PathWindow) {
  const { trace } = members;
  const { slices } = trace;
  const { order } = track;
  const before = order.sorted.at(order.firstFrom(window.startNs) - 1);
  let freeNs = before === NONE ? Number.NEGATIVE_INFINITY : Math.min(slices.endNs(before), window.startNs);
  let launchedNs = Number.NEGATIVE_INFINITY;
  const unasked = unaskedLabels(trace);
  const add = (work: SliceId) => {
    // A page migration is part of the kernel or the host code that touched the page.
    if (unasked[slices.label.get(work)]) return;
    const call = launchOf(trace, work);
    const origin = call === NONE && isLayered(trace, work) ? opOf(trace, work) : call;
    if (origin !== NONE) launchedNs = slices.timeNs.get(origin);
    const member = members.add(work, window);
    const cause = members.of(origin);
    members.cause.set(member, cause);
    members.hasLaunch.set(member, Number(origin !== NONE));
    members.launchedNs.set(member, launchedNs);
    members.streamFreeNs.set(member, freeNs);
    // A copy that is asynchronous by name blocks when the host's memory is pageable.
    const isCopyByCall = cause !== NONE && call !== NONE && members.role(member) === Role.Copy;
    if (isCopyByCall && slices.timeNs.get(work) <= slices.endNs(call)) members.blocks.set(cause, 1);
    freeNs = Math.max(freeNs, members.endNs.get(member));
  };
  for (const rows of slicesIn(trace, track, window)) await visitRows(job, rows.length, (at) => add(rows[at] ?? NONE));

  // What is still queued when the window ends shows that the device is the limit.
  const next = order.sorted.view(order.firstFrom(window.endNs)).find((work) => members.of(work) === NONE) ?? NONE;
  const nextLaunch = next === NONE ? NONE : launchOf(trace, next);
  if (window.step === undefined && nextLaunch !== NONE && slices.endNs(nextLaunch) < window.endNs) add(next);
  await markFullQueue(job, members, track, window);
}

/** Marks the launches that found at least `FULL_QUEUE` operations ahead of their own. */
async function markFullQueue(job: Job, members: Members, { order }: SliceTrack, window: TimeRange): Promise<void> {
  const { trace } = members;
  const { timeNs } = trace.slices;
  const first = order.firstFrom(window.startNs) + FULL_QUEUE;
  const rows = order.sorted.view(first, order.firstFrom(window.endNs) + MAX_QUEUED);
  await visitRows(job, rows.length, (at) => {
    const work = rows[at] ?? NONE;
    const call = launchOf(trace, work);
    if (members.of(call) === NONE || timeNs.get(work) - timeNs.get(call) < MIN_FULL_QUEUE_NS) return;
    if (order.timeAt(first + at - FULL_QUEUE) >= timeNs.get(call)) members.blocks.set(members.of(call), 1);
  });
}
