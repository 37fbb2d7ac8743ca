import type { Nanoseconds } from '../../../protocol/units.ts';
import { itemAt } from '../../model/columns.ts';
import { clipName, sharedName } from '../../query/names.ts';
import type { Question } from '../analysis.ts';
import { declareAnalysis } from '../analysis.ts';
import { workIn } from './device-work.ts';
import { idleStacks } from './stacks.ts';

interface Blame {
  name: string;
  shortName: string;
  timeNs: Nanoseconds;
  /** Of all waiting for the host. */
  percent: number;
}

type NestedBlame = Blame & { children: NestedBlame[] };

export const idleBlame = declareAnalysis({
  name: 'idleBlame',
  title: 'Host stacks that devices waited for',
  noun: 'stack',
  whenEmpty: 'No device waits for the host here, as far as the trace has their launches.',
  columns: [
    ['name', 'Host stack', 'name'],
    ['timeNs', 'Waited', 'duration'],
    ['percent', 'Share', 'percent'],
    ['shortName', '', 'text'],
    ['depth', '', 'count'],
  ],
  sortedBy: 'timeNs',
  rowsInReport: 'all in JSON',
  layout: 'tree',
  async rows({ job, trace, selection, showsBoilerplate }: Question) {
    const tree = await idleStacks(job, trace, await workIn(job, trace, selection), showsBoilerplate);
    const { nodes } = tree.view({ direction: 'top-down', focus: [] });
    return nodes
      .sort((a, b) => a.offsetNs - b.offsetNs || a.depth - b.depth)
      .map(({ nameId, name: shortName, widthNs: timeNs, percent, depth }) => {
        const label = trace.labels[nameId];
        const name = label ? clipName(sharedName(label)) : shortName;
        return { fields: { name, shortName, timeNs, percent, depth }, shortName };
      });
  },
  json(rows) {
    const levels: NestedBlame[][] = [[]];
    for (const { depth, ...blame } of rows) {
      levels[depth + 1] = [];
      levels[depth]?.push({ ...blame, children: itemAt(levels, depth + 1) });
    }
    return { idleBlame: levels[0] };
  },
});
