import { MINIMAP_BINS, type Minimap } from '../../protocol/engine.ts';
import type { Nanoseconds } from '../../protocol/units.ts';
import type { RowList } from '../model/row-list.ts';
import type { Trace } from '../model/trace.ts';
import type { Lane } from '../model/tracks.ts';
import { boundsOf } from './summary.ts';

/** The bins reach just past the end, so that every time in the trace falls inside one. */
export function minimapBins(trace: Trace): { startNs: Nanoseconds; binNs: number } {
  const { startNs, endNs } = boundsOf(trace) ?? { startNs: 0, endNs: 0 };
  return { startNs, binNs: ((endNs - startNs || 1) / MINIMAP_BINS) * (1 + 1e-9) };
}

export function buildMinimap(trace: Trace): Minimap {
  const host = new Float32Array(MINIMAP_BINS);
  const byDevice = new Map<number, Float32Array>();
  for (const track of trace.tracks) {
    if (track.kind === 'stream') {
      const busy = byDevice.get(track.process.id) ?? new Float32Array(MINIMAP_BINS);
      byDevice.set(track.process.id, busy);
      for (const lane of track.lanes) addBusyShares(trace, lane, busy);
    } else if (track.kind === 'thread' || track.kind === 'async') {
      forEachBin(trace, track.order.sorted, (bin, from, to) => add(host, bin, to - from));
    }
  }
  const most = Math.log1p(Math.max(1, ...host));
  // Streams that overlap add up here. That is close enough for a map.
  const meanShare = (bin: number) =>
    [...byDevice.values()].reduce((sum, busy) => sum + Math.min(1, busy[bin] ?? 0), 0) / byDevice.size;
  return {
    host: host.map((count) => Math.log1p(count) / most),
    device: byDevice.size ? host.map((_, bin) => meanShare(bin)) : undefined,
  };
}

function add(bins: Float32Array, bin: number, amount: number): void {
  bins[bin] = (bins[bin] ?? 0) + amount;
}

/** Calls `visit` with the positions that start in each bin that has any. */
function forEachBin(trace: Trace, rows: RowList, visit: (bin: number, from: number, to: number) => void): void {
  const { startNs, binNs } = minimapBins(trace);
  const { timeNs } = trace.slices;
  for (let from = 0, to = 0; from < rows.length; from = to) {
    const bin = Math.floor((timeNs.get(rows.at(from)) - startNs) / binNs);
    to = rows.firstFrom(timeNs, startNs + (bin + 1) * binNs, from + 1);
    visit(bin, from, to);
  }
}

function addBusyShares(trace: Trace, { slices: rows, durations }: Lane, busy: Float32Array): void {
  const { startNs, binNs } = minimapBins(trace);
  forEachBin(trace, rows, (firstBin, from, to) => {
    add(busy, firstBin, durations.over(from, to - 1).sum / binNs);
    // Only the last to start in a bin can reach into the next.
    const left = (trace.slices.timeNs.get(rows.at(to - 1)) - startNs) / binNs;
    const right = Math.min(MINIMAP_BINS, (trace.slices.endNs(rows.at(to - 1)) - startNs) / binNs);
    for (let bin = firstBin; bin < right; bin++) add(busy, bin, Math.min(right, bin + 1) - Math.max(left, bin));
  });
}
