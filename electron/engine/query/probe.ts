import type { Probe } from '../../protocol/engine.ts';
import { LANES_PER_BAND } from '../../protocol/tiles.ts';
import type { SliceId, TrackId } from '../../protocol/units.ts';
import type { Trace } from '../model/trace.ts';
import type { CounterTrack } from '../model/tracks.ts';
import { drawnTrack } from './mirrors.ts';
import { sliceRef } from './slice-ref.ts';

export function probe(
  trace: Trace,
  id: TrackId,
  lane: number | 'innermost',
  timeNs: number,
  slackNs: number,
): Probe | undefined {
  const track = drawnTrack(trace, id);
  if (track.kind === 'counter') return probeCounter(track, timeNs);

  if (lane === 'innermost') {
    for (let inner = Math.min(track.lanes.length, LANES_PER_BAND) - 1; inner >= 0; inner--) {
      const found = probe(trace, id, inner, timeNs, slackNs);
      if (found) return found;
    }
    return undefined;
  }
  const rows = track.lanes[lane]?.slices;
  if (!rows) return undefined;
  const { slices } = trace;
  const distanceNs = (slice: SliceId) => Math.max(0, slices.timeNs.get(slice) - timeNs, timeNs - slices.endNs(slice));
  const after = rows.firstAfter(slices.timeNs, timeNs);
  const neighbours = [...rows.view(Math.max(0, after - 1), Math.min(rows.length, after + 1))];
  const [nearest] = neighbours.sort((a, b) => distanceNs(a) - distanceNs(b));
  return nearest !== undefined && distanceNs(nearest) <= slackNs
    ? { kind: 'slice', slice: sliceRef(trace, nearest) }
    : undefined;
}

export function probeCounter({ order, samples }: CounterTrack, timeNs: number): Probe | undefined {
  const position = order.firstAfter(timeNs) - 1;
  if (position < 0) return undefined;
  return { kind: 'counter', sinceNs: order.timeAt(position), value: samples.value.get(order.sorted.at(position)) };
}
