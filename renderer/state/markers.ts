import { create } from 'zustand';
import type { Marker } from '../../electron/protocol/stored.ts';
import type { TimeRange } from '../../electron/protocol/units.ts';
import { jump } from './history.ts';
import { selectRange } from './selection.ts';
import { fitRange, goTo, useView } from './view.ts';

/** In time order. */
export const useMarkers = create<{ markers: Marker[] }>(() => ({ markers: [] }));

/** Adds a marker, removes one, or puts one in another's place. */
export function replaceMarker(old: Marker | undefined, marker: Marker | undefined): void {
  const others = useMarkers.getState().markers.filter((other) => other !== old);
  useMarkers.setState({ markers: (marker ? [...others, marker] : others).sort((a, b) => a.startNs - b.startNs) });
}

export function rangeOfMarker({ startNs, endNs }: Marker): TimeRange {
  const { bounds } = useView.getState();
  return { startNs: bounds.startNs + startNs, endNs: bounds.startNs + endNs };
}

export function goToMarker(marker: Marker): void {
  const range = rangeOfMarker(marker);
  if (range.endNs > range.startNs) selectRange(range, { showStatistics: false });
  jump(() => (range.endNs > range.startNs ? fitRange(range) : goTo(range.startNs)));
}
