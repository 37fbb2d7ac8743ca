import { isDeviceOp, Role } from '../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../protocol/units.ts';
import type { Classification } from '../dialects/dialect.ts';
import { classifierFor, classify, RELATERS } from '../dialects/registry.ts';
import { itemAt, NONE } from '../model/columns.ts';
import type { TimedColumns } from '../model/declare-table.ts';
import { labelTable } from '../model/derived.ts';
import { isNear } from '../model/distant-times.ts';
import type { ProblemLog } from '../model/problems.ts';
import { newIndexes, type Source } from '../model/source.ts';
import { type LinkId, Pairing, UNFINISHED } from '../model/tables.ts';
import { TimeOrder } from '../model/time-order.ts';
import { type Label, Trace } from '../model/trace.ts';
import { Channel, CounterTrack, Process, SliceTrack, Thread } from '../model/tracks.ts';
import { Labels } from './labels.ts';
import { append, remember } from './remember.ts';

const INSTANT: Classification = { role: Role.Instant, level: -100 };

export interface SliceColumns
  extends TimedColumns,
    Record<'thread' | 'label' | 'correlation' | 'externalId', Int32Array> {
  durNs: Float64Array;
}

export interface FlowColumns extends TimedColumns, Record<'thread' | 'id' | 'kind', Int32Array> {}

/**
 * What an importer decodes one source into, in any order. Rows wait in their tracks until the pipeline takes them as
 * a batch. A time is an offset from the source's origin, AT_ZERO or UNTIMED. A position is the event's place in the
 * source, below 2^40 and at least 8 from any other's: it breaks ties, and finds the args again.
 */
export class TraceBuilder {
  /** Asked as the source is read. While it gives false, args stay in the source. */
  wantsArgSets = () => true;
  private readonly processes = new Map<string, Process>();
  private readonly channels = new Map<Thread | string, Channel>();
  private readonly wordIds = new Map<string, LinkId>();
  private lastWordId = -1;

  readonly trace = new Trace();
  readonly source: Source;
  private readonly labels = new Labels(this.trace);

  constructor(name: string, format: string, rank?: number) {
    this.source = this.trace.addSource(name, format, rank);
  }

  get problems(): ProblemLog {
    return this.source.problems;
  }

  process(pid: string): Process {
    return remember(this.processes, pid, () => append(this.trace.processes, (id) => new Process(id, this.source, pid)));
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
    return this.labels.find('slice', category, name, classify);
  }

  /** The same, for an importer that asks for each name once. */
  newSliceLabel(category: string, name: string): Label {
    return this.labels.add(category, name, classify(category, name));
  }

  /** For a slice that runs on no thread or stream, and so is neither host nor device work. */
  plainLabel(category: string, name: string): Label {
    return this.labels.find('plain', category, name, () => ({ role: Role.Other }));
  }

  instantLabel(category: string, name: string): Label {
    return this.labels.find('instant', category, name, () => INSTANT);
  }

  /** For a role that the category and the name alone do not tell. */
  labelAs(category: string, name: string, classification: Classification): Label {
    return this.labels.find(JSON.stringify(classification), category, name, () => classification);
  }

  /** For an id that is not a number from 0 to 2^31 - 1. With a `count`, it is the lowest of so many. */
  wordId(text: string, count = 1): LinkId {
    return remember(this.wordIds, text, () => {
      this.lastWordId -= count;
      return this.lastWordId;
    });
  }

  flowScope(name: string): number {
    return remember(this.source.flowScopes, name, () => this.source.flowScopes.size);
  }

  channel(key: Thread | string): Channel {
    const { slices, ends } = this.trace;
    return remember(this.channels, key, () => append(this.source.channels, () => new Channel(slices, ends)));
  }

  /** Work on a stream is kept apart from the rows that only describe it. */
  trackFor(thread: Thread, { role, isRedundant }: Label): SliceTrack {
    if (isRedundant) this.expectRedundant(this.trace.threadTrack(thread, 'thread'));
    if (isDeviceOp(role)) return thread.tracks.stream ?? this.trace.threadTrack(thread, 'stream');
    if (role === Role.DeviceWait) return this.trace.threadTrack(thread, 'waits');
    if (role === Role.ThreadState) return this.trace.threadTrack(thread, 'states');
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
    position: number,
    correlation: LinkId,
    externalId: LinkId,
  ): SliceId {
    const { slices } = this.trace;
    const slice = slices.append(startNs, position);
    slices.durNs.set(slice, isNear(durNs) ? durNs : UNFINISHED);
    slices.label.set(slice, label.id);
    slices.track.set(slice, track.id);
    slices.parent.set(slice, NONE);
    slices.correlation.set(slice, correlation);
    slices.externalId.set(slice, externalId);
    if (label.role === Role.Instant) this.source.instantCount++;
    this.enqueue(track.order, slice, startNs);
    return slice;
  }

