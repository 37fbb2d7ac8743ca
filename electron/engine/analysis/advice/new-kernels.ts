import { formatCount } from '../../../protocol/units.ts';
import { inWindow } from '../devices/host-window.ts';
import { firstUsesOf } from '../devices/warm-up.ts';
import { nameIn, time } from '../findings/finding.ts';
import { scalingThese } from '../predict/edits.ts';
import type { Rule } from './rule.ts';
import { groupOf, inSource } from './rule.ts';

/** First uses that go on from step to step are no warm-up. */
export const newKernels: Rule = async ({ job, trace, selection }) => {
  const { recurring } = await firstUsesOf(job, trace);
  const slices = groupOf(trace, recurring.filter(inWindow(trace, selection)));
  if (slices.count < 2) return undefined;
  return {
    kind: 'new-kernels',
    text: `Step after step stalls on kernels that have not run before: ${formatCount(slices.count)} calls such as ${nameIn(trace, trace.labelOf(slices.largest))}${inSource(trace, slices.largest)} take ${time(slices.totalNs)}.`,
    advice:
      'New shapes make a library load, compile or tune kernels. Pad the inputs to a few sizes, and turn cudnn.benchmark off while sizes vary.',
    timeNs: slices.totalNs,
    slices,
    remedy: { assumes: 'without these stalls', edit: () => ({ factorOf: scalingThese(trace, slices.members, 0) }) },
  };
};
