import { Role } from '../../../protocol/roles.ts';
import type { Nanoseconds } from '../../../protocol/units.ts';
import { remember } from '../../import/remember.ts';
import { NONE } from '../../model/columns.ts';
import { RowList } from '../../model/row-list.ts';
import type { Process, SliceTrack } from '../../model/tracks.ts';
import { Edge, endOf, type Graph, isEnd, memberOf, type Node, startOf } from './graph.ts';
import type { HostEdges } from './host-edges.ts';
import { type Member, type Members, wholeOf } from './members.ts';
import type { Waits } from './recorded-waits.ts';

/** Ordinary launch delays and gaps are shorter, so a shorter wait says nothing about other streams. */
const HELD_NS = 20_000;

/** How many of a device's latest operations are tried as the one that held another up. */
const MAX_HOLDERS = 256;
const MAX_TIED_STREAMS = 64;

/** The edges into device operations, and from them into the calls that wait. */
export class DeviceEdges {
  private readonly members: Members;
  /** Of the operations that have started on a stream, the one that ends last. */
  private readonly lastOnStream = new Map<SliceTrack, Member>();
  private readonly streams = new Map<Process, SliceTrack[]>();
  /** Each device's operations that have ended, in that order. */
  private readonly ended = new Map<Process, RowList>();
  /** The operation that ended last, by the process that launched it or, failing one, by its run. */
  private readonly lastEnded = new Map<Process | string, Member>();

  constructor(
    private readonly graph: Graph,
    private readonly waits: Waits,
    private readonly host: HostEdges,
  ) {
    this.members = graph.members;
    for (const track of this.members.byTrack.keys())
      if (track.kind === 'stream') remember(this.streams, wholeOf(track), () => []).push(track);
  }

  enter(node: Node, stream: SliceTrack): void {
    const work = memberOf(node);
    if (!isEnd(node)) {
      this.start(work, stream);
      return;
    }
    this.graph.offer(startOf(work), node, Edge.Inside);
    const launch = this.members.cause.get(work);
    this.lastEnded.set(launch === NONE ? stream.process.run : wholeOf(this.members.track(launch)), work);
    if (!this.ended.has(wholeOf(stream))) this.ended.set(wholeOf(stream), new RowList());
    this.ended.get(wholeOf(stream))?.push(work);
  }

  /** Without a record, a call is taken to have waited for the last of its process's work to end during it. */
  release(call: Member): void {
    const process = wholeOf(this.members.track(call));
    const awaited = this.waits.get(call) ?? [this.lastEnded.get(process), this.lastEnded.get(process.run)];
    for (const one of awaited) this.graph.offer(endOf(this.lastOf(one)), endOf(call), Edge.Inside);
  }

  private lastOf(awaited: Member | Process = NONE): Member {
    return typeof awaited === 'number' ? awaited : (this.ended.get(awaited)?.last() ?? NONE);
  }

  private start(work: Member, stream: SliceTrack): void {
    const { graph, members } = this;
    const node = startOf(work);
    const launch = members.cause.get(work);
    const previous = this.lastOnStream.get(stream) ?? NONE;
    if (previous === NONE || members.endNs.get(work) >= members.endNs.get(previous))
      this.lastOnStream.set(stream, work);

    const launchedNs = members.hasLaunch.get(work) ? members.launchedNs.get(work) : Number.NEGATIVE_INFINITY;
    const freeNs = members.streamFreeNs.get(work);
    // An operation can start just before the one ahead of it ends.
    if (previous !== NONE && !graph.isVisited(endOf(previous)))
      graph.offer(startOf(previous), node, Edge.Inside, previous);
    graph.offer(endOf(previous), node, Edge.Gap);
    if (launch !== NONE && !graph.isVisited(startOf(launch)))
      // With skewed clocks it starts before its launch, and has still waited for the thread that makes the launch.
      graph.offer(this.host.latestOn(members.track(launch)), node, Edge.Between, launch);
    graph.offer(startOf(launch), node, Edge.Launch);

    const readyNs = Math.max(launchedNs, freeNs);
    const recorded = (this.waits.get(work) ?? []).map((awaited) => this.lastOf(awaited));
    const isHeld = recorded.some((awaited) => graph.isVisited(endOf(awaited)) && members.endNs.get(awaited) > readyNs);
    for (const holder of isHeld ? recorded : [this.guessHolder(work, stream, readyNs)])
      graph.offer(endOf(holder), node, Edge.Gap);
    for (const awaited of recorded) graph.keepAfter(endOf(awaited));
    if (!recorded.length && (members.role(work) === Role.Communication || this.host.afterTie.has(launch)))
      this.keepAfterOtherStreams(work, stream);
  }

  /** Without a record of what it waited for, an operation follows all that other streams were given, if that had ended. */
  private keepAfterOtherStreams(work: Member, own: SliceTrack): void {
    const { members } = this;
    const streams = this.streams.get(wholeOf(own)) ?? [];
    for (const stream of streams.length <= MAX_TIED_STREAMS ? streams : [])
      if (stream !== own) this.graph.keepAfter(endOf(members.lastLaunchedBefore(stream, members.launchedNs.get(work))));
  }

  /** Of the operations that other streams were given before this one, the last to end while it stood ready. */
  private guessHolder(work: Member, stream: SliceTrack, readyNs: Nanoseconds): Member {
    const { members } = this;
    const launchedNs = (members.hasLaunch.get(work) ? members.launchedNs : members.startNs).get(work);
    const ended = this.ended.get(wholeOf(stream));
    for (let back = 1; ended && back <= Math.min(ended.length, MAX_HOLDERS); back++) {
      const holder = ended.at(ended.length - back);
      if (members.endNs.get(holder) <= readyNs + HELD_NS) break;
      if (members.launchedNs.get(holder) < launchedNs) return holder;
    }
    return NONE;
  }
}
