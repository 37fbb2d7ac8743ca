// Whether the clocks bear the waits in matched collectives, and the name of a straggler.

import type { Nanoseconds, TimeRange } from '../../../protocol/units.ts';
import { median } from '../median.ts';
import type { Collective } from './collectives.ts';
import type { Meeting } from './meetings.ts';
import type { Party } from './parties.ts';
import { findStragglers, type Stragglers } from './stragglers.ts';

/** Clocks disagree if the two readings of the waits differ by this share of the waiting, and this share of the time. */
const MAX_ERROR_SHARE = 0.1;
const MIN_ERROR_OF_SPAN = 0.01;

/** When a rank came to a collective. Only differences within one collective mean anything. */
export type Reading = (part: TimeRange) => Nanoseconds;

const byClocks: Reading = ({ startNs }) => startNs;

/** All ranks leave together, so the rank whose part is shortest came last. This needs no clock. */
const byDurations: Reading = ({ startNs, endNs }) => startNs - endNs;

/** The rank that came last. Of ranks that came together, the later in the meeting. */
export function lastOf(meeting: Meeting, arrivalOf: Reading): [Party, Collective] {
  let last: [Party, Collective] | undefined;
  for (const member of meeting) if (!last || arrivalOf(member[1]) >= arrivalOf(last[1])) last = member;
  return last as [Party, Collective];
}

/** A rank waits for the last rank to come, but no longer than its own part lasts. */
export const waitOf = (part: TimeRange, last: TimeRange, arrivalOf: Reading): Nanoseconds =>
  Math.min(part.endNs - part.startNs, arrivalOf(last) - arrivalOf(part));

export interface Verdict {
  stragglers?: Stragglers;
  /** The reading to take the waits from. */
  arrivalOf: Reading;
  /** Set if the ends of matched collectives are far enough apart to change the waits. The typical distance. */
  endsApartNs?: Nanoseconds;
  /** Whether they are far enough apart to change who seems late. */
  isInDoubt: boolean;
}

const sumOf = <Item>(items: Item[], nsOf: (item: Item) => number) => items.reduce((sum, item) => sum + nsOf(item), 0);

function spreadIn(meeting: Meeting, timeOf: Reading): Nanoseconds {
  const timesNs = Array.from(meeting.values(), timeOf);
  return Math.max(...timesNs) - Math.min(...timesNs);
}

/** Waits are read twice, by the clocks and by durations. A straggler is named only if both readings agree. */
export function judge(all: Meeting[], steps: number): Verdict {
  const startOf = (meeting: Meeting) => meeting.values().next().value?.startNs ?? 0;
  const meetings = all.filter(({ size }) => size > 1).sort((a, b) => startOf(a) - startOf(b));
  // Each collective's time on its first rank's clock, since the others may be far off.
  const firsts = meetings.flatMap((meeting) => meeting.values().next().value ?? []);
  const spanNs =
    firsts.reduce((lastNs, { endNs }) => Math.max(lastNs, endNs), Number.NEGATIVE_INFINITY) -
    firsts.reduce((firstNs, { startNs }) => Math.min(firstNs, startNs), Number.POSITIVE_INFINITY);
  const [onClocks, onDurations] = [byClocks, byDurations].map((reading) => {
    const arrivals = meetings.map((meeting) =>
      Array.from(meeting, ([party, part]) => ({ party, atNs: reading(part) })).sort((a, b) => b.atNs - a.atNs),
    );
    return findStragglers(arrivals, spanNs, steps);
  });
  const namesOf = (found?: Stragglers) =>
    found?.parties
      .map(({ name }) => name)
      .sort()
      .join();
  const agree = namesOf(onClocks) === namesOf(onDurations);

  const apartNs = meetings.map((meeting) => spreadIn(meeting, ({ endNs }) => endNs));
  const errorNs = sumOf(apartNs, (ns) => ns);
  const isOff = errorNs > MAX_ERROR_SHARE * sumOf(meetings, (meeting) => spreadIn(meeting, byDurations));
  const isSkewed = isOff && errorNs >= MIN_ERROR_OF_SPAN * spanNs && hasSteadyOffset(meetings);
  const isInDoubt = isOff && !agree;
  return {
    stragglers: agree ? (isSkewed ? onDurations : onClocks) : undefined,
    arrivalOf: isSkewed ? byDurations : byClocks,
    endsApartNs: isSkewed || isInDoubt ? median(apartNs) : undefined,
    isInDoubt,
  };
}

/**
 * Whether ranks leave their collectives apart in the same way each time, as with clocks that disagree. Ends that only
 * scatter, as those of a broadcast or a send do, say nothing against the clocks.
 */
function hasSteadyOffset(meetings: Meeting[]): boolean {
  const offsets = new Map<string, Nanoseconds[]>();
  for (const meeting of meetings) {
    const [first, ...others] = meeting;
    for (const [{ name }, { endNs }] of others) {
      const [pair, offsetNs] = [`${first?.[0].name}\n${name}`, endNs - (first?.[1].endNs ?? 0)];
      if (!offsets.get(pair)?.push(offsetNs)) offsets.set(pair, [offsetNs]);
    }
  }
  let [steadyNs, scatterNs] = [0, 0];
  for (const offsetsNs of offsets.values()) {
    const usualNs = median(offsetsNs);
    steadyNs += Math.abs(usualNs) * offsetsNs.length;
    scatterNs += sumOf(offsetsNs, (ns) => Math.abs(ns - usualNs));
  }
  return steadyNs > 2 * scatterNs;
}
