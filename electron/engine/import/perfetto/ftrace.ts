// The kernel's events: what programs print to the trace marker, in atrace's words, and the scheduler's switches.
import type { Nanoseconds } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import { ArgSetId, UNFINISHED } from '../../model/tables.ts';
import type { Label } from '../../model/trace.ts';
import type { Channel, Process, SliceTrack, Thread } from '../../model/tracks.ts';
import { ActivityWriter } from '../activity-writer.ts';
import type { TraceBuilder } from '../builder.ts';
import type { Wire } from '../wire.ts';
import { BYTES } from '../wire.ts';
import type { Report } from './packet-decoder.ts';
import { Scheduling } from './scheduling.ts';
import type { Tasks } from './tasks.ts';

const CATEGORY = 'atrace';

/** Fields of an FtraceEvent. */
const [PRINT, SWITCH, WAKEUP, WAKING] = [3, 4, 17, 20];

export class Ftrace {
  /** How many events were of kinds that are not read. */
  others = 0;
  private readonly scheduling = new Scheduling();
  private readonly times: ActivityWriter;
  private timeNs: Nanoseconds = 0;
  private position = 0;

  constructor(
    private readonly builder: TraceBuilder,
    private readonly tasks: Tasks,
    private readonly report: Report,
  ) {
    this.times = new ActivityWriter(builder);
  }

  /** `zero` is the position of the wire's start. */
  addBundle(wire: Wire, at: number, zero: number): void {
    let core = 0;
    for (let end = wire.enter(at), field = wire.next(end); field; field = wire.next(end)) {
      this.position = zero + wire.pos;
      if (field === 1) core = wire.readVarint();
      else if (field === 2) this.addEvent(wire, wire.enterWithin(end), core);
      else if (field === 3 && wire.readBoolean())
        this.report('dropped-records', this.position, `ftrace, on core ${core}`);
      else if (field === 4) this.addCompact(wire, wire.enterWithin(end), core);
    }
  }

  finish(): Generator<undefined> {
    return this.scheduling.write(this.builder, this.tasks);
  }

  private addEvent(wire: Wire, end: number, core: number): void {
    let tid = 0;
    for (let field = wire.next(end); field; field = wire.next(end)) {
      if (field === 1) this.timeNs = this.times.timeOf(BigInt.asIntN(64, wire.readUint64()));
      else if (field === 2) tid = wire.readVarint();
      else if ([PRINT, SWITCH, WAKEUP, WAKING].includes(field)) {
        const values: (string | number)[] = [];
        for (let last = wire.enterWithin(end), part = wire.next(last); part; part = wire.next(last))
          if (part < 8) values[part] = wire.type === BYTES ? wire.readString() : wire.readVarint(true);
        const [name, next] = field === SWITCH ? [values[5], values[6]] : [values[1], values[2]];
        if (field === PRINT) this.print(String(values[2] ?? ''), tid);
        else this.tasks.name(Number(next ?? 0), String(name ?? ''));
        if (field === SWITCH) this.scheduling.addSwitch(this.timeNs, core, Number(next ?? 0), Number(values[4] ?? 0));
        else if (field !== PRINT) this.scheduling.addWaking(this.timeNs, Number(next ?? 0));
      } else if (wire.type === BYTES && !this.others++)
        this.report('undrawn-packet', this.position, 'other ftrace events');
    }
  }

