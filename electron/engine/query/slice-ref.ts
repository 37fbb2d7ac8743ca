import type { SliceRef } from '../../protocol/engine.ts';
import type { SliceId } from '../../protocol/units.ts';
import type { Trace } from '../model/trace.ts';
import { foldedLaneOf } from './mirrors.ts';
import { displayName } from './names.ts';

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
