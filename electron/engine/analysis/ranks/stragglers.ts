// Which ranks come late to their collectives more than chance would have it.
import type { Nanoseconds } from '../../../protocol/units.ts';
import { itemAt } from '../../model/columns.ts';
import type { Party } from './parties.ts';

/** Some rank always comes last. A straggler has this many times an even share of all leads. */
const MIN_TIMES_EVEN_SHARE = 1.5;

/** And its leads are at least this share of the time from the first matched collective to the last. */
const MIN_LOST_SHARE = 0.01;

/** A bound on how often ranks that only jitter are taken to have a straggler. The true rate is several times lower. */
const MAX_CHANCE = 0.05;

/** A few collectives are enough if one rank has this share of all leads, and the leads are half of the waiting. */
const DOMINANT_SHARE = 0.9;

/** A short trace is still cut into this many trials, since most steps bring the ranks together several times. */
const MIN_TRIALS = 8;

/** When each rank came to one collective, the last first. */
export type Arrivals = { party: Party; atNs: Nanoseconds }[];

export interface Stragglers {
  /** Several if they are late together, so that mending one would gain little. */
  parties: Party[];
  /** The sum of their leads: by how much they all came after all the others. */
  leadNs: Nanoseconds;
}

/**
 * `meetings` are in time order, and `spanNs` is the time from the first to the last. A rank that is late once stays late
 * for the rest of its step, so the meetings count as one trial for each of the `steps`.
 */
export function findStragglers(meetings: Arrivals[], spanNs: Nanoseconds, steps: number): Stragglers | undefined {
  const [leadsNs, latenessNs] = [new Map<Party, Nanoseconds>(), new Map<Party, Nanoseconds>()];
  const add = (sums: typeof leadsNs, party: Party, ns: number) => sums.set(party, (sums.get(party) ?? 0) + ns);
  for (const arrivals of meetings) {
    add(leadsNs, itemAt(arrivals, 0).party, gapAfter(arrivals, 1));
    for (const { party, atNs } of arrivals) add(latenessNs, party, atNs - itemAt(arrivals, arrivals.length - 1).atNs);
  }
  const largestFirst = (sums: typeof leadsNs) => [...sums].sort(([, a], [, b]) => b - a);
  const latest = largestFirst(latenessNs);
  // Up to half of the ranks can be late together. They end where the lateness falls most.
  const falls = latest.slice(0, latest.length >> 1).map(([, ns], at) => ns - itemAt(latest, at + 1)[1]);
  const candidates = [largestFirst(leadsNs).slice(0, 1), latest.slice(0, falls.indexOf(Math.max(...falls)) + 1)];
  return candidates
    .flatMap(
      (some) =>
        standingOut(meetings, new Set(some.map(([party]) => party)), [...latenessNs.keys()], spanNs, steps) ?? [],
    )
    .sort((a, b) => b.leadNs - a.leadNs)[0];
}

/** By how much the last `count` ranks came after the others. */
const gapAfter = (arrivals: Arrivals, count: number) => itemAt(arrivals, count - 1).atNs - itemAt(arrivals, count).atNs;

function standingOut(
  meetings: Arrivals[],
  late: Set<Party>,
  all: Party[],
  spanNs: number,
  steps: number,
): Stragglers | undefined {
  let [leadNs, ownGapsNs, byChanceNs, allGapsNs, waitsNs] = [0, 0, 0, 0, 0];
  const trialsNs = new Float64Array(Math.min(Math.max(steps, MIN_TRIALS), meetings.length));
  for (const [at, arrivals] of meetings.entries()) {
    const count = arrivals.filter(({ party }) => late.has(party)).length;
    const isOwn = count > 0 && count < arrivals.length;
    const gapNs = gapAfter(arrivals, isOwn ? count : 1);
    allGapsNs += gapNs;
    if (!isOwn) continue;
    if (arrivals.slice(0, count).every(({ party }) => late.has(party))) leadNs += gapNs;
    ownGapsNs += gapNs;
    const trial = Math.floor((at * trialsNs.length) / meetings.length);
    trialsNs[trial] = (trialsNs[trial] ?? 0) + gapNs;
    byChanceNs += gapNs / choices(arrivals.length, count);
    waitsNs += itemAt(arrivals, 0).atNs - itemAt(arrivals, arrivals.length - 1).atNs;
  }
  const matters = leadNs > 0 && leadNs >= MIN_LOST_SHARE * spanNs;
  if (!matters || leadNs * all.length < MIN_TIMES_EVEN_SHARE * late.size * allGapsNs) return undefined;
  const squares = trialsNs.reduce((sum, ns) => sum + ns ** 2, 0);
  // One long gap among short ones is about one trial.
  const chance = chanceOf(leadNs / ownGapsNs, byChanceNs / ownGapsNs, ownGapsNs ** 2 / squares);
  const isDominant = leadNs >= DOMINANT_SHARE * allGapsNs && 2 * leadNs >= waitsNs;
  const isRare = chance * choices(all.length, late.size) <= MAX_CHANCE;
  return isDominant || isRare ? { parties: all.filter((party) => late.has(party)), leadNs } : undefined;
}

/** In how many ways `some` can be picked from `all`. */
function choices(all: number, some: number): number {
  let ways = 1;
  for (let picked = 1; picked <= some; picked++) ways *= (all - some + picked) / picked;
  return ways;
}

/** Chernoff's bound on the chance of winning `share` of some trials, each of which is won with the chance `even`. */
function chanceOf(share: number, even: number, trials: number): number {
  const term = (seen: number, expected: number) => (seen > 0 ? seen * Math.log(seen / expected) : 0);
  return share > even ? Math.exp(-trials * (term(share, even) + term(1 - share, 1 - even))) : 1;
}
