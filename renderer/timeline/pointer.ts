import { runCommand } from '../state/commands.ts';
import { clearSelection, selectSlice } from '../state/selection.ts';
import type { TraceSession } from '../state/trace.ts';
import { panBy, useView, zoomBy } from '../state/view.ts';
import { clearHover, type Hit, useHover } from './hover.ts';
import type { PainterHost } from './painter.ts';
import { laneAt } from './rows.ts';

/** How far from a thin slice still hits it. */
const SLACK_PX = 4;
const DRAG_FROM_PX = 4;
const ZOOM_PER_WHEEL_PX = 0.0035;

/** A pinch comes as Ctrl with a wheel of a few pixels. A real wheel's notch is capped to a comparable step. */
const PINCH_GAIN = 3;
const MAX_WHEEL_PX = 120;

/** The mouse and trackpad on the timeline. */
export class Pointer {
  /** Where it is across the plot, from 0 to 1, while it is over it. */
  share: number | undefined;
  private drag: { clientX: number; clientY: number; moved: boolean } | undefined;
  private probing = false;
  private waiting: PointerEvent | undefined;

  constructor(
    private readonly root: HTMLElement,
    private readonly scroller: HTMLElement,
    private readonly host: PainterHost,
    private readonly session: TraceSession,
    signal: AbortSignal,
  ) {
    root.addEventListener('wheel', (event) => this.wheel(event), { signal, passive: false });
    root.addEventListener('pointerdown', (event) => this.down(event), { signal });
    root.addEventListener('pointermove', (event) => this.move(event), { signal });
    root.addEventListener('pointerup', (event) => this.up(event), { signal });
    root.addEventListener('lostpointercapture', () => this.endDrag(), { signal });
    root.addEventListener('pointerleave', () => this.leave(), { signal });
    root.addEventListener('dblclick', (event) => this.doubleClick(event), { signal });
    scroller.addEventListener('scroll', clearHover, { signal });
  }

  private shareOf({ clientX }: MouseEvent): number | undefined {
    const { left, width } = this.host.canvas.getBoundingClientRect();
    const share = (clientX - left) / width;
    return share >= 0 && share <= 1 ? share : undefined;
  }

  private wheel(event: WheelEvent): void {
    const share = this.shareOf(event);
    const canScroll =
      this.scroller.contains(event.target as Node) && this.scroller.scrollHeight > this.scroller.clientHeight;
    const isSideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (event.ctrlKey || event.metaKey || (!isSideways && !canScroll)) {
      const deltaPx = Math.max(-MAX_WHEEL_PX, Math.min(MAX_WHEEL_PX, event.deltaY * PINCH_GAIN));
      zoomBy(Math.exp(-deltaPx * ZOOM_PER_WHEEL_PX), share);
    } else if (isSideways) {
      panBy((event.deltaX || event.deltaY) / this.host.canvas.clientWidth);
    } else {
      return;
    }
    event.preventDefault();
  }

  private down(event: PointerEvent): void {
    if (event.button > 1 || this.shareOf(event) === undefined) return;
    this.root.setPointerCapture(event.pointerId);
    this.drag = { clientX: event.clientX, clientY: event.clientY, moved: false };
  }

  private move(event: PointerEvent): void {
    this.share = this.shareOf(event);
    const { drag } = this;
    if (!drag) {
      this.hover(event);
      return;
    }
    const [dx, dy] = [event.clientX - drag.clientX, event.clientY - drag.clientY];
    if (!drag.moved && Math.hypot(dx, dy) < DRAG_FROM_PX) return;
    this.drag = { clientX: event.clientX, clientY: event.clientY, moved: true };
    this.root.classList.add('dragging');
    panBy(-dx / this.host.canvas.clientWidth);
    this.scroller.scrollTop -= dy;
  }

  private async up(event: PointerEvent): Promise<void> {
    const isClick = this.drag && !this.drag.moved && event.button === 0;
    this.endDrag();
    if (isClick) await this.select(event);
  }

  private async doubleClick(event: MouseEvent): Promise<void> {
    if (this.shareOf(event) === undefined) return;
    await this.select(event);
    runCommand('fit-selection');
  }

  private async select(event: MouseEvent): Promise<void> {
    const probe = (await this.hit(event))?.probe;
    if (probe?.kind === 'slice') await selectSlice(probe.slice.id, { reveal: false });
    else clearSelection();
  }

  private endDrag(): void {
    this.drag = undefined;
    this.root.classList.remove('dragging');
  }

  private leave(): void {
    this.share = undefined;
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
      if (hit && this.share !== undefined && !this.drag) useHover.setState({ hit });
      else clearHover();
    }
    this.probing = false;
  }

  private async hit(event: MouseEvent): Promise<Hit | undefined> {
    const share = this.shareOf(event);
    const pane = this.host.pane();
    const box = this.host.canvas.getBoundingClientRect();
    const inPanePx = event.clientY - box.top - pane.topPx;
    const yPx = inPanePx + pane.scrollPx;
    const [row] = pane.rows.between(yPx, yPx);
    if (share === undefined || inPanePx < 0 || row?.kind !== 'track') return undefined;

    const { startNs, endNs, bounds } = useView.getState();
    const timeNs = startNs + share * (endNs - startNs);
    const slackNs = (SLACK_PX / box.width) * (endNs - startNs);
    if (timeNs > bounds.endNs + slackNs) return undefined;
    const probe = await this.session.engine.probe(row.track.id, laneAt(row, yPx), timeNs, slackNs);
    return probe && { probe, track: row.track, clientX: event.clientX, clientY: event.clientY };
  }
}
