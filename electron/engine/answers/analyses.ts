import type { EngineQueries } from '../../protocol/engine.ts';
import { compare } from '../analysis/compare/compare.ts';
import { findCriticalPath } from '../analysis/critical-path/critical-path.ts';
import { summarizePath } from '../analysis/critical-path/path-listing.ts';
import { listSteps } from '../analysis/devices/list-steps.ts';
import { adjacentStep } from '../analysis/devices/steps.ts';
import { assess } from '../analysis/findings/assess.ts';
import { collectives } from '../analysis/ranks/collective-listing.ts';
import { summarizeWaits } from '../analysis/ranks/map/named-stragglers.ts';
import { rankMap } from '../analysis/ranks/map/rank-map.ts';
import { workDetails } from '../analysis/work/work-details.ts';
import { NONE } from '../model/columns.ts';
import { wholeOf } from '../query/outline.ts';
import { sliceRef } from '../query/slice-ref.ts';
import type { Page } from './page.ts';

const MAX_PATH_ARROWS = 400;
const MAX_RAISED = 8;
const MAX_DRAWN_ROWS = 2000;

/** The Analysis tab, but for its tables. */
export function analysisAnswers(page: Page) {
  const { insights } = page;
  const { trace } = page.loaded;
  return {
    listing: (name, selection) =>
      page.latest(`listing ${name}`, async (job) => {
        const { rows, preface } = (await insights.listing(job, name, selection)).first(MAX_DRAWN_ROWS);
        return { rows: rows.map(({ fields }) => fields), sentences: preface.sentences ?? [] };
      }),
    workDetails: (slice) => page.latest('work details', (job) => workDetails(job, page.loaded, slice)),
    assess: (selection) =>
      page.latest('assess', async (job) => (await insights.shared(job, assess, selection)).assessment),
    cancelAssess: () => page.cancel('assess'),
    steps: (selection = wholeOf(trace)) => page.latest('steps', (job) => insights.shared(job, listSteps, selection)),
    adjacentStep(timeNs, direction, near) {
      const step = adjacentStep(trace, timeNs, direction, near);
      return step === undefined ? undefined : sliceRef(trace, step);
    },
    criticalPath: (selection) =>
      page.latest('path', async (job) => summarizePath(await insights.shared(job, findCriticalPath, selection))),
    predict: (selection, changes) =>
      page.latest('predict', async (job) => {
        const { prediction, draw } = await insights.predict(job, selection, changes);
        return { ...prediction, ...draw() };
      }),
    ranks: (selection) => page.latest('ranks', (job) => insights.shared(job, summarizeWaits, selection)),
    rankMap: (selection) => page.latest('rank map', (job) => insights.shared(job, rankMap, selection)),
    compare: (other, otherIs, steps) =>
      page.latest('compare', async (job) => {
        const { profile } = await insights.profile(job, steps);
        return otherIs === 'before' ? compare(other, profile) : compare(profile, other);
      }),
    highlight: (evidence) =>
      page.latest('highlight', async (job) => {
        const { members, largest, range } = await insights.slicesBehind(job, evidence);
        const { hops = [] } =
          evidence.kind === 'critical-path' ? await insights.shared(job, findCriticalPath, evidence.selection) : {};
        job.signal.throwIfAborted();
        await page.replaceSearch({ text: '', isRegex: false, inArgs: false })?.show(members);
        const arrows = hops
          .filter((_, index) => index % Math.ceil(hops.length / MAX_PATH_ARROWS) === 0)
          .map(([from, to]) => ({ from: sliceRef(trace, from), to: sliceRef(trace, to) }));
        const isCollective = evidence.kind === 'row' && evidence.analysis === collectives.name && members.length > 1;
        // The parts are in the order of arrival, and the first and the last ranks say most.
        const parts = isCollective
          ? [...members.subarray(0, MAX_RAISED / 2), ...members.subarray(-MAX_RAISED / 2)]
          : [];
        const tracks = [...new Set(parts.map((part) => trace.trackOf(part).id))];
        return { slice: largest === NONE ? undefined : largest, range, arrows, tracks };
      }),
  } satisfies Partial<EngineQueries>;
}
