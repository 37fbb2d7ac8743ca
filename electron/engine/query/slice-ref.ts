import type { SliceList, SliceRef } from '../../protocol/engine.ts';
import type { SliceId } from '../../protocol/units.ts';
import type { Trace } from '../model/trace.ts';
import { foldedLaneOf } from './mirrors.ts';
import { displayName } from './names.ts';

/** A step can launch a million kernels. A list has this many of them and counts the rest. */
const MAX_LISTED = 200;

export const sliceList = (trace: Trace, ids: SliceId[]): SliceList => ({
  slices: ids.slice(0, MAX_LISTED).map((id) => sliceRef(trace, id)),
  total: ids.length,
});

export function sliceRef(trace: Trace, id: SliceId): SliceRef {
  const { slices } = trace;
  const label = trace.labelOf(id);
  return {
    id,
    name: displayName(trace, label),
    role: label.role,
    track: slices.track.get(id),
    lane: slices.lane.get(id),
    foldedLane: foldedLaneOf(trace, id),
    startNs: slices.timeNs.get(id),
    durNs: slices.durNs.get(id),
  };
}
