import type { Selection } from '../../protocol/analysis.ts';
import type { Trace } from '../model/trace.ts';
import { wholeOf } from '../query/outline.ts';
import { inRank } from '../query/ranks.ts';

export type DescribedWindow = ReturnType<typeof describeWindow>;

/** A window's name, with times that count from the start of the trace. */
export function describeWindow(trace: Trace, { startNs, endNs, step }: Selection) {
  const bounds = wholeOf(trace);
  const isWhole = startNs <= bounds.startNs && endNs >= bounds.endNs;
  const name =
    step === undefined
      ? isWhole
        ? 'whole trace'
        : 'range'
      : inRank(trace, trace.trackOf(step).process, trace.labelOf(step).name);
  return { name, startNs: startNs - bounds.startNs, endNs: endNs - bounds.startNs };
}
