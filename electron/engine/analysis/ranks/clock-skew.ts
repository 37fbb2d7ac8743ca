import type { Nanoseconds } from '../../../protocol/units.ts';
import { median } from '../median.ts';
import { type Collective, matchCollectives, mayMatch, type Side } from './collectives.ts';

/** Ranks leave a collective together, give or take this share of its length, or this time if that is more. */
const TOLERANCE_SHARE = 0.05;
const MIN_TOLERANCE_NS = 10_000;

/** Fewer could agree by chance, among all the pairs that are tried. */
const MIN_VOTES = 3;

/** How many collectives of each side are paired with each other in a search. */
const MAX_TRIED = 512;

export interface Skew {
  /** What to add to the second side. */
  offsetNs: Nanoseconds;
  matched: number;
  /** Half of the matched ends are within this of each other. */
  spreadNs: Nanoseconds;
}

/** How far apart the ends of one collective can be on two ranks. */
export const toleranceFor = (collectives: Collective[]): Nanoseconds =>
  Math.max(MIN_TOLERANCE_NS, TOLERANCE_SHARE * median(collectives.map(({ startNs, endNs }) => endNs - startNs)));

/**
 * How far apart two ranks' clocks are. Overlaps mislead once that is more than a collective's length, which shows as
 * ends that disagree. It then looks for the offset on which the most ends agree. Nothing if there is none.
 */
export function findSkew(first: Side, second: Side): Skew | undefined {
  const toleranceNs = toleranceFor(first.collectives);
  const fewest = Math.min(MIN_VOTES, first.collectives.length, second.collectives.length);
  const tryMoved = (byNs: Nanoseconds) => {
    const pairs = matchCollectives(first, { ...second, moveNs: second.moveNs + byNs });
    const keyed = pairs.filter(([{ key }, other]) => key !== undefined && key === other.key);
    const gapsNs = (keyed.length ? keyed : pairs).map(([a, b]) => a.endNs - b.endNs + byNs);
    const offsetNs = median(gapsNs);
    const errorsNs = gapsNs.map((gapNs) => Math.abs(gapNs - offsetNs));
    const spreadNs = median(errorsNs);
    const isSound = gapsNs.length > 0 && gapsNs.length >= fewest && spreadNs <= toleranceNs;
    const agreeing = isSound ? errorsNs.filter((errorNs) => errorNs <= toleranceNs).length : 0;
    return { support: keyed.length ? Number.POSITIVE_INFINITY : agreeing, offsetNs, matched: gapsNs.length, spreadNs };
  };
  const direct = tryMoved(0);
  if (direct.support > MAX_TRIED) return direct;
  const voted = tryMoved(vote(first, second, toleranceNs) ?? 0);
  // Steps repeat, so an offset of a whole step can have a few more votes than the right one.
  const isFarTighter = voted.support > direct.support && 4 * voted.spreadNs < direct.spreadNs;
  const best = voted.support > 2 * direct.support || isFarTighter ? voted : direct;
  return best.support ? best : undefined;
}

/** A send and its receive end within this of each other, or within this share of a short one's length. */
const MIN_PASS_TOLERANCE_NS = 20_000;
const PASS_TOLERANCE_SHARE = 0.25;

/**
 * The same for the sends and receives of two neighbouring stages. Those are mostly waiting, so overlaps say nothing, and
 * only ends count. A middle stage shares half of its sends and receives with each neighbour, so a third must agree.
 */
export function findSkewOfPasses(first: Side, second: Side): Skew | undefined {
  const lengthsNs = Float64Array.from(
    [...first.collectives, ...second.collectives],
    ({ startNs, endNs }) => endNs - startNs,
  ).sort();
  const toleranceNs = Math.max(MIN_PASS_TOLERANCE_NS, PASS_TOLERANCE_SHARE * (lengthsNs[lengthsNs.length >> 3] ?? 0));
  const votedNs = vote(first, second, toleranceNs) ?? 0;
  const gapsNs = matchCollectives(first, { ...second, moveNs: second.moveNs + votedNs })
    .map(([a, b]) => a.endNs - b.endNs + votedNs)
    .filter((gapNs) => Math.abs(gapNs - votedNs) <= toleranceNs);
  if (gapsNs.length < Math.max(MIN_VOTES, Math.min(first.collectives.length, second.collectives.length) / 3))
    return undefined;
  const offsetNs = median(gapsNs);
  return { offsetNs, matched: gapsNs.length, spreadNs: median(gapsNs.map((gapNs) => Math.abs(gapNs - offsetNs))) };
}

/** Of equally good offsets, the smallest. */
function vote(first: Side, second: Side, toleranceNs: Nanoseconds): Nanoseconds | undefined {
  const theirs = second.collectives.slice(0, MAX_TRIED);
  // Where ranks number their streams alike, pairs across streams would only add votes by chance.
  const rows = new Set(theirs.map(({ row }) => row));
  const mayPair = (one: Collective, other: Collective) =>
    mayMatch(one, other) && (one.row === other.row || !rows.has(one.row));
  const gapTo = (one: Collective) => (other: Collective) => one.endNs + first.moveNs - other.endNs - second.moveNs;
  const gapsNs = Float64Array.from(
    first.collectives
      .slice(0, MAX_TRIED)
      .flatMap((one) => theirs.filter((other) => mayPair(one, other)).map(gapTo(one))),
  ).sort();
  let best = { votes: MIN_VOTES, offsetNs: Number.POSITIVE_INFINITY };
  for (let from = 0, to = 0; from < gapsNs.length; from++) {
    while ((gapsNs[to] ?? Number.NaN) <= (gapsNs[from] ?? 0) + toleranceNs) to++;
    const offsetNs = gapsNs[(from + to) >> 1] ?? 0;
    if ((to - from - best.votes || Math.abs(best.offsetNs) - Math.abs(offsetNs)) > 0)
      best = { votes: to - from, offsetNs };
  }
  return Number.isFinite(best.offsetNs) ? best.offsetNs : undefined;
}
