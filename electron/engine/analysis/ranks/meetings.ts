import type { SliceId } from '../../../protocol/units.ts';
import { derived } from '../../model/derived.ts';
import type { Job } from '../../query/job.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { findSkew } from './clock-skew.ts';
import { type Collective, matchCollectives } from './collectives.ts';
import { type Party, partiesOf } from './parties.ts';

/** One collective on each rank that has it. */
export type Meeting = Map<Party, Collective>;

export interface Meetings {
  meetings: Meeting[];
  /** A rank whose collectives would pair far better if its clock were moved. */
  astray?: { party: Party; offsetNs: number };
}

/** A search for a better offset is slow, and one rank that is astray is enough to tell. */
const MAX_SEARCHES = 4;

const cache = derived((): { known?: Meetings } => ({}));

export async function meetingsOf(job: Job, loaded: LoadedTrace): Promise<Meetings> {
  const kept = cache(loaded.trace);
  kept.known ??= await findMeetings(job, loaded);
  return kept.known;
}

/** Each rank's collectives join those of earlier ranks, since in a pipeline only neighbours share any. */
async function findMeetings(job: Job, loaded: LoadedTrace): Promise<Meetings> {
  const meetingOf = new Map<SliceId, Meeting>();
  const earlier: Party[] = [];
  let astray: Meetings['astray'];
  let searches = 0;
  for (const party of await partiesOf(job, loaded)) {
    const own = party.collectives;
    let alone = own;
    for (const theirs of earlier) {
      if (!alone.length) break;
      const open = theirs.collectives.filter(({ slice }) => !meetingOf.get(slice)?.has(party));
      for (const [other, one] of matchCollectives(
        { collectives: open, moveNs: 0 },
        { collectives: alone, moveNs: 0 },
      )) {
        const meeting = meetingOf.get(other.slice);
        if (meeting && !meeting.has(party) && !meetingOf.has(one.slice))
          meetingOf.set(one.slice, meeting.set(party, one));
      }
      alone = alone.filter(({ slice }) => !meetingOf.has(slice));
      await job.takeTurns();
    }
    const [first] = earlier;
    const matched = own.length - alone.length;
    if (
      first &&
      !astray &&
      2 * matched < own.length &&
      first.process.run !== party.process.run &&
      searches++ < MAX_SEARCHES
    ) {
      const skew = findSkew({ collectives: first.collectives, moveNs: 0 }, { collectives: own, moveNs: 0 });
      if (skew && skew.matched > 2 * matched) astray = { party, offsetNs: skew.offsetNs };
    }
    for (const one of alone) meetingOf.set(one.slice, new Map([[party, one]]));
    earlier.push(party);
  }
  return { meetings: [...new Set(meetingOf.values())], astray };
}
