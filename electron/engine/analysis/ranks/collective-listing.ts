import { describeRanks } from '../../../protocol/insights.ts';
import { itemAt } from '../../model/columns.ts';
import { displayName } from '../../query/names.ts';
import { declareAnalysis, type Question } from '../analysis.ts';
import { summarizeWaits } from './map/named-stragglers.ts';
import { rankWaits } from './rank-waits.ts';

export const collectives = declareAnalysis({
  name: 'collectives',
  title: 'Collectives',
  noun: 'collective',
  whenEmpty: 'There is no communication here.',
  columns: [
    ['name', 'Collective', 'name'],
    ['startNs', 'Start', 'time'],
    ['ranks', 'Ranks', 'count'],
    ['first', 'First', 'text'],
    ['last', 'Last', 'text'],
    ['waitNs', 'Longest wait', 'duration'],
    ['transferNs', 'Transfer', 'duration'],
    ['durationNs', 'Duration', 'duration'],
  ],
  sortedBy: 'startNs',
  rows: async ({ shared, trace }: Question) =>
    (await shared(rankWaits)).rows.map(({ fields, group, parts }) => {
      const label = trace.labelOf(itemAt(parts, 0).slice);
      return { fields: { name: label.name, ...fields }, shortName: displayName(trace, label), group };
    }),
  preface: async ({ shared }) => ({ isLeftOut: (await shared(rankWaits)).summary.ranks.length < 2 }),
  json: (rows) => ({ ranks: { collectives: rows } }),
});

export const timeByRank = declareAnalysis({
  name: 'ranks',
  title: 'Ranks',
  noun: 'rank',
  whenEmpty: 'There is no communication here.',
  columns: [
    ['name', 'Rank', 'name'],
    ['waitNs', 'Waits', 'duration'],
    ['transferNs', 'Transfers', 'duration'],
    ['causedWaitNs', 'Makes others wait', 'duration'],
    ['timesLast', 'Times last', 'count'],
    ['unmatched', 'Unmatched', 'count'],
    ['matched', '', 'count'],
  ],
  sortedBy: 'causedWaitNs',
  rowsInReport: 'all',
  rows: async ({ shared }: Question) => (await shared(summarizeWaits)).ranks.map((fields) => ({ fields })),
  async preface({ shared }, rows) {
    const summary = await shared(summarizeWaits);
    return { sentences: [describeRanks(summary)], figures: summary, isLeftOut: rows.length < 2 };
  },
  json: (_, summary) => ({ ranks: summary }),
});
