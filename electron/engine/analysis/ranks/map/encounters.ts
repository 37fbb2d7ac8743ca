import type { Nanoseconds } from '../../../../protocol/units.ts';
import type { Collective } from '../collectives.ts';
import type { Meetings } from '../meetings.ts';
import { lastOf, type Reading } from '../verdict.ts';
import type { Grid, GridRow } from './grid.ts';

export interface Arrival {
  row: GridRow;
  step: number;
  waitNs: Nanoseconds;
}

/** A matched collective, in the terms of the grid. */
export interface Encounter {
  /** In the order of the ranks. */
  arrivals: Arrival[];
  /** The rank that came last, and its part, which holds no waiting. */
  late: Omit<Arrival, 'waitNs'>;
  last: Collective;
  isBubble: boolean;
}

/** In the order of their ends. It adds their waits and transfers to the grid. */
export function enterMeetings(grid: Grid, { meetings, bubbles }: Meetings, arrivalOf: Reading): Encounter[] {
  const encounters: Encounter[] = [];
  for (const meeting of meetings) {
    if (meeting.size < 2) continue;
    const [lastParty, last] = lastOf(meeting, arrivalOf);
    const [arrivals, isBubble] = [[] as Arrival[], bubbles.has(meeting)];
    for (const [party, part] of meeting) {
      const found = grid.locate(party, part.startNs);
      if (!found) continue;
      const durationNs = part.endNs - part.startNs;
      const waitNs = Math.min(durationNs, arrivalOf(last) - arrivalOf(part));
      grid.add(isBubble ? 'bubbleNs' : 'waitNs', found.row, found.step, waitNs);
      grid.add('transferNs', found.row, found.step, durationNs - waitNs);
      arrivals.push({ row: found.row, step: found.step, waitNs });
    }
    const late = grid.locate(lastParty, last.startNs);
    if (late && arrivals.length > 1) encounters.push({ arrivals, late, last, isBubble });
  }
  return encounters.sort((a, b) => a.last.endNs - b.last.endNs);
}
