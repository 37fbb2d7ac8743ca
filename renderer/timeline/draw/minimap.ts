import { MINIMAP_BINS, type Minimap } from '../../../electron/protocol/engine.ts';
import type { Marker } from '../../../electron/protocol/stored.ts';
import type { TimeRange } from '../../../electron/protocol/units.ts';
import { premultiplied, withAlpha } from '../palette.ts';
import { MINIMAP_PX } from '../rows.ts';
import type { Color } from '../surface/instances.ts';
import type { Frame } from './frame.ts';

const MIN_WINDOW_PX = 5;

/** Where the view lies on the minimap, which shows `whole`. */
export function minimapWindow(view: TimeRange, whole: TimeRange, widthPx: number): [leftPx: number, rightPx: number] {
  const xOf = (timeNs: number) => ((timeNs - whole.startNs) / (whole.endNs - whole.startNs)) * widthPx;
  const growthPx = Math.max(0, MIN_WINDOW_PX - (xOf(view.endNs) - xOf(view.startNs))) / 2;
  return [xOf(view.startNs) - growthPx, xOf(view.endNs) + growthPx];
}

/** From the top: host activity, how busy the devices were, and where the matches are. */
export function drawMinimap(
  frame: Frame,
  whole: TimeRange,
  activity: Minimap | undefined,
  matches: Uint8Array | undefined,
  markers: Marker[],
): void {
  const { surface, palette, bounds } = frame;
  const shareOf = (timeNs: number) => (timeNs - whole.startNs) / (whole.endNs - whole.startNs);
  const drawBins = (bins: ArrayLike<number>, topPx: number, bottomPx: number, color: Color, bleed = 0) => {
    const pixels = surface.strip(topPx, bottomPx);
    const xOf = (bin: number) =>
      Math.floor(shareOf(bounds.startNs + ((bounds.endNs - bounds.startNs) * bin) / MINIMAP_BINS) * pixels.length);
    for (let bin = 0; bin < bins.length; bin++) {
      const level = bins[bin] ?? 0;
      if (level > 0)
        pixels.fill(premultiplied(color, 0.12 + 0.88 * level), xOf(bin), Math.max(xOf(bin) + 1, xOf(bin + 1)) + bleed);
    }
  };

  surface.backdrop(0, MINIMAP_PX - 1, surface.widthPx, MINIMAP_PX, palette.line);
  if (activity) drawBins(activity.host, 4, activity.device ? 13 : 24, palette.hostActivity);
  if (activity?.device) drawBins(activity.device, 15, 24, palette.deviceActivity);
  if (matches) drawBins(matches, 25, 30, palette.match, Math.round(surface.scale));
  for (const { startNs } of markers) {
    const xPx = shareOf(bounds.startNs + startNs) * surface.widthPx;
    surface.mark(xPx, 0, xPx + 1, MINIMAP_PX - 1, palette.marker);
  }

  const [leftPx, rightPx] = minimapWindow(frame.view, whole, surface.widthPx);
  const veil = withAlpha(palette.band, 0.45);
  surface.mark(0, 0, leftPx, 25, veil);
  surface.mark(rightPx, 0, surface.widthPx, 25, veil);
  for (const [fromPx, toPx] of [
    [leftPx, leftPx + 2],
    [rightPx - 2, rightPx],
  ] as const)
    surface.mark(fromPx, 0, toPx, MINIMAP_PX - 1, palette.accent);
  for (const yPx of [0, MINIMAP_PX - 2]) surface.mark(leftPx, yPx, rightPx, yPx + 1, palette.accent);
}
