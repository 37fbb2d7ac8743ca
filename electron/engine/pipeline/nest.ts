import type { Nanoseconds, SliceId, TimeRange } from '../../protocol/units.ts';
import { NONE } from '../model/columns.ts';
import { RowList } from '../model/row-list.ts';
import { type SliceTable, UNFINISHED } from '../model/tables.ts';
import type { Trace } from '../model/trace.ts';
import { Lane, type SliceTrack } from '../model/tracks.ts';
import { LaneEnds } from './lane-ends.ts';

/** Host clocks are read at slightly different moments, so a child may outlast its parent by less than this. */
const OVERHANG_NS = 1000;

/** Times to read, and parents and lanes to write. */
export type NestColumns = Pick<SliceTable, 'timeNs' | 'durNs' | 'parent' | 'lane'>;

const endOf = ({ timeNs, durNs }: NestColumns, slice: SliceId) => timeNs.get(slice) + durNs.get(slice);

export interface Nesting {
  /** Nothing outside these times is drawn differently. */
  changed: TimeRange;
  /** For each lane that changed, the first position that did. */
  lanesFrom: Map<Lane, number>;
}

/**
 * Gives each slice a parent, which is the latest slice before it that contains it, and the first free lane below
 * that parent. Device operations never contain each other, so theirs is just the first free lane.
 *
 * It starts at the first change, and stops once every slice that is new or has moved is over: nothing later
 * can tell the difference.
 */
export function nest(slices: NestColumns, track: SliceTrack, sorted: TimeRange): Nesting {
  const placement = new Placement(slices, track, sorted);
  placement.placeFrom(track.order.sorted, track.order.firstFrom(sorted.startNs));
  const changed = { startNs: sorted.startNs, endNs: placement.untilNs };
  replaceWithin(slices, track.displaced, placement.displaced, changed);
  return { changed, lanesFrom: refillLanes(slices, track, placement.lanes, changed) };
}

class Placement {
  readonly lanes = [new RowList()];
  readonly displaced = new RowList();
  /** The last end among the slices that are new or have moved. */
  untilNs = Number.NEGATIVE_INFINITY;
  private readonly newUntilNs: Nanoseconds = Number.NEGATIVE_INFINITY;
  private readonly nestsByTime: boolean;
  private readonly isRedundant: SliceTrack['isRedundant'];
  private readonly laneEnds: LaneEnds;
  /** The previous slice and its ancestors. No other can be a parent: whatever they outlast, they stand in for. */
  private readonly open = { depth: 0, slices: [NONE], lanes: [NONE], endsNs: [Number.POSITIVE_INFINITY] };

  constructor(
    private readonly slices: NestColumns,
    track: SliceTrack,
    sorted: TimeRange,
  ) {
    this.untilNs = sorted.endNs;
    this.newUntilNs = sorted.endNs;
    this.nestsByTime = track.nestsByTime;
    this.isRedundant = track.isRedundant;
    this.laneEnds = new LaneEnds(track.lanes.map((lane) => busyUntil(slices, lane, sorted.startNs)));
  }

  placeFrom(order: RowList, from: number): void {
    const { slices } = this;
    const chain = [];
    for (
      let slice = from && this.nestsByTime ? order.at(from - 1) : NONE;
      slice !== NONE;
      slice = slices.parent.get(slice)
    ) {
      if (slices.durNs.get(slice) > 0) chain.push(slice);
    }
    for (const slice of chain.reverse()) this.enter(slice, slices.lane.get(slice), endOf(slices, slice));
    this.placeAll(order.view(from));
  }

  private placeAll(rows: Int32Array): void {
    const { open, nestsByTime } = this;
    const { timeNs, durNs } = this.slices;
    for (let i = 0; i < rows.length; i++) {
      const slice = rows[i] ?? 0;
      const startNs = timeNs.get(slice);
      if (startNs > this.untilNs) return;
      const endNs = startNs + durNs.get(slice);
      while (!contains(open.endsNs[open.depth] ?? 0, startNs, endNs)) open.depth--;
      const firstLane = (open.lanes[open.depth] ?? NONE) + 1;
      const lane = this.laneEnds.occupy(firstLane, startNs, endNs);
      const moved = this.store(slice, open.slices[open.depth] ?? NONE, lane, firstLane);
      if (moved || startNs <= this.newUntilNs) this.untilNs = Math.max(this.untilNs, endNs);
      if (nestsByTime && endNs > startNs) this.enter(slice, lane, endNs);
    }
  }

