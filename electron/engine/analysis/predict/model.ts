import type { Selection } from '../../../protocol/analysis.ts';
import type { RankSummary } from '../../../protocol/insights.ts';
import type { Nanoseconds, SliceId, TimeRange } from '../../../protocol/units.ts';
import { formatCount } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import { Unanswerable } from '../../model/trace-error.ts';
import type { Process, SliceTrack } from '../../model/tracks.ts';
import type { Job } from '../../query/job.ts';
import { spanning, wholeOf } from '../../query/outline.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { buildGraph } from '../critical-path/build-graph.ts';
import { countSlices, MAX_SLICES } from '../critical-path/find-members.ts';
import { endOf, type Graph, type Node, startOf } from '../critical-path/graph.ts';
import type { Member } from '../critical-path/members.ts';
import type { PathWindow } from '../critical-path/path-window.ts';
import { requestOf, stepFinder } from '../devices/attribution.ts';
import type { DeviceWork } from '../devices/device-work.ts';
import { workIn } from '../devices/device-work.ts';
import type { Device } from '../devices/devices.ts';
import { earlierWorkOf } from '../devices/earlier-work.ts';
import { selectStep, stepsByProcess } from '../devices/steps.ts';
import { firstUsesOf } from '../devices/warm-up.ts';
import { leadThreadsOf } from '../host/lead-threads.ts';
import { Dependencies } from './dependencies.ts';

/** Of a larger trace, only some steps from the middle are replayed. */
const WANTED_SLICES = 400_000;

/** One step on one device, or all of a window without steps. */
export interface Span {
  process: Process;
  step?: SliceId;
  /** On the host. A window without steps has them only if it has no device work either. */
  start?: Node;
  end?: Node;
  ops: Member[];
  /** The span of the step before it on its device. */
  earlier?: Span;
  /** For a device's first span: on each stream, the last operation of earlier steps or from before the capture. */
  earlierOps?: Member[];
  /** The last operation that waited for work from before the capture. The span starts no sooner. */
  held?: Member;
}

export interface ReplayModel {
  loaded: LoadedTrace;
  graph: Graph;
  dependencies: Dependencies;
  window: PathWindow;
  spans: Span[];
  ranks?: RankSummary;
  /** Whether it is less than what was selected. */
  isPart: boolean;
  hasWarmUp: boolean;
}

export async function buildModel(
  job: Job,
  loaded: LoadedTrace,
  selection: Selection,
  maxSlices = MAX_SLICES,
): Promise<ReplayModel> {
  const { trace } = loaded;
  const tracks = replayedTracks(trace);
  const { range, steps, isPart } = chooseRange(trace, tracks, selection);
  if (countSlices(tracks, range) > maxSlices)
    throw new Unanswerable(`A replay can cover ${formatCount(maxSlices)} slices, and one step of all ranks has more.`);
  const worksByStep = new Map<SliceId, DeviceWork[]>();
  for (const step of steps) worksByStep.set(step, await workIn(job, trace, selectStep(trace, step)));
  const endNs = [...worksByStep.values()].flat().reduce((last, { span }) => Math.max(last, span.endNs), range.endNs);
  const window = { startNs: range.startNs, endNs, tracks, markedSteps: steps };
  const dependencies = new Dependencies(trace, window.startNs);
  const { graph, ranks } = await buildGraph(job, loaded, window, dependencies);
  const { members } = graph;
  const membersOf = ({ ops }: DeviceWork) => Array.from(ops, (op) => members.of(op)).filter((op) => op !== NONE);

  const opsOf = (work: DeviceWork) => {
    const ops = membersOf(work);
    const held = new Set(Array.from(work.history.unrecorded.values(), ({ op }) => op));
    return { ops, held: held.size ? ops.findLast((op) => held.has(members.slice.get(op))) : undefined };
  };

  const spans: Span[] = [];
  const latest = new Map<Device, Span>();
  for (const [step, works] of worksByStep) {
    const [start, end] = (members.marks.get(step) ?? []).map(startOf);
    const own = { process: trace.trackOf(step).process, step, start, end };
    if (!works.length) spans.push({ ...own, ops: [] });
    for (const work of works) {
      const earlier = latest.get(work.device);
      const earlierOps = earlier ? [] : lastEarlierOps(trace, work).map((op) => members.of(op));
      spans.push({ ...own, ...opsOf(work), earlier, earlierOps: earlierOps.filter((op) => op !== NONE) });
      latest.set(work.device, spans.at(-1) as Span);
    }
  }
  for (const work of steps.length ? [] : await workIn(job, trace, range))
    spans.push({ process: work.device.process, ...opsOf(work) });
  for (const [track, { from, to }] of spans.length ? [] : members.byTrack) {
    const last = Array.from({ length: to - from }, (_, at) => from + at).reduce((a, b) =>
      members.endNs.get(b) > members.endNs.get(a) ? b : a,
    );
    // A few calls amid a long run of other slices would pass for the whole run.
    const spansRun = 2 * (members.endNs.get(last) - members.startNs.get(from)) >= extentOf(track, window);
    if (spansRun && leadThreadsOf(trace, track.process).includes(track))
      spans.push({ process: track.process, start: startOf(from), end: endOf(last), ops: [] });
  }
  const known = spans.filter(({ start, ops }) => start !== undefined || ops.length);
  if (!known.length)
    throw new Unanswerable(
      'There is nothing to replay: no step or device work, and few or no ops or calls. Samples alone do not show what waits for what. If the program has annotations, --step-by can name its step.',
    );
  const { warmUp } = await firstUsesOf(job, trace);
  const hasWarmUp = warmUp !== undefined && members.of(warmUp.calls.largest) !== NONE;
  return { loaded, graph, dependencies, window, spans: known, ranks, isPart, hasWarmUp };
}

