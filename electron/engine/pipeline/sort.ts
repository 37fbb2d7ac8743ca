import type { TimeRange } from '../../protocol/units.ts';
import type { Float64Column } from '../model/columns.ts';
import { RowList } from '../model/row-list.ts';
import type { TimeOrder } from '../model/time-order.ts';
import type { Trace } from '../model/trace.ts';

/** Negative if row `a` comes before row `b`, which has the same time. */
type TieBreak = (a: number, b: number) => number;

/** By higher API level, then longer first, then file order. */
export function sliceTieBreak(trace: Trace): TieBreak {
  const { durNs, record } = trace.slices;
  return (a, b) =>
    trace.labelOf(b).level - trace.labelOf(a).level || durNs.get(b) - durNs.get(a) || record.get(a) - record.get(b);
}

/** The part of an order that a batch changed: the times that bound it, and its rows with their times. */
export interface Sorted extends TimeRange, Keyed {}

/** Merges the rows that arrived into the order. */
export function sort(order: TimeOrder, tieBreak = fileOrder(order)): Sorted {
  const { timeNs } = order.table;
  const arrived = order.arrived.take();
  const fresh = mergeSort({ rows: arrived, times: gatherTimes(timeNs, arrived) }, tieBreak);
  const startNs = Math.min(order.staleFromNs, fresh.times.at(0) ?? Number.POSITIVE_INFINITY);
  const endNs = Math.max(order.staleToNs, fresh.times.at(-1) ?? Number.NEGATIVE_INFINITY);
  order.staleFromNs = Number.POSITIVE_INFINITY;
  order.staleToNs = Number.NEGATIVE_INFINITY;

  const from = order.firstFrom(startNs);
  const to = Math.max(from, order.firstAfter(endNs));
  let merged = fresh;
  if (from < to) {
    const rows = new Int32Array(to - from + fresh.rows.length);
    rows.set(order.sorted.view(from, to));
    rows.set(fresh.rows, to - from);
    const times = new Float64Array(rows.length);
    times.set(gatherTimes(timeNs, order.sorted.view(from, to)));
    times.set(fresh.times, to - from);
    merged = mergeSort({ rows, times }, tieBreak);
  }
  order.sorted.replace(from, to, merged.rows);
  return { startNs, endNs, rows: merged.rows, times: merged.times };
}

function gatherTimes(timeNs: Float64Column, rows: Int32Array): Float64Array {
  const times = new Float64Array(rows.length);
  for (let i = 0; i < rows.length; i++) times[i] = timeNs.get(rows[i] ?? 0);
  return times;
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
  let target: Keyed = { rows: new Int32Array(input.rows.length), times: new Float64Array(input.rows.length) };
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

function findRunEnds(keyed: Keyed, tieBreak: TieBreak): RowList {
  const ends = new RowList();
  const { length } = keyed.rows;
  for (let i = 1; i <= length; i++) {
    if (i === length || precedes(keyed, i, i - 1, tieBreak)) ends.push(i);
  }
  return ends;
}

function precedes({ rows, times }: Keyed, a: number, b: number, tieBreak: TieBreak): boolean {
  const differenceNs = (times[a] ?? 0) - (times[b] ?? 0);
  return differenceNs < 0 || (differenceNs === 0 && tieBreak(rows[a] ?? 0, rows[b] ?? 0) < 0);
}

function merge(source: Keyed, target: Keyed, from: number, middle: number, to: number, tieBreak: TieBreak): void {
  const { rows, times } = source;
  const { rows: targetRows, times: targetTimes } = target;
  for (let at = from, left = from, right = middle; at < to; at++) {
    const leftNs = left < middle ? (times[left] ?? 0) : Number.POSITIVE_INFINITY;
    const rightNs = right < to ? (times[right] ?? 0) : Number.POSITIVE_INFINITY;
    const takeRight = rightNs < leftNs || (rightNs === leftNs && precedes(source, right, left, tieBreak));
    targetRows[at] = rows[takeRight ? right++ : left++] ?? 0;
    targetTimes[at] = takeRight ? rightNs : leftNs;
  }
}
