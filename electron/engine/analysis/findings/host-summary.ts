// For a window with no device work.
import type { NameId, Selection } from '../../../protocol/analysis.ts';
import type { HostThread } from '../../../protocol/insights.ts';
import { Role } from '../../../protocol/roles.ts';
import { countOf, type Nanoseconds, type TrackId } from '../../../protocol/units.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { UNFINISHED } from '../../model/tables.ts';
import type { Trace } from '../../model/trace.ts';
import type { SliceTrack } from '../../model/tracks.ts';
import { Job } from '../../query/job.ts';
import { layOutTracks } from '../../query/layout.ts';
import { mirrorsOf } from '../../query/mirrors.ts';
import { rankOf } from '../../query/ranks.ts';
import { visitSelected } from '../../query/selected.ts';
import { alongStack } from '../devices/along-stack.ts';
import { Group } from '../groups.ts';
import { FoldedTime } from '../host/folded-time.ts';
import { collectiveWaitsIn } from '../host/host-collectives.ts';
import { leadThreadsByRun, leadThreadsOf, sleepLabels } from '../host/lead-threads.ts';
import { threadWalker } from '../host/walk-thread.ts';
import { slicesNamed } from '../labelled.ts';
import { hasAllocations } from '../memory/ledger.ts';
import type { FactorOf } from '../predict/edits.ts';
import { type Candidate, nameIn, timeAndShare } from './finding.ts';
import { assessSamples } from './sampled-findings.ts';

const MAX_THREADS = 8;
const MAX_NAMES = 5;

export const RECORD_THE_DEVICE = 'Record the device too, since without its work the trace cannot show what to change.';

export async function summarizeHost(job: Job, trace: Trace, window: Selection) {
  const names = threadNames(trace, window);
  const run = window.step === undefined ? undefined : trace.trackOf(window.step).process.run;
  const leads = [...leadThreadsByRun(trace)]
    .flatMap(([key, tracks]) => (key === (run ?? key) ? [tracks.filter(({ id }) => names.has(id))] : []))
    .filter(({ length }) => length > 0);
  const folded = new FoldedTime(trace);
  const candidates = [];
  for (const tracks of leads) candidates.push(...(await assessThreads(job, trace, folded, window, tracks)));
  // The few annotations of a memory snapshot say nothing of where the time goes.
  if (!candidates.length && !hasAllocations(trace)) {
    const tracks = [...names.keys()].map((id) => trace.track(id) as SliceTrack);
    candidates.push(...(await assessThreads(job, trace, folded, window, tracks, false)));
  }
  candidates.push(...(await assessSamples(job, trace, window)));
  return { threads: await busiestThreads(job, trace, window, names), candidates };
}

function threadNames(trace: Trace, { tracks }: Selection): Map<TrackId, string> {
  const chosen = tracks && new Set(tracks);
  const places = layOutTracks(trace).flatMap((group) =>
    group.tracks.map(({ id, name }) => [id, `${group.name} › ${name}`] as const),
  );
  const all = places.filter(([id]) => id >= 0 && chosen?.has(id) !== false && trace.track(id).kind === 'thread');
  // A track with one slice is a profiler's own note, such as its whole run or a total.
  const working = all.filter(([id]) => trace.track(id).order.sorted.length > 1);
  return new Map(working.length ? working : all);
}

