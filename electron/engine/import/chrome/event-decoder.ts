import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { AT_ZERO, FlowFlag, type LinkId, UNFINISHED, UNTIMED } from '../../model/tables.ts';
import type { Label } from '../../model/trace.ts';
import { type Channel, GLOBAL_PID, type SliceTrack, type Thread } from '../../model/tracks.ts';
import type { TraceBuilder } from '../builder.ts';
import { Lookup } from './lookup.ts';
import { applyMetadata } from './metadata.ts';
import { PhaseSorter } from './phase-sorter.ts';
import { reportAt, reportRepairs } from './report.ts';
import { type Block, Flag } from './rows.ts';

/** Turns the rows of scanned blocks into calls on the builder, by phase. */
export class EventDecoder {
  private readonly threads = new Lookup((pid, tid) => this.builder.thread(pid || '0', tid || '0'));
  private readonly names = new Lookup((category, name) => ({ category, name }));
  private readonly sliceLabels = new Lookup((category, name) => this.builder.sliceLabel(category, name));
  private readonly plainLabels = new Lookup((category, name) => this.builder.plainLabel(category, name));
  private readonly instantLabels = new Lookup((category, name) => this.builder.instantLabel(category, name));
  private readonly flowScopes = new Lookup((category) => this.builder.flowScope(`global ${category}`));
  private readonly wordIds = new Lookup((id, scope) => this.builder.wordId(scope ? `${scope}\0${id}` : id));
  private readonly args = new Lookup((key, value): [string, string] => [key, value]);
  private readonly sorter = new PhaseSorter();
  private block!: Block;
  private times = new Float64Array(0);
  private nextArg = 0;

  constructor(private readonly builder: TraceBuilder) {}

  decode(block: Block): void {
    this.block = block;
    this.nextArg = 0;
    this.threads.reset(JSON.parse(block.scan.threads));
    const labels = JSON.parse(block.scan.labels);
    for (const lookup of [this.names, this.sliceLabels, this.plainLabels, this.instantLabels, this.flowScopes])
      lookup.reset(labels);
    const words = JSON.parse(block.scan.words);
    for (const lookup of [this.wordIds, this.args]) lookup.reset(words);
    if (this.times.length < block.length) this.times = new Float64Array(2 * block.length);
    if (this.decodeTimes(block) > Number.MAX_SAFE_INTEGER) this.reportDistantTimes(block);

    // One small loop for each common phase is compiled sooner, and better, than one for all.
    const { complete, flows, others, repaired } = this.sorter.sort(block);
    for (const row of repaired)
      reportRepairs(this.builder.trace, block, block.begin(row), block.flags(row), block.hasInvalidUtf8(row));
    this.decodeComplete(block, complete);
    this.decodeFlows(block, flows);
    for (const row of others) this.decodeOther(row, block.phase(row));
  }

  /** Returns how far from the origin the farthest is. */
  private decodeTimes(block: Block): Nanoseconds {
    const { originSeconds } = this.builder.trace;
    const { times } = this;
    let farthestNs = 0.5;
    for (let row = 0; row < block.length; row++) {
      const seconds = block.seconds(row);
      const nanoseconds = block.nanoseconds(row);
      const timeNs = (seconds - originSeconds) * 1e9 + nanoseconds;
      const isZero = seconds === 0 && nanoseconds === 0;
      times[row] = isZero ? AT_ZERO : timeNs;
      if (!isZero && Math.abs(timeNs) > farthestNs) farthestNs = Math.abs(timeNs);
    }
    return farthestNs;
  }

  private reportDistantTimes(block: Block): void {
    for (let row = 0; row < block.length; row++) {
      const timeNs = this.timeNs(row);
      if (Number.isFinite(timeNs) && !Number.isSafeInteger(timeNs) && block.phase(row) !== 'M') {
        reportAt(this.builder.trace, 'distant-time', block, block.begin(row));
      }
    }
  }

