import { isApiCall, Role } from '../../../protocol/roles.ts';
import { effectOf } from '../../dialects/registry.ts';
import { Int32Column, NONE } from '../../model/columns.ts';
import { labelTable } from '../../model/derived.ts';
import type { Process, SliceTrack } from '../../model/tracks.ts';
import type { Job } from '../../query/job.ts';
import { mirrorsOf } from '../../query/mirrors.ts';
import type { CollectiveWait } from '../host/host-collectives.ts';
import { collectiveWaitsIn, hostCollectivesOf } from '../host/host-collectives.ts';
import { isHostWork } from './find-members.ts';
import { Edge, endOf, type Graph, isEnd, memberOf, type Node, startOf } from './graph.ts';
import { type Member, type Members, wholeOf } from './members.ts';
import type { PathWindow } from './path-window.ts';
import { visitRows } from './visit-rows.ts';

/** A thread that is quiet for this long, and goes on within this share of that time from its last kernel's end, waited for it. */
const MIN_POLL_NS = 1_000_000;
const POLL_SLACK = 0.02;

/** A launch into a queue that is this full waits for room. */
const QUEUE_ENTRIES = 1024;

const tieLabels = labelTable(({ role, name }) => Number(isApiCall(role) && effectOf(name) === 'ties-streams'));

/** The threads of a process that run its steps or launch its work. They take turns, as a main thread and autograd's do. */
class Team {
  /** The thread with the latest node. */
  latest: HostThread | undefined = undefined;
  /** The thread that runs the steps, or else the main thread. Its annotations hold for the others too. */
  lead: SliceTrack | undefined = undefined;
}

/** A thread with its layers. */
class HostThread {
  last: Node = NONE;
  /** Innermost last. One that ends before a later one stays until that has ended. */
  readonly open: Member[] = [];
  /** When its latest outermost work began. */
  workStartNs = Number.NEGATIVE_INFINITY;
  /** The device operation that it launched last. */
  lastWork: Member = NONE;
  isInTeam = false;
  servesQueue = false;
  /** Whether it has made a stream wait for an event since its last launch. */
  hasTiedStreams = false;
  /** Its waits for collectives on other threads that are still to come, the next one last. */
  waits: CollectiveWait[] = [];

  constructor(
    /** Its track in the topmost layer. */
    readonly track: SliceTrack,
    readonly team: Team,
  ) {}

  get inner(): Member {
    return this.open.at(-1) ?? NONE;
  }

  get takesTurns(): boolean {
    return this.isInTeam && !this.servesQueue;
  }

  /** Between its ops and calls, a thread follows its own last node, or a teammate that has had a turn since. */
  resumesFrom(graph: Graph): Node {
    const { latest } = this.team;
    const hadTurn =
      this.takesTurns &&
      latest &&
      latest.inner === NONE &&
      (this.last === NONE || latest.workStartNs >= graph.timeNs(this.last));
    return hadTurn ? latest.last : this.last;
  }
}

/** The edges along threads and between them. */
export class HostEdges {
  private readonly members: Members;
  private readonly threads = new Map<SliceTrack, HostThread>();
  /** The launches that are their thread's first since it made a stream wait for an event. */
  readonly afterTie = new Set<Member>();
  /** For a launch, one more than the last of its operations. */
  private readonly oneMoreWork = new Int32Column();

  constructor(
    private readonly graph: Graph,
    window: PathWindow,
  ) {
    this.members = graph.members;
    const [{ trace }, { tracks }] = [this.members, window];
    const { stepThreads } = mirrorsOf(trace);
    const teams = new Map<Process, Team>();
    const byTid = new Map<string, HostThread>();
    const isLayer = ({ process }: SliceTrack) => Number(Boolean(process.whole));
    for (const track of tracks.toSorted((a, b) => isLayer(a) - isLayer(b))) {
      if (track.kind !== 'thread' || typeof track.owner === 'string') continue;
      const process = wholeOf(track);
      const key = `${process.id} ${track.owner.tid}`;
      const thread = byTid.get(key) ?? new HostThread(track, teams.get(process) ?? new Team());
      teams.set(process, thread.team);
      byTid.set(key, thread);
      this.threads.set(track, thread);
      thread.isInTeam ||= stepThreads.has(track);
      if (hostCollectivesOf(trace).has(track.process))
        thread.waits = collectiveWaitsIn(trace, track, window)
          .filter(({ collective }) => trace.trackOf(collective) !== track)
          .reverse();
      if (stepThreads.has(track) || (track.owner.tid === process.ownPid && !thread.team.lead)) thread.team.lead = track;
    }
  }

