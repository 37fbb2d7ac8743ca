import type { ProgramExit } from '../../protocol/recording.ts';
import type { Role } from '../../protocol/roles.ts';
import type { Nanoseconds, SliceId, TrackId } from '../../protocol/units.ts';
import { Int32Column, itemAt } from './columns.ts';
import { IdIndex } from './id-index.ts';
import { ProblemLog } from './problems.ts';
import { EndTable, FlowTable, SampleTable, SliceTable } from './tables.ts';
import type { TimeOrder } from './time-order.ts';
import { type Channel, type Process, SliceTrack, type Thread, type ThreadTrackKind, type Track } from './tracks.ts';

/** What the slices with one category and name have in common. */
export class Label {
  constructor(
    readonly id: number,
    readonly category: string,
    readonly name: string,
    readonly role: Role,
    /** Of two slices that start together, the one with the higher level comes first. */
    readonly level: number,
  ) {}
}

/** A row that cannot join its order until it is known to have a time. */
export interface UnalignedRow {
  order: TimeOrder;
  row: number;
}

/** A trace in memory. Importers fill it through a builder, the pipeline orders it, and queries read it. */
export class Trace {
  readonly slices = new SliceTable();
  readonly ends = new EndTable();
  readonly samples = new SampleTable();
  readonly flows = new FlowTable();

  readonly labels: Label[] = [];
  readonly processes: Process[] = [];
  readonly threads: Thread[] = [];
  readonly tracks: Track[] = [];
  readonly channels: Channel[] = [];
  readonly unaligned: UnalignedRow[] = [];
  /** The number of each scope within which flow ids mean something, by its name. */
  readonly flowScopes = new Map<string, number>();

  private readonly nextInIndex = new Int32Column();
  readonly launchesByCorrelation = new IdIndex(this.slices.correlation, this.nextInIndex);
  readonly deviceWorkByCorrelation = new IdIndex(this.slices.correlation, this.nextInIndex);
  readonly opsByExternalId = new IdIndex(this.slices.externalId, this.nextInIndex);
  readonly flowPointsById = new IdIndex(this.flows.id, new Int32Column());
  /** API calls whose correlation id an earlier call holds. */
  readonly outrankedLaunches: SliceId[] = [];

  /** Times are offsets from this second of the source's own clock. */
  originSeconds = 0;
  /** What the source says to add to its clock. */
  clockOffsetNs = 0n;

  /** The length of the text, once it has been read. */
  sourceBytes = 0;
  eventCount = 0;
  /** The rows of the slice table that are instants. */
  instantCount = 0;
  readonly otherPhases = new Map<string, number>();
  /** Those found on the way in. The ones that a later batch could undo are worked out on request. */
  readonly problems = new ProblemLog();

  /** Whether it is a recording that more is still to come of. */
  isLive = false;
  programExit: ProgramExit | undefined = undefined;

  /** Raised by each batch. */
  generation = 0;
  /** How many rows of these tables earlier batches brought, and how many slices were searched for ops. */
  readonly settled = { slices: 0, flows: 0, ops: 0 };

  get originNs(): bigint {
    return BigInt(this.originSeconds) * 1_000_000_000n + this.clockOffsetNs;
  }

  /** The offset of 0 on the source's own clock. */
  get zeroNs(): Nanoseconds {
    return 0 - this.originSeconds * 1e9;
  }

  absoluteNs(offsetNs: Nanoseconds): bigint {
    return this.originNs + BigInt(offsetNs);
  }

  labelOf(slice: SliceId): Label {
    return this.labels[this.slices.label.get(slice)] as Label;
  }

  trackOf(slice: SliceId): SliceTrack {
    return this.tracks[this.slices.track.get(slice)] as SliceTrack;
  }

  track(id: TrackId): Track {
    return itemAt(this.tracks, id);
  }

  threadTrack(thread: Thread, kind: ThreadTrackKind): SliceTrack {
    thread.tracks[kind] ??= this.addTrack((id) => new SliceTrack(id, kind, thread.process, thread, this.slices));
    return thread.tracks[kind];
  }

  addTrack<Made extends Track>(make: (id: TrackId) => Made): Made {
    const track = make(this.tracks.length);
    this.tracks.push(track);
    return track;
  }
}
