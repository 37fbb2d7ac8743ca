// The graph's edges as a replay needs them. A node is ready when all that it follows is over, each with its lag. Its
// time is then that plus its own work, which is a list of pieces that a change can scale.
import { Role } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { isHostCollective } from '../../dialects/communication.ts';
import { awaitsWorker } from '../../dialects/symptoms.ts';
import { remember } from '../../import/remember.ts';
import { NONE } from '../../model/columns.ts';
import { labelTable } from '../../model/derived.ts';
import { RowList } from '../../model/row-list.ts';
import type { Trace } from '../../model/trace.ts';
import type { SliceTrack, Thread } from '../../model/tracks.ts';
import { mirrorsOf } from '../../query/mirrors.ts';
import { Edge, type EdgeListener, type Graph, isEnd, memberOf, type Node } from '../critical-path/graph.ts';
import type { Member } from '../critical-path/members.ts';
import { alongStack } from '../devices/along-stack.ts';
import { collectiveWaitsIn, hostCollectivesOf } from '../host/host-collectives.ts';
import type { ThreadWalk } from '../host/walk-thread.ts';
import { threadWalker } from '../host/walk-thread.ts';

/** From a launch's start to the start of its work on an idle device, besides the call itself. */
const LAUNCH_NS = 10_000;

/** A launch that takes longer does more than the usual, such as loading its kernel or submitting a graph. */
const MIN_SLOW_LAUNCH_NS = 100_000;

/** Between two operations that are queued on one stream. */
const QUEUED_GAP_NS = 1500;

/** A batch that is ready is handed over sooner. */
const MIN_WORKER_WAIT_NS = 1_000_000;

const MAX_SAMPLE_GAP_NS = 20_000_000;

const workerWaitLabels = labelTable(({ name }) => Number(awaitsWorker(name)));

export enum Link {
  /** The node that it goes on from on its thread, or its own start. Its first pieces lie between the two. */
  Own = 0,
  /** Device work or a collective that the host waits for. */
  Wait = 1,
  Launch = 2,
  Order = 3,
  /** In place of a node, it has the number of a meeting. */
  Meeting = 4,
}

export class Dependencies implements EdgeListener {
  /** In an order in which each comes after all that it follows. A place in this list numbers the columns below. */
  readonly nodes = new RowList();
  /** Where each node's links, its pieces before it is ready, and all its pieces end. */
  readonly linkEnds = new RowList();
  readonly earlyEnds = new RowList();
  readonly pieceEnds = new RowList();
  readonly links = { from: new RowList(), kind: new RowList(), lagNs: [] as number[] };
  /** `mark` is what else describes the time: a sample, or what the team's lead thread is in. Either may be NONE. */
  readonly pieces = { slice: new RowList(), mark: new RowList(), ns: [] as number[] };
  /** The pieces that wait for a DataLoader's worker, and their ends. A faster program does not make those ends earlier. */
  readonly paced = { pieces: new RowList(), endsNs: [] as number[] };
  /** The starts of each collective's parts. */
  readonly meetings: Node[][] = [];

  private readonly meetingNumbers = new Map<Node[], number>();
  private readonly offers: { from: Node; edge: Edge; owner: Member }[] = [];
  private meeting: Node[] | undefined;
  private readonly walk: ThreadWalk;
  private readonly inWorkerWait: (slice: SliceId) => number;

  constructor(
    private readonly trace: Trace,
    private readonly startNs: Nanoseconds,
  ) {
    this.walk = threadWalker(trace);
    const waits = workerWaitLabels(trace);
    this.inWorkerWait = waits.includes(1)
      ? alongStack(trace, (outer, slice) => Math.max(outer, waits[trace.slices.label.get(slice)] ?? 0))
      : () => 0;
  }

  offered(from: Node, edge: Edge, owner: Member): void {
    if (!this.meeting) this.offers.push({ from, edge, owner });
  }

  keptAfter(from: Node): void {
    this.link(from, Link.Order, 0);
  }

  met(starts: Node[]): void {
    this.meeting = starts;
  }

  finished(node: Node, graph: Graph): void {
    const track = graph.members.track(memberOf(node));
    const isQueued = track.kind === 'stream' ? !isEnd(node) : this.offers[0]?.edge === Edge.Launch;
    if (isQueued) this.addQueued(node, graph);
    else this.addWork(node, graph, track);
    this.nodes.push(node);
    this.linkEnds.push(this.links.from.length);
    this.pieceEnds.push(this.pieces.ns.length);
    this.offers.length = 0;
    this.meeting = undefined;
  }

  /** The start of a device operation or of a request. A delay that nothing explains stays, whatever it then follows. */
  private addQueued(node: Node, graph: Graph): void {
    const { members } = graph;
    const [timeNs, last] = [graph.timeNs(node), graph.previousOf(node)];
    const delayNs = last === NONE || graph.edgeInto(node) === Edge.Inside ? 0 : timeNs - graph.timeNs(last);
    const launchNs = (from: Node) => LAUNCH_NS + members.endNs.get(memberOf(from)) - graph.timeNs(from);
    const usualNs = graph.edgeInto(node) === Edge.Gap ? QUEUED_GAP_NS : last === NONE ? 0 : launchNs(last);
    const unexplainedNs = Math.max(0, delayNs - usualNs);
    if (last === NONE) this.link(NONE, Link.Order, timeNs);
    for (const { from, edge, owner } of this.offers) {
      const slackNs = timeNs - graph.timeNs(from);
      const lagNs =
        from === last ? slackNs : Math.min(slackNs, unexplainedNs + (edge === Edge.Gap ? QUEUED_GAP_NS : LAUNCH_NS));
      const inLaunchNs = from === last && edge === Edge.Launch ? this.timeInSlowLaunch(graph, from, slackNs) : 0;
      if (edge === Edge.Inside) {
        this.addPiece(members.slice.get(owner), NONE, slackNs);
        this.link(from, Link.Own, 0);
      } else if (inLaunchNs) {
        this.addPiece(members.slice.get(memberOf(from)), NONE, inLaunchNs);
        this.link(from, Link.Own, slackNs - inLaunchNs);
      } else this.link(from, edge === Edge.Gap ? Link.Order : Link.Launch, lagNs);
    }
    this.earlyEnds.push(this.pieces.ns.length);
  }

