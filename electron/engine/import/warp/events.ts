import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import { positionOf } from '../../model/source.ts';
import type { Label } from '../../model/trace.ts';
import { MEMORY_CATEGORY, MEMORY_EVENT_CATEGORY, type Thread } from '../../model/tracks.ts';
import type { TraceBuilder } from '../builder.ts';
import type { ByteSource } from '../source/byte-source.ts';
import type { Definitions, Image, RecordedThread } from './definitions.ts';
import { ArgType, Kind, MAX_BLOCK_RECORDS, type Records } from './format.ts';
import { OpenRecords } from './open-records.ts';
import { WaitLists } from './wait-lists.ts';

/** PyTorch's, where it has one. */
const CATEGORIES: Partial<Record<Kind, string>> = {
  [Kind.Range]: 'user_annotation',
  [Kind.Mark]: 'mark',
  [Kind.Call]: 'runtime',
  [Kind.Op]: 'cpu_op',
  [Kind.Annotation]: 'user_annotation',
  [Kind.Kernel]: 'kernel',
  [Kind.Copy]: 'gpu_memcpy',
  [Kind.Fill]: 'gpu_memset',
  [Kind.DeviceMarker]: 'device_marker',
  [Kind.MemoryObject]: MEMORY_CATEGORY,
  [Kind.AsyncRange]: 'ranges',
  [Kind.CommandGroup]: 'command_group',
  [Kind.MemoryEvent]: MEMORY_EVENT_CATEGORY,
  [Kind.DeviceSync]: 'cuda_sync',
};

/** Turns a recording's events into calls on the builder, and keeps each within its thread's lifetime. */
export class EventDecoder {
  /** By kind and name. */
  private readonly labels: (Label | undefined)[][] = [];
  private readonly openSlices = new OpenRecords<{ slice: SliceId; thread: RecordedThread }>();
  private readonly openAsync = new OpenRecords<{ slice: SliceId; image: Image }>();
  private readonly clamped = new Set<SliceId>();
  private readonly waits: WaitLists;
  /** Nearly all records are closed ranges and calls, which go to the builder by column, a block at a time. */
  private readonly plain = {
    timeNs: new Float64Array(MAX_BLOCK_RECORDS),
    durNs: new Float64Array(MAX_BLOCK_RECORDS),
    record: new Float64Array(MAX_BLOCK_RECORDS),
    label: new Int32Array(MAX_BLOCK_RECORDS),
    correlation: new Int32Array(MAX_BLOCK_RECORDS),
    externalId: new Int32Array(MAX_BLOCK_RECORDS),
    thread: new Int32Array(MAX_BLOCK_RECORDS),
  };

  constructor(
    private readonly builder: TraceBuilder,
    private readonly definitions: Definitions,
    private readonly keptFromNs: Nanoseconds,
  ) {
    this.waits = new WaitLists(builder);
  }

  addAll(records: Records, thread: RecordedThread): void {
    const { track, image } = thread;
    const { timeNs, durNs, record, label, correlation, externalId } = this.plain;
    let count = 0;
    let seenNs = image.seenNs;
    while (records.next()) {
      const { kind, startNs, endNs } = records;
      if (startNs < this.keptFromNs) continue;
      this.builder.source.eventCount++;
      const isAlive = startNs >= thread.startNs && endNs >= startNs && endNs <= thread.endNs && !records.isOpen;
      if (!((kind === Kind.Range || kind === Kind.Call) && isAlive && track)) {
        this.add(records, thread);
        continue;
      }
      timeNs[count] = startNs;
      durNs[count] = endNs - startNs;
      record[count] = records.position;
      label[count] = this.labelOf(records).id;
      correlation[count] = kind === Kind.Call ? records.id : NONE;
      externalId[count++] = opOf(records);
      seenNs = Math.max(seenNs, endNs);
    }
    image.seenNs = Math.max(image.seenNs, seenNs);
    if (track) this.addPlain(count, (track.owner as Thread).id);
  }

  /** Closes what has ended since it was read, by itself or with its thread or process. A batch has run since. */
  async closeEnded(source: ByteSource): Promise<void> {
    const { slices } = this.builder.trace;
    await this.openSlices.reread(source, (record, { slice, thread }) => {
      if (!record.isOpen) this.place(slice, thread, slices.timeNs.get(slice), record.endNs);
    });
    await this.openAsync.reread(source, ({ endNs, position }, { slice, image }) => {
      if (Math.min(endNs, image.endNs) === Number.POSITIVE_INFINITY) return;
      this.builder.moveSlice(slice, slices.timeNs.get(slice), Math.min(endNs, image.endNs));
      this.openAsync.byPosition.delete(position);
    });

    for (const thread of this.definitions.ended.splice(0)) {
      const outlasts = (slice: SliceId) => slices.endNs(slice) > thread.endNs;
      // Slices of a lane do not overlap, so those that outlast the thread are its last.
      for (const lane of thread.track?.lanes ?? []) {
        const rows = lane.slices.view();
        for (const slice of rows.subarray(rows.findLastIndex((one) => !outlasts(one)) + 1)) {
          this.place(slice, thread, slices.timeNs.get(slice), slices.endNs(slice));
          this.openSlices.byPosition.delete(positionOf(slices.record.get(slice)));
        }
      }
    }
  }

