import type { Nanoseconds, SliceId } from '../../protocol/units.ts';
import { Float64Column, Int32Column, NONE, ROW_MASK } from './columns.ts';

/** A correlation, flow or async id: itself from 0 to 2^31 - 1, NONE, or below that the number of its text. */
export type LinkId = number;

/** The time of an event at exactly 0, until the align stage decides what that means. */
export const AT_ZERO = Number.NEGATIVE_INFINITY;

export const UNTIMED = Number.NaN;

/** The duration of a slice that never ends. */
export const UNFINISHED = Number.POSITIVE_INFINITY;

class EventTable {
  length = 0;
  readonly timeNs = new Float64Column();
  readonly record = new Float64Column();
}

export enum Pairing {
  Complete = 0,
  Open = -1,
}

/** Slices and instants. `timeNs` is the start. */
export class SliceTable extends EventTable {
  readonly durNs = new Float64Column();
  readonly label = new Int32Column();
  readonly track = new Int32Column();
  readonly parent = new Int32Column();
  readonly lane = new Int32Column();
  readonly correlation = new Int32Column();
  readonly externalId = new Int32Column();
  readonly asyncId = new Int32Column();
  /** A `Pairing`, or one more than the row of the end event that closed the slice. */
  readonly pairing = new Int32Column();
  /** The chunks that the next row goes into. Appending is the hottest path of a load. */
  private tail = this.openChunks();

  append(
    timeNs: Nanoseconds,
    durNs: Nanoseconds,
    record: number,
    label: number,
    track: number,
    correlation: LinkId,
    externalId: LinkId,
  ): SliceId {
    const { tail } = this;
    const slice = this.length++;
    const at = slice & ROW_MASK;
    tail.timeNs[at] = timeNs;
    tail.durNs[at] = durNs;
    tail.record[at] = record;
    tail.label[at] = label;
    tail.track[at] = track;
    tail.correlation[at] = correlation;
    tail.externalId[at] = externalId;
    if (at === ROW_MASK) this.tail = this.openChunks();
    return slice;
  }

  private openChunks() {
    const row = this.length;
    this.parent.chunkOf(row).fill(NONE);
    return {
      timeNs: this.timeNs.chunkOf(row),
      durNs: this.durNs.chunkOf(row),
      record: this.record.chunkOf(row),
      label: this.label.chunkOf(row),
      track: this.track.chunkOf(row),
      correlation: this.correlation.chunkOf(row),
      externalId: this.externalId.chunkOf(row),
    };
  }

  endNs(slice: SliceId): Nanoseconds {
    return this.timeNs.get(slice) + this.durNs.get(slice);
  }
}

/** Events that close a slice. */
export class EndTable extends EventTable {
  readonly label = new Int32Column();
  readonly process = new Int32Column();
  readonly asyncId = new Int32Column();

  append(timeNs: Nanoseconds, record: number, label: number, process: number, asyncId: LinkId): number {
    const end = this.length++;
    this.timeNs.set(end, timeNs);
    this.record.set(end, record);
    this.label.set(end, label);
    this.process.set(end, process);
    if (asyncId) this.asyncId.set(end, asyncId);
    return end;
  }
}

export class SampleTable extends EventTable {
  readonly value = new Float64Column();

  append(timeNs: Nanoseconds, record: number, value: number): number {
    const sample = this.length++;
    this.timeNs.set(sample, timeNs);
    this.record.set(sample, record);
    this.value.set(sample, value);
    return sample;
  }
}

export enum FlowFlag {
  Arrives = 1,
  Leaves = 2,
  /** It belongs to the next slice of its thread, not to the one around it. */
  BindsNext = 4,
  /** It is part of a slice's own record. */
  BindsOwner = 8,
}

/** The starts, steps and ends of flows. */
export class FlowTable extends EventTable {
  readonly thread = new Int32Column();
  readonly id = new Int32Column();
  /** Flags in the low four bits, and above them the scope within which `id` means something. */
  private readonly kind = new Int32Column();
  private tail = this.openChunks();

  append(timeNs: Nanoseconds, record: number, thread: number, scope: number, id: LinkId, flags: number): number {
    const { tail } = this;
    const point = this.length++;
    const at = point & ROW_MASK;
    tail.timeNs[at] = timeNs;
    tail.record[at] = record;
    tail.thread[at] = thread;
    tail.id[at] = id;
    tail.kind[at] = (scope << 4) | flags;
    if (at === ROW_MASK) this.tail = this.openChunks();
    return point;
  }

  private openChunks() {
    const row = this.length;
    return {
      timeNs: this.timeNs.chunkOf(row),
      record: this.record.chunkOf(row),
      thread: this.thread.chunkOf(row),
      id: this.id.chunkOf(row),
      kind: this.kind.chunkOf(row),
    };
  }

  scope(point: number): number {
    return this.kind.get(point) >> 4;
  }

  has(point: number, flag: number): boolean {
    return (this.kind.get(point) & flag) !== 0;
  }
}
