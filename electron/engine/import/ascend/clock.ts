import type { Nanoseconds } from '../../../protocol/units.ts';

/** About 52 days. A time that is further from the start of the collection is corrupt. */
const MAX_DISTANCE_NS = 2 ** 52;

/** A counter of the host or a device. Ticks are counted from its anchor, which keeps them exact in a double. */
export class Clock {
  private readonly high: number;
  private readonly low: number;

  constructor(
    anchor: bigint,
    /** The time of the anchor, from the source's origin. */
    private readonly anchorNs: Nanoseconds,
    private readonly megahertz: number,
  ) {
    this.high = Number(anchor >> 32n);
    this.low = Number(anchor & 0xffffffffn);
  }

  ticksOf(high: number, low: number): number {
    return (high - this.high) * 2 ** 32 + (low - this.low);
  }

  /** NaN for a count that cannot be right. */
  timeOf(ticks: number): Nanoseconds {
    const timeNs = this.anchorNs + Math.round((ticks * 1000) / this.megahertz);
    return Math.abs(timeNs) < MAX_DISTANCE_NS ? timeNs : Number.NaN;
  }
}

/** Sorts in place. */
export function inTimeOrder(
  rows: Int32Array,
  ticksOf: (row: number) => number,
  tieBreak = (a: number, b: number) => a - b,
): Int32Array {
  const ticks = new Float64Array(rows.reduce((last, row) => Math.max(last, row), 0) + 1);
  for (const row of rows) ticks[row] = ticksOf(row);
  return rows.sort((a, b) => (ticks[a] ?? 0) - (ticks[b] ?? 0) || tieBreak(a, b));
}
