import type { Nanoseconds } from '../../../../protocol/units.ts';
import type { Collective } from '../collectives.ts';
import type { Meetings } from '../meetings.ts';
import { lastOf, type Reading, waitOf } from '../verdict.ts';
import type { Grid, GridRow } from './grid.ts';

/** If fewer sends have found their receives, as when the clocks disagree, the pairs that were found may be chance. */
const MIN_PAIRED_SHARE = 0.9;

export interface Arrival {
  row: GridRow;
  step: number;
  waitNs: Nanoseconds;
}

/** A matched collective, in the terms of the grid. */
export interface Encounter {
  /** In the order of the ranks. */
  arrivals: Arrival[];
  /** The rank that came last, and its part. */
  late: Omit<Arrival, 'waitNs'>;
  last: Collective;
  /** The shortest part, which holds no waiting whatever the clocks say. */
  transferNs: Nanoseconds;
  isBubble: boolean;
}

/** In the order of their ends. It adds their waits and transfers to the grid. */
export function enterMeetings(grid: Grid, { meetings, bubbles, stages }: Meetings, arrivalOf: Reading): Encounter[] {
  const encounters: Encounter[] = [];
  const passes = meetings.filter((meeting) => meeting.values().next().value?.isPassedOn);
  const arePaired = passes.filter(({ size }) => size > 1).length >= MIN_PAIRED_SHARE * passes.length;
  for (const meeting of meetings) {
    const [lastParty, last] = lastOf(meeting, arrivalOf);
    if (meeting.size < 2 || (last.isPassedOn && !arePaired)) {
      // Nearly all of a send or a receive is waiting, and that needs no partner to tell.
      for (const [party, { startNs, endNs }] of last.isPassedOn && stages.size ? meeting : []) {
        const found = grid.locate(party, startNs);
        if (found) grid.add('bubbleNs', found.row, found.step, endNs - startNs);
      }
      continue;
    }
    const [arrivals, isBubble] = [[] as Arrival[], bubbles.has(meeting)];
    let transferNs = Number.POSITIVE_INFINITY;
    for (const [party, part] of meeting) {
      transferNs = Math.min(transferNs, part.endNs - part.startNs);
      const found = grid.locate(party, part.startNs);
      if (!found) continue;
      const durationNs = part.endNs - part.startNs;
      const waitNs = waitOf(part, last, arrivalOf);
      grid.add(isBubble ? 'bubbleNs' : 'waitNs', found.row, found.step, waitNs);
      grid.add('transferNs', found.row, found.step, durationNs - waitNs);
      arrivals.push({ row: found.row, step: found.step, waitNs });
    }
    const late = grid.locate(lastParty, last.startNs);
    if (late && arrivals.length > 1) encounters.push({ arrivals, late, last, transferNs, isBubble });
  }
  return encounters.sort((a, b) => a.last.endNs - b.last.endNs);
}
