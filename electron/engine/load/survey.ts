import type { Nanoseconds, TimeRange } from '../../protocol/units.ts';
import type { Labels } from '../import/labels.ts';
import { NO_RANGE, RangeBuilder } from '../import/range-builder.ts';
import type { Source } from '../model/source.ts';
import { AT_ZERO, UNFINISHED } from '../model/tables.ts';
import type { Trace } from '../model/trace.ts';

/** A prime, so that it does not fall in with a trace's own period. */
export const EVENTS_A_SAMPLE = 1021;

/** Keeps nothing of a source, and notes where its events are. */
export class Survey extends RangeBuilder {
  /** Without the events at time 0. */
  readonly bounds: TimeRange = { ...NO_RANGE };
  hasZero = false;
  readonly sampledTimesNs: Nanoseconds[] = [];
  private seen = 0;

  constructor(trace: Trace, source: Source, labels: Labels) {
    super(trace, source, labels, NO_RANGE);
  }

  protected override overlaps(timeNs: Nanoseconds, durNs: Nanoseconds): boolean {
    const { bounds } = this;
    this.hasZero ||= timeNs === AT_ZERO;
    if (timeNs < bounds.startNs && timeNs !== AT_ZERO) bounds.startNs = timeNs;
    const endNs = this.timeOf(timeNs) + (durNs === UNFINISHED ? 0 : durNs);
    if (endNs > bounds.endNs) bounds.endNs = endNs;
    if (++this.seen % EVENTS_A_SAMPLE === 0 && Number.isFinite(timeNs)) this.sampledTimesNs.push(timeNs);
    return false;
  }
}