  private decodeComplete(block: Block, rows: Int32Array): void {
    const { builder } = this;
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i] ?? 0;
      const label = this.sliceLabels.get(block.label(row));
      const durNs = block.durNs(row);
      // An end before the start, subtracted unsigned, gives a duration of centuries.
      const isUsable = durNs >= 0 && durNs <= Number.MAX_SAFE_INTEGER;
      this.addSlice(row, builder.trackFor(this.thread(row), label), label, isUsable ? durNs : UNFINISHED);
    }
  }

  private decodeFlows(block: Block, rows: Int32Array): void {
    for (let i = 0; i < rows.length; i++) this.flow(rows[i] ?? 0, block.phase(rows[i] ?? 0));
  }

  private decodeOther(row: number, phase: string): void {
    const { builder, block } = this;
    const thread = this.thread(row);
    switch (phase) {
      case 'B':
        this.begin(row, thread);
        break;
      case 'E':
        this.end(row, builder.channel(thread), 0);
        break;
      case 'b':
      case 'S':
        builder.awaitEnd(this.asyncChannel(row), this.asyncSlice(row, this.plainLabels), this.linkId(block.id(row)));
        break;
      case 'e':
      case 'F':
        this.end(row, this.asyncChannel(row), this.linkId(block.id(row)));
        break;
      case 'n':
      case 'T':
        this.asyncSlice(row, this.instantLabels);
        break;
      case 'i':
      case 'I':
        this.instant(row, thread);
        break;
      case 'C':
        this.counter(row, thread);
        break;
      case 'M':
        applyMetadata(thread, this.names.get(block.label(row)).name, this.takeArgs(row));
        break;
      case '\0':
        reportAt(builder.trace, 'no-phase', block, block.begin(row));
        break;
      default:
        builder.trace.otherPhases.set(phase, (builder.trace.otherPhases.get(phase) ?? 0) + 1);
    }
  }

  private begin(row: number, thread: Thread): void {
    const { builder } = this;
    const label = this.sliceLabels.get(this.block.label(row));
    builder.awaitEnd(
      builder.channel(thread),
      this.addSlice(row, builder.trackFor(thread, label), label, UNFINISHED),
      0,
    );
  }

  private asyncSlice(row: number, labels: Lookup<Label>): SliceId {
    const label = labels.get(this.block.label(row));
    return this.addSlice(row, this.builder.processTrack(this.thread(row).process, 'async', label.category), label, 0);
  }

  private instant(row: number, thread: Thread): void {
    const { builder, block } = this;
    const flags = block.flags(row);
    const label = this.instantLabels.get(block.label(row));
    const process = flags & Flag.GlobalScope ? builder.process(GLOBAL_PID) : thread.process;
    const isWide = flags & (Flag.GlobalScope | Flag.ProcessScope);
    this.addSlice(
      row,
      isWide ? builder.processTrack(process, 'instants', '') : builder.trackFor(thread, label),
      label,
      0,
    );
  }

  private addSlice(row: number, track: SliceTrack, label: Label, durNs: Nanoseconds): SliceId {
    const { builder, block } = this;
    if (block.flags(row) & (Flag.FlowIn | Flag.FlowOut)) this.boundFlow(row);
    const correlation = this.linkId(block.correlation(row));
    return builder.addSlice(
      track,
      label,
      this.timeNs(row),
      durNs,
      this.record(row),
      correlation,
      this.linkId(block.externalId(row)),
    );
  }

  /** The flow that a slice's own `bind_id` describes. */
  private boundFlow(row: number): void {
    const { builder, block } = this;
    const flags = block.flags(row);
    const kind =
      FlowFlag.BindsOwner | (flags & Flag.FlowIn ? FlowFlag.Arrives : 0) | (flags & Flag.FlowOut ? FlowFlag.Leaves : 0);
    builder.addFlowPoint(
      this.thread(row),
      builder.flowScope('bind'),
      this.linkId(block.id(row)),
      kind,
      this.timeNs(row),
      this.record(row),
    );
  }

  private end(row: number, channel: Channel, asyncId: LinkId): void {
    const label = this.plainLabels.get(this.block.label(row));
    this.builder.addEnd(channel, this.thread(row).process, label, this.timeNs(row), this.record(row), asyncId);
  }

  private flow(row: number, phase: string): void {
    const { builder, block } = this;
    if (block.id(row) === NONE) {
      reportAt(builder.trace, 'flow-without-id', block, block.begin(row));
      return;
    }
    const flags = block.flags(row);
    let kind = (phase === 's' ? 0 : FlowFlag.Arrives) | (phase === 'f' ? 0 : FlowFlag.Leaves);
    if (phase === 'f' && !(flags & Flag.BindsEnclosing)) kind |= FlowFlag.BindsNext;
    const scope = flags & Flag.LocalId ? builder.flowScope(this.idSpace(row)) : this.flowScopes.get(block.label(row));
    builder.addFlowPoint(this.thread(row), scope, this.linkId(block.id(row)), kind, this.timeNs(row), this.record(row));
  }

  private counter(row: number, { process }: Thread): void {
    const { builder, block } = this;
    const id = block.id(row);
    const { name } = this.names.get(block.label(row));
    const title = id === NONE ? name : `${name} [${id >= 0 ? id : this.args.get(-2 - id)[0]}]`;
    const timeNs = this.timeNs(row);
    for (const [series, text] of this.takeArgs(row)) {
      const value = text.trim() ? Number(text) : Number.NaN;
      if (!Number.isFinite(value)) {
        reportAt(builder.trace, 'bad-counter-value', block, block.begin(row));
        continue;
      }
      const isOnlyName = !series || series === name || series === 'value';
      const track = builder.counterTrack(process, isOnlyName ? title : `${title} · ${series}`);
      builder.addSample(track, timeNs, value, this.record(row));
    }
  }

  private asyncChannel(row: number): Channel {
    // The older phases do not nest, and tell slices with one id apart by name.
    const name = 'SF'.includes(this.block.phase(row)) ? `\0${this.names.get(this.block.label(row)).name}` : '';
    return this.builder.channel(this.idSpace(row) + name);
  }

  /** An async or flow id holds within its category and, if it is local, its process. */
  private idSpace(row: number): string {
    const process = this.block.flags(row) & Flag.LocalId ? this.thread(row).process.id : 'global';
    return `${process} ${this.names.get(this.block.label(row)).category}`;
  }

  private takeArgs(row: number): [string, string][] {
    const args = [];
    for (let count = this.block.argCount(row); count > 0; count--) {
      args.push(this.args.get(itemAt(this.block.scan.args, this.nextArg++)));
    }
    return args;
  }

  private timeNs(row: number): Nanoseconds {
    return this.times[row] ?? UNTIMED;
  }

  private thread(row: number): Thread {
    return this.threads.get(this.block.thread(row));
  }

  private record(row: number): number {
    return this.block.position + this.block.begin(row);
  }

  private linkId(id: number): LinkId {
    return id >= NONE ? id : this.wordIds.get(-2 - id);
  }
}