  /** Gives a slice other times. Its start may not pass another's on its track, unless that one moves too. */
  moveSlice(slice: SliceId, startNs: Nanoseconds, endNs: Nanoseconds): void {
    const { slices, settled } = this.trace;
    const [oldStartNs, oldEndNs] = [slices.timeNs.get(slice), slices.endNs(slice)];
    slices.timeNs.set(slice, startNs);
    slices.durNs.set(slice, isNear(endNs - startNs) ? Math.max(0, endNs - startNs) : UNFINISHED);
    if (slice < settled.slices)
      this.trace.trackOf(slice).order.markStale(Math.min(startNs, oldStartNs), Math.max(endNs, oldEndNs));
  }

  /** Many slices of threads and streams at once, with positions as `record`. It overwrites the `thread` column, and gives the first. */
  addSlices(columns: SliceColumns): SliceId {
    const { slices } = this.trace;
    const first = slices.appendAll(columns);
    for (const name of ['label', 'correlation', 'externalId'] as const) slices[name].setAll(first, columns[name]);
    slices.durNs.setAll(first, columns.durNs);
    this.assignTracks(first, columns.thread, columns.label, columns.timeNs);
    slices.track.setAll(first, columns.thread);
    slices.parent.setAll(first, columns.thread.fill(NONE));
    return first;
  }

  /** Makes a slice wait for an end event with the same async id. Those of a thread all have the id 0. */
  awaitEnd(channel: Channel, slice: SliceId, asyncId: LinkId): void {
    const { slices } = this.trace;
    slices.durNs.set(slice, UNFINISHED);
    slices.pairing.set(slice, Pairing.Open);
    if (asyncId) slices.asyncId.set(slice, asyncId);
    this.enqueue(channel.begins, slice, slices.timeNs.get(slice));
  }

  addEnd(
    channel: Channel,
    process: Process,
    label: Label,
    timeNs: Nanoseconds,
    position: number,
    asyncId: LinkId,
  ): number {
    const { ends } = this.trace;
    const end = ends.append(timeNs, position);
    ends.label.set(end, label.id);
    ends.process.set(end, process.id);
    if (asyncId) ends.asyncId.set(end, asyncId);
    this.enqueue(channel.ends, end, timeNs);
    return end;
  }

  addSample(track: CounterTrack, timeNs: Nanoseconds, value: number, position: number): void {
    const sample = this.trace.samples.append(timeNs, position);
    this.trace.samples.value.set(sample, value);
    this.enqueue(track.order, sample, timeNs);
  }

  addFlowPoint(thread: Thread, kind: number, id: LinkId, timeNs: Nanoseconds, position: number): void {
    const { flows } = this.trace;
    const point = flows.append(timeNs, position);
    flows.thread.set(point, thread.id);
    flows.id.set(point, id);
    flows.kind.set(point, kind);
    this.enqueue(thread.flowPoints, point, timeNs);
  }

  addFlowPoints(columns: FlowColumns): void {
    const { flows } = this.trace;
    const first = flows.appendAll(columns);
    for (const name of ['thread', 'id', 'kind'] as const) flows[name].setAll(first, columns[name]);
    this.enqueueFlowPoints(first, columns.thread, columns.timeNs);
  }

