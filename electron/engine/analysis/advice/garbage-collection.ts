import { isCollection } from '../../dialects/symptoms.ts';
import { time } from '../findings/finding.ts';
import { scalingThese } from '../predict/edits.ts';
import type { Rule } from './rule.ts';
import { groupOf, inSource, outermost } from './rule.ts';

export const garbageCollection: Rule = async (asked) => {
  const { trace } = asked;
  const slices = groupOf(trace, await outermost(asked, ({ name }) => isCollection(name)));
  if (!slices.count) return undefined;
  return {
    kind: 'garbage-collection',
    text: `Python collects garbage for ${time(slices.totalNs)}, and ${time(slices.maxNs)} at the longest${inSource(trace, slices.largest)}.`,
    advice:
      'Call gc.freeze() after the set-up, so that lasting objects are not looked at again. In a job of several ranks, use gc.disable() and collect on all ranks in the same step.',
    timeNs: slices.totalNs,
    slices,
    remedy: { assumes: 'without collections', edit: () => ({ factorOf: scalingThese(trace, slices.members, 0) }) },
  };
};
