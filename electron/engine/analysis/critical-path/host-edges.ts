import { Role } from '../../../protocol/roles.ts';
import { NONE } from '../../model/columns.ts';
import type { Process, SliceTrack } from '../../model/tracks.ts';
import type { Job } from '../../query/job.ts';
import { isHostWork } from './find-members.ts';
import { Edge, endOf, type Graph, isEnd, memberOf, type Node, startOf } from './graph.ts';
import { type Member, type Members, wholeOf } from './members.ts';
import { visitRows } from './visit-rows.ts';

/** The threads of a process that give work to a device. They take turns, as a main thread and autograd's do. */
class Team {
  /** The one with the latest node. */
  latest: HostThread | undefined = undefined;
  /** The mark that one of them is in, which may be waiting there for the others. */
  mark: Member = NONE;
}

/** A thread with its layers. */
class HostThread {
  last: Node = NONE;
  /** Innermost last. One that ends before a later one stays until that has ended. */
  readonly open: Member[] = [];
  openWork = 0;
  openBlocking = 0;
  /** When its latest outermost work began. */
  workStartNs = Number.NEGATIVE_INFINITY;
  launches = false;
  servesQueue = false;

  constructor(readonly team: Team) {}

  get inner(): Member {
    return this.open.at(-1) ?? NONE;
  }

  get takesTurns(): boolean {
    return this.launches && !this.servesQueue;
  }
}

/** The edges along threads and between them. */
export class HostEdges {
  private readonly members: Members;
  private readonly threads = new Map<SliceTrack, HostThread>();

  constructor(private readonly graph: Graph) {
    this.members = graph.members;
    const teams = new Map<Process, Team>();
    const byTid = new Map<string, HostThread>();
    for (const track of graph.members.byTrack.keys()) {
      if (track.kind !== 'thread' || typeof track.owner === 'string') continue;
      const process = wholeOf(track);
      const key = `${process.id} ${track.owner.tid}`;
      const thread = byTid.get(key) ?? new HostThread(teams.get(process) ?? new Team());
      teams.set(process, thread.team);
      byTid.set(key, thread);
      this.threads.set(track, thread);
    }
  }

  /** Must come before the first node. */
  findTeams(job: Job): Promise<void> {
    const { members, threads } = this;
    return visitRows(job, members.length, (member) => {
      const cause = members.cause.get(member);
      if (cause === NONE) return;
      const [launcher, server] = [threads.get(members.track(cause)), threads.get(members.track(member))];
      if (launcher) launcher.launches = true;
      if (server) server.servesQueue = true;
    });
  }

  enter(node: Node, track: SliceTrack): void {
    const thread = this.threads.get(track);
    if (!thread) return;
    const { graph, members } = this;
    const member = memberOf(node);
    const role = members.role(member);
    const inner = thread.inner;
    if (thread.openWork) graph.offer(thread.last, node, thread.openBlocking ? Edge.Order : Edge.Inside, inner);
    else if (role === Role.Handoff && graph.isVisited(startOf(members.cause.get(member)))) this.dequeue(node, thread);
    else this.resume(node, thread, inner);

    const change = isEnd(node) ? -1 : 1;
    if (isHostWork(role) && !thread.openWork) thread.workStartNs = graph.timeNs(node);
    if (isHostWork(role)) thread.openWork += change;
    if (members.blocks.get(member)) thread.openBlocking += change;
    if (!isEnd(node)) thread.open.push(member);
    while (endOf(thread.inner) === node || graph.isVisited(endOf(thread.inner))) thread.open.pop();
    thread.last = node;
    if (!thread.takesTurns) return;
    thread.team.latest = thread;
    if (!thread.openWork && thread.open.length) thread.team.mark = thread.inner;
  }

  /** A host queue is like a stream: the delay counts only if the queue was empty. */
  private dequeue(node: Node, { last }: HostThread): void {
    const { graph, members } = this;
    const enqueue = startOf(members.cause.get(memberOf(node)));
    const isQueued = last !== NONE && graph.timeNs(last) >= graph.timeNs(enqueue);
    if (isQueued) graph.offer(last, node, Edge.Order);
    graph.offer(enqueue, node, isQueued ? Edge.Order : Edge.Launch);
  }

  /** Between its ops and calls, a thread follows its own last node, or a teammate that has had a turn since. */
  private resume(node: Node, thread: HostThread, inner: Member): void {
    const { graph } = this;
    const { latest, mark: teamMark } = thread.team;
    const isInTeamMark = thread.takesTurns && teamMark !== NONE && !graph.isVisited(endOf(teamMark));
    const mark = inner === NONE && isInTeamMark ? teamMark : inner;
    const edge = mark === NONE ? Edge.Order : Edge.Inside;
    const hadTurn =
      thread.takesTurns &&
      latest &&
      latest !== thread &&
      !latest.openWork &&
      (thread.last === NONE || latest.workStartNs >= graph.timeNs(thread.last));
    if (hadTurn) graph.offer(latest.last, node, edge, mark);
    graph.offer(thread.last, node, hadTurn ? Edge.Order : edge, mark);
  }
}
