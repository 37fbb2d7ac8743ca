import type { TimeRange } from '../../protocol/units.ts';
import { RowList } from '../model/row-list.ts';
import type { TimeOrder } from '../model/time-order.ts';
import type { Trace } from '../model/trace.ts';
import { unclearedFloats, unclearedInts } from '../model/uncleared.ts';

/** Negative if row `a` comes before row `b`, which has the same time. */
type TieBreak = (a: number, b: number) => number;

/** By higher API level, then longer first, then file order. */
export function sliceTieBreak(trace: Trace): TieBreak {
  const { durNs, record } = trace.slices;
  return (a, b) =>
    trace.labelOf(b).level - trace.labelOf(a).level ||
    durNs.get(b) - durNs.get(a) ||
    record.get(a) - record.get(b) ||
    a - b;
}

/** The part of an order that a batch changed: the times that bound it, and its rows with their times. */
export interface Sorted extends TimeRange, Keyed {}

/** Merges the rows that arrived into the order. */
export function sort(order: TimeOrder, tieBreak = fileOrder(order)): Sorted {
  const { timeNs } = order.table;
  const arrived = order.arrived.take();
  const fresh = mergeSort({ rows: arrived, times: timeNs.gather(arrived, unclearedFloats(arrived.length)) }, tieBreak);
  const startNs = Math.min(order.staleFromNs, fresh.times.at(0) ?? Number.POSITIVE_INFINITY);
  const endNs = Math.max(order.staleToNs, fresh.times.at(-1) ?? Number.NEGATIVE_INFINITY);
  order.staleFromNs = Number.POSITIVE_INFINITY;
  order.staleToNs = Number.NEGATIVE_INFINITY;

  const from = order.firstFrom(startNs);
  const to = Math.max(from, order.firstAfter(endNs));
  let merged = fresh;
  if (from < to) {
    const rows = unclearedInts(to - from + fresh.rows.length);
    rows.set(order.sorted.view(from, to));
    rows.set(fresh.rows, to - from);
    const times = unclearedFloats(rows.length);
    timeNs.gather(order.sorted.view(from, to), times);
    times.set(fresh.times, to - from);
    merged = mergeSort({ rows, times }, tieBreak);
  }
  order.sorted.replace(from, to, merged.rows);
  return { startNs, endNs, rows: merged.rows, times: merged.times };
}

function fileOrder({ table: { record } }: TimeOrder): TieBreak {
  return (a, b) => record.get(a) - record.get(b);
}

interface Keyed {
  rows: Int32Array;
  times: Float64Array;
}

/** Merges the sorted runs that the input already has, which are few in most traces. */
export function mergeSort(input: Keyed, tieBreak: TieBreak): Keyed {
  let runEnds = findRunEnds(input, tieBreak);
  if (runEnds.length <= 1) return input;
  let source = input;
  let target: Keyed = { rows: unclearedInts(input.rows.length), times: unclearedFloats(input.rows.length) };
  while (runEnds.length > 1) {
    const mergedEnds = new RowList();
    for (let run = 0; run < runEnds.length; run += 2) {
      const end = runEnds.at(Math.min(run + 1, runEnds.length - 1));
      merge(source, target, run ? runEnds.at(run - 1) : 0, runEnds.at(run), end, tieBreak);
      mergedEnds.push(end);
    }
    runEnds = mergedEnds;
    [source, target] = [target, source];
  }
  return source;
}

// The loops over rows stop at a tie and leave it to their callers, so that no tie-break is compiled into them.

function findRunEnds({ rows, times }: Keyed, tieBreak: TieBreak): RowList {
  const ends = new RowList();
  for (let at = endOfRise(times, 1); at < rows.length; at = endOfRise(times, at + 1)) {
    if (times[at] !== times[at - 1] || tieBreak(rows[at] ?? 0, rows[at - 1] ?? 0) < 0) ends.push(at);
  }
  ends.push(rows.length);
  return ends;
}

function endOfRise(times: Float64Array, from: number): number {
  let at = from;
  while (at < times.length && (times[at] ?? 0) > (times[at - 1] ?? 0)) at++;
  return at;
}

function merge(source: Keyed, target: Keyed, from: number, middle: number, to: number, tieBreak: TieBreak): void {
  const { rows, times } = source;
  const next = { left: from };
  for (let at = from; at < to; at++) {
    at = mergeUntilTie(rows, times, target.rows, target.times, at, next, middle, to);
    if (at === to) return;
    const { left } = next;
    const right = middle + at - left;
    const takesRight = right < to && (left === middle || tieBreak(rows[right] ?? 0, rows[left] ?? 0) < 0);
    const taken = takesRight ? right : next.left++;
    target.rows[at] = rows[taken] ?? 0;
    target.times[at] = times[taken] ?? 0;
  }
}

/** Returns how far the target is filled, and moves `next.left` past the rows that it took from the left run. */
function mergeUntilTie(
  rows: Int32Array,
  times: Float64Array,
  targetRows: Int32Array,
  targetTimes: Float64Array,
  from: number,
  next: { left: number },
  middle: number,
  to: number,
): number {
  let at = from;
  let { left } = next;
  for (let right = middle + at - left; at < to; at++) {
    const leftNs = left < middle ? (times[left] ?? 0) : Number.POSITIVE_INFINITY;
    const rightNs = right < to ? (times[right] ?? 0) : Number.POSITIVE_INFINITY;
    if (leftNs === rightNs) break;
    const takesRight = Number(rightNs < leftNs);
    const taken = left + takesRight * (right - left);
    targetRows[at] = rows[taken] ?? 0;
    targetTimes[at] = times[taken] ?? 0;
    right += takesRight;
    left += 1 - takesRight;
  }
  next.left = left;
  return at;
}
