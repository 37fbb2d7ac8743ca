import type { Nanoseconds } from '../../../protocol/units.ts';
import { MEMORY_EVENT } from '../../dialects/memory-events.ts';
import { NONE } from '../../model/columns.ts';
import { AT_ZERO, type LinkId, UNFINISHED } from '../../model/tables.ts';
import type { Process, Thread } from '../../model/tracks.ts';
import { ActivityWriter, type Category } from '../activity-writer.ts';
import type { TraceBuilder } from '../builder.ts';
import { remember } from '../remember.ts';
import type { Cell } from './rows.ts';

interface Times {
  start: Cell;
  end: Cell;
}

export type KeptMaps = Map<string, Map<unknown, unknown>>;

/** Adds the events of the row that is being read. */
export class RowWriter {
  position = 0;
  table = '';
  rowid = 0;
  private readonly activities: ActivityWriter;
  private readonly streams = new Map<Cell, Map<Cell, Map<Cell, Thread>>>();

  constructor(
    readonly builder: TraceBuilder,
    private readonly keptMaps: KeptMaps,
  ) {
    this.activities = new ActivityWriter(builder);
  }

  /** A map that events fill and args depend on. It is stored with the source, and so must hold plain data. */
  kept<Key, Value>(name: string): Map<Key, Value> {
    return remember(this.keptMaps, name, () => new Map()) as Map<Key, Value>;
  }

  /** Two processes can give one id to different streams of a device, and a host thread can have its ids too. */
  stream(device: Cell, stream: Cell, pid: Cell, title = `Stream ${stream ?? 0}`, type?: string): Thread {
    const ofProcess = remember(this.streams, pid, () => new Map());
    const ofDevice = remember(ofProcess, device, () => new Map());
    return remember(ofDevice, stream, () => {
      const isTaken = this.builder.process(String(device ?? 0)).threads.has(String(stream ?? 0));
      return isTaken
        ? this.activities.stream(
            device ?? 0,
            `${stream ?? 0} of ${pid}`,
            pid ? `${title} of process ${pid}` : title,
            type,
          )
        : this.activities.stream(device ?? 0, stream ?? 0, title, type);
    });
  }

  timeOf(time: Cell): Nanoseconds {
    return this.activities.timeOf(time);
  }

  correlation(id: Cell, scope?: unknown): LinkId {
    return id ? this.activities.correlation(id, scope) : NONE;
  }

  /** Passes on what a reference led to, and reports one that led nowhere. */
  required<Found>(found: Found | undefined): Found | undefined {
    if (found === undefined) this.report('missing-row');
    return found;
  }

  slice(thread: Thread, category: Category | (string & {}), name: string, times: Times, correlation?: LinkId): void {
    this.activities.add(thread, category, name, times.start, times.end, this.position, correlation);
  }

  instant(thread: Thread, category: string, name: string, time: Cell): void {
    const { builder } = this;
    const label = builder.instantLabel(category, name);
    builder.source.eventCount++;
    builder.addSlice(
      builder.trackFor(thread, label),
      label,
      this.activities.timeOf(time),
      0,
      this.position,
      NONE,
      NONE,
    );
  }

  /** An allocation or a free. Its table's args must be those of `MEMORY_KEYS`. */
  memoryChange(process: Process, time: Cell, correlation: LinkId): void {
    const { builder } = this;
    const label = builder.instantLabel(MEMORY_EVENT.category, MEMORY_EVENT.change);
    const track = builder.processTrack(process, 'instants', '');
    builder.source.eventCount++;
    builder.addSlice(track, label, this.activities.timeOf(time), 0, this.position, correlation, NONE);
  }

  /** For a range that need not nest, or end on the thread that began it. */
  range(process: Process, title: string, name: string, { start, end }: Times): void {
    const { builder, activities } = this;
    const [startNs, endNs] = [activities.timeOf(start), activities.timeOf(end)];
    const durNs = endNs - (startNs === AT_ZERO ? builder.source.zeroNs : startNs);
    const [track, label] = [builder.processTrack(process, 'async', title), builder.plainLabel(title, name)];
    builder.source.eventCount++;
    builder.addSlice(track, label, startNs, durNs >= 0 ? durNs : UNFINISHED, this.position, NONE, NONE);
  }

  sample(process: Process, title: string, time: Cell, value: Cell): void {
    const { builder } = this;
    const number = Number.parseFloat(String(value));
    builder.source.eventCount++;
    if (!Number.isFinite(number)) this.report('bad-counter-value');
    else builder.addSample(builder.counterTrack(process, title), this.activities.timeOf(time), number, this.position);
  }

  private report(kind: 'missing-row' | 'bad-counter-value'): void {
    this.builder.problems.add(kind, { byte: this.position, excerpt: `table ${this.table}, row ${this.rowid}` });
  }
}
