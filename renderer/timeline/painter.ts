import { formatDuration } from '../../electron/protocol/units.ts';
import { useSelection } from '../state/selection.ts';
import type { TraceSession } from '../state/trace.ts';
import { useView } from '../state/view.ts';
import { Frame } from './draw/frame.ts';
import { drawRuler } from './draw/ruler.ts';
import { drawArrows, drawOutline, type LaneLocator } from './draw/selection.ts';
import { drawTracks, type Pane } from './draw/tracks.ts';
import { useHover } from './hover.ts';
import { readPalette } from './palette.ts';
import { laneTopPx, RULER_PX } from './rows.ts';
import type { Surface } from './surface/surface.ts';
import { chooseTicks } from './ticks.ts';
import { TileCache } from './tile-cache.ts';

export interface PainterHost {
  canvas: HTMLCanvasElement;
  /** Shows the time that the ruler's labels are relative to. */
  rulerBase: HTMLElement;
  pane(): Pane;
}

/** Draws the timeline whenever something in it has changed, and at no other time. */
export class Painter {
  private readonly tiles: TileCache;
  private palette = readPalette();
  private size = { width: 0, height: 0 };
  private request = 0;
  private readonly cleanUps: (() => void)[];

  constructor(
    private readonly surface: Surface,
    private readonly host: PainterHost,
    session: TraceSession,
  ) {
    this.tiles = new TileCache((key) => session.engine.tile(key), this.invalidate);
    const listening = new AbortController();
    const onThemeChange = () => {
      this.palette = readPalette();
      this.invalidate();
    };
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', onThemeChange, listening);
    host.canvas.addEventListener('webglcontextrestored', this.invalidate, listening);
    const resizing = new ResizeObserver(([entry]) => {
      const [box] = entry?.devicePixelContentBoxSize ?? [];
      this.size = { width: box?.inlineSize ?? 0, height: box?.blockSize ?? 0 };
      // At once, or this frame would show the old picture stretched.
      this.draw();
    });
    resizing.observe(host.canvas, { box: 'device-pixel-content-box' });
    this.cleanUps = [
      useView.subscribe(this.invalidate),
      useSelection.subscribe(this.invalidate),
      useHover.subscribe((now, before) => hoveredSlice(now)?.id === hoveredSlice(before)?.id || this.invalidate()),
      () => listening.abort(),
      () => resizing.disconnect(),
    ];
  }

  readonly invalidate = (): void => {
    this.host.canvas.ariaBusy = 'true';
    this.request ||= requestAnimationFrame(() => this.draw());
  };

  destroy(): void {
    for (const cleanUp of this.cleanUps) cleanUp();
    cancelAnimationFrame(this.request);
    this.size = { width: 0, height: 0 };
    this.surface.destroy();
  }

  private draw(): void {
    cancelAnimationFrame(this.request);
    this.request = 0;
    const { surface, tiles, host } = this;
    if (!this.size.width || !this.size.height) return;
    const { bounds, ...view } = useView.getState();
    surface.begin(this.size.width, this.size.height, devicePixelRatio);
    const frame = new Frame(surface, this.palette, view, bounds);
    const pane = host.pane();

    const ticks = chooseTicks(view.startNs - bounds.startNs, view.endNs - bounds.startNs, surface.widthPx);
    drawRuler(frame, ticks);
    tiles.beginFrame();
    drawTracks(frame, pane, tiles);
    tiles.endFrame();
    surface.clip(RULER_PX, surface.heightPx);
    drawSelection(frame, pane);
    surface.present(this.palette.background);

    const base = ticks.baseNs ? formatDuration(ticks.baseNs) : '';
    if (host.rulerBase.textContent !== base) host.rulerBase.textContent = base;
    host.canvas.ariaBusy = String(!tiles.isSharp);
    host.canvas.dataset.startNs = String(view.startNs - bounds.startNs);
    host.canvas.dataset.endNs = String(view.endNs - bounds.startNs);
  }
}

const hoveredSlice = ({ hit }: ReturnType<typeof useHover.getState>) =>
  hit?.probe.kind === 'slice' ? hit.probe.slice : undefined;

function drawSelection(frame: Frame, pane: Pane): void {
  const locate: LaneLocator = ({ track, lane, startNs }) => {
    const row = pane.rows.byTrack.get(track);
    return row && !Number.isNaN(startNs) ? laneTopPx(row, lane) + pane.topPx - pane.scrollPx : undefined;
  };
  const hovered = hoveredSlice(useHover.getState());
  if (hovered) drawOutline(frame, hovered, locate, frame.palette.muted, 1);
  const { details } = useSelection.getState();
  if (!details) return;
  for (const { from, to } of details.arrows) {
    for (const end of [from, to]) drawOutline(frame, end, locate, frame.palette.accent, 1);
  }
  drawOutline(frame, details.slice, locate, frame.palette.accent, 2);
  drawArrows(frame, details.arrows, locate);
}
