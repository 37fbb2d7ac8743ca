import { create } from 'zustand';
import type { TrackId } from '../../electron/protocol/units.ts';
import { onSessionChange } from './trace.ts';

interface Tracks {
  showDuplicates: boolean;
  /** The timeline scrolls here each time it is set. */
  scrollTarget?: { track: TrackId; lane: number };
}

export const useTracks = create<Tracks>(() => ({ showDuplicates: false }));

onSessionChange(() => useTracks.setState(useTracks.getInitialState(), true));

export function scrollToLane(track: TrackId, lane: number): void {
  useTracks.setState({ scrollTarget: { track, lane } });
}
