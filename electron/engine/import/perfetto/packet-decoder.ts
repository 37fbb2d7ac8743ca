import { formatCount } from '../../../protocol/units.ts';
import type { ProblemKind } from '../../model/problems.ts';
import { RecordSet } from '../../model/record-set.ts';
import type { TraceBuilder } from '../builder.ts';
import { remember } from '../remember.ts';
import type { Wire } from '../wire.ts';
import { isSequenceClock, readSnapshot, type SharedClocks } from './clocks.ts';
import { EventWriter, NEEDED_ARGS } from './event-writer.ts';
import { Ftrace } from './ftrace.ts';
import type { Interned } from './interned.ts';
import type { Packet } from './packet.ts';
import { PerfSamples } from './perf-samples.ts';
import { Sequence } from './sequence.ts';
import type { Tasks } from './tasks.ts';
import { EventType, TrackEvent } from './track-event.ts';
import type { Tracks } from './tracks.ts';

const MONOTONIC = 3;

/** By their field in a TracePacket. */
const OTHER_KINDS = new Map([
  [5, 'Chrome event bundle'],
  [7, 'system statistics'],
  [9, 'process statistics'],
  [37, 'heap profile'],
  [38, 'battery'],
  [39, 'Android log'],
  [40, 'power rails'],
  [43, 'legacy process descriptor'],
  [44, 'legacy thread descriptor'],
  [52, 'GPU counters'],
  [53, 'GPU render stages'],
  [54, 'stack samples'],
  [73, 'memory snapshot'],
  [76, 'frame timeline'],
  [95, 'ETW'],
]);

export type Report = (kind: ProblemKind, position: number, detail?: string) => void;

/** Follows each sequence's state through the packets, in the file's order, and passes their events on. */
export class PacketDecoder {
  private readonly sequences = new Map<number, Sequence>();
  /** For each sequence, every table of strings that it has had. */
  readonly histories = new Map<number, Interned[]>();
  /** The positions of the end events that have args. */
  readonly endsWithArgs = new RecordSet();
  /** How many packets of each kind were passed over. */
  readonly undrawn: Record<string, number> = {};
  private readonly events: EventWriter;
  private readonly ftrace: Ftrace;
  private readonly samples: PerfSamples;
  private session = 0;
  private lostChunks = 0;
  /** The clock of the first event, or 0 if that can be put on the trace's. */
  private firstClock: number | undefined;

  constructor(
    private readonly builder: TraceBuilder,
    private readonly tracks: Tracks,
    tasks: Tasks,
    private readonly clocks: SharedClocks,
    private readonly report: Report,
  ) {
    this.events = new EventWriter(builder, tracks, report);
    this.ftrace = new Ftrace(builder, tasks, report);
    this.samples = new PerfSamples(builder, tasks);
  }

  /** Writes what had to be put in order first. It yields now and then. */
  *finish(): Generator<undefined> {
    yield* this.ftrace.finish();
    yield* this.samples.collector.write();
    if (this.ftrace.others) this.undrawn['other ftrace events'] = this.ftrace.others;
  }

  add(packet: Packet, wire: Wire, position: number): void {
    if (packet.startsSession) {
      this.tracks.startSession(++this.session);
      this.lostChunks = 0;
    }
    const sequence = remember(this.sequences, packet.sequenceId, () => {
      const made = new Sequence(this.clocks);
      this.histories.set(packet.sequenceId, made.history);
      return made;
    });
    // The service says of every sequence's first packet that others may have been lost before it.
    if (packet.followsLoss && !packet.startsSequence && sequence.session === this.session) {
      this.report('dropped-records', position);
      sequence.forgetIncrementalClocks();
    }
    sequence.session = this.session;
    if (packet.clearsState) sequence.clear(position);
    if (packet.defaultsAt) sequence.readDefaults(wire, packet.defaultsAt);
    if (packet.snapshotAt) sequence.addSnapshot(readSnapshot(wire, packet.snapshotAt));
    const traceNs = sequence.timeOf(packet, wire);
    for (const at of packet.internedAt ?? []) sequence.interned.add(wire, at);

    if (packet.eventAt) this.addEvent(packet, wire, sequence, traceNs, position);
    else if (packet.ftraceAt) this.ftrace.addBundle(wire, packet.ftraceAt, position - packet.at);
    else if (packet.sampleAt) this.samples.add(wire, packet.sampleAt, sequence.interned, traceNs, position);
    else if (packet.statisticsAt) this.addStatistics(wire, packet.statisticsAt, position);
    else if (packet.otherField)
      this.passOver(OTHER_KINDS.get(packet.otherField) ?? `field ${packet.otherField}`, position);
  }

  private addEvent(packet: Packet, wire: Wire, sequence: Sequence, ns: bigint | undefined, position: number): void {
    const event = new TrackEvent().read(wire, packet.eventAt, sequence.interned, NEEDED_ARGS);
    if ((!event.type && !event.legacy?.isFlow) || event.type > EventType.Counter) {
      this.passOver('track events of other types', position);
      return;
    }
    this.builder.source.eventCount++;
    const isLegacy = ns === undefined && event.legacyNs !== undefined;
    this.checkClock(isLegacy ? MONOTONIC : sequence.clockOf(packet), position);
    // rocprof-sys notes the time on every end, which is not worth a second read.
    if (event.type === EventType.End && event.argCount > Number(event.args?.has('end_ns') ?? 0))
      this.endsWithArgs.add(position);
    this.events.add(
      event,
      sequence,
      ns ?? (event.legacyNs && this.clocks.toTraceNs(MONOTONIC, event.legacyNs)),
      position,
    );
  }

  /** A clock without a snapshot does no harm while it is the only one. */
  private checkClock(id: number, position: number): void {
    if (isSequenceClock(id)) return;
    const clock = this.clocks.knows(id) ? 0 : id;
    this.firstClock ??= clock;
    if (clock !== this.firstClock) this.report('lost-definition', position, `clock ${clock || this.firstClock}`);
  }

  /** A full buffer drops the end of the trace or overwrites its start, and no packet says so. The totals only grow. */
  private addStatistics(wire: Wire, at: number, position: number): void {
    let chunks = 0;
    for (let end = wire.enter(at), field = wire.next(end); field; field = wire.next(end)) {
      if (field !== 1) continue;
      for (let last = wire.enterWithin(end), figure = wire.next(last); figure; figure = wire.next(last))
        if (figure === 3 || figure === 18) chunks += wire.readVarint();
    }
    if (chunks && !this.lostChunks)
      this.report('dropped-records', position, `the buffer lost ${formatCount(chunks)} chunks`);
    this.lostChunks = chunks;
  }

  private passOver(kind: string, position: number): void {
    this.undrawn[kind] = (this.undrawn[kind] ?? 0) + 1;
    this.report('undrawn-packet', position, kind);
  }
}
