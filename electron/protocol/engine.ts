import type {
  AnalysisInfo,
  AnalysisRows,
  FlameGraph,
  FlameRequest,
  Histogram,
  MemorySummary,
  Occupancy,
  OpenTable,
  SearchQuery,
  SearchStatus,
  Selection,
  Sort,
  TableRow,
  TableSpec,
} from './analysis.ts';
import type { Comparison, Profile, StepChoice } from './comparison.ts';
import type { Assessment, Evidence, Part, PathSummary, RankSummary, Step } from './insights.ts';
import type { KernelCategory } from './kernel-categories.ts';
import type { Change, PredictedView } from './prediction.ts';
import type { RankMap } from './rank-map.ts';
import type { ProgramExit } from './recording.ts';
import type { Role } from './roles.ts';
import type { SkippedFile, SourceInfo } from './sources.ts';
import type { SqlProgress, SqlResult } from './sql.ts';
import type { Marker } from './stored.ts';
import type { Tile, TileKey } from './tiles.ts';
import type { Nanoseconds, SliceId, TimeRange, TrackId, TypedRange } from './units.ts';
import type { WorkDetails } from './work.ts';

/**
 * What a window may ask of the engine that holds its trace. Any transport with structured cloning will do. Long
 * work lets tiles through, and gives nothing if a later call of the same kind overtakes it.
 */
export interface EngineQueries {
  overview(): Overview;
  tile(key: TileKey): Tile | Promise<Tile>;
  minimap(): Minimap;
  /** What is drawn at a time in a lane, or else nearest to it within `slackNs`. */
  probe(
    track: TrackId,
    lane: number | 'innermost',
    timeNs: number,
    slackNs: number,
  ): Probe | undefined | Promise<Probe | undefined>;
  sample(track: TrackId, position: number): CounterSample | undefined;
  counterFigures(track: TrackId, range: TimeRange): Promise<CounterFigures | undefined>;
  /** Those that the trace has, as places in `KERNEL_CATEGORIES`. */
  kernelCategories(): number[];
  /** Limits this page's totals and SQL. Without a range, it lifts the limit. */
  limitTo(range?: TypedRange): void;
  details(slice: SliceId): Promise<SliceDetails>;
  relative(slice: SliceId, relation: Relation): Promise<SliceId | undefined>;
  /** Launches and flows with an end in the selection. If there are too many, an even sample. */
  arrows(selection: Selection & { tracks: TrackId[] }): { arrows: Arrow[]; isSample: boolean };
  histogram(slice: SliceId): Promise<Histogram | undefined>;

  /** Starts a search, or ends the last one. Its progress comes as events, and tiles show its matches. */
  search(query: SearchQuery | undefined): Promise<void>;
  /** Keeps what has been found. */
  stopSearch(): void;
  /** The match after or before a slice or a time, wrapping around, with its place among all from 1. */
  stepMatch(
    from: { slice: SliceId } | { timeNs: number },
    direction: 1 | -1,
  ): Promise<{ slice: SliceId; place: number } | undefined>;

  /**
   * Prepares the one table of its kind. Its rows can be read until the next is opened. A filter keeps those of
   * which a name or a text holds its text, in any case.
   */
  openTable(spec: TableSpec, sort: Sort, filter?: string): Promise<OpenTable | undefined>;
  tableRows(id: number, from: number, to: number, names: 'short' | 'full'): TableRow[] | undefined;
  flameGraph(request: FlameRequest): Promise<FlameGraph | undefined>;

  memorySummary(): Promise<MemorySummary | undefined>;
  memoryLinks(slice: SliceId): Promise<MemoryLinks | undefined>;
  /** One of the parts that a kernel's details list. */
  kernelCode(slice: SliceId, part: string): Promise<Uint8Array>;