  /** Columns of switches and of wakings. Each time is the difference from the one before. */
  private addCompact(wire: Wire, end: number, core: number): void {
    const [names, columns, times]: [string[], number[][], Record<number, bigint[]>] = [[], [], { 1: [], 7: [] }];
    for (let field = wire.next(end); field; field = wire.next(end)) {
      if (field === 5) names.push(wire.readString());
      else if (field === 1 || field === 7) wire.readRepeated(times[field] ?? [], end, wire.readInt64);
      else if (field < 9) {
        columns[field] ??= [];
        wire.readRepeated(columns[field] ?? [], end, wire.readVarint);
      }
    }
    const timesOf = (deltas: bigint[] = []) => {
      let timeNs = 0;
      return deltas.map((delta, at) => {
        timeNs = at ? timeNs + Number(delta) : this.times.timeOf(delta);
        return timeNs;
      });
    };
    const [, , states = [], nextTids = [], , , nameIndexes = [], , wokenTids = []] = columns;
    for (const [at, timeNs] of timesOf(times[1]).entries()) {
      this.tasks.name(nextTids[at] ?? 0, names[nameIndexes[at] ?? NONE] ?? '');
      this.scheduling.addSwitch(timeNs, core, nextTids[at] ?? 0, states[at] ?? 0);
    }
    for (const [at, timeNs] of timesOf(times[7]).entries()) this.scheduling.addWaking(timeNs, wokenTids[at] ?? 0);
  }

  /** Such as "B|1234|draw" and "E|1234", "C|1234|frames|60", or "S|1234|load|7" for the start of an async slice. */
  private print(text: string, tid: number): void {
    const { builder, tasks } = this;
    const [, phase, digits, rest = ''] = /^([A-Z])(?:\|(\d+)(?:\|(.*?))?)?\n*\0*$/s.exec(text) ?? [];
    const pid = digits === undefined ? undefined : Number(digits);
    const thread = tasks.thread(tid, pid);
    builder.source.eventCount++;
    if (phase === 'B') {
      const label = builder.sliceLabel(CATEGORY, rest);
      this.begin(builder.trackFor(thread, label), label, builder.channel(thread), 0);
    } else if (phase === 'E') this.end(builder.channel(thread), thread.process, 0);
    else this.printOther(phase, rest, text, thread, pid === undefined ? thread.process : tasks.process(pid));
  }

  private printOther(phase: string | undefined, rest: string, text: string, thread: Thread, process: Process): void {
    const { builder, timeNs, position } = this;
    const [first = '', second = ''] = rest.split('|');
    const [untilLast, last] = [rest.slice(0, rest.lastIndexOf('|')), rest.slice(rest.lastIndexOf('|') + 1)];
    if (phase === 'C' && Number.isFinite(Number.parseFloat(second)))
      builder.addSample(builder.counterTrack(process, first), timeNs, Number.parseFloat(second), position);
    else if (phase === 'C') this.report('bad-counter-value', position);
    else if (phase && 'SFGH'.includes(phase)) {
      // With "G" and "H", the name of a track comes first.
      const title = 'GH'.includes(phase) ? first : CATEGORY;
      const [channel, id] = [
        builder.channel(`${CATEGORY} ${process.id} ${'GH'.includes(phase) ? first : untilLast}`),
        builder.wordId(last),
      ];
      const name = phase === 'G' ? untilLast.slice(first.length + 1) : untilLast;
      if ('SG'.includes(phase))
        this.begin(builder.processTrack(process, 'async', title), builder.plainLabel(title, name), channel, id);
      else this.end(channel, process, id);
    } else {
      const label = builder.instantLabel(
        CATEGORY,
        phase === 'I' ? rest : phase === 'N' ? rest.slice(first.length + 1) : text.trimEnd(),
      );
      this.begin(builder.trackFor(thread, label), label);
    }
  }

  /** Without a channel, it is an instant. */
  private begin(track: SliceTrack, label: Label, channel?: Channel, id = 0): void {
    const { builder } = this;
    const slice = builder.addSlice(track, label, this.timeNs, channel ? UNFINISHED : 0, this.position, NONE, NONE);
    builder.trace.slices.argSet.set(slice, ArgSetId.Empty);
    if (channel) builder.awaitEnd(channel, slice, id);
  }

  private end(channel: Channel, process: Process, id: number): void {
    const { builder } = this;
    builder.trace.ends.argSet.set(
      builder.addEnd(channel, process, builder.plainLabel('', ''), this.timeNs, this.position, id),
      ArgSetId.Empty,
    );
  }
}
