// Which ranks are slow and why, from the summaries of the sources alone.

import type { Selection } from '../../../../protocol/analysis.ts';
import { MAP_KEYS, nameRanks, type Outlier, type RankMap } from '../../../../protocol/rank-map.ts';
import type { SliceId } from '../../../../protocol/units.ts';
import { groupBy } from '../../../import/remember.ts';
import { itemAt } from '../../../model/columns.ts';
import type { Trace } from '../../../model/trace.ts';
import type { Job } from '../../../query/job.ts';
import { mirrorsOf } from '../../../query/mirrors.ts';
import { wholeOf } from '../../../query/outline.ts';
import type { LoadedTrace } from '../../../store/loaded-trace.ts';
import { keepingLast } from '../../analysis.ts';
import { devicesOf } from '../../devices/devices.ts';
import { listSteps } from '../../devices/list-steps.ts';
import { keyOfLargest } from '../../groups.ts';
import { meetingsOf } from '../meetings.ts';
import { collectivesOf } from '../parties.ts';
import { rankWaits } from '../rank-waits.ts';
import { groupAlike } from './alike.ts';
import { enterMeetings } from './encounters.ts';
import { followWaitsBack } from './follow-waits.ts';
import { type GridRow, gridOf } from './grid.ts';
import { Peers } from './peers.ts';
import { rankRecordsOf } from './rank-records.ts';
import { describeEvenness, describeLinks, describePipeline, describeSteps } from './remarks.ts';
import { findSlowLinks } from './slow-links.ts';
import { findSlowRanks, sumOf } from './slow-ranks.ts';

export function mayHaveMap(trace: Trace): boolean {
  const { size } = mirrorsOf(trace).steps;
  return size > 1 || (size > 0 && devicesOf(trace).length > 1);
}

/** Makes the summaries of each source that the analyses of a whole job read. */
export async function summarizeRanks(job: Job, loaded: LoadedTrace): Promise<void> {
  for (const source of loaded.trace.sources) {
    await collectivesOf(job, loaded, source);
    await rankRecordsOf(job, loaded, source);
  }
  if (mirrorsOf(loaded.trace).steps.size) await listSteps(job, loaded, wholeOf(loaded.trace));
}

export const rankMap = keepingLast(async (job: Job, loaded: LoadedTrace, window: Selection): Promise<RankMap> => {
  const grid = mayHaveMap(loaded.trace) ? await gridOf(job, loaded, window) : undefined;
  if (!grid || grid.rows.length < 2 || !grid.steps.length)
    return { ranks: [], steps: [], figures: {}, outliers: [], groups: [], sentences: [] };
  // Each rank's step is cut by the window at another place, so the map takes whole steps.
  const { summary, arrivalOf } = await rankWaits(job, loaded, wholeOf(loaded.trace));
  const known = await meetingsOf(job, loaded);
  const encounters = summary.doubt ? [] : enterMeetings(grid, known, arrivalOf);
  await job.takeTurns();
  const stageOf = new Map(Array.from(known.stages, ([party, stage]) => [grid.rowOf(party), stage]));
  const stages = [...groupBy(grid.rows, (row) => stageOf.get(row)).values()];
  const allPeers = stages.map((rows) => new Peers(grid, rows));
  const byRow = new Map(allPeers.flatMap((peers) => peers.rows.map((row) => [row, peers])));
  const peersOf = (row: GridRow) => byRow.get(row) as Peers;
  const links = findSlowLinks(grid, encounters);
  const suspects = [...allPeers.flatMap((peers) => findSlowRanks(grid, peers, stages.length > 1)), ...(links ?? [])];
  await job.takeTurns();
  const outliers = Array.from(
    followWaitsBack(grid, encounters, suspects, peersOf),
    ([{ rows, cause, text, excessNs }, { waitNs, heldUp }]): Outlier => ({
      name: nameRanks(rows),
      cause,
      text,
      places: rows.map(({ place }) => place),
      excessNs: sumOf(excessNs.values()),
      steps: excessNs.size,
      worstStep: keyOfLargest(excessNs) ?? 0,
      slice: sliceOf(loaded.trace, itemAt(rows, 0), grid.steps[keyOfLargest(excessNs) ?? 0]?.number),
      causedWaitNs: waitNs,
      ranksHeldUp: heldUp.size,
    }),
  ).sort((a, b) => b.causedWaitNs - a.causedWaitNs || b.excessNs - a.excessNs);
  const groups = groupAlike(grid, stages);
  const shown = MAP_KEYS.filter((key) => grid.cells[key].some((ns) => ns > 0));
  return {
    ranks: grid.rows.map((row) => {
      const { name, title, rank } = row;
      return { name, title, rank, typical: peersOf(row).typicalBeside(row).place };
    }),
    steps: grid.steps,
    figures: Object.fromEntries(shown.map((key) => [key, Array.from(grid.cells[key], (ns) => (ns >= 0 ? ns : -1))])),
    outliers,
    groups,
    sentences: [
      ...(outliers.some(({ cause }) => cause !== 'slow-link') ? [] : [describeEvenness(stages, groups)]),
      ...describePipeline(grid, stages),
      ...describeSteps(grid),
      ...(summary.doubt ? ['The clocks are in doubt, so waits and links are left out.'] : describeLinks(links)),
    ],
  };
});

function sliceOf(trace: Trace, { record, processes }: GridRow, stepNumber?: number): SliceId {
  const { slice } = record.steps.find(({ number }) => number === stepNumber) ?? itemAt(record.steps, 0);
  return trace.rowsOf(itemAt(processes, 0).source, 'slices').from + slice;
}