/** The sleep of a thread that leads is a stall. Among other threads, sleep is no finding. */
async function assessThreads(
  job: Job,
  trace: Trace,
  folded: FoldedTime,
  window: Selection,
  tracks: SliceTrack[],
  areLeads = true,
): Promise<Candidate[]> {
  const selection = { ...window, tracks: tracks.length ? tracks.map(({ id }) => id) : window.tracks };
  const countsSleep = tracks.length === 1 || (areLeads && tracks.every((track) => runsSteps(trace, track)));
  await folded.addUp(job, selection, { underSteps: true, sleeps: !countsSleep });
  const [waits, walk] = [new Group(), threadWalker(trace)];
  for (const track of areLeads ? tracks : []) {
    for (const { collective, startNs, endNs } of collectiveWaitsIn(trace, track, window)) {
      waits.addDuring(collective, startNs, endNs);
      walk(track, startNs, endNs, (slice, fromNs, toNs) => folded.takeBack(slice, toNs - fromNs));
    }
  }
  const rows = folded.take().filter(({ name }) => countsSleep || !sleepLabels(trace)[name]);
  const allNs = rows.reduce((sum, { selfNs }) => sum + selfNs, waits.totalNs);
  const rank = areLeads && tracks[0] ? rankOf(trace, tracks[0].process)?.title : undefined;
  const threads = tracks.every((track) => runsSteps(trace, track))
    ? 'the thread that runs the steps'
    : `the thread${tracks.length > 1 ? 's' : ''} with ops or calls`;
  const whose = areLeads ? `the recorded time of ${threads}${rank ? ` in ${rank}` : ''}` : 'all self time';

  const candidates = rows.slice(0, MAX_NAMES).map(
    ({ name, count, selfNs }): Candidate => ({
      kind: 'self-time',
      subject: String(name),
      timeNs: selfNs,
      text: `${nameIn(trace, itemAt(trace.labels, name))} has ${timeAndShare(selfNs, allNs)} of ${whose}, in ${countOf(count, 'slice')}.`,
      evidence: () => slicesNamed(new Job(), trace, selection, name),
      remedy: {
        assumes: 'if its self time were halved',
        edit: () => ({ factorOf: scalingSelfTime(trace, name, !countsSleep) }),
      },
      ...(itemAt(trace.labels, name).role === Role.BlockingCall && { advice: RECORD_THE_DEVICE, remedy: undefined }),
    }),
  );
  if (!waits.count) return candidates;
  const text = `Waiting for collectives has ${timeAndShare(waits.totalNs, allNs)} of ${whose}. The longest wait is for ${nameIn(trace, trace.labelOf(waits.largest))}.`;
  return [...candidates, { kind: 'exposed-communication', timeNs: waits.totalNs, text, evidence: () => waits }];
}

/** Halves the time that counts as a name's own, on every rank. */
function scalingSelfTime(trace: Trace, name: NameId, sleeps: boolean): FactorOf {
  const folded = new FoldedTime(trace, { underSteps: true, sleeps });
  const ownerOf = alongStack(trace, (outer, slice) => folded.keyOf(trace.slices.label.get(slice), outer));
  return (slice) => (slice !== NONE && ownerOf(slice) === name ? 0.5 : undefined);
}

const runsSteps = (trace: Trace, track: SliceTrack) => mirrorsOf(trace).stepThreads.has(track);

async function busiestThreads(job: Job, trace: Trace, window: Selection, names: Map<TrackId, string>) {
  const { slices } = trace;
  const sleeps = sleepLabels(trace);
  const threads = new Map<SliceTrack, HostThread & Record<'untilNs' | 'asleepUntilNs', Nanoseconds>>();
  await visitSelected(job, trace, { ...window, tracks: [...names.keys()] }, (rows, track) => {
    const { startNs } = window;
    const fresh = { name: names.get(track.id) ?? '', busyNs: 0, slices: 0, untilNs: startNs, asleepUntilNs: startNs };
    const thread = threads.get(track) ?? fresh;
    threads.set(track, thread);
    thread.slices += rows.length;
    // The findings count such a thread's sleep as a stall, so its busy time must hold that sleep too.
    const [lead, ...others] = leadThreadsOf(trace, track.process);
    const isAwaited = runsSteps(trace, track) || (lead === track && !others.length);
    for (const slice of rows) {
      if (slices.durNs.get(slice) === UNFINISHED) continue;
      const endNs = Math.min(window.endNs, slices.endNs(slice));
      const timeAfter = (fromNs: Nanoseconds) => Math.max(0, endNs - Math.max(fromNs, slices.timeNs.get(slice)));
      thread.busyNs += timeAfter(thread.untilNs);
      thread.untilNs = Math.max(thread.untilNs, endNs);
      if (isAwaited || !sleeps[slices.label.get(slice)]) continue;
      thread.busyNs -= timeAfter(thread.asleepUntilNs);
      thread.asleepUntilNs = Math.max(thread.asleepUntilNs, endNs);
    }
  });
  const busiest = [...threads.values()].sort((a, b) => b.busyNs - a.busyNs).slice(0, MAX_THREADS);
  return busiest.map(({ name, busyNs, slices: count }): HostThread => ({ name, busyNs, slices: count }));
}
