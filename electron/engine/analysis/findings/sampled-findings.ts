// For a window with no device work: what samples say of the time that no slice explains.
import type { Selection } from '../../../protocol/analysis.ts';
import { Role } from '../../../protocol/roles.ts';
import { fetchesBatch, startsWorker } from '../../dialects/frames.ts';
import { isOneOff } from '../../dialects/symptoms.ts';
import { NONE } from '../../model/columns.ts';
import { labelTable } from '../../model/derived.ts';
import type { Trace } from '../../model/trace.ts';
import type { Thread } from '../../model/tracks.ts';
import type { Job } from '../../query/job.ts';
import { nameIds } from '../../query/names.ts';
import { alongStack } from '../devices/along-stack.ts';
import { innermostAt } from '../devices/attribution.ts';
import { Group } from '../groups.ts';
import { MIN_SAMPLES } from '../samples/gap-samples.ts';
import { type OwnFunction, OwnFunctions, ownFrameFinder } from '../samples/own-functions.ts';
import { hasSamples, runningLabels, visitSamples } from '../samples/sampled-stacks.ts';
import { type Candidate, time, timeAndShare } from './finding.ts';

const MAX_FUNCTIONS = 3;

enum Under {
  Nothing = 0,
  Worker = 1,
  Fetch = 2,
  OneOff = 3,
}

const underLabels = labelTable(({ role, name }) =>
  role !== Role.Frame
    ? Under.Nothing
    : isOneOff(name)
      ? Under.OneOff
      : fetchesBatch(name)
        ? Under.Fetch
        : Number(startsWorker(name)),
);

/**
 * Work is CPU time, and any time in which a DataLoader makes a batch. Other waiting counts only on a process's first
 * thread, and not in a worker, since nothing shows that the program waits for a thread that sleeps.
 */
export async function assessSamples(job: Job, trace: Trace, window: Selection): Promise<Candidate[]> {
  if (!hasSamples(trace)) return [];
  const [work, waits, unowned] = [new OwnFunctions(trace), new OwnFunctions(trace), new OwnFunctions(trace)];
  const [isRunning, under, { label, timeNs }] = [runningLabels(trace), underLabels(trace), trace.slices];
  const underOf = alongStack(trace, (outer, slice) => Math.max(outer, under[label.get(slice)] ?? 0));
  const once = new Group();
  let workNs = 0;
  await visitSamples(job, trace, window, (sample, ns) => {
    const { tracks, tid, process } = trace.trackOf(sample).owner as Thread;
    const isWork = isRunning[label.get(sample)] || underOf(sample) === Under.Fetch;
    if (isWork) workNs += ns;
    if (tracks.thread && innermostAt(trace, tracks.thread, timeNs.get(sample)) !== NONE) return;
    if (underOf(sample) === Under.OneOff) return isWork && once.add(sample, ns);
    const isOwn = work.ownFrameOf(sample) !== NONE;
    if (isWork) (isOwn ? work : unowned).add(sample, ns);
    else if (isOwn && tid === process.ownPid && underOf(sample) === Under.Nothing) waits.add(sample, ns);
  });
  const largest = (all: OwnFunctions) =>
    all.largestFirst
      .filter(({ samples, frames }) => samples >= MIN_SAMPLES || frames.totalNs > 1e8)
      .slice(0, MAX_FUNCTIONS);
  const working = largest(work).length ? largest(work) : largest(unowned);
  const candidateOf = (kind: string, { name, frames }: OwnFunction, text: string): Candidate => ({
    kind,
    subject: String(name),
    timeNs: frames.totalNs,
    text,
    evidence: () => frames,
  });
  const startUp: Candidate = {
    kind: 'start-up',
    timeNs: once.totalNs,
    isMinor: true,
    text: `Python’s imports and shutdown take ${timeAndShare(once.totalNs, workNs)} of all threads’ sampled work.`,
    advice: 'They run once. record --delay leaves the start out.',
    evidence: () => once,
  };
  return [
    ...(10 * once.totalNs > workNs ? [startUp] : []),
    ...working.map((one) =>
      candidateOf(
        'sampled-work',
        one,
        `${one.place} takes ${timeAndShare(one.frames.totalNs, workNs)} of all threads’ sampled work${one.detail}.`,
      ),
    ),
    ...largest(waits).map((one) =>
      candidateOf(
        'sampled-wait',
        one,
        `${one.place} waits for ${time(one.frames.totalNs)}${one.detail}.${meanwhile(trace, one, working)}`,
      ),
    ),
  ];
}

/** Names the function that other threads run during over half of a wait, if there is one. */
function meanwhile(trace: Trace, waiting: OwnFunction, working: OwnFunction[]): string {
  const { slices } = trace;
  const waitsIn = new Set(Array.from(waiting.frames.members, (frame) => trace.trackOf(frame)));
  const [frameOf, names] = [ownFrameFinder(trace), nameIds(trace)];
  const waitsAt = (timeNs: number) =>
    [...waitsIn].some((track) => {
      const sample = innermostAt(trace, track, timeNs);
      return (
        sample !== NONE &&
        !runningLabels(trace)[slices.label.get(sample)] &&
        names[slices.label.get(frameOf(sample))] === waiting.name
      );
    });
  const other = working.find(({ frames }) => {
    const elsewhere = [...frames.members].filter((frame) => !waitsIn.has(trace.trackOf(frame)));
    const during = elsewhere.filter((frame) => waitsAt(slices.timeNs.get(frame) + slices.durNs.get(frame) / 2));
    return 2 * during.reduce((sum, frame) => sum + slices.durNs.get(frame), 0) > waiting.frames.totalNs;
  });
  return other ? ` Meanwhile, other threads or processes are mostly in ${other.place}.` : '';
}
