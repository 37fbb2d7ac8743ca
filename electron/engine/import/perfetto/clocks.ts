import { lastWhere } from '../../model/bisect.ts';
import { remember } from '../remember.ts';
import type { Wire } from '../wire.ts';

export const BOOTTIME = 6;

/** How many snapshots may stand between a clock and the trace's. */
const MAX_HOPS = 8;

export const isSequenceClock = (id: number): boolean => id >= 64 && id < 128;

export interface Reading {
  id: number;
  ticks: bigint;
  tickNs: bigint;
  isIncremental: boolean;
}

/** What several clocks read at one moment. */
export interface Snapshot {
  readings: Reading[];
  primaryId: number;
}

export function readSnapshot(wire: Wire, at: number): Snapshot {
  const snapshot: Snapshot = { readings: [], primaryId: 0 };
  for (let end = wire.enter(at), field = wire.next(end); field; field = wire.next(end)) {
    if (field === 1) snapshot.readings.push(readReading(wire, wire.enterWithin(end)));
    else if (field === 2) snapshot.primaryId = wire.readVarint();
  }
  return snapshot;
}

function readReading(wire: Wire, end: number): Reading {
  const reading = { id: 0, ticks: 0n, tickNs: 1n, isIncremental: false };
  for (let field = wire.next(end); field; field = wire.next(end)) {
    if (field === 1) reading.id = wire.readVarint();
    else if (field === 2) reading.ticks = wire.readUint64();
    else if (field === 3) reading.isIncremental = wire.readBoolean();
    else if (field === 4) reading.tickNs = wire.readUint64() || 1n;
  }
  return reading;
}

interface Anchor extends Reading {
  traceNs: bigint;
}

/** Puts the clocks that all sequences share on the trace's own, each by its latest snapshot before the time. */
export class SharedClocks {
  private primaryId = 0;
  private snapshots: Reading[][] = [];
  private readonly anchors = new Map<number, Anchor[]>();

  add({ readings, primaryId }: Snapshot): void {
    this.primaryId ||= primaryId;
    const shared = readings.filter(({ id }) => !isSequenceClock(id));
    if (shared.length > 1) this.snapshots.push(shared);
  }

  /** Once all snapshots are added. */
  settle(): void {
    this.primaryId ||= BOOTTIME;
    for (let hop = 0; hop < MAX_HOPS; hop++) {
      const found = new Map<number, Anchor[]>();
      for (const readings of this.snapshots) {
        const known = this.bestOf(readings);
        if (!known || !this.knows(known.id)) continue;
        const traceNs = this.toTraceNs(known.id, known.ticks);
        for (const reading of readings.filter(({ id }) => !this.knows(id)))
          remember(found, reading.id, () => []).push({ ...reading, traceNs });
      }
      for (const [id, anchors] of found)
        this.anchors.set(
          id,
          anchors.sort((a, b) => Number(a.ticks - b.ticks)),
        );
    }
    this.snapshots = [];
  }

  knows(id: number): boolean {
    return id === this.primaryId || this.anchors.has(id);
  }

  /** The reading that says most directly when a snapshot was taken. */
  bestOf(readings: Reading[]): Reading | undefined {
    return (
      readings.find(({ id }) => id === this.primaryId) ??
      readings.find(({ id }) => this.knows(id)) ??
      readings.find(({ id }) => !isSequenceClock(id))
    );
  }

  /** A clock that it does not know is taken for the trace's. */
  toTraceNs(id: number, ticks: bigint): bigint {
    const anchors = this.anchors.get(id);
    const anchor = anchors && (lastWhere(anchors, (one) => one.ticks <= ticks) ?? anchors[0]);
    return anchor ? anchor.traceNs + (ticks - anchor.ticks) * anchor.tickNs : ticks;
  }
}
