// A segment is one source after the pipeline: pages of columns, and this description of them. Nothing in a segment
// refers to another, and none of it changes. Its rows, tracks and labels count from 0, and its times are its own.
import type { Role } from '../../protocol/roles.ts';
import type { Tallies } from '../model/problems.ts';
import type { TableName } from '../model/tables.ts';
import type { SliceTrackKind } from '../model/tracks.ts';
import type { ShelfReader } from './shelf.ts';
import type { PageEntry, PageTable } from './stored-pages.ts';

/** A stretch of the column that holds all of a segment's lists of one table's rows. */
export type ListEntry = [first: number, length: number];

export interface OrderEntry {
  sorted: ListEntry;
  untimed: ListEntry;
}

/** A list, and where the nodes of its `RangeSummary` start. */
export type SummedEntry = [...ListEntry, firstNode: number];

export type TrackEntry = { process: number; order: OrderEntry } & (
  | { kind: 'counter'; owner: string; firstNode: number }
  | {
      kind: SliceTrackKind;
      /** A thread's number, or a title. */
      owner: number | string;
      lanes: SummedEntry[];
      displaced: ListEntry;
      hasRedundant: boolean;
    }
);

/** The fields of an object that are plain data, which are stored as they are. */
type Plain = Record<string, unknown>;

export interface Manifest {
  source: Plain;
  problems: Tallies;
  facts: Record<string, unknown>;
  labels: { categories: string[]; names: string[]; roles: Role[]; levels: number[]; redundant: number[] };
  processes: { pid: string; plain: Plain; whole?: number; tracks: [key: string, track: number][] }[];
  threads: { process: number; tid: string; plain: Plain; flowPoints: OrderEntry; tracks: [string, number][] }[];
  tracks: TrackEntry[];
  /** With the track whose Python frames a mirror leaves out. */
  mirrors: (TrackEntry & { folds?: number })[];
  stepThreads: number[];
  /** What pairing found odd. */
  oddities: { strayEnds: ListEntry; misnamedEnds: ListEntry; cutShort: number[] };
  /** The indexes that had been used by then. */
  indexes: Record<string, ListEntry>;
  callsWithUsedIds: ListEntry;
  argSets?: PageEntry;

  tables: Record<TableName, { length: number; columns: Record<string, PageTable>; lists: StoredColumn }>;
  nodes: StoredColumn;
}

export interface StoredColumn {
  length: number;
  pages: PageTable;
}

/** A supplement has a manifest of another type. */
export interface Segment<Content = Manifest> {
  manifest: Content;
  shelf: ShelfReader;
}
