import type { ArgValue } from '../args-reader.ts';
import type { Database } from './database.ts';
import type { RowWriter } from './row-writer.ts';
import type { Cell, Row, Rows } from './rows.ts';

/** Those without a value are left out. */
export type Args = Record<string, ArgValue | null | undefined>;

/** A table whose rows are events. */
export interface EventTable<Column extends string = string, ArgColumn extends string = string> {
  rows: Rows<Column>;
  add(row: Row<Column>): void;
  /** After the last row. It yields now and then. */
  finish?(): Iterable<unknown>;
  args?: {
    rows: Rows<ArgColumn>;
    /** What `decode` looks up in large tables. */
    indexes?: { prepare(): boolean }[];
    decode(row: Row<ArgColumn>): Args;
  };
}

/** What one profiler's tables mean. */
export interface Schema {
  name: string;
  recognises(database: Database): boolean;
  /** Host calls come before device work. */
  eventTables(database: Database, writer: RowWriter): EventTable[];
  /** Whether the table of this name holds events, read or not. */
  holdsEvents(table: string): boolean;
  /** How to record a file that has events. */
  advice: string;
}

/** Checks the columns that a table's functions use against those that it selects. */
export const eventTable = <Column extends string, ArgColumn extends string>(
  table: EventTable<Column, ArgColumn>,
): EventTable => table as EventTable;

export const textOf = (cell: Cell): string => String(cell ?? '');

/** A size in three dimensions, if all are there. */
export const sizeOf = (...cells: Cell[]): number[] | undefined =>
  cells.every((cell) => typeof cell === 'number') ? cells : undefined;
