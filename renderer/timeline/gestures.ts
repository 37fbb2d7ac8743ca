// What a drag does, depending on where and how it starts. Points are on the surface, in CSS pixels.
import type { Selection } from '../../electron/protocol/analysis.ts';
import { selectRange, useSelection } from '../state/selection.ts';
import { centerOn, panBy, showRange, useView, wholeView } from '../state/view.ts';
import { minimapWindow } from './draw/minimap.ts';
import { type Pane, shiftOf } from './rows.ts';

export interface Point {
  xPx: number;
  yPx: number;
}

export interface Gesture {
  cursor: string;
  move(to: Point): void;
  finish?(): void;
}

const EDGE_PX = 5;

export function timeAt(xPx: number, widthPx: number): number {
  const { startNs, endNs } = useView.getState();
  return startNs + (xPx / widthPx) * (endNs - startNs);
}

export function pan(from: Point, widthPx: number, scroller: HTMLElement | null): Gesture {
  let last = from;
  return {
    cursor: 'grabbing',
    move(to) {
      panBy((last.xPx - to.xPx) / widthPx);
      scroller?.scrollBy(0, last.yPx - to.yPx);
      last = to;
    },
  };
}

/** From the ruler, or along the steps alone, it takes all tracks. */
export function select(from: Point, widthPx: number, panes: () => Pane[]): Gesture {
  const { bounds } = useView.getState();
  const timeOf = ({ xPx }: Point) => Math.max(bounds.startNs, Math.min(bounds.endNs, Math.round(timeAt(xPx, widthPx))));
  // Heights run through the rows of both panes, so that the wheel can scroll during the drag.
  const heightOf = ({ yPx }: Point) => {
    const [pinned, rest] = panes() as [Pane, Pane];
    const isInPinned = yPx < rest.topPx && pinned.heightPx > 0;
    return isInPinned
      ? Math.max(pinned.topPx, yPx) - shiftOf(pinned)
      : pinned.rows.heightPx + Math.max(rest.topPx, yPx) - shiftOf(rest);
  };
  const [fromNs, fromPx] = [timeOf(from), heightOf(from)];
  const isOnRuler = from.yPx < (panes()[0]?.topPx ?? 0);

  let draft: Selection | undefined;
  return {
    cursor: 'crosshair',
    move(to) {
      const [topPx, bottomPx] = [Math.min(fromPx, heightOf(to)), Math.max(fromPx, heightOf(to))];
      const [pinned, rest] = panes() as [Pane, Pane];
      const above = pinned.rows.heightPx;
      const tracks = [
        ...pinned.rows.between(topPx, bottomPx),
        ...rest.rows.between(topPx - above, bottomPx - above),
      ].flatMap((row) => (row.kind === 'track' ? row.track : row.isCollapsed ? row.group.tracks : []));
      const takesAll = isOnRuler || tracks.every(({ kind }) => kind === 'steps');
      draft = {
        startNs: Math.min(fromNs, timeOf(to)),
        endNs: Math.max(fromNs, timeOf(to)),
        tracks: takesAll ? undefined : tracks.map(({ id }) => id),
      };
      useSelection.setState({ draft });
    },
    finish() {
      if (draft && draft.endNs > draft.startNs) selectRange(draft);
      else useSelection.setState({ draft: undefined });
    },
  };
}

/** Which part of the minimap's window a point is on. While all is in view, dragging draws a new window. */
export function minimapPart({ xPx }: Point, widthPx: number): 'left' | 'right' | 'inside' | 'outside' | 'whole' {
  const [leftPx, rightPx] = minimapWindow(useView.getState(), wholeView(), widthPx);
  const hasEdges = rightPx - leftPx > 3 * EDGE_PX;
  if (hasEdges && Math.abs(xPx - leftPx) <= EDGE_PX) return 'left';
  if (hasEdges && Math.abs(xPx - rightPx) <= EDGE_PX) return 'right';
  if (rightPx - leftPx >= widthPx - 1) return 'whole';
  return xPx >= leftPx && xPx <= rightPx ? 'inside' : 'outside';
}

export function dragMinimap(from: Point, widthPx: number): Gesture {
  const whole = wholeView();
  const timeOf = ({ xPx }: Point) =>
    whole.startNs + Math.max(0, Math.min(1, xPx / widthPx)) * (whole.endNs - whole.startNs);
  const { startNs, endNs } = useView.getState();
  const part = minimapPart(from, widthPx);
  if (part === 'inside' || part === 'outside') {
    const gripNs = part === 'inside' ? timeOf(from) - (startNs + endNs) / 2 : 0;
    centerOn(timeOf(from) - gripNs);
    return { cursor: 'grabbing', move: (to) => centerOn(timeOf(to) - gripNs) };
  }
  const anchorNs = { left: endNs, right: startNs, whole: timeOf(from) }[part];
  return {
    cursor: 'ew-resize',
    move: (to) => showRange({ startNs: Math.min(anchorNs, timeOf(to)), endNs: Math.max(anchorNs, timeOf(to)) }),
  };
}
