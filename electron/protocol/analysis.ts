import type { StackKind } from './insights.ts';
import type { Role } from './roles.ts';
import type { Nanoseconds, SliceId, TimeRange, TrackId } from './units.ts';

/** A time range on some tracks, or on all. */
export interface Selection extends TimeRange {
  tracks?: TrackId[];
  /** The step whose times these are. Device work then counts by when it was launched. */
  step?: SliceId;
}

/** Stands for the slices that share a name and a role. An annotation and its copy on a GPU thus stay apart. */
export type NameId = number;

export interface SearchQuery {
  /** Case is ignored. Empty text matches every slice. */
  text: string;
  isRegex: boolean;
  /** Also tries each arg, as the line "key: value". */
  inArgs: boolean;
  minDurNs?: Nanoseconds;
  maxDurNs?: Nanoseconds;
}

export interface SearchStatus {
  state: 'running' | 'done' | 'stopped' | 'failed';
  error?: string;
  count: number;
  /** How much of the file has been searched for args. */
  fraction?: number;
  /** 1 for each of the minimap's bins in which a match starts. */
  bins: Uint8Array;
}

/** What a page needs to know of a declared analysis. */
export interface AnalysisInfo {
  /** Its key in the report's JSON. */
  name: string;
  title: string;
  /** What one row is. */
  noun: string;
  whenEmpty: string;
  /** False if the trace cannot have any row. */
  applies: boolean;
  sort: Sort;
  sqlTable: string;
  /** The SQL type of each column. */
  sqlColumns: Record<string, string>;
}

export type TableSpec =
  | { kind: 'analysis'; name: string; selection: Selection }
  | { kind: 'slices'; of: { name: NameId; selection: Selection } | Omit<FlameRequest, 'of'> | 'matches' }
  | { kind: 'kernels'; selection: Selection }
  | { kind: 'memory'; onlyUnfreed: boolean };

export interface Column {
  title: string;
  /**
   * Times and durations are nanoseconds, and times count from the start of the trace. Of a path, the end says
   * most. A figure that is not known is NaN.
   */
  type: 'name' | 'text' | 'path' | 'count' | 'duration' | 'time' | 'bytes' | 'percent' | 'number' | 'rate';
  /** Whether no row has anything in it. */
  isEmpty?: boolean;
  /** For a text, the length of the longest. */
  characters?: number;
}

export const holdsText = ({ type }: Pick<Column, 'type'>): boolean =>
  type === 'name' || type === 'text' || type === 'path';

export const holdsFractions = ({ type }: Pick<Column, 'type'>): boolean => ['percent', 'number', 'rate'].includes(type);

export interface OpenTable {
  id: number;
  rowCount: number;
  columns: Column[];
  /** What stands above the rows. */
  sentences: string[];
}

/** Objects that are part of another are counted, but their bytes are not. */
export interface MemorySummary {
  objects: number;
  unfreed: number;
  unfreedBytes: number;
  peakBytes: number;
  /** The most bytes alive at once, in equal bins over the whole trace. */
  liveBytes: Float64Array;
}

export interface Occupancy {
  percent: number;
  /** Empty if it is full, or if the figure is a profiler's own. */
  limits: string[];
  isReported?: boolean;
}

export interface Sort {
  column: number;
  descending: boolean;
}

export interface TableRow {
  /** A name's id in the statistics, a slice's in tables of slices, and otherwise a number for its evidence. */
  key: number;
  cells: (string | number)[];
}

export interface FlameRequest {
  /** The default is self time. */
  of?: StackKind;
  selection: Selection;
  direction: 'top-down' | 'bottom-up';
  /** The path to the node that fills the width. */
  focus: NameId[];
  /** For self time: whether frames that only pass a call on are nodes too. */
  showsBoilerplate?: boolean;
}

export interface FlameNode {
  nameId: NameId;
  name: string;
  role: Role;
  colorKey: number;
  /** A place in `KERNEL_CATEGORIES`. */
  category: number;
  /** An index into the same list, or -1. */
  parent: number;
  depth: number;
  /** From the left edge of the focus. */
  offsetNs: Nanoseconds;
  widthNs: Nanoseconds;
  /** Of the whole tree's time, which includes the nodes that are too narrow to be listed. */
  percent: number;
}

export interface FlameGraph {
  /** The whole selection's self time. */
  totalNs: Nanoseconds;
  focusNs: Nanoseconds;
  /** How much of the asked path was found. */
  focusDepth: number;
  /** The path to the focus, and then what is wide enough to see below it. */
  nodes: FlameNode[];
}

export interface Histogram {
  nameId: NameId;
  count: number;
  /** Bins are equally wide on a logarithmic scale. A bin holds the durations from its start up to the next. */
  bins: { fromNs: Nanoseconds; count: number; longest?: SliceId }[];
  maxNs: Nanoseconds;
}

export interface AnalysisRows<Fields = Record<string, unknown>> {
  rows: Fields[];
  sentences: string[];
}
