import { isApiCall, Role } from '../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../protocol/units.ts';
import { type ArgsReader, argJson } from '../import/args-reader.ts';
import { itemAt, NONE } from '../model/columns.ts';
import { SliceBits } from '../model/slice-bits.ts';
import { positionOf, type Source } from '../model/source.ts';
import { ArgSetId, FlowFlag, type LinkId, UNFINISHED } from '../model/tables.ts';
import type { Trace } from '../model/trace.ts';
import type { Process, Thread } from '../model/tracks.ts';
import { pointsAtEnd } from '../query/flows.ts';
import { isDeviceWork, launchOf } from '../query/links.ts';
import { type EventPart, idText, metadata, microseconds, partOf, text } from './event-text.ts';
import type { Subset } from './subset.ts';

const EVENTS_AT_A_TIME = 2048;

/** Tools for PyTorch's traces know API calls by this category, whatever the runtime. */
const CALL_CATEGORY = 'cuda_runtime';

const inProcess = ({ pid }: Process) => `"pid":${idText(pid || '0')},"tid":${idText(pid || '0')}`;
const onThread = ({ process, tid }: Thread) => `"pid":${idText(process.pid)},"tid":${idText(tid)}`;

/** Those that stand for words come after all the others. */
const idNumber = (id: LinkId) => (id >= 0 ? id : 2 ** 31 - id);

/** The events of a source that is not Chrome JSON, in PyTorch's convention. Times count from `baseNs`. */
export class TableEvents {
  /** The flow points that have been written with their slices. */
  private readonly writtenPoints = new Set<number>();
  private readonly launches = new SliceBits();
  private readonly flowCategories: string[];

  constructor(
    private readonly trace: Trace,
    private readonly source: Source,
    private readonly baseNs: Nanoseconds,
    private readonly subset?: Subset,
  ) {
    this.flowCategories = [...source.flowScopes.keys()].map((scope) => scope.replace(/^global /, ''));
  }

  async *parts(readArgs?: ArgsReader): AsyncGenerator<EventPart> {
    const { trace, source } = this;
    const { from, to } = trace.rowsOf(source, 'slices');
    let events = [...this.names()];
    for (let slice = from; slice < to; slice++) {
      const record = trace.slices.record.get(slice);
      if (!this.isKept(record) || trace.trackOf(slice).kind === 'samples') continue;
      const hasArgs = trace.slices.argSet.get(slice) !== ArgSetId.Empty;
      const args = new Map(hasArgs ? await readArgs?.(positionOf(record), trace.endPositionOf(slice)) : []);
      const id = trace.slices.correlation.get(slice);
      const own = args.get('correlation');
      if (id !== NONE) args.set('correlation', BigInt(idNumber(id)));
      if (id !== NONE && own !== undefined && String(own) !== String(idNumber(id)))
        args.set('original correlation', own);
      const externalId = trace.slices.externalId.get(slice);
      if (externalId >= 0 && !args.has('External id')) args.set('External id', externalId);
      events.push(
        ...this.sliceEvents(slice, Array.from(args, ([key, value]) => `${text(key)}:${argJson(value)}`).join(',')),
      );
      if (events.length < EVENTS_AT_A_TIME) continue;
      yield partOf(events, (slice - from) / (to - from));
      events = [];
    }
    for (const more of [this.samples(), this.flows(), this.lifetimes()]) {
      for (const event of more) {
        if (events.push(event) < EVENTS_AT_A_TIME) continue;
        yield partOf(events, 1);
        events = [];
      }
    }
    yield partOf(events, 1);
  }

  private isKept(record: number): boolean {
    return this.subset?.kept.has(record) ?? true;
  }

  private at(timeNs: Nanoseconds): string {
    return Number.isFinite(timeNs) ? `,"ts":${microseconds(timeNs - this.baseNs)}` : '';
  }

  private *names(): Generator<string> {
    for (const process of this.trace.processes.filter(({ source }) => source === this.source)) {
      const place = inProcess(process);
      if (process.name) yield metadata('process_name', place, `"name":${text(process.name)}`);
      if (process.sortIndex) yield metadata('process_sort_index', place, `"sort_index":${process.sortIndex}`);
      for (const label of process.labels) yield metadata('process_labels', place, `"labels":${text(label)}`);
      for (const thread of process.threads.values()) {
        if (thread.name) yield metadata('thread_name', onThread(thread), `"name":${text(thread.name)}`);
        yield metadata('thread_sort_index', onThread(thread), `"sort_index":${thread.sortIndex ?? 0}`);
      }
    }
  }

