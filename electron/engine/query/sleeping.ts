import { Role } from '../../protocol/roles.ts';
import { STATES } from '../../protocol/samples.ts';
import type { TimeRange } from '../../protocol/units.ts';
import { isSleep } from '../dialects/names.ts';
import type { Trace } from '../model/trace.ts';
import type { SliceTrack, Thread } from '../model/tracks.ts';

/** A thread is looked at this many times over its life, and may be awake at a few. */
const LOOKS = 64;
const MAX_AWAKE = 2;

/** Whether a thread has no op, call or annotation, and is nearly always in a sleep or in one unchanging Python stack. */
export function onlySleeps(trace: Trace, { lanes, order }: SliceTrack, { startNs, endNs }: TimeRange): boolean {
  const { slices } = trace;
  const sleepsAt = (timeNs: number) =>
    lanes.some(({ slices: rows }) => {
      const after = rows.firstAfter(slices.timeNs, timeNs);
      return after > 0 && slices.endNs(rows.at(after - 1)) >= timeNs && isSleep(trace.labelOf(rows.at(after - 1)).name);
    });
  const isFrozen =
    order.sorted.length === lanes.length && trace.labelOf(order.sorted.at(0)).role === Role.PythonFunction;
  for (let look = 0, awake = 0; look < LOOKS && !isFrozen; look++) {
    awake += Number(!sleepsAt(startNs + ((look + 0.5) / LOOKS) * (endNs - startNs)));
    if (awake > MAX_AWAKE) return false;
  }
  const isIdle = (role: Role) => role === Role.PythonFunction || role === Role.Other || role === Role.Instant;
  return order.sorted.view().every((slice) => isIdle(trace.labelOf(slice).role));
}

/** Whether a thread other than its process's first runs in under 2% of its sampled time. */
export function hardlyRuns(trace: Trace, { order, owner, process }: SliceTrack): boolean {
  let [runningNs, allNs] = [0, 0];
  for (let at = 0; at < order.sorted.length; at += Math.ceil(order.sorted.length / 4096)) {
    const weightNs = trace.slices.weightNs.get(order.sorted.at(at));
    allNs += weightNs;
    if (trace.labelOf(order.sorted.at(at)).name.startsWith(STATES.running)) runningNs += weightNs;
  }
  return runningNs < 0.02 * allNs && (owner as Thread).tid !== process.ownPid;
}
