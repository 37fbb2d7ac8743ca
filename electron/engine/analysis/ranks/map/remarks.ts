// What the map says beside its outliers, and what it could not compare.

import type { AlikeRanks } from '../../../../protocol/rank-map.ts';
import { nameRanks } from '../../../../protocol/rank-map.ts';
import { countOf, formatPercent } from '../../../../protocol/units.ts';
import { groupBy } from '../../../import/remember.ts';
import { itemAt } from '../../../model/columns.ts';
import { time } from '../../findings/finding.ts';
import { lowMedian, median } from '../../median.ts';
import type { Grid, GridFigure, GridRow } from './grid.ts';
import { type Suspect, sumOf } from './slow-ranks.ts';

/** Groups or stages whose own work differs by this share of a step are worth a sentence. */
const UNEVEN_SHARE = 0.05;

/** And so is a step in which most ranks have this share of a step more work than usual. */
const SLOW_STEP_SHARE = 0.5;

/** For a job with no slow rank. Where most ranks are slow, the slow ones are the median, and none stands out. */
export function describeEvenness(stages: GridRow[][], groups: AlikeRanks[]): string {
  if (stages.every(({ length }) => length < 2))
    return 'No two ranks are of the same stage, so ranks cannot be compared.';
  for (const own of groupBy(groups, ({ stage }) => stage).values()) {
    const [usual, least] = [itemAt(own, 0), own.reduce((a, b) => (b.workNs < a.workNs ? b : a))];
    if (usual.ranks > 1 && usual.workNs - least.workNs > 2 * UNEVEN_SHARE * usual.stepNs)
      return `Most ranks have more own work than a few: ${time(usual.workNs)} a step on ${usual.name}, against ${time(least.workNs)} on ${least.name}.`;
  }
  return 'No rank’s own work is steadily longer than that of a typical rank.';
}

export function describeLinks(links: Suspect[] | undefined): string[] {
  if (!links)
    return ['A slow link would not show: that takes three whole process groups whose messages have the same size.'];
  return links.length ? [] : ['No group transfers more slowly than its like.'];
}

export function describePipeline(grid: Grid, stages: GridRow[][]): string[] {
  if (stages.length < 2) return [];
  const typical = (figure: GridFigure, rows: GridRow[]) => lowMedian(rows.map((row) => grid.mean(figure, row)));
  const totalOf = (figure: GridFigure) => sumOf(grid.rows.map((row) => grid.mean(figure, row)));
  const workNs = stages.map((rows) => typical('workNs', rows));
  const [mostNs, leastNs] = [Math.max(...workNs), Math.min(...workNs)];
  const busiest = workNs.indexOf(mostNs);
  const uneven = `Stage ${busiest} (${nameRanks(itemAt(stages, busiest))}) has the most work and so sets the pace: ${time(mostNs)} a step, against ${time(leastNs)} in the lightest stage.`;
  return [
    `The process groups show a pipeline of ${countOf(stages.length, 'stage')}, so each rank is compared with its own stage. Waiting for another stage takes ${formatPercent((100 * totalOf('bubbleNs')) / totalOf('stepNs'))} of the time, and counts as a bubble and not as straggling.`,
    ...(mostNs - leastNs > UNEVEN_SHARE * typical('stepNs', grid.rows) ? [uneven] : []),
  ];
}

export function describeSteps(grid: Grid): string[] {
  const workNs = grid.steps.map((_, step) =>
    median(grid.rows.map((row) => grid.get('workNs', row, step)).filter((ns) => ns >= 0)),
  );
  const [usualNs, mostNs] = [median(workNs), workNs.reduce((a, b) => Math.max(a, b))];
  const lacking = grid.rows.filter(({ spans }) => spans.length < grid.steps.length);
  return [
    mostNs - usualNs > SLOW_STEP_SHARE * median(grid.rows.map((row) => grid.mean('stepNs', row))) &&
      `In step ${grid.steps[workNs.indexOf(mostNs)]?.number}, most ranks have more own work: ${time(mostNs)}, against ${time(usualNs)} in the median step.`,
    lacking.length > 0 &&
      `Some steps are missing on ${nameRanks(lacking)}. Ranks are compared only in steps of the same number.`,
  ].filter((text) => text !== false);
}
