import type { Selection } from '../../../protocol/analysis.ts';
import { listRanks, type RankWait } from '../../../protocol/insights.ts';
import { type Cause, describeOutlier, type Outlier } from '../../../protocol/rank-map.ts';
import { formatCount } from '../../../protocol/units.ts';
import type { Job } from '../../query/job.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { largestExcess } from '../advice/largest-excess.ts';
import { groupOf } from '../advice/rule.ts';
import { devicesOfRun } from '../devices/devices.ts';
import { Group } from '../groups.ts';
import { leadThreadsOf } from '../host/lead-threads.ts';
import { partiesIn, summarizeWaits } from '../ranks/map/named-stragglers.ts';
import { rankMap } from '../ranks/map/rank-map.ts';
import { meetingsOf } from '../ranks/meetings.ts';
import { mayHaveRanks, partiesOf } from '../ranks/parties.ts';
import { rankWaits } from '../ranks/rank-waits.ts';
import { type Candidate, time } from './finding.ts';

/** With a smaller share of the wait, the finding says how much is the straggler's own. */
const MIN_OWN_SHARE = 0.9;

const MAX_OUTLIERS = 3;

const ADVICE: Record<Cause, string> = {
  'slow-rank': 'Check that the rank gets as much data as the others, and then its clocks, temperature and neighbours.',
  'more-work': 'Give that rank as much work as the others.',
  'late-loader': 'Look at that rank’s storage, its share of the data, and the free cores for its workers.',
  'slow-host': 'Look at what else runs on that rank’s cores, and at what only that rank does, such as logging.',
  'slow-copies': 'Check that rank’s PCIe link, and that its memory is on the device’s NUMA node.',
  'slow-link': 'Test the link, as with nccl-tests, unless these groups cross more of the network by design.',
};

/** The straggler, or why none can be named, and each rank's waits by its name. */
export async function assessRanks(job: Job, loaded: LoadedTrace, selection: Selection) {
  const [candidates, warnings]: [Candidate[], Candidate[]] = [[], []];
  const waits = new Map<string, RankWait>();
  const assessed = { candidates, warnings, waits };
  if (!mayHaveRanks(loaded.trace) || (await partiesOf(job, loaded)).length < 2) return assessed;
  const summary = await summarizeWaits(job, loaded, selection);
  const { ranks, doubt, skew, stragglers = [], leadNs = 0, worldSize = 0 } = summary;
  const clocks = doubt ?? skew;
  if (clocks) warnings.push({ kind: 'unaligned-ranks', text: clocks, timeNs: 0 });
  for (const rank of doubt ? [] : ranks) waits.set(rank.name, rank);
  const names = new Set(stragglers);
  const own = ranks.filter(({ name }) => names.has(name));
  const [first] = own;
  const map = await rankMap(job, loaded, selection);
  // The straggler's own finding tells its cause.
  const isTold = (outlier: Outlier) =>
    outlier.cause !== 'slow-link' && partiesIn(map, outlier, summary).every((name) => names.has(name));
  const causes = map.outliers.filter(({ ranksHeldUp }) => ranksHeldUp > 0);
  for (const outlier of causes.slice(0, MAX_OUTLIERS).filter((one) => !isTold(one)))
    candidates.push({
      kind: 'outlier-rank',
      subject: outlier.name,
      text: describeOutlier(outlier),
      advice: ADVICE[outlier.cause],
      timeNs: outlier.excessNs,
      evidence: () => groupOf(loaded.trace, [outlier.slice]),
    });
  if (!first) return assessed;

  const late = new Group();
  const { rows } = await rankWaits(job, loaded, selection);
  for (const { fields, group, isBubble } of rows) {
    if (!names.has(fields.last) || isBubble) continue;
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
  const [earliest] = (await meetingsOf(job, loaded)).meetings.length === rows.length ? rows : [];
  const isAtStart = earliest?.group.members.includes(late.largest) && 2 * late.maxNs > late.totalNs;
  const cause = isAtStart
    ? ` The wait is mostly at the capture’s first collective, ${time(late.maxNs)}, and the ranks may only have started profiling at different times.`
    : await describeCause(job, loaded, selection, names, leadNs);
  const text = `${opening}, and others wait up to ${time(late.totalNs)} for ${them} in all.${alone}${cause}`;
  const advice = isAtStart ? { advice: 'Record more steps, and see whether the same rank stays late.' } : {};
  candidates.push({ kind: 'straggler', timeNs: late.totalNs, text, evidence: () => late, ...advice });
  return assessed;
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
  const { stages } = await meetingsOf(job, loaded);
  const first = parties.find(({ name }) => names.has(name));
  const peer = parties.find((one) => first && !names.has(one.name) && stages.get(one) === stages.get(first));
  const [late, usual] = [first?.process, peer?.process].map((process) => {
    const streams = process ? devicesOfRun(trace, process).flatMap((device) => device.streams) : [];
    return process && { startNs, endNs, tracks: [...leadThreadsOf(trace, process), ...streams].map(({ id }) => id) };
  });
  const cause = late && usual && (await largestExcess(job, trace, late, usual, leadNs));
  return cause ? ` ${cause} than on a rank that is not late.` : '';
}
