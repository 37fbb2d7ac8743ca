import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import type { Wire } from '../wire.ts';
import { BOOTTIME, isSequenceClock, type Reading, type SharedClocks, type Snapshot } from './clocks.ts';
import { Interned } from './interned.ts';
import type { Packet } from './packet.ts';

interface OwnClock extends Reading {
  /** When it read 0, on the trace's clock. */
  zeroNs: bigint;
}

class Defaults {
  clockId = BOOTTIME;
  trackUuid = 0n;
  readonly counterUuids: bigint[] = [];
  readonly doubleCounterUuids: bigint[] = [];
}

/** The state that one writer's packets share. */
export class Sequence {
  interned = new Interned(0);
  /** Every table that it has had, in order, since args are decoded later. */
  readonly history = [this.interned];
  defaults = new Defaults();
  /** The sums of the incremental counters, by track. */
  readonly sums = new Map<bigint, number>();
  /** The session of its latest packet. */
  session = -1;
  /** A slice whose end is the next event. */
  open: { slice: SliceId; trackUuid: bigint; startNs: Nanoseconds } | undefined = undefined;
  private readonly clocks = new Map<number, OwnClock>();

  constructor(private readonly shared: SharedClocks) {}

  clear(position: number): void {
    this.interned = new Interned(position);
    this.history.push(this.interned);
    this.defaults = new Defaults();
    this.sums.clear();
  }

  /** After lost packets, differences add up to the wrong time until the next snapshot. */
  forgetIncrementalClocks(): void {
    for (const [id, clock] of this.clocks) if (clock.isIncremental) this.clocks.delete(id);
  }

  readDefaults(wire: Wire, at: number): void {
    this.defaults = new Defaults();
    for (let end = wire.enter(at), field = wire.next(end); field; field = wire.next(end)) {
      if (field === 58) this.defaults.clockId = wire.readVarint();
      else if (field === 11) this.readEventDefaults(wire, wire.enterWithin(end));
    }
  }

  addSnapshot({ readings }: Snapshot): void {
    const known = this.shared.bestOf(readings);
    for (const reading of readings.filter(({ id }) => isSequenceClock(id))) {
      const zeroNs = known ? this.shared.toTraceNs(known.id, known.ticks) - reading.ticks * reading.tickNs : 0n;
      this.clocks.set(reading.id, { ...reading, zeroNs });
    }
  }

  clockOf(packet: Packet): number {
    return packet.clockId || this.defaults.clockId;
  }

  /** On the trace's clock. Every packet must pass here once, since any may advance an incremental clock. */
  timeOf(packet: Packet, wire: Wire): bigint | undefined {
    if (!packet.timestampAt) return undefined;
    wire.pos = packet.timestampAt;
    const ticks = wire.readUint64();
    const id = this.clockOf(packet);
    if (!isSequenceClock(id)) return this.shared.toTraceNs(id, ticks);
    const clock = this.clocks.get(id);
    if (!clock) return undefined;
    clock.ticks = clock.isIncremental ? clock.ticks + ticks : ticks;
    return clock.zeroNs + clock.ticks * clock.tickNs;
  }

  private readEventDefaults(wire: Wire, end: number): void {
    const { defaults } = this;
    for (let field = wire.next(end); field; field = wire.next(end)) {
      if (field === 11) defaults.trackUuid = wire.readUint64();
      else if (field === 31) wire.readRepeated(defaults.counterUuids, end, wire.readUint64);
      else if (field === 45) wire.readRepeated(defaults.doubleCounterUuids, end, wire.readUint64);
    }
  }
}
