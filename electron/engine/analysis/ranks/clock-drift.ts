// Two hosts' clocks run at rates that differ by some parts in a million, so one offset fits only one moment.
import type { Drift } from '../../../protocol/sources.ts';
import type { Nanoseconds } from '../../../protocol/units.ts';
import { itemAt } from '../../model/columns.ts';
import { moved } from '../../query/outline.ts';
import { median } from '../median.ts';
import { type Skew, toleranceFor } from './clock-skew.ts';
import { type Collective, matchCollectives } from './collectives.ts';

/** With fewer matched collectives, scatter can look like a slope. */
const MIN_PAIRS = 12;

/** NTP slews a clock by at most 500 parts in a million, and each of the two clocks can be slewed. */
const MAX_PPM = 1000;

/** Each round of fitting matches collectives that are further from the pivot. */
const MAX_ROUNDS = 6;

/** What a drift adds to a time of a source, beside the source's shift. */
export const driftAt = (ownNs: Nanoseconds, drift?: Drift): Nanoseconds =>
  drift ? Math.round((drift.ppm * (ownNs - drift.pivotNs)) / 1e6) : 0;

/** A source's collectives on the trace's clock. `collectives` and `drift` are in the source's own time. */
export const placed = (collectives: Collective[], shiftNs: Nanoseconds, drift?: Drift): Collective[] =>
  collectives.map((one) => ({ ...one, ...moved(one, shiftNs + driftAt(one.endNs, drift)) }));

/**
 * Fits a line to the differences between the ends of matched collectives. `theirs` are on the trace's clock, and
 * `shiftNs` is the best single shift for `own`. Nothing unless the line fits at least twice as closely as a constant.
 */
export function findDrift(
  theirs: Collective[],
  own: Collective[],
  shiftNs: Nanoseconds,
): (Skew & { drift: Drift }) | undefined {
  const ownEndNs = new Map(own.map(({ slice, endNs }) => [slice, endNs]));
  let fit: (Skew & { drift: Drift }) | undefined;
  let isSound = false;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const ours = placed(own, shiftNs + (fit?.offsetNs ?? 0), fit?.drift);
    const points = matchCollectives({ collectives: theirs, moveNs: 0 }, { collectives: ours, moveNs: 0 })
      .map(([other, { slice }]) => {
        const atNs = ownEndNs.get(slice) ?? 0;
        return { atNs, gapNs: other.endNs - atNs - shiftNs };
      })
      .sort((a, b) => a.atNs - b.atNs);
    if (points.length < MIN_PAIRS || points.length === fit?.matched) break;
    // Theil's method: the median of the slopes from each point of the first half to its like in the second.
    const half = points.length >> 1;
    const slope = median(
      points.slice(0, half).map((early, at) => {
        const late = itemAt(points, at + half);
        return (late.gapNs - early.gapNs) / Math.max(1, late.atNs - early.atNs);
      }),
    );
    const pivotNs = itemAt(points, half).atNs;
    const levelled = points.map(({ atNs, gapNs }) => gapNs - slope * (atNs - pivotNs));
    const [offsetNs, spreadNs] = [Math.round(median(levelled)), Math.round(scatterOf(levelled))];
    const reachNs = Math.max(pivotNs - itemAt(own, 0).startNs, itemAt(own, own.length - 1).endNs - pivotNs);
    const drift = { ppm: Number((slope * 1e6).toFixed(3)), pivotNs, worstNs: Math.round(Math.abs(slope) * reachNs) };
    fit = { offsetNs, matched: points.length, spreadNs, drift };
    const isCloser = 2 * spreadNs < scatterOf(points.map(({ gapNs }) => gapNs));
    isSound = isCloser && Math.abs(drift.ppm) <= MAX_PPM && spreadNs <= toleranceFor(theirs);
  }
  return isSound ? fit : undefined;
}

function scatterOf(values: number[]): number {
  const middle = median(values);
  return median(values.map((value) => Math.abs(value - middle)));
}
