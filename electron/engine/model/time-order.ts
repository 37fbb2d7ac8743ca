import type { Nanoseconds } from '../../protocol/units.ts';
import type { Float64Column } from './columns.ts';
import { RowList } from './row-list.ts';

/** Any table whose rows happen at a time. */
export interface TimedTable {
  readonly timeNs: Float64Column;
  /** Where each row's record starts in its source. It is also the file order that breaks ties. */
  readonly record: Float64Column;
}

/** Some rows of a table in time order, and what the next batch will change about them. */
export class TimeOrder {
  readonly sorted = new RowList();
  readonly arrived = new RowList();
  /** Rows that have no place in it, but are exported. */
  readonly untimed = new RowList();
  /** The times between which sorted rows have changed. */
  staleFromNs = Number.POSITIVE_INFINITY;
  staleToNs = Number.NEGATIVE_INFINITY;

  constructor(readonly table: TimedTable) {}

  get needsSort(): boolean {
    return this.arrived.length > 0 || this.staleFromNs <= this.staleToNs;
  }

  *allRows(): Generator<number> {
    yield* this.sorted.view();
    yield* this.untimed.view();
  }

  markStale(fromNs: Nanoseconds, toNs: Nanoseconds): void {
    this.staleFromNs = Math.min(this.staleFromNs, fromNs);
    this.staleToNs = Math.max(this.staleToNs, toNs);
  }

  timeAt(position: number): Nanoseconds {
    return this.table.timeNs.get(this.sorted.at(position));
  }

  firstFrom(timeNs: Nanoseconds): number {
    return this.sorted.firstFrom(this.table.timeNs, timeNs);
  }

  firstAfter(timeNs: Nanoseconds): number {
    return this.sorted.firstAfter(this.table.timeNs, timeNs);
  }
}
