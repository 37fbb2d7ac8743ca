// From segments to a trace. No page is read: each source gets its place in the trace's numbers, and its objects.
import { formatCount } from '../../protocol/units.ts';
import { Float64Column, Int32Column, itemAt, MAX_ROWS, type PagedColumn } from '../model/columns.ts';
import type { RowList } from '../model/row-list.ts';
import type { RowRange, Source } from '../model/source.ts';
import type { TableName } from '../model/tables.ts';
import { TimeOrder } from '../model/time-order.ts';
import { Label, type Mirrors, Trace } from '../model/trace.ts';
import { TooLarge } from '../model/trace-error.ts';
import {
  Channel,
  CounterTrack,
  Lane,
  Process,
  SliceTrack,
  Thread,
  type ThreadTrackKind,
  type Track,
} from '../model/tracks.ts';
import type { ListEntry, Manifest, OrderEntry, Segment, StoredColumn, TrackEntry } from './manifest.ts';
import { type Bases, moveReferences, relocationOf } from './relocate.ts';
import { type Part, type Relocate, SplicedPages } from './spliced-pages.ts';
import { readTexts } from './stored-pages.ts';

/** Takes segments one at a time, so that their descriptions need not all be in memory. */
export class Composer {
  readonly trace = new Trace();
  readonly mirrors: Mirrors = { all: [], steps: new Map(), stepThreads: new Set(), folded: new Map() };
  /** The columns of lists and summaries, of which each source has its own. */
  readonly pools: PagedColumn[] = [];
  private readonly parts = new Map<PagedColumn, Part[]>();
  private readonly labelsByName = new Map<string, Label[]>();
  private namedLabels = 0;

  add(name: string, segment: Segment): Source {
    const { trace } = this;
    const { manifest, shelf } = segment;
    const source = Object.assign(trace.addSource(name, ''), manifest.source);
    const bases: Bases = {
      slice: trace.slices.length,
      end: trace.ends.length,
      track: trace.tracks.length,
      thread: trace.threads.length,
      process: trace.processes.length,
      labels: this.addLabels(manifest.labels),
    };
    const rows = {} as Record<TableName, RowRange>;
    for (const [key, table] of Object.entries(trace.tables)) {
      const { length, columns } = manifest.tables[key as TableName];
      const range = { from: table.length, to: table.length + length };
      if (range.to > MAX_ROWS) throw new TooLarge(`that is more than the limit of ${formatCount(MAX_ROWS)} ${key}`);
      rows[key as TableName] = range;
      table.length = range.to;
      for (const { name: columnName, type, column } of length ? table.columns : []) {
        const part = { ...range, pages: columns[columnName] ?? [], shelf, relocate: relocationOf(type, source, bases) };
        if (!this.parts.get(column)?.push(part)) this.parts.set(column, [part]);
      }
    }
    source.sealed = { rows, facts: manifest.facts };
    new SourceObjects(this, source, segment, bases).restore();
    return source;
  }

  finish(): Trace {
    const { trace } = this;
    for (const [column, parts] of this.parts) column.backing = new SplicedPages(parts);
    trace.storedMirrors = this.mirrors;
    Object.assign(trace.settled, { slices: trace.slices.length, flows: trace.flows.length });
    trace.generation++;
    return trace;
  }

  /** Ranks have the same names, which share one label. The first source keeps its numbers. */
  private addLabels({ categories, names, roles, levels, redundant }: Manifest['labels']): Int32Array | undefined {
    const { labels } = this.trace;
    const isFirst = !labels.length;
    for (const label of labels.slice(this.namedLabels))
      if (!this.labelsByName.get(label.name)?.push(label)) this.labelsByName.set(label.name, [label]);
    this.namedLabels = labels.length;
    const redundantIds = new Set(redundant);
    const ids = Int32Array.from(names, (name, id) => {
      const own = new Label(
        labels.length,
        itemAt(categories, id),
        name,
        itemAt(roles, id),
        itemAt(levels, id),
        redundantIds.has(id),
      );
      const known = this.labelsByName.get(name)?.find((other) => isAlike(own, other));
      return known?.id ?? labels.push(own) - 1;
    });
    return isFirst ? undefined : ids;
  }
}

const isAlike = (a: Label, b: Label) =>
  a.category === b.category && a.role === b.role && a.level === b.level && a.isRedundant === b.isRedundant;

/** Makes one source's processes, threads and tracks, whose lists are read from its segment. */
class SourceObjects {
  private readonly trace: Trace;
  private readonly lists = new Map<TableName, Int32Column>();
  private readonly nodes: Float64Column;

  constructor(
    private readonly composer: Composer,
    private readonly source: Source,
    private readonly segment: Segment,
    private readonly bases: Bases,
  ) {
    this.trace = composer.trace;
    this.nodes = this.pool(new Float64Column(), segment.manifest.nodes);
  }

