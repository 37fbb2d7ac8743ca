import type { Selection } from '../../../protocol/analysis.ts';
import { listRanks } from '../../../protocol/insights.ts';
import { formatCount } from '../../../protocol/units.ts';
import type { Job } from '../../query/job.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { largestExcess } from '../advice/largest-excess.ts';
import { devicesOfRun } from '../devices/devices.ts';
import { Group } from '../groups.ts';
import { leadThreadsOf } from '../host/lead-threads.ts';
import { mayHaveRanks, partiesOf } from '../ranks/parties.ts';
import { rankWaits } from '../ranks/rank-waits.ts';
import { type Candidate, time } from './finding.ts';

/** With a smaller share of the wait, the finding says how much is the straggler's own. */
const MIN_OWN_SHARE = 0.9;

/** The straggler, or why none can be named. */
export async function assessRanks(job: Job, loaded: LoadedTrace, selection: Selection) {
  const [candidates, warnings]: [Candidate[], Candidate[]] = [[], []];
  if (!mayHaveRanks(loaded.trace) || (await partiesOf(job, loaded)).length < 2) return { candidates, warnings };
  const { summary, rows } = await rankWaits(job, loaded, selection);
  const { ranks, doubt, skew, stragglers = [], leadNs = 0, worldSize = 0 } = summary;
  const clocks = doubt ?? skew;
  if (clocks) warnings.push({ kind: 'unaligned-ranks', text: clocks, timeNs: 0 });
  const names = new Set(stragglers);
  const own = ranks.filter(({ name }) => names.has(name));
  const [first] = own;
  if (!first) return { candidates, warnings };

  const late = new Group();
  for (const { fields, group } of rows) {
    if (!names.has(fields.last) || !group) continue;
    // The straggler's own part is the last.
    for (const slice of group.members)
      if (late.add(slice, slice === group.members.at(-1) ? group.maxNs : 0)) late.range = group.range;
  }
  const among =
    worldSize > ranks.length ? ` among the ${ranks.length} of ${formatCount(worldSize)} ranks that are open` : '';
  const timesLast = formatCount(own.reduce((sum, rank) => sum + rank.timesLast, 0));
  const [opening, them] =
    own.length > 1
      ? [
          `${listRanks(stragglers)} are late together${among}: one of them starts ${timesLast} matched collectives last`,
          'them',
        ]
      : [
          `${first.name} is the straggler${among}: it starts ${timesLast} of its ${formatCount(first.matched)} matched collectives last`,
          'it',
        ];
  const alone =
    leadNs < MIN_OWN_SHARE * late.totalNs
      ? ` Other ranks are late too, so only ${time(leadNs)} of that is for ${them} alone.`
      : '';
  const text = `${opening}, and others wait up to ${time(late.totalNs)} for ${them} in all.${alone}${await describeCause(job, loaded, selection, names, leadNs)}`;
  candidates.push({ kind: 'straggler', timeNs: late.totalNs, text, evidence: () => late });
  return { candidates, warnings };
}

/** What the first straggler does for longer than a rank that is not late. */
async function describeCause(
  job: Job,
  loaded: LoadedTrace,
  { startNs, endNs }: Selection,
  names: Set<string>,
  leadNs: number,
): Promise<string> {
  const { trace } = loaded;
  const parties = await partiesOf(job, loaded);
  const [late, usual] = [true, false].map((isLate) => {
    const { process } = parties.find(({ name }) => names.has(name) === isLate) ?? {};
    const streams = process ? devicesOfRun(trace, process).flatMap((device) => device.streams) : [];
    return process && { startNs, endNs, tracks: [...leadThreadsOf(trace, process), ...streams].map(({ id }) => id) };
  });
  const cause = late && usual && (await largestExcess(job, trace, late, usual, leadNs));
  return cause ? ` ${cause} than on a rank that is not late.` : '';
}
