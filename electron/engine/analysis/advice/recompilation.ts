import { compiledRegion, isCompilation } from '../../dialects/symptoms.ts';
import { NONE } from '../../model/columns.ts';
import { stepFinder } from '../devices/attribution.ts';
import { titleOfStep } from '../devices/steps.ts';
import { time } from '../findings/finding.ts';
import { scalingThese } from '../predict/edits.ts';
import type { Rule } from './rule.ts';
import { groupOf, inSource, outermost } from './rule.ts';

export const recompilation: Rule = async (asked) => {
  const { trace } = asked;
  const slices = groupOf(trace, await outermost(asked, ({ name }) => isCompilation(name)));
  if (!slices.count) return undefined;
  const isAgain = trace.labels.some(({ name }) => compiledRegion(name)?.[1]);
  const step = stepFinder(trace)(slices.largest);
  const where = `${step === NONE ? '' : `, most in ${titleOfStep(trace, step)}`}${inSource(trace, slices.largest)}`;
  return {
    kind: 'recompilation',
    text: `torch.compile ${isAgain ? 'recompiles' : 'compiles'} for ${time(slices.totalNs)}${where}.`,
    advice: isAgain
      ? 'TORCH_LOGS=recompiles names the guard that failed. For a new shape, pad to a few sizes, or use mark_dynamic or dynamic=True.'
      : 'If this is the first call, profile after a warm-up. Otherwise it is a recompilation, and TORCH_LOGS=recompiles says why.',
    timeNs: slices.totalNs,
    slices,
    remedy: { assumes: 'without compiling', edit: () => ({ factorOf: scalingThese(trace, slices.members, 0) }) },
  };
};
