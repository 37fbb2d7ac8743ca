import type { TrackInfo } from '../../../electron/protocol/engine.ts';
import { withAlpha } from '../palette.ts';
import type { Piece } from '../tile-cache.ts';
import type { Frame } from './frame.ts';

const PADDING_PX = 4;

/** A step plot that always includes zero. Where samples share a pixel, a stroke spans their lowest to highest. */
export function drawCounter(frame: Frame, pieces: Piece[], track: TrackInfo, topPx: number, bottomPx: number): void {
  const { surface, palette } = frame;
  const low = Math.min(0, track.values?.min ?? 0);
  const high = Math.max(0, track.values?.max ?? 0);
  const yOf = (value: number) =>
    bottomPx - PADDING_PX - ((value - low) / (high - low || 1)) * (bottomPx - topPx - 2 * PADDING_PX);
  const area = withAlpha(palette.accent, 0.22);
  const stroke = withAlpha(palette.accent, 0.85);
  const zeroPx = yOf(0);

  const hold = (leftPx: number, rightPx: number, yPx: number) => {
    if (rightPx <= leftPx) return;
    if (yPx !== zeroPx) surface.backdrop(leftPx, Math.min(yPx, zeroPx), rightPx, Math.max(yPx, zeroPx), area);
    surface.mark(leftPx, yPx, rightPx, yPx + 1, stroke);
  };

  let heldPx: number | undefined;
  for (const { tile, tileStartNs, bucketNs, startNs, endNs } of pieces) {
    if (tile.kind !== 'counter') continue;
    const fromPx = Math.max(0, Math.floor(frame.xOf(startNs)));
    const toPx = Math.floor(Math.min(surface.widthPx, frame.xOf(Math.min(endNs, frame.bounds.endNs))));
    const xOf = (step: number) =>
      Math.floor(frame.xOf(tileStartNs + (tile.left[step] ?? Number.POSITIVE_INFINITY) * bucketNs));
    let sincePx = fromPx;
    for (let step = 0; xOf(step) <= toPx; ) {
      const xPx = xOf(step);
      let highestPx = heldPx ?? zeroPx;
      let lowestPx = highestPx;
      for (; xOf(step) === xPx; step++) {
        highestPx = Math.min(highestPx, yOf(tile.max[step] ?? 0));
        lowestPx = Math.max(lowestPx, yOf(tile.min[step] ?? 0));
      }
      if (xPx >= fromPx && (lowestPx > highestPx || heldPx === undefined)) {
        if (heldPx !== undefined) hold(sincePx, xPx, heldPx);
        surface.mark(xPx, highestPx, xPx + 1, lowestPx + 1, stroke);
        sincePx = xPx;
      }
      heldPx = yOf(tile.last[step - 1] ?? 0);
    }
    if (heldPx !== undefined) hold(sincePx, toPx, heldPx);
  }
}
