import type { SliceRef } from '../../protocol/engine.ts';
import type { SliceId } from '../../protocol/units.ts';
import type { Trace } from '../model/trace.ts';

/** Compilers write names of 100,000 characters. Only the details carry a whole one. */
const MAX_NAME_LENGTH = 300;

export function displayName(name: string): string {
  return name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH)}…` : name;
}

export function sliceRef(trace: Trace, id: SliceId): SliceRef {
  const { slices } = trace;
  const { name, role } = trace.labelOf(id);
  return {
    id,
    name: displayName(name),
    role,
    track: slices.track.get(id),
    lane: slices.lane.get(id),
    startNs: slices.timeNs.get(id),
    durNs: slices.durNs.get(id),
  };
}