  private addPlain(count: number, thread: number): void {
    const { plain } = this;
    this.builder.addSlices({
      timeNs: plain.timeNs.subarray(0, count),
      durNs: plain.durNs.subarray(0, count),
      record: plain.record.subarray(0, count),
      label: plain.label.subarray(0, count),
      correlation: plain.correlation.subarray(0, count),
      externalId: plain.externalId.subarray(0, count),
      thread: plain.thread.subarray(0, count).fill(thread),
    });
  }

  private add(record: Records, thread: RecordedThread): void {
    switch (record.kind) {
      case Kind.Range:
      case Kind.Mark:
      case Kind.MemoryEvent:
        this.addHostSlice(record, thread, NONE, NONE);
        break;
      case Kind.Call:
        this.addHostSlice(record, thread, record.id, opOf(record));
        break;
      case Kind.Op:
      case Kind.Annotation:
      case Kind.CommandGroup:
        this.addHostSlice(record, thread, NONE, record.id);
        break;
      case Kind.Kernel:
      case Kind.Copy:
      case Kind.Fill:
      case Kind.DeviceMarker:
      case Kind.DeviceSync:
        this.addDeviceOp(record);
        break;
      case Kind.Counter:
        this.addSample(record, thread.image);
        break;
      case Kind.MemoryObject:
      case Kind.AsyncRange:
        this.addAsyncSlice(record, thread.image);
        break;
      default:
        this.reportDamage(record);
    }
  }

  private addHostSlice(record: Records, thread: RecordedThread, correlation: number, externalId: number): void {
    const { track, image } = thread;
    if (!track) {
      this.reportDamage(record);
      return;
    }
    const { startNs, position } = record;
    const endNs = isInstant(record.kind) ? startNs : Math.max(startNs, record.endNs);
    const label = this.labelOf(record);
    const slice = this.builder.addSlice(track, label, startNs, endNs - startNs, position, correlation, externalId);
    if (record.kind === Kind.CommandGroup) this.waits.add(slice, record);
    if (startNs < thread.startNs || endNs > thread.endNs) this.place(slice, thread, startNs, endNs);
    if (thread.endNs !== Number.POSITIVE_INFINITY) return;
    image.seenNs = Math.max(image.seenNs, record.isOpen ? startNs : endNs);
    if (record.isOpen) this.openSlices.byPosition.set(position, { slice, thread });
  }

  private place(slice: SliceId, thread: RecordedThread, startNs: Nanoseconds, endNs: Nanoseconds): void {
    const { trace } = this.builder;
    const clamp = (timeNs: Nanoseconds) => Math.max(thread.startNs, Math.min(thread.endNs, timeNs));
    this.builder.moveSlice(slice, clamp(startNs), clamp(endNs));
    if (Number.isFinite(clamp(endNs))) thread.image.seenNs = Math.max(thread.image.seenNs, clamp(endNs));
    if ((startNs >= thread.startNs && endNs <= thread.endNs) || this.clamped.has(slice)) return;
    this.clamped.add(slice);
    trace.report('outside-lifetime', trace.slices.record.get(slice), slice);
  }

  private addDeviceOp(record: Records): void {
    const { builder } = this;
    const queue = this.definitions.queues.get(record.detail);
    if (!queue) {
      this.reportDamage(record);
      return;
    }
    const { startNs, position, id } = record;
    const label = this.labelOf(record);
    const durNs = Math.max(0, record.endNs - startNs);
    const track = builder.trackFor(queue, label);
    this.waits.add(builder.addSlice(track, label, startNs, durNs, position, id || NONE, opOf(record)), record);
  }

  private addSample({ name, startNs, value, position }: Records, image: Image): void {
    const { builder } = this;
    image.seenNs = Math.max(image.seenNs, startNs);
    if (Number.isFinite(value))
      builder.addSample(builder.counterTrack(image.process, this.definitions.name(name)), startNs, value, position);
    else builder.problems.add('bad-counter-value', { byte: position });
  }

  private addAsyncSlice(record: Records, image: Image): void {
    const { builder } = this;
    const { startNs, position } = record;
    const durNs = Math.max(0, Math.min(record.endNs, image.endNs) - startNs);
    const label = this.labelOf(record);
    const track = builder.processTrack(image.process, 'async', label.category);
    const slice = builder.addSlice(track, label, startNs, durNs, position, NONE, NONE);
    if (!Number.isFinite(durNs)) this.openAsync.byPosition.set(position, { slice, image });
  }

  private labelOf({ kind, name }: Records): Label {
    return this.labels[kind]?.[name] ?? this.addLabel(kind, name);
  }

  private addLabel(kind: Kind, name: number): Label {
    const isAsync = kind === Kind.MemoryObject || kind === Kind.AsyncRange;
    const method = isInstant(kind) ? 'instantLabel' : isAsync ? 'plainLabel' : 'sliceLabel';
    const label = this.builder[method](CATEGORIES[kind] ?? '', this.definitions.name(name));
    this.labels[kind] ??= [];
    this.labels[kind][name] = label;
    return label;
  }

  private reportDamage({ position }: Records): void {
    this.builder.problems.add('damaged-record', { byte: position });
  }
}

const isInstant = (kind: Kind) => kind === Kind.Mark || kind === Kind.MemoryEvent;

function opOf(record: Records): number {
  for (let cell = 0; cell < record.cells; cell++) {
    if (record.argType(cell) === ArgType.OpLink) return record.argId(cell);
  }
  return NONE;
}
