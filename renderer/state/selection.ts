import { create } from 'zustand';
import type { SliceDetails, SliceRef } from '../../electron/protocol/engine.ts';
import type { SliceId } from '../../electron/protocol/units.ts';
import { usePanels } from './panels.ts';
import { onSessionChange, useTrace } from './trace.ts';
import { scrollToLane, useTracks } from './tracks.ts';
import { rangeOf, revealRange } from './view.ts';

export const useSelection = create<{ details?: SliceDetails }>(() => ({}));

/** Replies can overtake each other, and only the last request counts. */
let lastRequest = 0;

export function clearSelection(): void {
  lastRequest++;
  useSelection.setState({ details: undefined });
}

onSessionChange(clearSelection);

export async function selectSlice(slice: SliceId, { reveal }: { reveal: boolean }): Promise<void> {
  const request = ++lastRequest;
  const details = await useTrace.getState().session?.engine.details(slice);
  if (request !== lastRequest || !details) return;
  useSelection.setState({ details });
  usePanels.setState({ tab: 'details' });
  if (reveal) revealSlice(details.slice);
}

export function revealSlice(slice: SliceRef): void {
  if (Number.isNaN(slice.startNs)) return;
  if (useTrace.getState().session?.tracks.get(slice.track)?.track.kind === 'duplicates') {
    useTracks.setState({ showDuplicates: true });
  }
  revealRange(rangeOf(slice));
  scrollToLane(slice.track, slice.lane);
}