  /** The first rows of a declared analysis, for a view that draws them. A row's place is the key of its evidence. */
  listing(name: string, selection: Selection): Promise<AnalysisRows | undefined>;
  workDetails(slice: SliceId): Promise<WorkDetails | undefined>;
  assess(selection: Selection): Promise<Assessment | undefined>;
  cancelAssess(): void;
  /** In the order of the keys of their table. */
  steps(selection?: Selection): Promise<Step[] | undefined>;
  adjacentStep(timeNs: number, direction: 1 | -1, near?: SliceId): SliceRef | undefined;
  criticalPath(selection: Selection): Promise<PathSummary | undefined>;
  predict(selection: Selection, changes: Change[]): Promise<PredictedView | undefined>;
  ranks(selection: Selection): Promise<RankSummary | undefined>;
  rankMap(selection: Selection): Promise<RankMap | undefined>;
  compare(other: Profile, otherIs: 'before' | 'after', steps?: StepChoice): Promise<Comparison | undefined>;
  /** Makes the slices behind a figure the matches, in place of a search. */
  highlight(evidence: Evidence): Promise<Highlight | undefined>;
  /** Adds the tracks of allocated and reserved memory, which take a while for a large trace. */
  showMemoryTracks(): Promise<void>;
  /** Adds or removes the tracks of queue depth and copy bandwidth, and gives how many there are. */
  showLaunchCounters(areShown: boolean): Promise<number | undefined>;

  /** Runs one statement that only reads. It gives nothing if it is cancelled. */
  sql(query: string): Promise<SqlResult | undefined>;
  cancelSql(): void;
}

export interface EngineEvents {
  searchChanged(status: SearchStatus): void;
  grew(growth: Growth): void;
  /** How far the present pass of an analysis has come. */
  worked(fraction: number): void;
  sqlProgressed(progress: SqlProgress): void;
}

export interface Highlight {
  /** Where the figure is largest, and what to bring into view there if that is more than the slice. */
  slice?: SliceId;
  range?: TimeRange;
  /** Where a critical path changes track. If there are too many, an even sample. */
  arrows: Arrow[];
  /** Tracks that are best seen side by side, such as those of a collective's parts. */
  tracks: TrackId[];
}

/** What a batch of a live recording, or a new alignment, changed. Tiles that touch none of the dirty ranges are still right. */
export interface Growth {
  overview: Overview;
  dirty: Map<TrackId, TimeRange>;
}

export type Relation = 'parent' | 'child' | 'previous-sibling' | 'next-sibling' | 'previous-namesake' | 'next-namesake';

export const MINIMAP_BINS = 1024;

/** Activity over the whole trace, in equal bins from 0 to 1. */
export interface Minimap {
  /** How many host slices start in the bin, on a logarithmic scale. */
  host: Float32Array;
  /** The share of the time that devices were busy. Missing if there are none. */
  device?: Float32Array;
}

export interface Overview {
  totals: Totals;
  /** What to add to an offset to get the file's own time, as a decimal string. */
  originNs: string;
  /** The offset at which the file's own times are 0, before its base time is added. */
  zeroNs: string;
  bounds: TimeRange;
  /** The time range that the totals, SQL and exports are limited to. */
  part?: TimeRange;
  groups: TrackGroup[];
  problems: Problem[];
  sources: SourceInfo[];
  /** Where each of several sources starts, by its name. */
  sourceStarts: Map<string, Nanoseconds>;
  skipped: SkippedFile[];
  /** Those that came with an export. */
  markers: Marker[];
  analyses: AnalysisInfo[];
  /** The annotations that a user may want as the step. */
  stepCandidates: string[];
  /** Whether it replays graphs. */
  hasGraphs: boolean;
  isLive: boolean;
  programExit?: ProgramExit;
}

export interface Totals {
  events: number;
  slices: number;
  instants: number;
  counterSamples: number;
  flowEvents: number;
  duplicates: number;
  deviceOps: number;
  linkedDeviceOps: number;
  deviceTimeNs: Nanoseconds;
  memoryObjects: number;
  /** Those that have a stack. */
  stackSamples: number;
  /** Events that are not drawn but are exported, by phase. */
  otherPhases: Record<string, number>;
}

export interface TrackGroup {
  /** Keys stay the same when a trace is opened again, or its program is run again. */
  key: string;
  name: string;
  detail: string;
  /** In a trace of several ranks: the title of its rank, such as "Rank 3", and the name of its source. */
  rank?: { title: string; source: string };
  isDevice: boolean;
  /** The strip that shows when it is busy and why it is not. */
  busyTrack?: TrackId;
  tracks: TrackInfo[];
}

export type TrackKind =
  | 'steps'
  | 'thread'
  | 'states'
  | 'samples'
  | 'stream'
  | 'waits'
  | 'derived'
  | 'async'
  | 'instants'
  | 'duplicates'
  | 'counter';

