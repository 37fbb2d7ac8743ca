// Whether a name comes back evenly. `places` are where the name is in a sequence of `count` slices.
import type { Nanoseconds } from '../../../protocol/units.ts';
import { median } from '../median.ts';

const MIN_REPETITIONS = 2;

/** Fewer passes of unlike lengths could be there by chance. */
const MIN_UNEVEN_REPETITIONS = 5;

/** A kernel that runs up to this many times in a repetition, at uneven distances, can still mark it. */
const MAX_STRIDE = 8;

/** Streams interleave a little differently each time, and a few repetitions do extra work, such as logging. */
const TOLERANCE = 0.1;
const MIN_REGULAR_SHARE = 0.75;

/** Passes whose length depends on their input are within this factor of the usual length. */
const MAX_LENGTH_RATIO = 2.5;
const MIN_LIKE_SHARE = 0.9;

/** Of all slices, at least this share is in the repetitions. */
const MIN_COVERAGE = 0.5;

export const gapsOf = (values: Int32Array | number[]): Float64Array =>
  Float64Array.from({ length: values.length - 1 }, (_, at) => (values[at + 1] ?? 0) - (values[at] ?? 0));

export const everyNth = <List extends Int32Array | Float64Array>(list: List, stride: number, from = 0) =>
  list.filter((_, at) => at % stride === from) as List;

const isClose = (gap: number, usual: number) => Math.abs(gap - usual) <= Math.max(1, TOLERANCE * usual);

/** How many of the gaps are close to their median, or 0 if too few are. */
function countRegular(gaps: Float64Array): number {
  const usual = median(gaps);
  const { length } = gaps.filter((gap) => isClose(gap, usual));
  return length >= MIN_REGULAR_SHARE * gaps.length ? length : 0;
}

/** After how many runs of the name the same number of other slices has passed each time. 0 if after none. */
export function evenStride(places: Int32Array, count: number): number {
  const gaps = gapsOf(places);
  for (let stride = 1; stride <= MAX_STRIDE && gaps.length >= MIN_REPETITIONS * stride; stride++) {
    const lengths = gapsOf(everyNth(places, stride));
    if (countRegular(lengths) * median(lengths) < MIN_COVERAGE * count) continue;
    // Sums of several random gaps look even too, so each gap must come back in its turn.
    const turns = Array.from({ length: stride }, (_, turn) => everyNth(gaps, stride, turn));
    if (turns.every(countRegular)) return stride;
  }
  return 0;
}

/** Whether the other name marks more passes of the same length, as where the first is missing from a prefill. */
export function marksMorePasses(places: Int32Array, others: Int32Array): boolean {
  const [gaps, otherGaps] = [gapsOf(places), gapsOf(others)];
  const count = countRegular(gaps);
  return count > 0 && countRegular(otherGaps) > count && isClose(median(otherGaps), median(gaps));
}

const coversEnough = (places: Int32Array, count: number) =>
  places.length > MIN_UNEVEN_REPETITIONS && (places.at(-1) ?? 0) - (places[0] ?? 0) >= MIN_COVERAGE * count;

export const isEvenInTime = (places: Int32Array, timesNs: Nanoseconds[], count: number): boolean =>
  coversEnough(places, count) && countRegular(gapsOf(timesNs)) > 0;

/** How many repetitions have a length that a pass of a loop can have. */
export const countLike = (places: Int32Array, usual: number): number =>
  gapsOf(places).filter((gap) => gap <= MAX_LENGTH_RATIO * usual && usual <= MAX_LENGTH_RATIO * gap).length;

export const isRoughlyEven = (places: Int32Array, count: number): boolean =>
  coversEnough(places, count) && countLike(places, median(gapsOf(places))) >= MIN_LIKE_SHARE * (places.length - 1);

/** Whether the other name runs exactly once in each repetition of the first. */
export function alternate(places: Int32Array, others: Int32Array): boolean {
  const from = others.findIndex((other) => other >= (places[0] ?? 0));
  const isBetween = (at: number) =>
    (others[from + at] ?? Number.NaN) < (places[at + 1] ?? 0) &&
    !((others[from + at + 1] ?? Number.NaN) < (places[at + 1] ?? 0));
  return from >= 0 && places.subarray(1).every((_, at) => isBetween(at));
}
