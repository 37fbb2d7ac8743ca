import type { Role } from './roles.ts';
import type { Tile, TileKey } from './tiles.ts';
import type { Nanoseconds, SliceId, TimeRange, TrackId } from './units.ts';

/** What a window may ask of the engine that holds its trace. Any transport with structured cloning will do. */
export interface EngineQueries {
  overview(): Overview;
  tile(key: TileKey): Tile;
  /** What is drawn at a time in a lane, or else nearest to it within `slackNs`. */
  probe(track: TrackId, lane: number, timeNs: number, slackNs: number): Probe | undefined;
  details(slice: SliceId): Promise<SliceDetails>;
}

export interface Overview {
  totals: Totals;
  /** What to add to an offset to get the file's own time, as a decimal string. */
  originNs: string;
  bounds: TimeRange;
  groups: TrackGroup[];
  problems: Problem[];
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
  /** Events that are not drawn but are exported, by phase. */
  otherPhases: Record<string, number>;
}

export interface TrackGroup {
  name: string;
  detail: string;
  isDevice: boolean;
  tracks: TrackInfo[];
}

export type TrackKind = 'thread' | 'stream' | 'waits' | 'derived' | 'async' | 'instants' | 'duplicates' | 'counter';

export interface TrackInfo {
  id: TrackId;
  kind: TrackKind;
  name: string;
  lanes: number;
  /** The smallest and largest value of a counter. */
  values?: { min: number; max: number };
}

export interface Problem {
  kind: string;
  /** A loss left something out, a repair changed how it reads, and a doubt did neither. */
  severity: 'loss' | 'repair' | 'doubt';
  title: string;
  explanation: string;
  count: number;
  first: ProblemLocation;
}

export interface ProblemLocation {
  /** Counted in the inflated text, if the file is compressed. */
  byte: number;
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
  /** NaN if it is untimed. */
  startNs: Nanoseconds;
  /** Infinite if it is unfinished. */
  durNs: Nanoseconds;
}

export type Probe = { kind: 'slice'; slice: SliceRef } | { kind: 'counter'; sinceNs: Nanoseconds; value: number };

/** The first few of a list that can be long. */
export interface SliceList {
  slices: SliceRef[];
  total: number;
}

export interface Arrow {
  from: SliceRef;
  to: SliceRef;
}

export interface SliceDetails {
  slice: SliceRef;
  fullName: string;
  category: string;
  selfNs: Nanoseconds;
  depth: number;
  parent?: SliceRef;
  args: { key: string; value: string }[];
  /** Why the args could not be read. */
  argsError?: string;
  /** The op behind a launch or a device operation. */
  op?: SliceRef;
  launch?: SliceRef;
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