export interface TrackInfo {
  id: TrackId;
  key: string;
  kind: TrackKind;
  name: string;
  lanes: number;
  /** The same thread without its Python frames, if it has any. It may have no lanes. */
  folded?: { id: TrackId; lanes: number };
  /** The smallest and largest value of a counter. */
  values?: { min: number; max: number };
  life?: ThreadLife;
  holdsMemory?: boolean;
  /** A counter of allocated or reserved bytes. */
  showsMemory?: boolean;
  /** A thread that does next to nothing but sleep. */
  isAsleep?: boolean;
  /** By an analysis. */
  isComputed?: boolean;
}

/** A recorded thread's ids and lifetime. Its end is infinite while it lives. */
export interface ThreadLife extends TimeRange {
  systemId: number;
  /** Among all threads of its process, and among the program's own. */
  index: number;
  sequence: number;
  handle: string;
}

export interface Problem {
  kind: string;
  /** A loss left something out, a repair changed how it reads, and a doubt did neither. */
  severity: 'loss' | 'repair' | 'doubt';
  title: string;
  explanation: string;
  count: number;
  /** Missing for a problem of the whole trace. */
  first?: ProblemLocation;
}

export interface ProblemLocation {
  /** If the trace has several. */
  file?: string;
  /** Counted in the inflated text, if the file is compressed. Missing where records have no such place. */
  byte?: number;
  excerpt?: string;
  slice?: SliceId;
}

/** Enough to name a slice and find it on the timeline. */
export interface SliceRef {
  id: SliceId;
  name: string;
  role: Role;
  track: TrackId;
  lane: number;
  /** Its lane in the folded track, if it is in one. */
  foldedLane?: number;
  /** NaN if it is untimed. */
  startNs: Nanoseconds;
  /** Infinite if it is unfinished. */
  durNs: Nanoseconds;
}

export interface CounterSample {
  track: TrackId;
  /** Its place in time order among the counter's `count` samples, from 0. */
  position: number;
  count: number;
  timeNs: Nanoseconds;
  /** The time of the next sample. */
  untilNs?: Nanoseconds;
  value: number;
}

/** Of a time range. The mean weighs each value by how long it holds. */
export type CounterFigures = Record<'samples' | 'min' | 'mean' | 'max' | 'first' | 'last', number> & {
  /** The position of the highest sample. */
  peakAt: number;
};

export type Probe =
  | { kind: 'slice'; slice: SliceRef }
  | { kind: 'counter'; sample: CounterSample }
  /** Its slice is the operation that runs, or the launch that is waited for, or else the next operation. */
  | ({ kind: 'stretch'; part: Part; slice: SliceRef } & TimeRange);

/** The first few of a list that can be long. */
export interface SliceList {
  slices: SliceRef[];
  total: number;
  /** Whether counting stopped early, so that there may be more than `total`. */
  isPartial?: boolean;
}

export interface MemoryLinks {
  /** What a slice uses, or the whole that a memory object is part of. */
  objects: SliceList;
  /** For a memory object: the device work that used it, and what else happened to it. */
  users: SliceList;
  history: SliceList;
}

export interface Arrow {
  from: SliceRef;
  to: SliceRef;
}

export interface SliceDetails {
  slice: SliceRef;
  fullName: string;
  demangledName?: string;
  category: string;
  kernelCategory: KernelCategory;
  isStep: boolean;
  selfNs: Nanoseconds;
  depth: number;
  parent?: SliceRef;
  args: { key: string; value: string }[];
  /** Why the args could not be read. */
  argsError?: string;
  occupancy?: Occupancy;
  /** The grid in blocks, for a kernel whose args count work-items. */
  gridBlocks?: number[];
  /** What is saved of a kernel's program, such as its source. */
  code?: { part: string; bytes: number }[];
  /** The op behind a launch or a device operation. */
  op?: SliceRef;
  /** The user's annotation that it is attributed to. */
  annotation?: SliceRef;
  launch?: SliceRef;
  /** The enqueue and the dequeue, if a host queue lies between the op and the launch. */
  handoffs?: SliceList;
  /** The launches that an op encloses. */
  launches: SliceList;
  deviceOps: SliceList;
  flowsIn: SliceList;
  flowsOut: SliceList;
  arrows: Arrow[];
}

export interface Progress {
  stage: 'reading' | 'indexing' | 'exporting';
  /** Unknown for a pipe. */
  fraction?: number;
  events: number;
}
