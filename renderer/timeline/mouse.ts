import { showAnalysis } from '../state/analysis.ts';
import { runCommand } from '../state/commands.ts';
import { goToMarker, rangeOfMarker, useMarkers } from '../state/markers.ts';
import { detailsRaiser } from '../state/panels.ts';
import { pointer } from '../state/pointer.ts';
import { clearSelection, selectRange, selectSample, selectSlice, useSelection } from '../state/selection.ts';
import { useShell } from '../state/shell.ts';
import type { Engine } from '../state/trace.ts';
import { panBy, useView, zoomBy } from '../state/view.ts';
import {
  dragMinimap,
  type Gesture,
  minimapPart,
  moveEdge,
  oppositeEdge,
  type Point,
  pan,
  select,
  timeAt,
} from './gestures.ts';
import { clearHover, type Hit, useHover } from './hover.ts';
import type { PainterHost } from './painter.ts';
import { laneAt, MINIMAP_PX, type Pane, RULER_BOTTOM_PX, shiftOf } from './rows.ts';

/** How far from a thin slice still hits it. */
const SLACK_PX = 4;
const DRAG_FROM_PX = 4;
const MARKER_LABEL_PX = 120;
const SCROLL_PER_PX_BEYOND = 0.3;
const ZOOM_PER_WHEEL_PX = 0.0035;

/** A pinch comes as Ctrl with a wheel of a few pixels. A real wheel's notch is capped to a comparable step. */
const PINCH_GAIN = 3;
const MAX_WHEEL_PX = 120;

const MINIMAP_CURSORS = {
  left: 'ew-resize',
  right: 'ew-resize',
  inside: 'grab',
  outside: 'pointer',
  whole: 'crosshair',
};

const MINIMAP_LEGEND = 'The whole trace. Grey is host activity, green is device time, and orange marks matches.';

const scrollerOf = ({ target }: Event) => (target as Element).closest<HTMLElement>('.scroller');

/** The mouse and trackpad on the timeline. */
export class Mouse {
  private press: { from: Point; at: Point; gesture: Gesture; isDragging: boolean } | undefined;
  private probing = false;
  private waiting: PointerEvent | undefined;

  constructor(
    private readonly root: HTMLElement,
    private readonly host: PainterHost,
    private readonly engine: Engine,
    signal: AbortSignal,
  ) {
    root.addEventListener('wheel', (event) => this.wheel(event), { signal, passive: false });
    root.addEventListener('pointerdown', (event) => this.down(event), { signal });
    root.addEventListener('pointermove', (event) => this.move(event), { signal });
    root.addEventListener('pointerup', (event) => this.up(event), { signal });
    root.addEventListener('pointercancel', () => this.release(), { signal });
    root.addEventListener('pointerleave', () => this.leave(), { signal });
    root.addEventListener('dblclick', (event) => this.doubleClick(event), { signal });
    signal.addEventListener('abort', () => this.release());
    root.addEventListener('scroll', clearHover, { signal, capture: true });
  }

  private get widthPx(): number {
    return this.host.canvas.clientWidth;
  }

  private pointOf({ clientX, clientY }: MouseEvent): Point {
    const { left, top } = this.host.canvas.getBoundingClientRect();
    return { xPx: clientX - left, yPx: clientY - top };
  }

  private isOnPlot(event: MouseEvent): boolean {
    const { xPx } = this.pointOf(event);
    return (
      xPx >= 0 && xPx <= this.widthPx && !(event.target as Element).closest('button, .group-header, .header-resizer')
    );
  }

  private wheel(event: WheelEvent): void {
    const scroller = scrollerOf(event);
    const canScroll = scroller !== null && scroller.scrollHeight > scroller.clientHeight;
    const isSideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (event.ctrlKey || event.metaKey || (!isSideways && !canScroll)) {
      const deltaPx = Math.max(-MAX_WHEEL_PX, Math.min(MAX_WHEEL_PX, event.deltaY * PINCH_GAIN));
      zoomBy(Math.exp(-deltaPx * ZOOM_PER_WHEEL_PX), this.shareAt(event));
    } else if (isSideways) {
      panBy((event.deltaX || event.deltaY) / this.widthPx);
    } else {
      return;
    }
    event.preventDefault();
  }

  /** The minimap has another scale than the view. */
  private shareAt(event: MouseEvent): number | undefined {
    const { xPx, yPx } = this.pointOf(event);
    return this.isOnPlot(event) && yPx >= MINIMAP_PX ? xPx / this.widthPx : undefined;
  }

  private down(event: PointerEvent): void {
    if (event.button > 2 || !this.isOnPlot(event)) return;
    this.root.setPointerCapture(event.pointerId);
    pointer.isDown = true;
    const from = this.pointOf(event);
    const pans = event.button > 0 || event.shiftKey !== useShell.getState().settings.dragPans;
    const fixedNs = event.button ? undefined : oppositeEdge(from, this.widthPx);
    const onTracks = () => {
      if (fixedNs !== undefined) return moveEdge(fixedNs, this.widthPx);
      return pans ? pan(from, this.widthPx, scrollerOf(event)) : select(from, this.widthPx, this.host.panes);
    };
    this.press = {
      from,
      at: from,
      gesture: from.yPx < MINIMAP_PX ? dragMinimap(from, this.widthPx) : onTracks(),
      isDragging: false,
    };
    if (this.press.gesture.scrollsAtEdges) this.scrollWhileOutside(this.press);
  }

