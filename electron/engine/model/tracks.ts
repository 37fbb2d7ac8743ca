import type { ThreadLife, TrackKind } from '../../protocol/engine.ts';
import type { SliceId, TrackId } from '../../protocol/units.ts';
import type { Float64Column } from './columns.ts';
import { RangeSummary } from './range-summary.ts';
import { RowList } from './row-list.ts';
import type { Source } from './source.ts';
import type { EndTable, LinkId, SampleTable, SliceTable } from './tables.ts';
import { TimeOrder } from './time-order.ts';

/** The pid of what belongs to the whole trace. Importers give no process an empty one. */
export const GLOBAL_PID = '';

export class Process {
  name = '';
  readonly labels = new Set<string>();
  sortIndex: number | undefined = undefined;
  /** The model of the device that this pid stands for. */
  deviceName = '';
  readonly threads = new Map<string, Thread>();
  /** Tracks that belong to no one thread, by kind and title. */
  readonly tracks = new Map<string, Track>();

  /** Where a profiler spreads one program or device over several pids: the process that this is a layer of. */
  whole: Process | undefined = undefined;

  /** In a file that joins several ranks: which of them it came from, and its pid there. */
  formerly: { source: string; rank?: number; pid: string } | undefined = undefined;

  constructor(
    readonly id: number,
    readonly source: Source,
    readonly pid: string,
  ) {}

  get ownPid(): string {
    return this.formerly?.pid ?? this.pid;
  }

  /** Equal for the processes of one rank. Ids, steps and launches mean something only within a run. */
  get run(): string {
    return this.formerly ? `${this.source.id} ${this.formerly.source}` : String(this.source.id);
  }

  isInRunOf(other: Process): boolean {
    return this.source === other.source && this.formerly?.source === other.formerly?.source;
  }
}

class ThreadTracks implements Record<ThreadTrackKind, SliceTrack | undefined> {
  thread: SliceTrack | undefined = undefined;
  states: SliceTrack | undefined = undefined;
  samples: SliceTrack | undefined = undefined;
  stream: SliceTrack | undefined = undefined;
  derived: SliceTrack | undefined = undefined;
  waits: SliceTrack | undefined = undefined;
  duplicates: SliceTrack | undefined = undefined;
}

export class Thread {
  name = '';
  sortIndex: number | undefined = undefined;
  /** Only recordings know it. */
  life: ThreadLife | undefined = undefined;
  readonly tracks = new ThreadTracks();

  constructor(
    readonly id: number,
    readonly process: Process,
    readonly tid: string,
    readonly flowPoints: TimeOrder,
  ) {}
}

export type SliceTrackKind = Exclude<TrackKind, 'counter'>;

export type ThreadTrackKind = Exclude<SliceTrackKind, 'async' | 'instants' | 'steps'>;

export type Track = SliceTrack | CounterTrack;

/** The category of async slices that each stand for the lifetime of a buffer or an image. */
export const MEMORY_CATEGORY = 'memory_object';

/** The category of instants that tell what happened to one, such as that an accessor was made. */
export const MEMORY_EVENT_CATEGORY = 'memory_event';

export const holdsMemory = ({ kind, owner }: Track): boolean => kind === 'async' && owner === MEMORY_CATEGORY;

export const holdsSamples = ({ kind }: Track): boolean => kind === 'samples' || kind === 'states';

/** One row of a track. Its slices are in time order and never overlap. */
export class Lane {
  readonly slices = new RowList();
  readonly durations: RangeSummary;

  constructor(durNs: Float64Column) {
    this.durations = new RangeSummary(this.slices, durNs);
  }
}

export class SliceTrack {
  readonly order: TimeOrder;
  readonly lanes: Lane[] = [];
  /** The slices that found the lane below their parent taken, in time order. */
  readonly displaced = new RowList();
  /** Set only on a track that has redundant slices, so that no other pays for the look-up. */
  isRedundant: ((slice: SliceId) => boolean) | undefined = undefined;

  constructor(
    readonly id: TrackId,
    readonly kind: SliceTrackKind,
    readonly process: Process,
    /** A thread, or the title of a track that has none. */
    readonly owner: Thread | string,
    table: SliceTable,
  ) {
    this.order = new TimeOrder(table);
  }

  /** Empties it, and gives its slices. */
  takeAll(): Int32Array {
    const slices = new RowList();
    for (const list of [this.order.sorted, this.order.arrived])
      slices.replace(slices.length, slices.length, list.take());
    this.lanes.length = 0;
    this.displaced.take();
    return slices.take();
  }

  /** Device operations never contain each other, and async slices nest by id. */
  get nestsByTime(): boolean {
    return this.kind === 'thread' || this.kind === 'derived' || this.kind === 'samples';
  }
}

export class CounterTrack {
  readonly kind = 'counter';
  readonly order: TimeOrder;
  readonly values: RangeSummary;

  constructor(
    readonly id: TrackId,
    readonly process: Process,
    readonly owner: string,
    readonly samples: SampleTable,
  ) {
    this.order = new TimeOrder(samples);
    this.values = new RangeSummary(this.order.sorted, samples.value);
  }
}

/** The slices of one id that no end has closed yet. `pipeline/open-slices.ts` keeps it. */
export interface OpenSlices {
  /** Innermost last. A slice that is closed from the middle stays until all those after it have gone. */
  stack: SliceId[];
  /** Made once an end fits a slice other than the innermost. */
  index?: {
    /** It covers this many slices, from the bottom of the stack. */
    length: number;
    /** Those of them that are still open. */
    open: Set<SliceId>;
    /** By name, by process and by both, innermost last. Closed slices are removed when they are met. */
    byKey: Map<string, SliceId[]>;
  };
}

/** The begin and end events that can pair with each other: those of a thread, or of an async category. */
export class Channel {
  readonly begins: TimeOrder;
  readonly ends: TimeOrder;
  readonly open = new Map<LinkId, OpenSlices>();
  /** Slices that were still open when one around them closed. By name, the next to get a late end is last. */
  readonly cutShort = new Set<SliceId>();
  readonly cutShortByName = new Map<string, SliceId[]>();
  /** Rows of the end table. */
  readonly strayEnds = new RowList();
  readonly misnamedEnds = new RowList();

  constructor(slices: SliceTable, ends: EndTable) {
    this.begins = new TimeOrder(slices);
    this.ends = new TimeOrder(ends);
  }
}
