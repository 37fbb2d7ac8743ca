import { type AlikeRanks, nameRanks } from '../../../../protocol/rank-map.ts';
import { itemAt } from '../../../model/columns.ts';
import type { Grid, GridRow } from './grid.ts';
import { sumOf } from './slow-ranks.ts';

/** Ranks are alike if none of these differs by more than this share of a step. */
const COMPARED = ['computeNs', 'loaderNs', 'otherHostNs', 'waitNs', 'bubbleNs', 'transferNs'] as const;
const TOLERANCE_SHARE = 0.05;

/** The groups of each stage, the largest first. A rank joins the first group whose first rank is like it. */
export function groupAlike(grid: Grid, stages: GridRow[][]): AlikeRanks[] {
  return stages.flatMap((stageRows, stage) => {
    const groups: { means: number[]; toleranceNs: number; rows: GridRow[] }[] = [];
    for (const row of stageRows.filter(({ spans }) => spans.length)) {
      const own = COMPARED.map((figure) => grid.mean(figure, row));
      const group = groups.find(({ means, toleranceNs }) =>
        means.every((ns, at) => Math.abs(ns - itemAt(own, at)) <= toleranceNs),
      );
      if (group) group.rows.push(row);
      else groups.push({ means: own, toleranceNs: TOLERANCE_SHARE * grid.mean('stepNs', row), rows: [row] });
    }
    return groups
      .sort((a, b) => b.rows.length - a.rows.length)
      .map(({ rows }) => {
        const mean = (figure: keyof Grid['cells']) =>
          Math.round(sumOf(rows.map((row) => grid.mean(figure, row))) / rows.length);
        return {
          name: nameRanks(rows),
          ranks: rows.length,
          stage: stages.length > 1 ? stage : undefined,
          first: itemAt(rows, 0).place,
          stepNs: mean('stepNs'),
          workNs: mean('workNs'),
          waitNs: mean('waitNs'),
          bubbleNs: mean('bubbleNs'),
          transferNs: mean('transferNs'),
        };
      });
  });
}