  /** Must come before the first node. */
  findTeams(job: Job): Promise<void> {
    const { members, threads } = this;
    return visitRows(job, members.length, (member) => {
      const cause = members.cause.get(member);
      if (cause === NONE) return;
      const [launcher, server] = [threads.get(members.track(cause)), threads.get(members.track(member))];
      if (server) server.servesQueue = true;
      else this.oneMoreWork.set(cause, member + 1);
      if (!launcher) return;
      launcher.isInTeam = true;
      launcher.team.lead ??= launcher.track;
    });
  }

  enter(node: Node, track: SliceTrack): void {
    const thread = this.threads.get(track);
    if (!thread) return;
    const { graph, members } = this;
    const member = memberOf(node);
    const enqueue = members.role(member) === Role.Handoff ? startOf(members.cause.get(member)) : NONE;
    if (thread.inner !== NONE) {
      graph.offer(thread.last, node, Edge.Inside, thread.inner);
    } else if (graph.isVisited(enqueue)) {
      // A host queue is like a stream: a request waits for its enqueue, and for the request before it.
      graph.offer(thread.last, node, Edge.Launch);
      graph.offer(enqueue, node, Edge.Launch);
    } else if (this.isHandedOver(member, thread)) {
      graph.offer(thread.last, node, Edge.Launch);
      graph.offer(this.latestOn(thread.team.lead ?? track), node, Edge.Launch);
    } else {
      graph.offer(thread.resumesFrom(graph), node, Edge.Between);
      graph.keepAfter(thread.last);
    }
    if (!members.blocks.get(member)) this.offerPolledWork(node, thread);
    while ((thread.waits.at(-1)?.endNs ?? Number.NaN) <= graph.timeNs(node))
      graph.offer(endOf(members.of(thread.waits.pop()?.collective ?? NONE)), node, Edge.Between);

    if (this.oneMoreWork.get(member)) this.noteLaunch(node, thread);
    else
      thread.hasTiedStreams ||=
        tieLabels(members.trace)[members.trace.slices.label.get(members.slice.get(member))] === 1;
    if (thread.inner === NONE) thread.workStartNs = graph.timeNs(node);
    if (!isEnd(node)) thread.open.push(member);
    while (endOf(thread.inner) === node || graph.isVisited(endOf(thread.inner))) thread.open.pop();
    thread.last = node;
    if (thread.takesTurns) thread.team.latest = thread;
  }

  /** Whether a member is a collective that a worker thread runs for the program, as gloo's are. */
  private isHandedOver(member: Member, { isInTeam, track, team }: HostThread): boolean {
    return !isInTeam && team.lead !== undefined && team.lead !== track && !isHostWork(this.members.role(member));
  }

  private noteLaunch(node: Node, thread: HostThread): void {
    const { members } = this;
    const work = this.oneMoreWork.get(memberOf(node)) - 1;
    thread.lastWork = work;
    if (thread.hasTiedStreams) this.afterTie.add(memberOf(node));
    thread.hasTiedStreams = false;
    if (isEnd(node) && work - QUEUE_ENTRIES >= (members.byTrack.get(members.track(work))?.from ?? 0))
      this.graph.keepAfter(endOf(work - QUEUE_ENTRIES));
  }

  /** A thread can wait with no call, by polling memory that a kernel writes. It then goes on just as that kernel ends. */
  private offerPolledWork(node: Node, { last, lastWork }: HostThread): void {
    const { graph, members } = this;
    const quietNs = last === NONE || lastWork === NONE ? 0 : graph.timeNs(node) - graph.timeNs(last);
    if (quietNs < MIN_POLL_NS || Math.abs(graph.timeNs(node) - members.endNs.get(lastWork)) > POLL_SLACK * quietNs)
      return;
    graph.offer(endOf(lastWork), node, Edge.Between);
    graph.offer(startOf(lastWork), node, Edge.Inside, lastWork);
  }

  /** The node that a thread has come from by now, or NONE. */
  latestOn(track: SliceTrack): Node {
    const thread = this.threads.get(track);
    return !thread ? NONE : thread.inner === NONE ? thread.resumesFrom(this.graph) : thread.last;
  }

  takesTurns(track: SliceTrack): boolean {
    return this.threads.get(track)?.takesTurns ?? false;
  }

  /** The tracks whose slices say what a thread did between its nodes: its own, and then its team's lead. */
  marksFor(track: SliceTrack): SliceTrack[] {
    const thread = this.threads.get(track);
    const lead = thread?.isInTeam || thread?.servesQueue ? thread.team.lead : undefined;
    return [...new Set([thread?.track ?? track, lead ?? []].flat())];
  }
}
