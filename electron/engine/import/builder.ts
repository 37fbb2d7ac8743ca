import { isDeviceOp, Role } from '../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../protocol/units.ts';
import type { Classification } from '../dialects/dialect.ts';
import { classify } from '../dialects/registry.ts';
import { type LinkId, Pairing, UNFINISHED } from '../model/tables.ts';
import { TimeOrder } from '../model/time-order.ts';
import { Label, Trace } from '../model/trace.ts';
import { Channel, CounterTrack, Process, SliceTrack, Thread } from '../model/tracks.ts';

const INSTANT: Classification = { role: Role.Instant, level: -100 };

type LabelsByCategory = Map<string, Map<string, Label>>;

/**
 * What importers decode into, in any order. Rows wait in their tracks until the pipeline takes them as a batch.
 * A time is an offset from the trace's origin, AT_ZERO or UNTIMED; a record is the event's place in its source.
 */
export class TraceBuilder {
  readonly trace = new Trace();
  private readonly processes = new Map<string, Process>();
  private readonly sliceLabels: LabelsByCategory = new Map();
  private readonly plainLabels: LabelsByCategory = new Map();
  private readonly instantLabels: LabelsByCategory = new Map();
  private readonly channels = new Map<Thread | string, Channel>();
  private readonly wordIds = new Map<string, LinkId>();
  private readonly flowScopes = new Map<string, number>();

  process(pid: string): Process {
    return remember(this.processes, pid, () => append(this.trace.processes, (id) => new Process(id, pid)));
  }

  thread(pid: string, tid: string): Thread {
    const process = this.process(pid);
    const { threads, flows } = this.trace;
    return remember(process.threads, tid, () =>
      append(threads, (id) => new Thread(id, process, tid, new TimeOrder(flows))),
    );
  }

  /** With the role that its dialect gives it. */
  sliceLabel(category: string, name: string): Label {
    return this.label(this.sliceLabels, category, name, classify);
  }

  /** For a slice that runs on no thread or stream, and so is neither host nor device work. */
  plainLabel(category: string, name: string): Label {
    return this.label(this.plainLabels, category, name, () => ({ role: Role.Other }));
  }

  instantLabel(category: string, name: string): Label {
    return this.label(this.instantLabels, category, name, () => INSTANT);
  }

  /** For an id that is not a number from 0 to 2^31 - 1. */
  wordId(text: string): LinkId {
    return remember(this.wordIds, text, () => -2 - this.wordIds.size);
  }

  flowScope(name: string): number {
    return remember(this.flowScopes, name, () => this.flowScopes.size);
  }

  channel(key: Thread | string): Channel {
    const { channels, slices, ends } = this.trace;
    return remember(this.channels, key, () => append(channels, () => new Channel(slices, ends)));
  }

  /** Work on a stream is kept apart from the rows that only describe it. */
  trackFor(thread: Thread, { role }: Label): SliceTrack {
    if (isDeviceOp(role)) return thread.tracks.stream ?? this.trace.threadTrack(thread, 'stream');
    if (role === Role.DeviceWait) return this.trace.threadTrack(thread, 'waits');
    if (role === Role.Derived) return this.trace.threadTrack(thread, 'derived');
    return thread.tracks.thread ?? this.trace.threadTrack(thread, 'thread');
  }

  processTrack(process: Process, kind: 'async' | 'instants', title: string): SliceTrack {
    return remember(process.tracks, `${kind} ${title}`, () =>
      this.trace.addTrack((id) => new SliceTrack(id, kind, process, title, this.trace.slices)),
    ) as SliceTrack;
  }

  counterTrack(process: Process, title: string): CounterTrack {
    return remember(process.tracks, `counter ${title}`, () =>
      this.trace.addTrack((id) => new CounterTrack(id, process, title, this.trace.samples)),
    ) as CounterTrack;
  }

  addSlice(
    track: SliceTrack,
    label: Label,
    startNs: Nanoseconds,
    durNs: Nanoseconds,
    record: number,
    correlation: LinkId,
    externalId: LinkId,
  ): SliceId {
    const slice = this.trace.slices.append(startNs, durNs, record, label.id, track.id, correlation, externalId);
    if (label.role === Role.Instant) this.trace.instantCount++;
    this.enqueue(track.order, slice, startNs);
    return slice;
  }

  /** Makes a slice wait for an end event with the same async id. Those of a thread all have the id 0. */
  awaitEnd(channel: Channel, slice: SliceId, asyncId: LinkId): void {
    const { slices } = this.trace;
    slices.durNs.set(slice, UNFINISHED);
    slices.pairing.set(slice, Pairing.Open);
    if (asyncId) slices.asyncId.set(slice, asyncId);
    this.enqueue(channel.begins, slice, slices.timeNs.get(slice));
  }

  addEnd(channel: Channel, process: Process, label: Label, timeNs: Nanoseconds, record: number, asyncId: LinkId): void {
    this.enqueue(channel.ends, this.trace.ends.append(timeNs, record, label.id, process.id, asyncId), timeNs);
  }

  addSample(track: CounterTrack, timeNs: Nanoseconds, value: number, record: number): void {
    this.enqueue(track.order, this.trace.samples.append(timeNs, record, value), timeNs);
  }

  addFlowPoint(thread: Thread, scope: number, id: LinkId, flags: number, timeNs: Nanoseconds, record: number): void {
    this.enqueue(thread.flowPoints, this.trace.flows.append(timeNs, record, thread.id, scope, id, flags), timeNs);
  }

  private enqueue(order: TimeOrder, row: number, timeNs: Nanoseconds): void {
    if (Number.isFinite(timeNs)) order.arrived.push(row);
    else this.trace.unaligned.push({ order, row });
  }

  private label(
    known: LabelsByCategory,
    category: string,
    name: string,
    classifier: (category: string, name: string) => Classification,
  ): Label {
    const byName = remember(known, category, () => new Map<string, Label>());
    return remember(byName, name, () => {
      const { role, level = 0 } = classifier(category, name);
      return append(this.trace.labels, (id) => new Label(id, category, name, role, level));
    });
  }
}

function remember<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

function append<Item>(items: Item[], make: (id: number) => Item): Item {
  const item = make(items.length);
  items.push(item);
  return item;
}