  /** The part of an operation's delay that is spent inside a slow launch, and so shrinks with that launch. */
  private timeInSlowLaunch(graph: Graph, launchStart: Node, delayNs: Nanoseconds): Nanoseconds {
    const launch = memberOf(launchStart);
    const ns = Math.min(delayNs, graph.members.endNs.get(launch) - graph.timeNs(launchStart));
    const isAlone = !graph.members.blocks.get(launch) && this.offers.every(({ edge }) => edge !== Edge.Inside);
    return ns >= MIN_SLOW_LAUNCH_NS && isAlone ? ns : 0;
  }

  /** A node on a thread, or the end of a device operation. Only the time after its last wait is its own work. */
  private addWork(node: Node, graph: Graph, track: SliceTrack): void {
    const { members } = graph;
    const isAwaited = (from: Node) =>
      track.kind !== 'stream' &&
      members.track(memberOf(from)) !== track &&
      (members.track(memberOf(from)).kind === 'stream' || isCollective(this.trace, members.slice.get(memberOf(from))));
    const own = this.offers.find(({ from }) => !isAwaited(from));
    const fromNs = own ? graph.timeNs(own.from) : Math.min(this.startNs, graph.timeNs(node));
    let readyNs = fromNs;
    this.link(own?.from ?? NONE, Link.Own, own ? 0 : fromNs);
    for (const { from } of this.offers) {
      if (!isAwaited(from)) continue;
      this.link(from, Link.Wait, 0);
      readyNs = Math.max(readyNs, graph.timeNs(from));
    }
    if (this.meeting) {
      const { meeting, meetings } = this;
      this.link(
        remember(this.meetingNumbers, meeting, () => meetings.push(meeting) - 1),
        Link.Meeting,
        0,
      );
      readyNs = Math.max(readyNs, graph.timeNs(meeting.at(-1) ?? NONE));
    }
    // A thread can work for a while before it begins to wait for a collective.
    const waits = readyNs > fromNs && track.kind === 'thread' && hostCollectivesOf(this.trace).has(track.process);
    const [wait] = waits ? collectiveWaitsIn(this.trace, track, { startNs: fromNs, endNs: readyNs }) : [];
    if (wait) this.addHostPieces(track, fromNs, wait.startNs);
    this.earlyEnds.push(this.pieces.ns.length);
    const toNs = graph.timeNs(node);
    if (track.kind === 'stream') this.addPiece(members.slice.get(memberOf(node)), NONE, toNs - readyNs);
    else this.addHostPieces(own?.edge === Edge.Inside ? members.track(own.owner) : track, readyNs, toNs);
  }

  private addHostPieces(track: SliceTrack, fromNs: Nanoseconds, toNs: Nanoseconds): void {
    const { trace } = this;
    const { samples } = (track.owner as Thread).tracks;
    const steps = mirrorsOf(trace).steps.get(track.process)?.order.sorted;
    const lead = steps?.length ? trace.trackOf(steps.at(0)) : track;
    const marks = samples ?? (lead === track ? undefined : lead);
    const add = (slice: SliceId, mark: SliceId, startNs: Nanoseconds, endNs: Nanoseconds) => {
      if (endNs - startNs > MIN_WORKER_WAIT_NS && Math.max(this.inWorkerWait(slice), this.inWorkerWait(mark)) === 1) {
        this.paced.pieces.push(this.pieces.ns.length);
        this.paced.endsNs.push(endNs);
      }
      this.addPiece(slice, mark, endNs - startNs);
    };
    this.walk(track, fromNs, toNs, (slice, startNs, endNs) => {
      if (!marks) return add(slice, NONE, startNs, endNs);
      // A sample from before a stretch says nothing of it, so the stretch's first sample holds from its start.
      const next = samples?.order.sorted.at(samples.order.firstFrom(startNs)) ?? NONE;
      const firstNs =
        next !== NONE &&
        trace.slices.timeNs.get(next) - startNs < MAX_SAMPLE_GAP_NS &&
        trace.slices.timeNs.get(next) < endNs
          ? trace.slices.timeNs.get(next)
          : startNs;
      this.walk(marks, firstNs, endNs, (mark, markNs, untilNs) =>
        add(slice, mark, markNs === firstNs ? startNs : markNs, untilNs),
      );
    });
  }

  private addPiece(slice: SliceId, mark: SliceId, ns: Nanoseconds): void {
    this.pieces.slice.push(slice);
    this.pieces.mark.push(mark);
    this.pieces.ns.push(ns);
  }

  /** From NONE, the lag is a time of its own. */
  private link(from: Node, kind: Link, lagNs: Nanoseconds): void {
    this.links.from.push(from);
    this.links.kind.push(kind);
    this.links.lagNs.push(lagNs);
  }
}

const collectiveLabels = labelTable(({ role, name }) => Number(role === Role.Communication || isHostCollective(name)));

/** On a device or on the host. */
export const isCollective = (trace: Trace, slice: SliceId): boolean =>
  slice !== NONE && collectiveLabels(trace)[trace.slices.label.get(slice)] === 1;
