import type { NameId } from '../../../protocol/analysis.ts';
import type { DeviceBreakdown, Part, RankWait } from '../../../protocol/insights.ts';
import { Role } from '../../../protocol/roles.ts';
import { formatDuration, type SliceId } from '../../../protocol/units.ts';
import { awaitedRank } from '../../dialects/registry.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import { Job } from '../../query/job.ts';
import { layersOf } from '../../query/layers.ts';
import { deviceWorkOf, launchOf } from '../../query/links.ts';
import { clipName, nameIds } from '../../query/names.ts';
import { slicesIn } from '../../query/selected.ts';
import { argsOf } from '../../query/slice-args.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { innermostAt } from '../devices/attribution.ts';
import { breakDown, State, slicesOfPart } from '../devices/breakdown.ts';
import { type DeviceWork, visitOps, workBeforeSpan } from '../devices/device-work.ts';
import type { Device } from '../devices/devices.ts';
import { followWaits } from '../devices/host-waits.ts';
import { Group } from '../groups.ts';
import { type Candidate, nameIn, time, timeAndShare } from './finding.ts';
import { HostCulprits } from './host-culprits.ts';
import type { Episode } from './idioms.ts';

/** A longer gap before work that is ready is no overhead of the device's: something that was not recorded held it up. */
const MAX_USUAL_GAP_NS = 1_000_000;

/** A shorter gap is the usual cost of a launch, whatever the host does meanwhile. */
const MIN_EXPLAINED_GAP_NS = 100_000;

/** Collectives that wait this many times as long as they transfer would gain little from a faster transfer. */
const MIN_WAIT_RATIO = 3;

const NO_USE_SENDING_LESS = 'Sending less would not shorten this wait.';

/** One sweep gives a device's breakdown and all that there is to say about it. `rankWait` needs other open ranks. */
export async function assessDevice(
  job: Job,
  loaded: LoadedTrace,
  work: DeviceWork,
  episodes: Map<number, Episode[]>,
  rankWait?: RankWait,
) {
  const { trace } = loaded;
  const { label } = trace.slices;
  const names = nameIds(trace);
  const culprits = new HostCulprits(trace, episodes);
  const blame = followWaits(trace, culprits.add);
  const computeNs = new Float64Array(trace.labels.length);
  const longest = { ns: new Float64Array(State.Unexplained + 1), slices: new Int32Array(State.Unexplained + 1) };
  const longestEndsNs = new Float64Array(longest.ns.length);
  const figures = await breakDown(job, trace, work, (state, startNs, endNs, slice) => {
    const ns = endNs - startNs;
    if (state === State.Computing) {
      const name = names[label.get(slice)] ?? 0;
      computeNs[name] = (computeNs[name] ?? 0) + ns;
    } else if (state === State.WaitingForHost) {
      blame(state, startNs, endNs, slice);
    } else if (ns > (longest.ns[state] ?? 0)) {
      longest.ns[state] = ns;
      longest.slices[state] = slice;
      longestEndsNs[state] = endNs;
    }
  });

  const { id: device, name, model, rank } = work.device;
  const idlePercent = (100 * figures.idleNs) / (figures.spanNs || 1);
  const early = workBeforeSpan(trace, work);
  const breakdown: DeviceBreakdown = {
    device,
    name,
    model,
    rank,
    operations: work.ops.length,
    beforeSpanNs: work.share && early.totalNs,
    ...figures,
    idlePercent,
  };
  const recordedNs = figures.spanNs - figures.unrecordedNs;
  const candidates = culprits.candidates(name, recordedNs);
  const tell = (
    kind: string,
    part: Part,
    state: State,
    say: (amount: string, slice: SliceId, ns: number) => string,
    own: Partial<Candidate> = {},
  ) => {
    const timeNs = figures[part];
    if (!timeNs) return;
    const text = say(timeAndShare(timeNs, recordedNs), longest.slices[state] ?? NONE, longest.ns[state] ?? 0);
    const endNs = longestEndsNs[state] ?? 0;
    const named = {
      largest: longest.slices[state] ?? NONE,
      range: { startNs: endNs - (longest.ns[state] ?? 0), endNs },
    };
    const evidence = async () => Object.assign(await slicesOfPart(new Job(), trace, work, part), named);
    candidates.push({ kind, timeNs, text, evidence, ...own });
  };
  const nameOf = (slice: SliceId) => nameIn(trace, trace.labelOf(slice));
  const lasts = (slice: SliceId, part: Part) => {
    const ns = trace.slices.durNs.get(slice);
    return `${nameOf(slice)}, lasts ${time(ns)}${ns > figures[part] ? ' and is partly hidden' : ''}`;
  };
  const wait = figures.exposedCommunicationNs
    ? await describeWait(loaded, work.device, longest.slices[State.Communicating] ?? NONE)
    : '';
  const late =
    rankWait &&
    rankWait.waitNs > MIN_WAIT_RATIO * rankWait.transferNs &&
    2 * rankWait.waitNs > figures.exposedCommunicationNs
      ? ` Its collectives wait ${time(rankWait.waitNs)} for other ranks, and transfer for only ${time(rankWait.transferNs)}.`
      : '';
  tell(
    'exposed-communication',
    'exposedCommunicationNs',
    State.Communicating,
    (amount, slice) =>
      `${name} communicates for ${amount} with no compute to hide it. The worst, ${lasts(slice, 'exposedCommunicationNs')}${wait}.${late}`,
    {
      ...(late && { advice: `Find out why other ranks come late. ${NO_USE_SENDING_LESS}` }),
      ...(wait && {
        advice: `Open that rank’s trace too, to see why it is late. ${NO_USE_SENDING_LESS}`,
        remedy: undefined,
      }),
    },
  );
  tell(
    'copies',
    'exposedCopyNs',
    State.Copying,
    (amount, slice) =>
      `${name} only copies or fills memory for ${amount}. The worst, ${lasts(slice, 'exposedCopyNs')}.`,
  );
  tell(
    'queued',
    'queuedNs',
    State.Queued,
    (amount, slice, ns) =>
      `${name} is idle for ${amount} after the launch of its next operation has begun. ${describeQueued(trace, slice, ns)}`,
  );
  tell(
    'unexplained-idle',
    'unexplainedIdleNs',
    State.Unexplained,
    (amount, _, ns) =>
      `${name} is idle for ${amount} before operations whose launch is not in the trace. The longest gap is ${time(ns)}.`,
  );

  const top = computeNs.reduce((best, ns, id) => (ns > (computeNs[best] ?? 0) ? id : best), 0);
  const topNs = computeNs[top] ?? 0;
  if (topNs) {
    const text = `${name} spends ${timeAndShare(topNs, recordedNs)} in its largest kernel, ${nameIn(trace, itemAt(trace.labels, top))}, of ${time(figures.computeNs)} of compute.`;
    candidates.push({ kind: 'largest-kernel', timeNs: topNs, text, evidence: () => opsNamed(trace, work, top) });
  }
  return { breakdown, candidates: [...candidates, ...describeOverlap(trace, work, early)] };
}

