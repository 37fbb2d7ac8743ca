import type { Selection } from '../../../../protocol/analysis.ts';
import type { RankSummary } from '../../../../protocol/insights.ts';
import type { Outlier, RankMap } from '../../../../protocol/rank-map.ts';
import type { Job } from '../../../query/job.ts';
import type { LoadedTrace } from '../../../store/loaded-trace.ts';
import { meetingsOf } from '../meetings.ts';
import { rankWaits } from '../rank-waits.ts';
import { rankMap } from './rank-map.ts';

/** An outlier's ranks, by the names that they have in collectives, such as "Rank 3 · GPU 3". */
export function partiesIn({ ranks }: RankMap, { places }: Outlier, { ranks: parties }: RankSummary): string[] {
  const own = places.map((place) => `${ranks[place]?.name} · `);
  return parties.map(({ name }) => name).filter((name) => own.some((start) => `${name} · `.startsWith(start)));
}

/**
 * The waits in collectives, with the stragglers that those lead back to. Ranks that wait for a slow rank come late to
 * their next collective with it, and in a pipeline its whole chain of stages does. Only the slow rank is the straggler.
 * A rank that is slow in most steps and holds up others is the straggler even where a few steps are too few for the odds.
 */
export async function summarizeWaits(job: Job, loaded: LoadedTrace, selection: Selection): Promise<RankSummary> {
  const { summary } = await rankWaits(job, loaded, selection);
  const { stragglers: late = [] } = summary;
  const hasStages = (await meetingsOf(job, loaded)).stages.size > 0;
  if (summary.doubt || (!hasStages && late.length === 1)) return summary;
  const map = await rankMap(job, loaded, selection);
  const root = map.outliers.find(({ cause, ranksHeldUp }) => cause !== 'slow-link' && ranksHeldUp > 0);
  const names = root ? partiesIn(map, root, summary) : [];
  const isNarrower = names.length > 0 && names.length < late.length && names.every((name) => late.includes(name));
  const isSteady = root !== undefined && 2 * root.steps > map.steps.length;
  if (!hasStages && !(late.length ? isNarrower : isSteady)) return summary;
  const stragglers = names.length ? names : undefined;
  return {
    ...summary,
    straggler: names.length === 1 ? names[0] : undefined,
    stragglers,
    leadNs: stragglers && root?.excessNs,
  };
}
