import { PART_KEYS } from '../../../electron/protocol/insights.ts';
import { premultiplied } from '../palette.ts';
import type { Piece } from '../tile-cache.ts';
import type { Frame } from './frame.ts';

const PARTS = PART_KEYS.length;
const FIRST_IDLE = PART_KEYS.indexOf('waitingForHostNs');

/** The faintest that a pixel with any work in it gets. Idle time may fade away. */
const MIN_BUSY_ALPHA = 0.25;

/** Work above, and idle time below. A pixel has the colour of its largest part, and is as strong as their share. */
export function drawBusyStrip(frame: Frame, pieces: Piece[], topPx: number, bottomPx: number): void {
  const middlePx = bottomPx - 10;
  paint(frame, pieces, frame.surface.strip(topPx + 3, middlePx), 0, FIRST_IDLE, MIN_BUSY_ALPHA);
  paint(frame, pieces, frame.surface.strip(middlePx + 1, bottomPx - 4), FIRST_IDLE, PARTS, 0);
}

function paint(frame: Frame, pieces: Piece[], pixels: Uint32Array, first: number, end: number, minAlpha: number): void {
  const { scale } = frame.surface;
  for (const { tile, tileStartNs, bucketNs, startNs, endNs } of pieces) {
    if (tile.kind !== 'busy') continue;
    const origin = frame.xOf(tileStartNs) * scale;
    const perBucket = bucketNs * frame.pxPerNs * scale;
    const to = Math.min(pixels.length, Math.round(frame.xOf(endNs) * scale));
    for (let x = Math.max(0, Math.round(frame.xOf(startNs) * scale)); x < to; x++) {
      const from = Math.max(0, Math.floor((x - origin) / perBucket));
      const until = Math.min(tile.shares.length / PARTS, Math.max(from + 1, Math.floor((x + 1 - origin) / perBucket)));
      let all = 0;
      let most = 0;
      let color = 0;
      for (let part = first; part < end; part++) {
        let sum = 0;
        for (let bucket = from; bucket < until; bucket++) sum += tile.shares[bucket * PARTS + part] ?? 0;
        all += sum;
        if (sum > most) color = frame.palette.parts[part] ?? 0;
        most = Math.max(most, sum);
      }
      if (all) pixels[x] = premultiplied(color, minAlpha + (1 - minAlpha) * Math.min(1, all / 255 / (until - from)));
    }
  }
}