/** A host that runs ahead starts a step while the device still has the work of other steps to do. */
function lastEarlierOps(trace: Trace, { device, span, share }: DeviceWork): SliceId[] {
  const [earlier, stepOf] = [earlierWorkOf(trace, device), stepFinder(trace)];
  const untilNs = Math.max(span.startNs, earlier.endNs);
  const isEarlier = (op: SliceId) => {
    const step = stepOf(requestOf(trace, op));
    return (
      earlier.has(op) || (share && step !== NONE && trace.slices.timeNs.get(step) < trace.slices.timeNs.get(share.step))
    );
  };
  return device.streams.flatMap(
    ({ order }) => order.sorted.view(0, order.firstFrom(untilNs)).findLast(isEarlier) ?? [],
  );
}

/** From the start of a thread's first slice in a range to the start of its last. */
const extentOf = ({ order }: SliceTrack, { startNs, endNs }: TimeRange) =>
  order.timeAt(order.firstAfter(endNs) - 1) - order.timeAt(order.firstFrom(startNs)) || 0;

const replayedTracks = (trace: Trace) =>
  trace.tracks.filter((track): track is SliceTrack => track.kind === 'thread' || track.kind === 'stream');

/** The selection or, of a large one, the part that is replayed. */
export function sampleOf(trace: Trace, selection: Selection): Selection {
  const { range, isPart } = chooseRange(trace, replayedTracks(trace), selection);
  return isPart ? range : selection;
}

/** The steps that lie in the selection, on all ranks, and the time that they take on the host. */
function chooseRange(trace: Trace, tracks: SliceTrack[], selection: Selection) {
  const { slices } = trace;
  const middleOf = (step: SliceId) => slices.timeNs.get(step) + slices.durNs.get(step) / 2;
  const within = (steps: SliceId[], { startNs, endNs }: TimeRange) =>
    steps.filter((step) => middleOf(step) >= startNs && middleOf(step) <= endNs);
  const around = (steps: SliceId[]) => spanning(steps.map((step) => selectStep(trace, step)));
  const byProcess = stepsByProcess(trace);
  const first = byProcess.map((steps) => within(steps, selection)).find(({ length }) => length > 0) ?? [];
  const bounds = wholeOf(trace);
  const whole = around(first) ?? {
    startNs: Math.max(bounds.startNs, selection.startNs),
    endNs: Math.min(bounds.endNs, selection.endNs),
  };
  const share = Math.min(1, WANTED_SLICES / countSlices(tracks, whole));
  const count = Math.max(1, Math.floor(share * first.length));
  const chosen = around(first.slice((first.length - count) >> 1).slice(0, count));
  if (chosen) {
    const steps = byProcess.flatMap((own) => within(own, chosen));
    return { range: around(steps) ?? chosen, steps, isPart: count < first.length };
  }
  const cutNs = Math.floor(((1 - share) * (whole.endNs - whole.startNs)) / 2);
  return { range: { startNs: whole.startNs + cutNs, endNs: whole.endNs - cutNs }, steps: [], isPart: share < 1 };
}

export interface TimedSpan extends TimeRange {
  span: Span;
  /** The node that ends it. */
  last: Node;
}

/** A span runs from the later of its start on the host and the end of earlier steps' work, to its last end. */
export function timeSpans(spans: Span[], timeOf: (node: Node) => Nanoseconds): TimedSpan[] {
  const workEndsNs = new Map<Span | undefined, Nanoseconds>([[undefined, Number.NEGATIVE_INFINITY]]);
  return spans.map((span) => {
    const later = (a: Node, b: Node) => (a === NONE || timeOf(b) > timeOf(a) ? b : a);
    const lastOp = span.ops.reduce((last, op) => later(last, endOf(op)), NONE);
    const earlierNs = (span.earlierOps ?? []).reduce(
      (ns, op) => Math.max(ns, timeOf(endOf(op))),
      workEndsNs.get(span.earlier) ?? Number.NEGATIVE_INFINITY,
    );
    workEndsNs.set(span, lastOp === NONE ? earlierNs : Math.max(earlierNs, timeOf(lastOp)));
    const ownNs =
      span.start === undefined
        ? span.ops.reduce((ns, op) => Math.min(ns, timeOf(startOf(op))), Number.POSITIVE_INFINITY)
        : timeOf(span.start);
    const [startNs, last] = [
      Math.max(ownNs, earlierNs, span.held === undefined ? ownNs : timeOf(startOf(span.held))),
      span.end === undefined ? lastOp : later(lastOp, span.end),
    ];
    const onHostNs = span.start === undefined || span.end === undefined ? 0 : timeOf(span.end) - ownNs;
    // A backlog at the start of the window does not make a step shorter than it is on the host.
    if (span.earlierOps?.length && span.held === undefined)
      return { span, startNs: Math.min(startNs, timeOf(last) - onHostNs), endNs: timeOf(last), last };
    // A host that had run ahead while the device was held would take its own time in any other step.
    const hostNs = span.held !== undefined && span.end !== undefined && timeOf(span.end) <= startNs ? onHostNs : 0;
    return { span, startNs, endNs: Math.max(startNs + hostNs, timeOf(last)), last };
  });
}

/** The mean of the steps' lengths or, without steps, the longest span's. */
export function lengthOf(spans: TimedSpan[]): Nanoseconds {
  const lengthsNs = spans.map(({ startNs, endNs }) => endNs - startNs);
  if (spans[0]?.span.step === undefined) return Math.round(lengthsNs.reduce((a, b) => Math.max(a, b), 0));
  return Math.round(lengthsNs.reduce((sum, ns) => sum + ns) / spans.length);
}
