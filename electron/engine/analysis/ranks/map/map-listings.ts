import { describeOutlier, MAP_FIGURES, MAP_KEYS, type MapFigure, NO_MAP } from '../../../../protocol/rank-map.ts';
import { groupOf } from '../../advice/rule.ts';
import { declareAnalysis, type Question } from '../../analysis.ts';
import { mayHaveMap, rankMap } from './rank-map.ts';

export const rankOutliers = declareAnalysis({
  name: 'rankOutliers',
  title: 'Ranks that stand out',
  noun: 'outlier',
  whenEmpty: 'No rank stands out.',
  columns: [
    ['text', 'Outlier', 'text'],
    ['name', '', 'text'],
    ['cause', '', 'text'],
    ['excessNs', '', 'duration'],
    ['steps', '', 'count'],
    ['causedWaitNs', 'Makes others wait', 'duration'],
    ['ranksHeldUp', '', 'count'],
  ],
  sortedBy: 'causedWaitNs',
  rowsInReport: 'all in JSON',
  layout: 'sentences',
  appliesTo: mayHaveMap,
  rows: async ({ shared, trace }: Question) =>
    (await shared(rankMap)).outliers.map(({ places: _, worstStep: __, slice, ...fields }) => ({
      fields: { ...fields, text: describeOutlier(fields) },
      group: groupOf(trace, [slice]),
    })),
  async preface({ shared }) {
    const { ranks, sentences } = await shared(rankMap);
    return { sentences, isLeftOut: !ranks.length };
  },
});

export const rankGroups = declareAnalysis({
  name: 'rankGroups',
  title: 'Ranks that behave alike, in a mean step',
  noun: 'group',
  whenEmpty: NO_MAP,
  columns: [
    ['name', 'Ranks', 'name'],
    ['ranks', 'Count', 'count'],
    ['stage', 'Stage', 'number'],
    ['stepNs', 'Step', 'duration'],
    ['workNs', 'Own work', 'duration'],
    ['waitNs', 'Waits', 'duration'],
    ['bubbleNs', 'Bubble', 'duration'],
    ['transferNs', 'Transfers', 'duration'],
  ],
  sortedBy: 'ranks',
  rowsInReport: 'all in JSON',
  appliesTo: mayHaveMap,
  rows: async ({ shared }: Question) =>
    (await shared(rankMap)).groups
      .map(({ first: _, ...fields }) => ({ fields }))
      .sort((a, b) => b.fields.ranks - a.fields.ranks),
  preface: (_, rows) => ({ isLeftOut: !rows.length }),
});

/** The cells of the map, for SQL. */
export const rankSteps = declareAnalysis<{ name: string; rank?: number; step: number } & Record<MapFigure, number>>({
  name: 'rankSteps',
  title: 'Ranks by step',
  noun: 'step',
  whenEmpty: NO_MAP,
  columns: [
    ['name', 'Rank', 'name'],
    ['rank', '', 'count'],
    ['step', 'Step', 'count'],
    ...MAP_KEYS.map((key): [MapFigure, string, 'duration'] => [key, MAP_FIGURES[key], 'duration']),
  ],
  sortedBy: 'workNs',
  rowsInReport: 'none',
  appliesTo: mayHaveMap,
  async rows({ shared }: Question) {
    const { ranks, steps, figures } = await shared(rankMap);
    return ranks
      .flatMap(({ name, rank }, place) =>
        steps.map(({ number: step }, at) => {
          const cells = MAP_KEYS.map((key) => [key, figures[key]?.[place * steps.length + at] ?? 0]);
          return { fields: { name, rank, step, ...(Object.fromEntries(cells) as Record<MapFigure, number>) } };
        }),
      )
      .filter(({ fields }) => fields.stepNs >= 0)
      .sort((a, b) => b.fields.workNs - a.fields.workNs);
  },
});