  private sliceEvents(slice: SliceId, args: string): string[] {
    const { trace } = this;
    const { slices } = trace;
    const { name, category, role, isRedundant } = trace.labelOf(slice);
    const { owner, process, kind } = trace.trackOf(slice);
    const [startNs, durNs] = [slices.timeNs.get(slice), slices.durNs.get(slice)];
    const isCall = isApiCall(role) && category !== 'cuda_driver' && !isRedundant;
    const label = `"cat":${text(isCall ? CALL_CATEGORY : category)},"name":${text(name)}`;
    const rest = `${this.at(startNs)}${args && `,"args":{${args}}`}`;
    if (kind === 'instants')
      return [`{"ph":"i","s":"${process.pid ? 'p' : 'g'}",${label},${inProcess(process)}${rest}}`];
    if (typeof owner === 'string') {
      const shared = `${label},${inProcess(process)},"id":${slice}`;
      if (role === Role.Instant) return [`{"ph":"n",${shared}${rest}}`];
      return [
        `{"ph":"b",${shared}${rest}}`,
        ...(Number.isFinite(startNs + durNs) ? [`{"ph":"e",${shared}${this.at(startNs + durNs)}}`] : []),
      ];
    }

    const ending = this.endingEvents(slice, owner, label);
    const isBegin = durNs === UNFINISHED || ending.length > 0;
    const length = role === Role.Instant ? '"i","s":"t"' : isBegin ? '"B"' : `"X","dur":${microseconds(durNs)}`;
    const events = [`{"ph":${length},${label},${onThread(owner)}${rest}}`, ...ending];
    const id = slices.correlation.get(slice);
    const launch = isDeviceWork(role) && id !== NONE ? launchOf(trace, slice) : NONE;
    if (launch === NONE || !this.isKept(slices.record.get(launch))) return events;
    const caller = trace.trackOf(launch).owner as Thread;
    // Perfetto takes an id for one arrow, so a launch's further operations get ids of their own.
    const flowId = this.launches.has(launch) ? 2 ** 32 + slice : id;
    this.launches.add(launch);
    return [
      ...events,
      this.flow('ac2g', flowId, '"s"', caller, slices.timeNs.get(launch)),
      this.flow('ac2g', flowId, '"f","bp":"e"', owner, startNs),
    ];
  }

  /** The flows of a slice's end event, and then an `E`. After an `X`, they would go to a slice that starts at that time. */
  private endingEvents(slice: SliceId, thread: Thread, label: string): string[] {
    const { trace } = this;
    if (trace.endPositionOf(slice) === undefined) return [];
    const points = pointsAtEnd(trace, slice).filter((point) => trace.flows.has(point, FlowFlag.BindsEnded));
    if (!points.length) return [];
    for (const point of points) this.writtenPoints.add(point);
    const end = `{"ph":"E",${label},${onThread(thread)}${this.at(trace.slices.endNs(slice))}}`;
    return [...points.map((point) => this.flowPoint(point, thread)), end];
  }

  private flow(category: string, id: LinkId, phase: string, thread: Thread, timeNs: Nanoseconds): string {
    return `{"ph":${phase},"cat":${text(category)},"name":${text(category)},"id":${idNumber(id)},${onThread(thread)}${this.at(timeNs)}}`;
  }

  private *samples(): Generator<string> {
    const { timeNs, value, record } = this.trace.samples;
    for (const { kind, owner, process, order } of this.trace.tracks) {
      for (const sample of kind === 'counter' && process.source === this.source ? order.allRows() : []) {
        if (!this.isKept(record.get(sample))) continue;
        yield `{"ph":"C","name":${text(owner)},${inProcess(process)}${this.at(timeNs.get(sample))},"args":{"value":${value.get(sample)}}}`;
      }
    }
  }

  private *flows(): Generator<string> {
    const { flows, threads } = this.trace;
    for (const thread of threads) {
      for (const point of thread.process.source === this.source ? thread.flowPoints.allRows() : [])
        if (this.isKept(flows.record.get(point)) && !this.writtenPoints.has(point)) yield this.flowPoint(point, thread);
    }
  }

  private flowPoint(point: number, thread: Thread): string {
    const { flows } = this.trace;
    const [leaves, arrives] = [flows.has(point, FlowFlag.Leaves), flows.has(point, FlowFlag.Arrives)];
    const phase = !arrives ? '"s"' : leaves ? '"t"' : flows.has(point, FlowFlag.BindsNext) ? '"f"' : '"f","bp":"e"';
    const category = itemAt(this.flowCategories, flows.scope(point));
    return this.flow(category, flows.id.get(point), phase, thread, flows.timeNs.get(point));
  }

  private *lifetimes(): Generator<string> {
    for (const thread of this.subset?.threads ?? this.trace.threads) {
      if (thread.process.source !== this.source || !thread.life || !Number.isFinite(thread.life.endNs)) continue;
      const { startNs, endNs, systemId, index, sequence, handle } = thread.life;
      const times = `"start":${microseconds(startNs - this.baseNs)},"end":${microseconds(endNs - this.baseNs)}`;
      const ids = `"system id":${systemId},"index":${index},"sequence":${sequence},"handle":${text(handle)}`;
      yield metadata('thread_lifetime', onThread(thread), `${times},${ids}`);
    }
  }
}