  private async scrollWhileOutside(press: NonNullable<Mouse['press']>): Promise<void> {
    const scroller = this.root.querySelector('.scroller.rest');
    for (; this.press === press; await new Promise(requestAnimationFrame)) {
      const [pinned, rest] = this.host.panes() as [Pane, Pane];
      const { yPx } = press.at;
      const beyondPx = Math.min(0, yPx - pinned.topPx) + Math.max(0, yPx - rest.topPx - rest.heightPx);
      if (!press.isDragging || !beyondPx) continue;
      scroller?.scrollBy(0, Math.sign(beyondPx) * Math.ceil(Math.abs(beyondPx) * SCROLL_PER_PX_BEYOND));
      press.gesture.move(press.at);
    }
  }

  private move(event: PointerEvent): void {
    const point = this.pointOf(event);
    const { press } = this;
    pointer.share = this.shareAt(event);
    if (!press) {
      const isOnMinimap = this.isOnPlot(event) && point.yPx < MINIMAP_PX;
      const edgeCursor = this.isOnPlot(event) && oppositeEdge(point, this.widthPx) !== undefined ? 'ew-resize' : '';
      this.root.style.cursor = isOnMinimap ? MINIMAP_CURSORS[minimapPart(point, this.widthPx)] : edgeCursor;
      this.root.title = isOnMinimap ? MINIMAP_LEGEND : '';
      this.hover(event);
      return;
    }
    press.at = point;
    press.isDragging ||= Math.hypot(point.xPx - press.from.xPx, point.yPx - press.from.yPx) >= DRAG_FROM_PX;
    if (!press.isDragging) return;
    clearHover();
    this.root.style.cursor = press.gesture.cursor;
    press.gesture.move(point);
  }

  private up(event: PointerEvent): void {
    const { press } = this;
    if (press?.isDragging) press.gesture.finish?.();
    else if (press && event.button === 0) this.click(event);
    this.release();
  }

  private release(): void {
    this.press = undefined;
    pointer.isDown = false;
    this.root.style.cursor = '';
    if (useSelection.getState().draft) useSelection.setState({ draft: undefined });
  }

  private async doubleClick(event: MouseEvent): Promise<void> {
    if (this.isOnPlot(event) && (await this.selectAt(event))) runCommand('fit-selection');
  }

  private async click(event: MouseEvent): Promise<void> {
    const { xPx, yPx } = this.pointOf(event);
    if (yPx >= (this.host.panes()[0]?.topPx ?? 0)) {
      if (!(await this.selectAt(event))) clearSelection();
    } else if (yPx >= RULER_BOTTOM_PX) {
      const timeOf = (offsetPx: number) => timeAt(xPx + offsetPx, this.widthPx);
      const marker = useMarkers.getState().markers.findLast((candidate) => {
        const { startNs, endNs } = rangeOfMarker(candidate);
        return startNs <= timeOf(SLACK_PX) && (endNs >= timeOf(0) || startNs >= timeOf(-MARKER_LABEL_PX));
      });
      if (marker) goToMarker(marker);
    }
  }

  /** Returns whether there was a slice, a sample, or a stretch of a device's strip. */
  private async selectAt(event: MouseEvent): Promise<boolean> {
    const options = { reveal: false, raiseDetails: detailsRaiser() };
    const probe = (await this.hit(event))?.probe;
    if (probe?.kind === 'slice') await selectSlice(probe.slice.id, options);
    if (probe?.kind === 'counter') selectSample(probe.sample, options);
    if (probe?.kind === 'stretch') {
      selectRange({ startNs: probe.startNs, endNs: probe.endNs }, { showStatistics: false });
      showAnalysis(probe.part === 'waitingForHostNs' ? 'idle' : 'overview');
    }
    return probe !== undefined;
  }

  private leave(): void {
    pointer.share = undefined;
    this.waiting = undefined;
    clearHover();
  }

  /** One question to the engine at a time, about the newest position. */
  private async hover(event: PointerEvent): Promise<void> {
    this.waiting = event;
    if (this.probing) return;
    this.probing = true;
    for (let next = this.waiting as PointerEvent | undefined; next; next = this.waiting) {
      this.waiting = undefined;
      const hit = await this.hit(next);
      if (hit && pointer.share !== undefined && !this.press) useHover.setState({ hit });
      else clearHover();
    }
    this.probing = false;
  }

  private async hit(event: MouseEvent): Promise<Hit | undefined> {
    const { xPx, yPx } = this.pointOf(event);
    const pane = this.host.panes().find(({ topPx, heightPx }) => yPx >= topPx && yPx < topPx + heightPx);
    const inRowsPx = pane ? yPx - shiftOf(pane) : 0;
    const [row] = pane?.rows.between(inRowsPx, inRowsPx) ?? [];
    const timeNs = timeAt(xPx, this.widthPx);
    const slackNs = timeAt(xPx + SLACK_PX, this.widthPx) - timeNs;
    const track = row?.kind === 'track' ? row.drawn.id : row?.group.busyTrack;
    if (!row || track === undefined || !this.isOnPlot(event) || timeNs > useView.getState().bounds.endNs + slackNs)
      return undefined;
    const lane = row.kind === 'group' || row.isCollapsed ? 'innermost' : laneAt(row, inRowsPx);
    const probe = await this.engine.probe(track, lane, timeNs, slackNs);
    const { name } = row.kind === 'track' ? row.track : row.group;
    return probe && { probe, name, clientX: event.clientX, clientY: event.clientY };
  }
}