  /**
   * Once all is read, gives roles to the slices that have none, where a dialect knows their process by its name.
   * That name can come after them.
   */
  classifyByProcess(): void {
    const { slices, tables } = this.trace;
    for (const process of this.processes.values()) {
      const classifier = classifierFor(process);
      for (const thread of classifier ? process.threads.values() : []) {
        const known = new Map<number, Label>();
        const relabel = (old: Label, hasId: boolean) => {
          const found = old.role === Role.Other && classifier?.(old.category, old.name, thread.name, hasId);
          return found ? this.labelAs(old.category, old.name, found) : old;
        };
        // What repeats another is judged anew too, since that depends on the role.
        const { thread: own, duplicates } = thread.tracks;
        for (const slice of [own, duplicates].flatMap((track) => Array.from(track?.takeAll() ?? []))) {
          const old = this.trace.labelOf(slice);
          const hasId = slices.correlation.get(slice) !== NONE;
          const label = remember(known, 2 * old.id + Number(hasId), () => relabel(old, hasId));
          const track = this.trackFor(thread, label);
          slices.label.set(slice, label.id);
          slices.track.set(slice, track.id);
          slices.parent.set(slice, NONE);
          track.order.arrived.push(slice);
        }
        if (!thread.tracks.thread?.order.arrived.length && !thread.life) thread.tracks.thread = undefined;
      }
    }
    // An index that was used during the load has filed slices under their old roles.
    this.source.indexes = newIndexes(tables);
    this.source.callsWithUsedIds.take();
    for (const relate of RELATERS) {
      const runs = new Map<string, Process[]>();
      for (const process of this.processes.values()) remember(runs, process.run, () => []).push(process);
      for (const run of runs.values()) relate(run, this.trace);
    }
    this.source.hasManyRuns = [...this.processes.values()].some(({ formerly }) => formerly);
  }

  private expectRedundant(track: SliceTrack): void {
    const { trace } = this;
    track.isRedundant ??= (slice) => trace.labelOf(slice).isRedundant;
  }

  /** Replaces each thread's id by that of the slice's track. Rows mostly come in long runs that share one. */
  private assignTracks(first: SliceId, threadIds: Int32Array, labelIds: Int32Array, times: Float64Array): void {
    const { threads, labels } = this.trace;
    const kinds = trackKindsOf(this.trace);
    for (let from = 0, to = 0; from < threadIds.length; from = to) {
      const track = this.trackFor(itemAt(threads, threadIds[from] ?? 0), itemAt(labels, labelIds[from] ?? 0));
      to = endOfRun(threadIds, labelIds, kinds, times, from);
      threadIds.fill(track.id, from, to);
      this.enqueueRun(track.order, first + from, to - from, times[from] ?? 0);
    }
  }

  private enqueueFlowPoints(first: number, threadIds: Int32Array, times: Float64Array): void {
    const alike = new Uint8Array(this.trace.threads.length);
    for (let from = 0, to = 0; from < threadIds.length; from = to) {
      const { flowPoints } = itemAt(this.trace.threads, threadIds[from] ?? 0);
      to = endOfRun(threadIds, threadIds, alike, times, from);
      this.enqueueRun(flowPoints, first + from, to - from, times[from] ?? 0);
    }
  }

  private enqueueRun(order: TimeOrder, first: number, count: number, firstNs: Nanoseconds): void {
    this.enqueue(order, first, firstNs);
    order.arrived.pushRange(first + 1, count - 1);
    this.source.nearTimeCount += count - 1;
  }

  private enqueue(order: TimeOrder, row: number, timeNs: Nanoseconds): void {
    if (this.countTime(timeNs)) order.arrived.push(row);
    else this.trace.unaligned.push({ order, row });
  }

  /** Counts a time as near the origin or distant from it, and returns whether it is near. */
  private countTime(timeNs: Nanoseconds): boolean {
    const { source } = this;
    if (isNear(timeNs)) source.nearTimeCount++;
    else if (Number.isFinite(timeNs) && timeNs !== source.distantTimesNs.at(-1)) source.distantTimesNs.push(timeNs);
    return isNear(timeNs);
  }
}

/** Equal for labels that `trackFor` treats alike. */
const trackKindsOf = labelTable(({ role, isRedundant }) =>
  isRedundant
    ? 4
    : role === Role.ThreadState
      ? 5
      : isDeviceOp(role)
        ? 3
        : role === Role.DeviceWait
          ? 2
          : Number(role === Role.Derived),
);

/** Rows of a run have one thread and one kind of label. A row without a near time is a run of its own. */
function endOfRun(
  threads: Int32Array,
  labels: Int32Array,
  kinds: Uint8Array,
  times: Float64Array,
  from: number,
): number {
  const thread = threads[from];
  const kind = kinds[labels[from] ?? 0];
  let row = from;
  while (row < threads.length && threads[row] === thread && kinds[labels[row] ?? 0] === kind && isNear(times[row] ?? 0))
    row++;
  return row > from ? row : from + 1;
}
