import type { Trace } from '../engine/model/trace.ts';
import { TraceError } from '../engine/model/trace-error.ts';
import { boundsOf } from '../engine/query/summary.ts';
import { formatDuration, resolveTime, type TimeRange } from '../protocol/units.ts';

export interface RangeFlags {
  from?: bigint;
  to?: bigint;
}

export function rangeOf(trace: Trace, { from, to }: RangeFlags): TimeRange {
  const bounds = boundsOf(trace) ?? { startNs: 0, endNs: 0 };
  const at = (typedNs: bigint) => resolveTime(typedNs, trace.originNs, bounds);
  const range = { startNs: at(from ?? 0n), endNs: to === undefined ? bounds.endNs : at(to) };
  if (range.startNs <= bounds.endNs) return range;
  throw new TraceError(
    `--from is past the end of the trace, which lasts ${formatDuration(bounds.endNs - bounds.startNs)}`,
  );
}
