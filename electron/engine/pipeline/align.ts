import { AT_ZERO, UNTIMED } from '../model/tables.ts';
import type { TimeOrder } from '../model/time-order.ts';
import type { Trace } from '../model/trace.ts';

/** Times from 1973 on are taken for wall-clock times. No machine has been up that long. */
const EPOCH_FROM_NS = 100_000_000_000_000_000n;

/** In a trace of wall-clock times, an event at 0 is real only if others follow within this. */
const MAX_QUIET_START_NS = 3_600e9;

/**
 * Settles the events at time 0, once the source has been read: its clock offset may come last, and whether 0 is
 * a time or a profiler's "unknown" depends on all the other events.
 */
export function align(trace: Trace): void {
  const waiting = trace.unaligned.splice(0);
  if (!waiting.length) return;
  const { zeroNs } = trace;
  const firstNs = findFirstTime(trace);
  const zeroIsUntimed =
    Number.isFinite(firstNs) && firstNs - zeroNs > MAX_QUIET_START_NS && trace.absoluteNs(firstNs) >= EPOCH_FROM_NS;

  let reportedRecord = -1;
  for (const { order, row } of waiting) {
    const { timeNs, record } = order.table;
    if (timeNs.get(row) === AT_ZERO) timeNs.set(row, zeroIsUntimed ? UNTIMED : zeroNs);
    if (!Number.isNaN(timeNs.get(row))) {
      order.arrived.push(row);
    } else if (record.get(row) !== reportedRecord) {
      reportedRecord = record.get(row);
      trace.problems.add('untimed', { byte: reportedRecord, slice: order.table === trace.slices ? row : undefined });
    }
  }
}

function findFirstTime(trace: Trace): number {
  return trace.tracks.reduce((firstNs, track) => Math.min(firstNs, firstTimeOf(track.order)), Number.POSITIVE_INFINITY);
}

function firstTimeOf(order: TimeOrder): number {
  let firstNs = order.sorted.length ? order.timeAt(0) : Number.POSITIVE_INFINITY;
  for (const row of order.arrived.view()) firstNs = Math.min(firstNs, order.table.timeNs.get(row));
  return firstNs;
}