  /** Returns whether the slice was somewhere else before. It takes no times, which a call would have to box. */
  private store(slice: SliceId, parent: SliceId, lane: number, firstLane: number): boolean {
    const { slices, lanes } = this;
    while (lanes.length <= lane) lanes.push(new RowList());
    (lanes[lane] as RowList).push(slice);
    const changedLane = slices.lane.exchange(slice, lane) !== lane;
    if (!this.nestsByTime) return changedLane;
    if (lane !== firstLane) this.displaced.push(slice);
    return slices.parent.exchange(slice, parent) !== parent || changedLane;
  }

  private enter(slice: SliceId, lane: number, endNs: Nanoseconds): void {
    if (this.isRedundant?.(slice)) return;
    const { open } = this;
    const depth = ++open.depth;
    open.slices[depth] = slice;
    open.lanes[depth] = lane;
    open.endsNs[depth] = endNs;
  }
}

export function contains(outerEndNs: Nanoseconds, startNs: Nanoseconds, endNs: Nanoseconds): boolean {
  return endNs <= outerEndNs || (startNs < outerEndNs && endNs < outerEndNs + OVERHANG_NS);
}

function busyUntil(slices: NestColumns, lane: Lane, timeNs: Nanoseconds): Nanoseconds {
  const before = lane.slices.firstFrom(slices.timeNs, timeNs);
  return before ? endOf(slices, lane.slices.at(before - 1)) : Number.NEGATIVE_INFINITY;
}

function refillLanes(
  slices: NestColumns,
  { lanes }: SliceTrack,
  placed: RowList[],
  changed: TimeRange,
): Map<Lane, number> {
  const lanesFrom = new Map<Lane, number>();
  while (lanes.length < placed.length) lanes.push(new Lane(slices.durNs));
  lanes.forEach((lane, index) => {
    const from = replaceWithin(slices, lane.slices, placed[index] ?? new RowList(), changed);
    if (from !== NONE) lanesFrom.set(lane, from);
  });
  while (lanes.at(-1)?.slices.length === 0) lanes.pop();
  return lanesFrom;
}

/** Returns the first position that changed, or NONE. */
function replaceWithin({ timeNs }: NestColumns, list: RowList, rows: RowList, changed: TimeRange): number {
  const from = list.firstFrom(timeNs, changed.startNs);
  const to = list.firstAfter(timeNs, changed.endNs);
  if (from === to && !rows.length) return NONE;
  list.replace(from, to, rows.take());
  return from;
}

export function depthOf({ slices }: Trace, slice: SliceId): number {
  let depth = 0;
  for (let outer = slices.parent.get(slice); outer !== NONE; outer = slices.parent.get(outer)) depth++;
  return depth;
}

/** The time during which a slice is the innermost: on a thread, while no later slice runs, and elsewhere while no child does. */
export function selfTimeOf(trace: Trace, slice: SliceId): Nanoseconds {
  const { slices } = trace;
  const track = trace.trackOf(slice);
  const { order } = track;
  const endNs = slices.endNs(slice);
  let selfNs = slices.durNs.get(slice);
  if (!Number.isFinite(endNs)) return selfNs;
  let coveredUntilNs = slices.timeNs.get(slice);
  const position = order.sorted.view().indexOf(slice, order.firstFrom(coveredUntilNs));
  for (const child of order.sorted.view(position + 1, order.firstFrom(endNs))) {
    if (slices.durNs.get(child) === UNFINISHED || !(track.nestsByTime || slices.parent.get(child) === slice)) continue;
    const childEndNs = Math.min(endNs, slices.endNs(child));
    selfNs -= Math.max(0, childEndNs - Math.max(coveredUntilNs, slices.timeNs.get(child)));
    coveredUntilNs = Math.max(coveredUntilNs, childEndNs);
  }
  return selfNs;
}
