import type { Nanoseconds, SliceId } from '../../protocol/units.ts';
import { declareTable } from './declare-table.ts';

/** A correlation, flow or async id: itself from 0 to 2^31 - 1, NONE, or below that the number of its text. */
export type LinkId = number;

/** The time of an event at exactly 0, until the align stage decides what that means. */
export const AT_ZERO = Number.NEGATIVE_INFINITY;

export const UNTIMED = Number.NaN;

/** The duration of a slice that never ends. */
export const UNFINISHED = Number.POSITIVE_INFINITY;

export enum Pairing {
  Complete = 0,
  Open = -1,
}

/**
 * The column `argSet` holds one of these, or more for the number of a set. See `ArgSets`.
 * With `InSource`, the importer reads the args from the source, when they are asked for.
 */
export { ArgSetId } from '../../protocol/native-constants.ts';

/** Slices and instants. `timeNs` is the start. */
export class SliceTable extends declareTable({
  durNs: 'float',
  label: 'label',
  track: 'track',
  parent: 'slice',
  lane: 'int',
  /** The lane on the slice's thread while its Python frames are folded away. */
  foldedLane: 'int',
  correlation: 'int',
  externalId: 'int',
  asyncId: 'int',
  /** A `Pairing`, or the end event that closed the slice. */
  pairing: 'end + 1',
  argSet: 'int',
  /** Args that count up from event to event, and so are no part of a set. */
  serial0: 'int',
  serial1: 'int',
  serial2: 'int',
  /** The time that a sample stands for. Its duration is only how it is drawn. */
  weightNs: 'float',
}) {
  endNs(slice: SliceId): Nanoseconds {
    return this.timeNs.get(slice) + this.durNs.get(slice);
  }
}

/** Events that close a slice. */
export class EndTable extends declareTable({ label: 'label', process: 'process', asyncId: 'int', argSet: 'int' }) {}

/** The values of counters. */
export class SampleTable extends declareTable({ value: 'float' }) {}

export enum FlowFlag {
  Arrives = 1,
  Leaves = 2,
  /** It belongs to the next slice of its thread, not to the one around it. */
  BindsNext = 4,
  /** It is part of a slice's own record. */
  BindsOwner = 8,
  /** It is part of an end event's record, and belongs to the slice which that event closes. */
  BindsEnded = 16,
}

/** Packs a point's flags with the scope within which its id means something. */
export const flowKind = (scope: number, flags: number): number => (scope << 5) | flags;

/** The starts, steps and ends of flows. */
export class FlowTable extends declareTable({ thread: 'thread', id: 'int', kind: 'int' }) {
  scope(point: number): number {
    return this.kind.get(point) >> 5;
  }

  has(point: number, flag: number): boolean {
    return (this.kind.get(point) & flag) !== 0;
  }
}

/** A table that is listed here is paged, stored and reopened with every trace, and has an SQL table. */
export const newTables = () => ({
  slices: new SliceTable(),
  ends: new EndTable(),
  samples: new SampleTable(),
  flows: new FlowTable(),
});

export type Tables = ReturnType<typeof newTables>;
export type TableName = keyof Tables;
