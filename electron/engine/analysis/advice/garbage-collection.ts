import { isCollection, isOneOff } from '../../dialects/symptoms.ts';
import { NONE } from '../../model/columns.ts';
import { time } from '../findings/finding.ts';
import { scaling, scalingThese } from '../predict/edits.ts';
import type { Rule } from './rule.ts';
import { atLongest, groupOf, inSource, outermost } from './rule.ts';

export const garbageCollection: Rule = async (asked) => {
  const { trace } = asked;
  const inOneOff = scaling(trace, (slice) => isOneOff(trace.labelOf(slice).name), 1);
  const slices = groupOf(
    trace,
    (await outermost(asked, ({ name }) => isCollection(name))).filter(
      (slice) => inOneOff(slice, NONE, 0) === undefined,
    ),
  );
  if (!slices.count) return undefined;
  return {
    kind: 'garbage-collection',
    text: `Python collects garbage for ${time(slices.totalNs)}${inSource(trace, slices.largest)}${atLongest(trace, slices)}.`,
    advice:
      'Call gc.freeze() after the set-up, so that lasting objects are not looked at again. In a job of several ranks, use gc.disable() and collect on all ranks in the same step.',
    timeNs: slices.totalNs,
    slices,
    remedy: { assumes: 'without collections', edit: () => ({ factorOf: scalingThese(trace, slices.members, 0) }) },
  };
};
