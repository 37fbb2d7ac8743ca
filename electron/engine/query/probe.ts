import type { Probe } from '../../protocol/engine.ts';
import type { SliceId, TrackId } from '../../protocol/units.ts';
import type { Trace } from '../model/trace.ts';
import { sliceRef } from './slice-ref.ts';

export function probe(trace: Trace, id: TrackId, lane: number, timeNs: number, slackNs: number): Probe | undefined {
  const track = trace.track(id);
  if (track.kind === 'counter') {
    const position = track.order.firstAfter(timeNs) - 1;
    if (position < 0) return undefined;
    const value = trace.samples.value.get(track.order.sorted.at(position));
    return { kind: 'counter', sinceNs: track.order.timeAt(position), value };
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
