import { RULER_PX } from '../rows.ts';
import type { Ticks } from '../ticks.ts';
import type { Frame } from './frame.ts';

/** The ruler, and its grid behind the tracks. */
export function drawRuler(frame: Frame, { ticks }: Ticks): void {
  const { surface, palette } = frame;
  surface.backdrop(0, 0, surface.widthPx, RULER_PX, palette.band);
  surface.backdrop(0, RULER_PX - 1, surface.widthPx, RULER_PX, palette.line);
  for (const { timeNs, label } of ticks) {
    const xPx = frame.xOf(frame.bounds.startNs + timeNs);
    if (xPx < 0) continue;
    surface.backdrop(xPx, 7, xPx + 1, RULER_PX, palette.line);
    surface.backdrop(xPx, RULER_PX, xPx + 1, surface.heightPx, palette.grid);
    if (xPx + 5 + surface.measure(label) < surface.widthPx) surface.text(label, xPx + 5, RULER_PX / 2, palette.muted);
  }
}
