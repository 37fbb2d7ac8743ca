import type { Nanoseconds } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import type { Source } from '../../model/source.ts';
import type { Process, SliceTrack } from '../../model/tracks.ts';
import { Edge, endOf, type Graph, isEnd, memberOf, type Node, startOf } from './graph.ts';
import { type Member, type Members, wholeOf } from './members.ts';
import type { Waits } from './recorded-waits.ts';

/** Ordinary launch delays and gaps are shorter, so a shorter wait says nothing about other streams. */
const HELD_NS = 20_000;

/** The edges into device operations, and from them into the calls that wait. */
export class DeviceEdges {
  private readonly members: Members;
  /** Of the operations that have started on a stream, the one that ends last. */
  private readonly lastOnStream = new Map<SliceTrack, Member>();
  private readonly streamsByDevice = new Map<Process, SliceTrack[]>();
  /** The operation that ended last, by the process that launched it or, failing one, its source. */
  private readonly lastEnded = new Map<Process | Source, Member>();

  constructor(
    private readonly graph: Graph,
    private readonly waits: Waits,
  ) {
    this.members = graph.members;
    for (const track of graph.members.byTrack.keys()) {
      if (track.kind === 'stream' && !this.streamsByDevice.get(wholeOf(track))?.push(track))
        this.streamsByDevice.set(wholeOf(track), [track]);
    }
  }

  enter(node: Node, stream: SliceTrack): void {
    const work = memberOf(node);
    if (!isEnd(node)) {
      this.start(work, stream);
      return;
    }
    this.graph.offer(startOf(work), node, Edge.Inside);
    const launch = this.members.cause.get(work);
    this.lastEnded.set(launch === NONE ? stream.process.source : wholeOf(this.members.track(launch)), work);
  }

  /** Without a record, a call is taken to have waited for the last of its process's work to end during it. */
  release(call: Member): void {
    const { graph, members } = this;
    const recorded = this.waits.get(call);
    for (const work of recorded ?? []) graph.offer(endOf(work), endOf(call), Edge.Order);
    if (recorded) return;
    const process = wholeOf(members.track(call));
    for (const work of [this.lastEnded.get(process), this.lastEnded.get(process.source)]) {
      if (work !== undefined && members.endNs.get(work) >= members.startNs.get(call))
        graph.offer(endOf(work), endOf(call), Edge.Order);
    }
  }

  private start(work: Member, stream: SliceTrack): void {
    const { graph, members } = this;
    const node = startOf(work);
    const launch = members.cause.get(work);
    const isLaunched = graph.isVisited(startOf(launch));
    const launchedNs = isLaunched ? members.startNs.get(launch) : Number.NEGATIVE_INFINITY;
    const freeNs = members.streamFreeNs.get(work);
    const isQueued = freeNs >= launchedNs;
    const isHeld = this.offerOtherStreams(work, stream, Math.max(launchedNs, freeNs));

    const previous = this.lastOnStream.get(stream) ?? NONE;
    const previousEndNs = previous === NONE ? Number.NEGATIVE_INFINITY : members.endNs.get(previous);
    if (isQueued && graph.isVisited(endOf(previous)))
      graph.offer(endOf(previous), node, isHeld || previousEndNs < freeNs ? Edge.Order : Edge.Gap);
    else if (isQueued) graph.offer(startOf(previous), node, Edge.Inside, previous);
    // Work that was queued behind other work of the path would not have started sooner with an earlier launch.
    if (!isQueued || previous === NONE)
      graph.offer(startOf(launch), node, isHeld || isQueued ? Edge.Order : Edge.Launch);
    if (members.endNs.get(work) >= previousEndNs) this.lastOnStream.set(stream, work);
  }

  /** Whether another stream held the operation up after it was ready. */
  private offerOtherStreams(work: Member, stream: SliceTrack, readyNs: Nanoseconds): boolean {
    const { graph, members } = this;
    let isHeld = false;
    for (const awaited of this.waits.get(work) ?? []) {
      graph.offer(endOf(awaited), startOf(work), Edge.Order);
      isHeld ||= graph.isVisited(endOf(awaited)) && members.endNs.get(awaited) > readyNs;
    }
    if (isHeld) return true;
    const holder = this.guessHolder(work, stream, readyNs);
    graph.offer(endOf(holder), startOf(work), Edge.Gap);
    return holder !== NONE;
  }

  /** Of the operations that other streams were given before this one, the last to end while it stood ready. */
  private guessHolder(work: Member, stream: SliceTrack, readyNs: Nanoseconds): Member {
    const { graph, members } = this;
    const startNs = members.startNs.get(work);
    const launchedNs = members.cause.get(work) === NONE ? startNs : members.launchedNs.get(work);
    let holder = NONE;
    let heldUntilNs = readyNs + HELD_NS;
    if (startNs <= heldUntilNs) return NONE;
    for (const other of this.streamsByDevice.get(wholeOf(stream)) ?? []) {
      const last = Math.min(members.lastEndedBy(other, startNs), members.lastLaunchedBefore(other, launchedNs));
      if (!graph.isVisited(endOf(last)) || members.endNs.get(last) <= heldUntilNs) continue;
      holder = last;
      heldUntilNs = members.endNs.get(last);
    }
    return holder;
  }
}
