import type { Nanoseconds, SliceId, TimeRange } from '../../protocol/units.ts';
import { NONE } from '../model/columns.ts';
import type { Source } from '../model/source.ts';
import { AT_ZERO, type LinkId } from '../model/tables.ts';
import type { Trace } from '../model/trace.ts';
import type { Channel, CounterTrack } from '../model/tracks.ts';
import { type FlowColumns, type SliceColumns, TraceBuilder } from './builder.ts';
import type { Labels } from './labels.ts';
import { remember } from './remember.ts';

type Arguments<Method extends keyof TraceBuilder> = TraceBuilder[Method] extends (...all: infer All) => unknown
  ? All
  : never;

/** A begin event before the range is held, since its end may be in or after it. */
type Begin = 'kept' | 'dropped' | Arguments<'addBegin'>;

export const NO_RANGE: TimeRange = { startNs: Number.POSITIVE_INFINITY, endNs: Number.NEGATIVE_INFINITY };

/** Keeps only what overlaps a range of its source's times. */
export class RangeBuilder extends TraceBuilder {
  private readonly open = new Map<Channel, Map<LinkId, Begin[]>>();
  private readonly lastBefore = new Map<CounterTrack, Arguments<'addSample'>>();

  constructor(
    trace: Trace,
    source: Source,
    labels: Labels,
    private readonly range: TimeRange,
  ) {
    super(trace, source, labels);
  }

  override addSlice(...slice: Arguments<'addSlice'>): SliceId {
    return this.overlaps(slice[2], slice[3]) ? super.addSlice(...slice) : NONE;
  }

  override addSlices(columns: SliceColumns): void {
    const { timeNs, durNs } = columns;
    super.addSlices(keepRows(columns, (row) => this.overlaps(timeNs[row] ?? 0, durNs[row] ?? 0)));
  }

  override addFlowPoint(...point: Arguments<'addFlowPoint'>): void {
    if (this.holds(point[3])) super.addFlowPoint(...point);
  }

  override addFlowPoints(columns: FlowColumns): void {
    super.addFlowPoints(keepRows(columns, (row) => this.holds(columns.timeNs[row] ?? 0)));
  }

  override addSample(...sample: Arguments<'addSample'>): void {
    const [track, timeNs] = sample;
    if (this.overlaps(timeNs, 0)) super.addSample(...sample);
    else if (timeNs < this.range.startNs && timeNs >= (this.lastBefore.get(track)?.[1] ?? timeNs))
      this.lastBefore.set(track, sample);
  }

  /** Begins and ends are paired in the order of the file. */
  override addBegin(...begin: Arguments<'addBegin'>): void {
    const [channel, asyncId, , , timeNs] = begin;
    const isIn = this.overlaps(timeNs, 0);
    if (isIn) this.keep(begin);
    const stacks = remember(this.open, channel, () => new Map<LinkId, Begin[]>());
    remember(stacks, asyncId, () => []).push(
      isIn ? 'kept' : this.timeOf(timeNs) <= this.range.endNs ? begin : 'dropped',
    );
  }

  override addEnd(...end: Arguments<'addEnd'>): void {
    const [channel, , , timeNs, , asyncId] = end;
    const stacks = this.open.get(channel);
    const stack = stacks?.get(asyncId);
    const begin = stack?.pop();
    if (!stack?.length) stacks?.delete(asyncId);
    const isIn = this.overlaps(timeNs, 0);
    const reachesIn = typeof begin === 'object' && this.timeOf(timeNs) >= this.range.startNs;
    if (reachesIn) this.keep(begin);
    if (reachesIn || begin === 'kept' || (!begin && isIn)) super.addEnd(...end);
  }

  /** Adds what was held until the end: slices that never ended, and each counter's value at the start of the range. */
  override classifyByProcess(): void {
    for (const stacks of this.open.values())
      for (const begin of [...stacks.values()].flat()) if (typeof begin === 'object') this.keep(begin);
    for (const sample of this.range === NO_RANGE ? [] : this.lastBefore.values()) super.addSample(...sample);
    this.open.clear();
    this.lastBefore.clear();
    super.classifyByProcess();
  }

  private keep([channel, asyncId, ...slice]: Arguments<'addBegin'>): void {
    this.awaitEnd(channel, super.addSlice(...slice), asyncId);
  }

  protected timeOf(timeNs: Nanoseconds): Nanoseconds {
    return timeNs === AT_ZERO ? this.source.zeroNs : timeNs;
  }

  protected overlaps(timeNs: Nanoseconds, durNs: Nanoseconds): boolean {
    const startNs = this.timeOf(timeNs);
    return startNs <= this.range.endNs && startNs + durNs >= this.range.startNs;
  }

  /** Flow points are no part of a trace's bounds, so they do not go through `overlaps`. */
  private holds(timeNs: Nanoseconds): boolean {
    return this.timeOf(timeNs) >= this.range.startNs && this.timeOf(timeNs) <= this.range.endNs;
  }
}

/** In place. */
function keepRows<Columns extends SliceColumns | FlowColumns>(
  columns: Columns,
  isKept: (row: number) => boolean,
): Columns {
  const kept: number[] = [];
  for (let row = 0; row < columns.timeNs.length; row++) if (isKept(row)) kept.push(row);
  const compact = (column: Int32Array | Float64Array) => {
    for (const [at, row] of kept.entries()) column[at] = column[row] ?? 0;
    return column.subarray(0, kept.length);
  };
  return Object.fromEntries(
    Object.entries(columns).map(([name, column]) => [name, compact(column)]),
  ) as unknown as Columns;
}
