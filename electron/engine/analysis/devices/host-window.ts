import type { Selection } from '../../../protocol/analysis.ts';
import type { SliceId } from '../../../protocol/units.ts';
import type { Trace } from '../../model/trace.ts';

/** Whether a finished host slice belongs to a window. Threads count whichever tracks are selected, as they do for blame. */
export function inWindow(trace: Trace, { startNs, endNs, step }: Selection): (slice: SliceId) => boolean {
  const { slices } = trace;
  const wholeOf = (slice: SliceId) => trace.trackOf(slice).process.whole ?? trace.trackOf(slice).process;
  return (slice) => {
    const [fromNs, toNs] = [slices.timeNs.get(slice), slices.endNs(slice)];
    if (!(fromNs < endNs && Number.isFinite(toNs)) || trace.trackOf(slice).kind === 'duplicates') return false;
    return step === undefined
      ? toNs > startNs || fromNs >= startNs
      : fromNs >= startNs && wholeOf(slice) === wholeOf(step);
  };
}
