import { create } from 'zustand';
import type { Probe, SliceRef, TrackInfo } from '../../electron/protocol/engine.ts';
import { onSessionChange } from '../state/trace.ts';
import { useView } from '../state/view.ts';

export interface Hit {
  probe: Probe;
  track: TrackInfo;
  clientX: number;
  clientY: number;
}

/** What the pointer rests on. */
export const useHover = create<{ hit?: Hit }>(() => ({}));

export function clearHover(): void {
  if (useHover.getState().hit) useHover.setState({ hit: undefined });
}

onSessionChange(clearHover);
useView.subscribe(clearHover);

export const hoveredSlice = ({ hit }: { hit?: Hit }): SliceRef | undefined =>
  hit?.probe.kind === 'slice' ? hit.probe.slice : undefined;
