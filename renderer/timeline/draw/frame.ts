import type { Settings } from '../../../electron/protocol/stored.ts';
import type { Nanoseconds, TimeRange } from '../../../electron/protocol/units.ts';
import type { Palette } from '../palette.ts';
import type { Surface } from '../surface/surface.ts';

/** What all the drawing of one frame shares. */
export class Frame {
  readonly pxPerNs: number;

  constructor(
    readonly surface: Surface,
    readonly palette: Palette,
    readonly view: TimeRange,
    readonly bounds: TimeRange,
    readonly colorBy: Settings['colorBy'],
  ) {
    this.pxPerNs = surface.widthPx / (view.endNs - view.startNs);
  }

  xOf(timeNs: Nanoseconds): number {
    return (timeNs - this.view.startNs) * this.pxPerNs;
  }
}
