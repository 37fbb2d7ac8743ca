import type { TimeRange } from '../../protocol/units.ts';
import type { CounterTrack } from '../model/tracks.ts';
import type { Nesting } from './nest.ts';

/** Brings up to date the summaries from which a tile costs in proportion to its buckets. */
export function indexLanes({ lanesFrom }: Nesting): void {
  for (const [lane, position] of lanesFrom) lane.durations.update(position);
}

export function indexCounter(track: CounterTrack, changed: TimeRange): void {
  track.values.update(track.order.firstFrom(changed.startNs));
}