/** A step's span starts when earlier steps' work is over, so the step can have work, or all its time, before that. */
function describeOverlap(trace: Trace, { device, history, span, share }: DeviceWork, early: Group): Candidate[] {
  const hostNs = share && span.endNs === span.startNs ? trace.slices.durNs.get(share.step) : 0;
  const timeNs = early.totalNs || hostNs;
  if (!share || !timeNs || !Number.isFinite(timeNs)) return [];
  const running = history.runningAt(span.startNs - 1);
  const isEarlier = running !== NONE && trace.slices.endNs(running) === span.startNs;
  const last = isEarlier ? `, the last of it ${nameIn(trace, trace.labelOf(running))},` : '';
  const until = `Earlier steps’ work${last} runs on ${device.name} until ${time(span.startNs - trace.slices.timeNs.get(share.step))} after this step starts.`;
  const text = early.totalNs
    ? `${until} ${time(timeNs)} of the step’s own work runs by then, and is not in its span. The longest is ${nameIn(trace, trace.labelOf(early.largest))}.`
    : `${until} The step’s ${time(timeNs)} on the host are over by then, so it has no span.`;
  return [{ kind: 'before-span', timeNs, text, evidence: early.count ? () => early : undefined }];
}

async function opsNamed(trace: Trace, work: DeviceWork, name: NameId): Promise<Group> {
  const [group, names] = [new Group(), nameIds(trace)];
  await visitOps(new Job(), trace, [work], (op, ns) => names[trace.slices.label.get(op)] === name && group.add(op, ns));
  return group;
}

/** What the host did in the middle of the gap often tells what the device waited for. */
function describeQueued(trace: Trace, op: SliceId, gapNs: number): string {
  const { timeNs, durNs, parent } = trace.slices;
  const isBlocking = (slice: SliceId) =>
    trace.labelOf(slice).role === Role.BlockingCall && Number.isFinite(durNs.get(slice));
  const gap = `The longest gap, ${time(gapNs)}, is before ${nameIn(trace, trace.labelOf(op))}`;
  const [launch, middleNs] = [launchOf(trace, op), timeNs.get(op) - gapNs / 2];
  if (launch === NONE || gapNs < MIN_EXPLAINED_GAP_NS) return `${gap}.`;
  if (trace.slices.endNs(launch) > middleNs && Number.isFinite(durNs.get(launch)) && !isBlocking(launch))
    return `${gap}, whose ${nameIn(trace, trace.labelOf(launch))} itself takes ${time(durNs.get(launch))}.`;
  let call = innermostAt(trace, trace.trackOf(launch), middleNs);
  while (call !== NONE && !isBlocking(call)) call = parent.get(call);
  if (call === NONE)
    return gapNs > MAX_USUAL_GAP_NS
      ? `${gap}. The trace does not show what held the device up, such as another process or work that was left out.`
      : `${gap}.`;
  const copy = deviceWorkOf(trace, call).find((work) => trace.labelOf(work).role === Role.Copy);
  const cause = copy === undefined ? '' : ` on a ${time(durNs.get(copy))} copy`;
  return `${gap}, while ${nameIn(trace, trace.labelOf(call))} blocks for ${formatDuration(durNs.get(call), 3)}${cause}.`;
}

/** Some profilers record what a collective did, and for whom it waited. */
async function describeWait(loaded: LoadedTrace, { process }: Device, collective: SliceId): Promise<string> {
  const { trace } = loaded;
  const { slices } = trace;
  const range = { startNs: slices.timeNs.get(collective), endNs: slices.endNs(collective) };
  const parts = [process, ...layersOf(trace, process)]
    .flatMap(({ threads }) => [...threads.values()].flatMap(({ tracks }) => tracks.derived ?? []))
    .flatMap((track) => [...(slicesIn(trace, track, range)[1] ?? [])])
    .filter((part) => slices.endNs(part) <= range.endNs && slices.durNs.get(part) > slices.durNs.get(collective) / 2);
  for (const part of parts) {
    const rank = awaitedRank(trace.labelOf(part).name, await argsOf(loaded, part).catch(() => new Map()));
    if (rank) return `, and waits ${formatDuration(slices.durNs.get(part), 3)} of that for rank ${clipName(rank)}`;
  }
  return '';
}
