import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import type { Label } from '../../model/trace.ts';
import { MEMORY_CATEGORY } from '../../model/tracks.ts';
import type { TraceBuilder } from '../builder.ts';
import type { ByteSource } from '../source/byte-source.ts';
import type { Definitions, Image, RecordedThread } from './definitions.ts';
import { ArgType, Kind, type Records } from './format.ts';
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
};

/** Turns a recording's events into calls on the builder, and keeps each within its thread's lifetime. */
export class EventDecoder {
  private readonly labels: Map<number, Label>[] = [];
  private readonly openSlices = new OpenRecords<{ slice: SliceId; thread: RecordedThread }>();
  private readonly openObjects = new OpenRecords<{ slice: SliceId; image: Image }>();
  private readonly clamped = new Set<SliceId>();
  private readonly waits: WaitLists;

  constructor(
    private readonly builder: TraceBuilder,
    private readonly definitions: Definitions,
    private readonly keptFromNs: Nanoseconds,
  ) {
    this.waits = new WaitLists(builder);
  }

  addAll(records: Records, thread: RecordedThread): void {
    while (records.next()) {
      if (records.startNs < this.keptFromNs) continue;
      this.builder.trace.eventCount++;
      this.add(records, thread);
    }
  }

  /** Closes what has ended since it was read, by itself or with its thread or process. */
  async closeEnded(source: ByteSource): Promise<void> {
    const { slices } = this.builder.trace;
    await this.openSlices.reread(source, (record, { slice, thread }) => {
      if (!record.isOpen) this.place(slice, thread, slices.timeNs.get(slice), record.endNs);
    });
    await this.openObjects.reread(source, ({ endNs, position }, { slice, image }) => {
      if (Math.min(endNs, image.endNs) === Number.POSITIVE_INFINITY) return;
      this.builder.moveSlice(slice, slices.timeNs.get(slice), Math.min(endNs, image.endNs));
      this.openObjects.byPosition.delete(position);
    });

    for (const thread of this.definitions.ended.splice(0)) {
      const rows = thread.slices.take();
      for (const slice of thread.latestNs > thread.endNs ? rows : []) {
        if (slices.endNs(slice) <= thread.endNs) continue;
        this.place(slice, thread, slices.timeNs.get(slice), slices.endNs(slice));
        this.openSlices.byPosition.delete(slices.record.get(slice));
      }
    }
  }

  private add(record: Records, thread: RecordedThread): void {
    switch (record.kind) {
      case Kind.Range:
      case Kind.Mark:
        this.addHostSlice(record, thread, NONE, NONE);
        break;
      case Kind.Call:
        this.addHostSlice(record, thread, record.id, opOf(record));
        break;
      case Kind.Op:
      case Kind.Annotation:
        this.addHostSlice(record, thread, NONE, record.id);
        break;
      case Kind.Kernel:
      case Kind.Copy:
      case Kind.Fill:
      case Kind.DeviceMarker:
        this.addDeviceOp(record);
        break;
      case Kind.Counter:
        this.addSample(record, thread.image);
        break;
      case Kind.MemoryObject:
        this.addMemoryObject(record, thread.image);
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
    const endNs = record.kind === Kind.Mark ? startNs : Math.max(startNs, record.endNs);
    const label = this.labelOf(record);
    const slice = this.builder.addSlice(track, label, startNs, endNs - startNs, position, correlation, externalId);
    if (startNs < thread.startNs || endNs > thread.endNs) this.place(slice, thread, startNs, endNs);
    if (thread.endNs !== Number.POSITIVE_INFINITY) return;
    thread.slices.push(slice);
    thread.latestNs = Math.max(thread.latestNs, endNs);
    image.seenNs = Math.max(image.seenNs, record.isOpen ? startNs : endNs);
    if (record.isOpen) this.openSlices.byPosition.set(position, { slice, thread });
  }

  private place(slice: SliceId, thread: RecordedThread, startNs: Nanoseconds, endNs: Nanoseconds): void {
    const { problems, slices } = this.builder.trace;
    const clamp = (timeNs: Nanoseconds) => Math.max(thread.startNs, Math.min(thread.endNs, timeNs));
    this.builder.moveSlice(slice, clamp(startNs), clamp(endNs));
    if (Number.isFinite(clamp(endNs))) thread.image.seenNs = Math.max(thread.image.seenNs, clamp(endNs));
    if ((startNs >= thread.startNs && endNs <= thread.endNs) || this.clamped.has(slice)) return;
    this.clamped.add(slice);
    problems.add('outside-lifetime', { byte: slices.record.get(slice), slice });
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
    const slice = builder.addSlice(builder.trackFor(queue, label), label, startNs, durNs, position, id, opOf(record));
    this.waits.addCommand(slice);
    for (let cell = 0; cell < record.cells; cell++) {
      if (record.argType(cell) === ArgType.Wait) this.waits.addWait(slice, record.argId(cell));
    }
  }

  private addSample({ name, startNs, value, position }: Records, image: Image): void {
    const { builder } = this;
    image.seenNs = Math.max(image.seenNs, startNs);
    if (Number.isFinite(value))
      builder.addSample(builder.counterTrack(image.process, this.definitions.name(name)), startNs, value, position);
    else builder.trace.problems.add('bad-counter-value', { byte: position });
  }

  private addMemoryObject(record: Records, image: Image): void {
    const { builder } = this;
    const { startNs, position } = record;
    const durNs = Math.max(0, Math.min(record.endNs, image.endNs) - startNs);
    const track = builder.processTrack(image.process, 'async', MEMORY_CATEGORY);
    const slice = builder.addSlice(track, this.labelOf(record), startNs, durNs, position, NONE, NONE);
    if (!Number.isFinite(durNs)) this.openObjects.byPosition.set(position, { slice, image });
  }

  private labelOf({ kind, name }: Records): Label {
    return this.labels[kind]?.get(name) ?? this.addLabel(kind, name);
  }

  private addLabel(kind: Kind, name: number): Label {
    const method = kind === Kind.Mark ? 'instantLabel' : kind === Kind.MemoryObject ? 'plainLabel' : 'sliceLabel';
    const label = this.builder[method](CATEGORIES[kind] ?? '', this.definitions.name(name));
    this.labels[kind] = (this.labels[kind] ?? new Map()).set(name, label);
    return label;
  }

  private reportDamage({ position }: Records): void {
    this.builder.trace.problems.add('damaged-record', { byte: position });
  }
}

function opOf(record: Records): number {
  for (let cell = 0; cell < record.cells; cell++) {
    if (record.argType(cell) === ArgType.OpLink) return record.argId(cell);
  }
  return NONE;
}
