import type { AlignmentRequest } from '../../protocol/sources.ts';
import { formatDuration, resolveTime, type TimeRange, type TypedRange } from '../../protocol/units.ts';
import { findTyped } from '../analysis/align-sources.ts';
import type { RangeBuilder } from '../import/range-builder.ts';
import type { Source } from '../model/source.ts';
import type { Trace } from '../model/trace.ts';
import { TraceError } from '../model/trace-error.ts';
import { isZeroUntimed } from '../pipeline/align.ts';

export function resolveRange({ from, to }: TypedRange, originNs: bigint, bounds: TimeRange): TimeRange {
  const at = (typedNs: bigint) => resolveTime(typedNs, originNs, bounds);
  const range = { startNs: at(from ?? 0n), endNs: to === undefined ? bounds.endNs : at(to) };
  if (range.startNs <= bounds.endNs) return range;
  throw new TraceError(
    `--from is past the end of the trace, which lasts ${formatDuration(bounds.endNs - bounds.startNs)}`,
  );
}

export interface Part {
  /** The times of `range` and `whole` are offsets from this. */
  originNs: bigint;
  range: TimeRange;
  whole: TimeRange;
  /** The same range in a source's own times. */
  rangeIn(source: Source): TimeRange;
}

export const moved = ({ startNs, endNs }: TimeRange, byNs: number): TimeRange => ({
  startNs: startNs + byNs,
  endNs: endNs + byNs,
});

/** Finds a typed range, given builders that have seen all of a trace's events. */
export function findPart(trace: Trace, builders: RangeBuilder[], typed: TypedRange, alignment: AlignmentRequest): Part {
  const offsets = findTyped(trace, alignment);
  const seen = builders.filter(({ bounds }) => Number.isFinite(bounds.endNs));
  const originNs = seen[0]?.source.originNs ?? 0n;
  const shiftsNs = trace.sources.map((source) => Number(source.originNs + (offsets.get(source) ?? 0n) - originNs));
  const all = seen.map(({ source, bounds, hasZero }) => {
    const isZeroFirst = hasZero && !(Number.isFinite(bounds.startNs) && isZeroUntimed(source, bounds.startNs));
    const startNs = isZeroFirst ? Math.min(source.zeroNs, bounds.startNs) : bounds.startNs;
    return moved({ startNs, endNs: bounds.endNs }, shiftsNs[source.id] ?? 0);
  });
  if (!all.length) throw new TraceError('it has no event with a time');
  const whole = {
    startNs: Math.min(...all.map(({ startNs }) => startNs)),
    endNs: Math.max(...all.map(({ endNs }) => endNs)),
  };
  if (whole.endNs - whole.startNs > 2 ** 51)
    throw new TraceError('its files have different clocks, so no time range fits them all');
  const range = resolveRange(typed, originNs, whole);
  return { originNs, range, whole, rangeIn: ({ id }) => moved(range, -(shiftsNs[id] ?? 0)) };
}
