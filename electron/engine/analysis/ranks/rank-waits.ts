import type { Selection } from '../../../protocol/analysis.ts';
import type { RankSummary, RankWait } from '../../../protocol/insights.ts';
import { formatDuration } from '../../../protocol/units.ts';
import { WORLD_SIZE } from '../../dialects/dialect.ts';
import { itemAt } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { displayName } from '../../query/names.ts';
import { boundsOf } from '../../query/outline.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { workIn } from '../devices/device-work.ts';
import { inWindow } from '../devices/host-window.ts';
import { Group } from '../groups.ts';
import type { Collective } from './collectives.ts';
import { type Meeting, type Meetings, meetingsOf } from './meetings.ts';
import { type Party, partiesOf } from './parties.ts';
import { judge, type Verdict } from './verdict.ts';

async function meetingsIn(job: Job, trace: Trace, meetings: Meeting[], selection: Selection): Promise<Meeting[]> {
  const works = selection.step === undefined ? undefined : await workIn(job, trace, selection);
  const launched = works && new Set(works.flatMap(({ ops }) => [...ops]));
  const isInWindow = inWindow(trace, selection);
  const isIn = ({ slice, startNs, endNs }: Collective) =>
    launched ? launched.has(slice) || isInWindow(slice) : startNs <= selection.endNs && endNs >= selection.startNs;
  return meetings.filter((meeting) => [...meeting.values()].some(isIn));
}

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
export async function rankWaits(job: Job, loaded: LoadedTrace, selection: Selection) {
  const { trace } = loaded;
  const none = { matched: 0, unmatched: 0, waitNs: 0, transferNs: 0, timesLast: 0, causedWaitNs: 0 };
  const tallies = new Map((await partiesOf(job, loaded)).map((party) => [party, { name: party.name, ...none }]));
  const tallyOf = (party: Party) => tallies.get(party) as RankWait;
  const known = await meetingsOf(job, loaded);
  const meetings = await meetingsIn(job, trace, known.meetings, selection);
  const verdict = judge(meetings);
  const { arrivalOf } = verdict;
  const rows = meetings.map((meeting) => {
    const members = [...meeting].sort(([, a], [, b]) => arrivalOf(a) - arrivalOf(b));
    const [firstParty, first] = itemAt(members, 0);
    const [lastParty, last] = itemAt(members, members.length - 1);
    const isMatched = members.length > 1;
    const group = new Group();
    for (const [party, part] of members) {
      const { slice, startNs, endNs } = part;
      const waitNs = Math.min(endNs - startNs, arrivalOf(last) - arrivalOf(part));
      group.add(slice, waitNs);
      const tally = tallyOf(party);
      tally[isMatched ? 'matched' : 'unmatched']++;
      tally.waitNs += waitNs;
      tally.transferNs += isMatched ? endNs - startNs - waitNs : 0;
    }
    if (group.totalNs) tallyOf(lastParty).timesLast++;
    tallyOf(lastParty).causedWaitNs += group.totalNs;
    group.range = { startNs: Math.min(first.startNs, last.startNs), endNs: Math.max(first.endNs, last.endNs) };
    const label = trace.labelOf(first.slice);
    const fields = {
      name: label.name,
      startNs: first.startNs - (boundsOf(trace)?.startNs ?? 0),
      ranks: members.length,
      first: firstParty.name,
      last: isMatched ? lastParty.name : 'no match',
      waitNs: isMatched ? group.maxNs : undefined,
      transferNs: isMatched ? last.endNs - last.startNs : undefined,
      durationNs: first.endNs - first.startNs,
    };
    return { fields, shortName: displayName(trace, label), group, parts: members.map(([, part]) => part) };
  });

  const ranks = [...tallies.values()].filter(({ matched, unmatched }) => matched + unmatched > 0);
  const matched = rows.filter(({ fields }) => fields.ranks > 1).length;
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
    unmatched: rows.length - matched,
  };
  rows.sort((a, b) => a.fields.startNs - b.fields.startNs);
  return { summary, rows };
}
