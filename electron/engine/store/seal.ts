// From a draft to a segment.
import { Float64Column, Int32Column, itemAt, type Numbers, PAGE_ROWS, type PagedColumn } from '../model/columns.ts';
import type { RangeSummary } from '../model/range-summary.ts';
import type { RowList } from '../model/row-list.ts';
import type { Source } from '../model/source.ts';
import type { TableName } from '../model/tables.ts';
import type { TimeOrder } from '../model/time-order.ts';
import type { Mirrors, Trace } from '../model/trace.ts';
import type { Process, Thread, Track } from '../model/tracks.ts';
import type { DraftShelf } from './draft-shelf.ts';
import type { ListEntry, Manifest, OrderEntry, StoredColumn, TrackEntry } from './manifest.ts';
import { bytesOf, DraftPages, joinTexts, type PageEntry, type PageTable, putPage } from './stored-pages.ts';

/** Lets a new draft's pages go to a shelf when the budget asks for it. */
export function pageOut(draft: Trace, shelf: DraftShelf): void {
  for (const table of Object.values(draft.tables))
    for (const { column } of table.columns) column.backing = new DraftPages(shelf);
}

export interface Sealing {
  /** The shelf that `pageOut` was given. */
  shelf: DraftShelf;
  /** Whether the pages that are in memory stay there. */
  staysInMemory: boolean;
  mirrors: Mirrors;
  facts: Manifest['facts'];
}

/** The draft cannot be used afterwards. */
export function seal(draft: Trace, sealing: Sealing): Manifest {
  return new Sealer(draft, sealing).run();
}

/** Many short arrays in one column. */
class Pool<Values extends Numbers> {
  length = 0;

  constructor(
    readonly column: PagedColumn<Values>,
    shelf: DraftShelf,
  ) {
    column.backing = new DraftPages(shelf);
  }

  /** Gives where they start. */
  add(values: Values): number {
    this.column.setAll(this.length, values);
    this.length += values.length;
    return this.length - values.length;
  }
}

class Sealer {
  private readonly lists: Record<TableName, Pool<Int32Array>>;
  private readonly nodes: Pool<Float64Array>;

  constructor(
    private readonly draft: Trace,
    private readonly sealing: Sealing,
  ) {
    this.lists = this.byTable(() => new Pool(new Int32Column(), sealing.shelf));
    this.nodes = new Pool(new Float64Column(), sealing.shelf);
  }

  run(): Manifest {
    const { draft } = this;
    const { mirrors, facts } = this.sealing;
    const { labels, tables } = draft;
    const source = itemAt(draft.sources, 0);
    const columns = this.byTable((name) =>
      Object.fromEntries(tables[name].columns.map((one) => [one.name, this.flush(one.column, tables[name].length)])),
    );
    const folds = new Map(Array.from(mirrors.folded, ([home, mirror]) => [mirror, home.id]));
    const described = {
      ...this.source(source),
      facts,
      labels: {
        categories: labels.map(({ category }) => category),
        names: labels.map(({ name }) => name),
        roles: labels.map(({ role }) => role),
        levels: labels.map(({ level }) => level),
        redundant: labels.flatMap(({ id, isRedundant }) => (isRedundant ? id : [])),
      },
      processes: draft.processes.map(describeProcess),
      threads: draft.threads.map((thread) => this.thread(thread)),
      tracks: draft.tracks.map((track) => this.track(track)),
      mirrors: mirrors.all.map((track) => ({ ...this.track(track), folds: folds.get(track) })),
      stepThreads: Array.from(mirrors.stepThreads, ({ id }) => id),
    };
    const flushed = ({ column, length }: Pool<Numbers>): StoredColumn => ({
      length,
      pages: this.flush(column, length),
    });
    return {
      ...described,
      tables: this.byTable((name) => ({
        length: tables[name].length,
        columns: columns[name],
        lists: flushed(this.lists[name]),
      })),
      nodes: flushed(this.nodes),
    };
  }

