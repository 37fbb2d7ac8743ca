import { countOf } from '../../../protocol/units.ts';
import { compiledRegion, resumesAfterBreak } from '../../dialects/symptoms.ts';
import type { Rule } from './rule.ts';
import { groupOf, outermost } from './rule.ts';

/** Compiling a model block by block gives several regions too, so without Python frames it takes this many. */
const MIN_REGIONS = 8;

/** How much a compiler would gain from larger graphs is not in the trace, so this has no prediction. */
export const graphBreaks: Rule = async (asked) => {
  const { trace } = asked;
  const breaks = new Set(trace.labels.flatMap(({ name }) => resumesAfterBreak(name) ?? []));
  const regions = new Set(trace.labels.flatMap(({ name }) => compiledRegion(name)?.[0] ?? []));
  if (!breaks.size && regions.size < MIN_REGIONS) return undefined;
  const slices = groupOf(
    trace,
    await outermost(asked, ({ name }) => Boolean(breaks.size ? resumesAfterBreak(name) : compiledRegion(name))),
  );
  if (!slices.count) return undefined;
  const [first = ''] = breaks;
  return {
    kind: 'graph-breaks',
    text: breaks.size
      ? `torch.compile has ${countOf(breaks.size, 'graph break')}, the first in ${first.replace(/_at_(\d+)$/, ' at line $1')}.`
      : `torch.compile runs ${regions.size} separate graphs, which is likely to come from graph breaks.`,
    advice: 'TORCH_LOGS=graph_breaks says what breaks each graph, and fullgraph=True makes a break an error.',
    timeNs: 0,
    slices,
  };
};
