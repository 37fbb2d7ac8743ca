import type { ProgramExit } from '../../protocol/recording.ts';
import { Role } from '../../protocol/roles.ts';
import type { SkippedFile } from '../../protocol/sources.ts';
import type { Nanoseconds, SliceId, TimeRange, TrackId } from '../../protocol/units.ts';
import { itemAt, PAGE_ROWS } from './columns.ts';
import type { ProblemKind } from './problems.ts';
import { positionOf, type RowRange, Source, sourceIdOf } from './source.ts';
import { newTables, type TableName } from './tables.ts';
import type { TimeOrder } from './time-order.ts';
import { type Process, SliceTrack, type Thread, type ThreadTrackKind, type Track } from './tracks.ts';

/** What the slices with one category and name have in common. */
export class Label {
  constructor(
    readonly id: number,
    readonly category: string,
    readonly name: string,
    readonly role: Role,
    /** Of two slices that start together, the one with the higher level comes first. */
    readonly level: number,
    /** Its slices own no children and no device work. */
    readonly isRedundant: boolean,
  ) {}
}

/** A row that cannot join its order until it is known to have a time. */
export interface UnalignedRow {
  order: TimeOrder;
  row: number;
}

/** Tracks that show slices of other tracks again. Their ids count down from -1, clear of the real tracks. */
export interface Mirrors {
  all: SliceTrack[];
  /** The steps of each process. */
  steps: Map<Process, SliceTrack>;
  /** The threads that run those steps. */
  stepThreads: Set<Track>;
  /** For each thread with Python frames, the same thread without them. */
  folded: Map<Track, SliceTrack>;
}

/**
 * Either a draft or a list of sealed sources. A draft has one source, which an importer fills through a builder and
 * the pipeline orders. Sealed sources are read from their segments, a page at a time. Queries treat both alike.
 */
export class Trace {
  readonly tables = newTables();
  readonly slices = this.tables.slices;
  readonly ends = this.tables.ends;
  readonly samples = this.tables.samples;
  readonly flows = this.tables.flows;

  readonly labels: Label[] = [];
  readonly processes: Process[] = [];
  readonly threads: Thread[] = [];
  readonly tracks: Track[] = [];
  readonly unaligned: UnalignedRow[] = [];
  /** Those of sealed sources. A draft's are worked out on demand. */
  storedMirrors: Mirrors | undefined = undefined;
  /** Those with the steps that the user has chosen. */
  chosenMirrors: Mirrors | undefined = undefined;

  readonly sources: Source[] = [];
  readonly skipped: SkippedFile[] = [];
  /** The source whose clock all other sources are aligned to. */
  reference: Source | undefined = undefined;
  /** For each kernel's label that has been seen in a collective, the same label with that role. */
  readonly communicationLabels = new Map<Label, Label>();

  /** The time range that `info`, SQL and exports are limited to, if any. */
  part: TimeRange | undefined = undefined;

  /** Whether it is a recording that more is still to come of. */
  isLive = false;

  /** Raised by each batch, and when sources are moved. */
  generation = 0;
  /** How many rows of these tables have been through the pipeline. */
  readonly settled = { slices: 0, flows: 0 };

  /** Times are offsets from this. */
  get originNs(): bigint {
    return (this.reference ?? this.sources[0])?.originNs ?? 0n;
  }

  get eventCount(): number {
    return this.sources.reduce((sum, { eventCount }) => sum + eventCount, 0);
  }

  get rowCount(): number {
    return Object.values(this.tables).reduce((sum, { length }) => sum + length, 0);
  }

  get programExit(): ProgramExit | undefined {
    return this.sources.findLast(({ programExit }) => programExit)?.programExit;
  }

  rowsOf(source: Source, table: TableName): RowRange {
    return source.sealed?.rows[table] ?? { from: 0, to: this.tables[table].length };
  }

  addSource(name: string, format: string, rank?: number): Source {
    const source = new Source(this.sources.length, name, format, rank, this.tables);
    this.sources.push(source);
    return source;
  }

  /** Gives sealed sources these shifts. No row changes: the pages that hold their times are read again when needed. */
  shiftSources(shifts: Map<Source, Nanoseconds>): void {
    for (const { life, process } of this.threads) {
      if (!life) continue;
      const moveNs = (shifts.get(process.source) ?? process.source.shiftNs) - process.source.shiftNs;
      life.startNs += moveNs;
      life.endNs += moveNs;
    }
    for (const [source, shiftNs] of shifts) {
      if (shiftNs === source.shiftNs) continue;
      source.shiftNs = shiftNs;
      for (const [name, { from, to }] of Object.entries(source.sealed?.rows ?? {}))
        for (const { type, column } of this.tables[name as TableName].columns)
          if (type === 'time') column.forget(from, to);
    }
    this.generation++;
  }

  /** Frees its pages, when it is no longer used. */
  dropPages(): void {
    for (const table of Object.values(this.tables)) for (const { column } of table.columns) column.forget();
  }

  /** The sources that are part of it, by rank and then in natural order. */
  get sourcesInOrder(): Source[] {
    const rankOf = ({ rank }: Source) => rank ?? Number.MAX_SAFE_INTEGER;
    return this.sources.filter(({ isLeftOut }) => !isLeftOut).sort((a, b) => rankOf(a) - rankOf(b));
  }

  sourceOf(slice: SliceId): Source {
    return this.trackOf(slice).process.source;
  }

  /** Where the end event that closed a slice is in its source. */
  endPositionOf(slice: SliceId): number | undefined {
    const end = this.slices.pairing.get(slice) - 1;
    return end < 0 ? undefined : positionOf(this.ends.record.get(end));
  }

  report(kind: ProblemKind, record: number, slice?: SliceId): void {
    itemAt(this.sources, sourceIdOf(record)).problems.add(kind, { byte: positionOf(record), slice });
  }

  absoluteNs(offsetNs: Nanoseconds): bigint {
    return this.originNs + BigInt(offsetNs);
  }

  labelOf(slice: SliceId): Label {
    return this.labels[this.slices.label.get(slice)] as Label;
  }

  communicationLabel(kernel: Label): Label {
    const { labels, communicationLabels } = this;
    const label =
      communicationLabels.get(kernel) ??
      new Label(labels.length, kernel.category, kernel.name, Role.Communication, kernel.level, false);
    communicationLabels.set(kernel, label);
    labels[label.id] = label;
    return label;
  }

  /** `wanted` has a number for each label, which is 0 for those to pass over. It costs nothing if all are. */
  forEachLabelled(wanted: Uint8Array, visit: (slice: SliceId) => void): void {
    const { label, length } = this.slices;
    const visitChunk = (chunk: Int32Array, first: SliceId) => {
      for (let i = 0; i < chunk.length; i++) if (wanted[chunk[i] ?? 0]) visit(first + i);
    };
    for (let first = wanted.some(Boolean) ? 0 : length; first < length; first += PAGE_ROWS)
      visitChunk(label.pageOf(first).subarray(0, length - first), first);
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
    track.process.source.tracks.push(track);
    return track;
  }
}
