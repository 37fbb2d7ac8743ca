import type { Selection } from '../../../protocol/analysis.ts';
import type { RankSummary, RankWait } from '../../../protocol/insights.ts';
import { formatDuration } from '../../../protocol/units.ts';
import { WORLD_SIZE } from '../../dialects/dialect.ts';
import { itemAt } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { mirrorsOf } from '../../query/mirrors.ts';
import { boundsOf } from '../../query/outline.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { keepingLast } from '../analysis.ts';
import { workIn } from '../devices/device-work.ts';
import { inWindow } from '../devices/host-window.ts';
import { Group } from '../groups.ts';
import type { Collective } from './collectives.ts';
import { type Meeting, type Meetings, meetingsOf } from './meetings.ts';
import { type Party, partiesOf } from './parties.ts';
import { judge, lastOf, type Verdict, waitOf } from './verdict.ts';

async function meetingsIn(job: Job, trace: Trace, meetings: Meeting[], selection: Selection): Promise<Meeting[]> {
  const works = selection.step === undefined ? undefined : await workIn(job, trace, selection);
  const launched = works && new Set(works.flatMap(({ ops }) => [...ops]));
  const isInWindow = inWindow(trace, selection);
  const isIn = ({ slice, startNs, endNs }: Collective) =>
    launched ? launched.has(slice) || isInWindow(slice) : startNs <= selection.endNs && endNs >= selection.startNs;
  return meetings.filter((meeting) => {
    for (const part of meeting.values()) if (isIn(part)) return true;
    return false;
  });
}

/** A trace without steps sets no bound. */
const mostSteps = (trace: Trace) =>
  [...mirrorsOf(trace).steps.values()].reduce((most, { order }) => Math.max(most, order.sorted.length), 0) ||
  Number.POSITIVE_INFINITY;

const ADVICE = 'If the clocks disagree, align the ranks by their collectives (--align collectives).';

/** Why no straggler is named, or else why the waits are not by the clocks. */
function describeClocks(
  { astray }: Meetings,
  { endsApartNs, isInDoubt }: Verdict,
): Pick<RankSummary, 'doubt' | 'skew'> {
  const doubt = (cause: string) => ({ doubt: `${cause} No straggler is named. ${ADVICE}` });
  if (astray)
    return doubt(
      `Few collectives of ${astray.party.name} overlap those of other ranks, and many would if it were moved by ${formatDuration(astray.offsetNs, 1)}.`,
    );
  if (endsApartNs === undefined) return {};
  const apart = `Ranks leave a collective together, but here they are typically ${formatDuration(endsApartNs, 1)} apart`;
  return isInDoubt
    ? doubt(`${apart}, which is enough to change who seems late.`)
    : { skew: `${apart}, so their waits are taken from durations, which need no clock. ${ADVICE}` };
}

/** A rank waits from its start of a collective until the last rank has started it. */
export const rankWaits = keepingLast(async (job: Job, loaded: LoadedTrace, selection: Selection) => {
  const { trace } = loaded;
  const none = { matched: 0, unmatched: 0, waitNs: 0, transferNs: 0, timesLast: 0, causedWaitNs: 0 };
  const tallies = new Map((await partiesOf(job, loaded)).map((party) => [party, { name: party.name, ...none }]));
  const tallyOf = (party: Party) => tallies.get(party) as RankWait;
  const known = await meetingsOf(job, loaded);
  const meetings = await meetingsIn(job, trace, known.meetings, selection);
  // A stage that the rest of its pipeline waits for is no straggler.
  const verdict = judge(
    meetings.filter((meeting) => !known.bubbles.has(meeting)),
    mostSteps(trace),
  );
  const { arrivalOf } = verdict;
  for (const meeting of meetings) {
    const [lastParty, last] = lastOf(meeting, arrivalOf);
    const isMatched = meeting.size > 1;
    let allWaitsNs = 0;
    meeting.forEach((part, party) => {
      const [tally, waitNs] = [tallyOf(party), waitOf(part, last, arrivalOf)];
      tally[isMatched ? 'matched' : 'unmatched']++;
      tally.waitNs += waitNs;
      tally.transferNs += isMatched ? part.endNs - part.startNs - waitNs : 0;
      allWaitsNs += waitNs;
    });
    if (allWaitsNs) tallyOf(lastParty).timesLast++;
    tallyOf(lastParty).causedWaitNs += allWaitsNs;
  }

  const rowOf = (meeting: Meeting) => {
    const members = [...meeting].sort(([, a], [, b]) => arrivalOf(a) - arrivalOf(b));
    const [firstParty, first] = itemAt(members, 0);
    const [lastParty, last] = itemAt(members, members.length - 1);
    const isMatched = members.length > 1;
    const group = new Group();
    for (const [, part] of members) group.add(part.slice, waitOf(part, last, arrivalOf));
    group.range = { startNs: Math.min(first.startNs, last.startNs), endNs: Math.max(first.endNs, last.endNs) };
    const fields = {
      startNs: first.startNs - (boundsOf(trace)?.startNs ?? 0),
      ranks: members.length,
      first: firstParty.name,
      last: isMatched ? lastParty.name : 'no match',
      waitNs: isMatched ? group.maxNs : undefined,
      transferNs: isMatched ? last.endNs - last.startNs : undefined,
      durationNs: first.endNs - first.startNs,
    };
    return { fields, group, isBubble: known.bubbles.has(meeting), parts: members.map(([, part]) => part) };
  };

  const ranks = [...tallies.values()].filter(({ matched, unmatched }) => matched + unmatched > 0);
  const matched = meetings.filter(({ size }) => size > 1).length;
  const { doubt, skew } = describeClocks(known, verdict);
  const late = doubt ? undefined : verdict.stragglers;
  const names = late?.parties.map(({ name }) => name);
  const summary: RankSummary = {
    ranks,
    straggler: names?.length === 1 ? names[0] : undefined,
    stragglers: names,
    leadNs: late?.leadNs,
    doubt,
    skew,
    worldSize: Number(trace.sourcesInOrder[0]?.setUp.get(WORLD_SIZE)) || undefined,
    matched,
    unmatched: meetings.length - matched,
  };
  let rows: ReturnType<typeof rowOf>[] | undefined;
  return {
    summary,
    arrivalOf,
    /** One for each meeting, in time order. They are made at first use, since a summary of many ranks needs none. */
    get rows() {
      rows ??= meetings.map(rowOf).sort((a, b) => a.fields.startNs - b.fields.startNs);
      return rows;
    },
  };
});