  private source(source: Source) {
    const { id, name, firstRecord, sealed, tracks, problems, channels, argSets, indexes, callsWithUsedIds, ...plain } =
      source;
    const joined = (rows: RowList[]) =>
      this.add('ends', Int32Array.from(rows.flatMap((list) => Array.from(list.view()))));
    const used = Object.entries(indexes).filter(([, { filedUntil }]) => filedUntil > 0);
    return {
      source: plain,
      problems: problems.tallies,
      oddities: {
        strayEnds: joined(channels.map(({ strayEnds }) => strayEnds)),
        misnamedEnds: joined(channels.map(({ misnamedEnds }) => misnamedEnds)),
        cutShort: channels.flatMap(({ cutShort }) => [...cutShort]),
      },
      indexes: Object.fromEntries(
        used.map(([key, { sorted }]) => [key, this.list(key === 'flowPoints' ? 'flows' : 'slices', sorted)]),
      ),
      callsWithUsedIds: this.list('slices', callsWithUsedIds),
      argSets: argSets.all.length ? this.put(joinTexts(argSets.all)) : undefined,
    };
  }

  private thread({ id, process, tid, flowPoints, tracks, ...plain }: Thread): Manifest['threads'][number] {
    return {
      process: process.id,
      tid,
      plain,
      flowPoints: this.order('flows', flowPoints),
      tracks: Object.entries(tracks).flatMap(([kind, track]) => (track ? [[kind, track.id] as [string, number]] : [])),
    };
  }

  private track(track: Track): TrackEntry {
    const process = track.process.id;
    if (track.kind === 'counter') {
      const firstNode = this.summary(track.values);
      return { kind: track.kind, process, owner: track.owner, firstNode, order: this.order('samples', track.order) };
    }
    const { kind, owner, order, lanes, displaced, isRedundant } = track;
    return {
      kind,
      process,
      owner: typeof owner === 'string' ? owner : owner.id,
      order: this.order('slices', order),
      lanes: lanes.map(({ slices, durations }) => {
        const firstNode = this.summary(durations);
        return [...this.list('slices', slices), firstNode];
      }),
      displaced: this.list('slices', displaced),
      hasRedundant: isRedundant !== undefined,
    };
  }

  private order(table: TableName, { sorted, untimed }: TimeOrder): OrderEntry {
    return { sorted: this.list(table, sorted), untimed: this.list(table, untimed) };
  }

  /** It empties the list, whose memory the pool's pages then take over. */
  private list(table: TableName, rows: RowList): ListEntry {
    return this.add(table, rows.take());
  }

  private add(table: TableName, rows: Int32Array): ListEntry {
    return [this.lists[table].add(rows), rows.length];
  }

  private summary({ nodes }: RangeSummary): number {
    const first = this.nodes.length;
    for (const level of nodes) this.nodes.add(level);
    return first;
  }

  private flush(column: PagedColumn, length: number): PageTable {
    const { table } = column.backing as DraftPages;
    for (const [index, values] of column.changedPages())
      table[index] = this.put(bytesOf(values.subarray(0, length - index * PAGE_ROWS)), table[index]);
    column.forget();
    return table;
  }

  private put(bytes: Uint8Array, earlier?: PageEntry): PageEntry {
    return putPage(this.sealing.shelf, bytes, this.sealing.staysInMemory, earlier);
  }

  private byTable<Value>(make: (name: TableName) => Value): Record<TableName, Value> {
    const names = Object.keys(this.draft.tables) as TableName[];
    return Object.fromEntries(names.map((name) => [name, make(name)])) as Record<TableName, Value>;
  }
}

function describeProcess({
  id,
  source,
  pid,
  threads,
  tracks,
  whole,
  ...plain
}: Process): Manifest['processes'][number] {
  return { pid, plain, whole: whole?.id, tracks: Array.from(tracks, ([key, track]) => [key, track.id]) };
}