  restore(): void {
    const { trace, source, bases } = this;
    const { manifest } = this.segment;
    const trackAt = (id: number) => trace.track(bases.track + id);
    for (const { pid, plain } of manifest.processes)
      trace.processes.push(Object.assign(new Process(trace.processes.length, source, pid), plain));
    for (const entry of manifest.threads) {
      const [process, flowPoints] = [this.process(entry.process), new TimeOrder(trace.flows)];
      const thread = Object.assign(new Thread(trace.threads.length, process, entry.tid, flowPoints), entry.plain);
      this.order('flows', flowPoints, entry.flowPoints);
      process.threads.set(entry.tid, thread);
      trace.threads.push(thread);
    }
    for (const entry of manifest.tracks) trace.addTrack((id) => this.track(id, entry));
    for (const [id, { whole, tracks }] of manifest.processes.entries()) {
      if (whole !== undefined) this.process(id).whole = this.process(whole);
      for (const [key, track] of tracks) this.process(id).tracks.set(key, trackAt(track));
    }
    for (const [id, { tracks }] of manifest.threads.entries())
      for (const [kind, track] of tracks)
        this.thread(id).tracks[kind as ThreadTrackKind] = trackAt(track) as SliceTrack;

    const { mirrors } = this.composer;
    for (const entry of manifest.mirrors) {
      const mirror = this.track(-1 - mirrors.all.length, entry) as SliceTrack;
      mirrors.all.push(mirror);
      if (entry.folds === undefined) mirrors.steps.set(mirror.process, mirror);
      else mirrors.folded.set(trackAt(entry.folds), mirror);
    }
    for (const id of manifest.stepThreads) mirrors.stepThreads.add(trackAt(id));
    this.restoreSource();
  }

  private restoreSource(): void {
    const { trace, source, bases } = this;
    const { shelf, manifest } = this.segment;
    const { problems, oddities, indexes, callsWithUsedIds, argSets } = manifest;
    source.problems.include(problems, bases.slice);
    const channel = new Channel(trace.slices, trace.ends);
    this.list('ends', channel.strayEnds, oddities.strayEnds);
    this.list('ends', channel.misnamedEnds, oddities.misnamedEnds);
    for (const slice of oddities.cutShort) channel.cutShort.add(bases.slice + slice);
    source.channels.push(channel);
    for (const [name, index] of Object.entries(source.indexes)) {
      const entry = indexes[name];
      if (!entry) continue;
      this.list(name === 'flowPoints' ? 'flows' : 'slices', index.sorted, entry);
      index.filedUntil = Number.POSITIVE_INFINITY;
    }
    this.list('slices', source.callsWithUsedIds, callsWithUsedIds);
    if (argSets) source.argSets.attach(() => readTexts(shelf, argSets));
    source.argSets.areGathered = Boolean(argSets);
  }

  private track(id: number, entry: TrackEntry): Track {
    const { trace, nodes } = this;
    const process = this.process(entry.process);
    if (entry.kind === 'counter') {
      const counter = new CounterTrack(id, process, entry.owner, trace.samples);
      this.order('samples', counter.order, entry.order);
      counter.values.attach(nodes, entry.firstNode);
      return counter;
    }
    const owner = typeof entry.owner === 'string' ? entry.owner : this.thread(entry.owner);
    const track = new SliceTrack(id, entry.kind, process, owner, trace.slices);
    this.order('slices', track.order, entry.order);
    this.list('slices', track.displaced, entry.displaced);
    for (const [first, length, firstNode] of entry.lanes) {
      const lane = new Lane(trace.slices.durNs);
      this.list('slices', lane.slices, [first, length]);
      lane.durations.attach(nodes, firstNode);
      track.lanes.push(lane);
    }
    if (entry.hasRedundant) track.isRedundant = (slice) => trace.labelOf(slice).isRedundant;
    return track;
  }

  private order(table: TableName, order: TimeOrder, { sorted, untimed }: OrderEntry): void {
    this.list(table, order.sorted, sorted);
    this.list(table, order.untimed, untimed);
  }

  private list(table: TableName, list: RowList, [first, length]: ListEntry): void {
    if (!length) return;
    const relocate = moveReferences(this.trace.rowsOf(this.source, table).from);
    const column =
      this.lists.get(table) ?? this.pool(new Int32Column(), this.segment.manifest.tables[table].lists, relocate);
    this.lists.set(table, column);
    list.attach(column, first, length);
  }

  private pool<Column extends PagedColumn>(
    column: Column,
    { length, pages }: StoredColumn,
    relocate?: Relocate,
  ): Column {
    column.backing = new SplicedPages([{ from: 0, to: length, pages, shelf: this.segment.shelf, relocate }]);
    this.composer.pools.push(column);
    return column;
  }

  private process(id: number): Process {
    return itemAt(this.trace.processes, this.bases.process + id);
  }

  private thread(id: number): Thread {
    return itemAt(this.trace.threads, this.bases.thread + id);
  }
}
