import type { Selection } from '../../../electron/protocol/analysis.ts';
import type { Arrow, SliceRef } from '../../../electron/protocol/engine.ts';
import { withAlpha } from '../palette.ts';
import { laneExtent, laneOf, type Pane, shiftOf } from '../rows.ts';
import type { Color } from '../surface/instances.ts';
import type { Frame } from './frame.ts';

const HEAD_PX = 7;
const OFF_EDGE_PX = 40;

/** Ends farther off than this are brought closer, which keeps them within float32. */
const MAX_OFFSCREEN_PX = 20_000;

/** A slice's lane on the surface, if it is shown. It may be scrolled out of its pane. */
function locate(panes: Pane[], slice: SliceRef): { topPx: number; heightPx: number; isInPane: boolean } | undefined {
  const pane = panes.find(({ rows }) => rows.byTrack.has(slice.track));
  const row = pane?.rows.byTrack.get(slice.track);
  const lane = row && laneOf(row, slice);
  if (!pane || !row || lane === undefined || Number.isNaN(slice.startNs)) return undefined;
  const { topPx, heightPx } = laneExtent(row, lane);
  const middlePx = topPx + heightPx / 2 - pane.scrollPx;
  return { topPx: topPx + shiftOf(pane), heightPx, isInPane: middlePx >= 0 && middlePx <= pane.heightPx };
}

export function drawRange(frame: Frame, pane: Pane, { startNs, endNs, tracks }: Selection): void {
  const { surface, palette } = frame;
  const [leftPx, rightPx] = [frame.xOf(startNs), frame.xOf(endNs)];
  const selected = tracks && new Set(tracks);
  for (const row of pane.rows.between(pane.scrollPx, pane.scrollPx + pane.heightPx)) {
    const members = row.kind === 'track' ? [row.track] : row.isCollapsed ? row.group.tracks : [];
    if (selected && !members.some(({ id }) => selected.has(id))) continue;
    const topPx = row.topPx + shiftOf(pane);
    surface.mark(leftPx, topPx, rightPx, topPx + row.heightPx, withAlpha(palette.accent, 0.14));
  }
  for (const xPx of [leftPx, rightPx])
    surface.mark(xPx, pane.topPx, xPx + 1, pane.topPx + pane.heightPx, palette.accent);
}

function extentOf(frame: Frame, { startNs, durNs }: SliceRef): [leftPx: number, rightPx: number] {
  const xOf = (timeNs: number) => Math.max(-MAX_OFFSCREEN_PX, Math.min(MAX_OFFSCREEN_PX, frame.xOf(timeNs)));
  return [xOf(startNs), xOf(Math.min(startNs + durNs, frame.bounds.endNs))];
}

export function drawOutline(frame: Frame, panes: Pane[], slice: SliceRef, color: Color, widthPx: number): void {
  const lane = locate(panes, slice);
  if (!lane?.isInPane) return;
  const [startPx, endPx] = extentOf(frame, slice);
  const [leftPx, rightPx] = [startPx - widthPx, Math.max(endPx, startPx + 1) + widthPx - 1];
  const [topPx, bottomPx] = [lane.topPx - 1, lane.topPx + lane.heightPx];
  frame.surface.mark(leftPx, topPx, rightPx, topPx + widthPx, color);
  frame.surface.mark(leftPx, bottomPx - widthPx, rightPx, bottomPx, color);
  frame.surface.mark(leftPx, topPx, leftPx + widthPx, bottomPx, color);
  frame.surface.mark(rightPx - widthPx, topPx, rightPx, bottomPx, color);
}

/** Each arrow leaves its source at the time nearest to its target's start. */
export function drawArrows(frame: Frame, panes: Pane[], arrows: Arrow[], { faint }: { faint: boolean }): void {
  const color = withAlpha(frame.palette.text, faint ? Math.max(0.14, 0.4 - arrows.length / 1000) : 0.9);
  const segments = arrows.length > 100 ? 6 : 16;
  for (const { from, to } of arrows) {
    const [source, target] = [locate(panes, from), locate(panes, to)];
    if (!source || !target || !(source.isInPane || target.isInPane)) continue;
    const [leftPx, rightPx] = extentOf(frame, from);
    const [x1] = extentOf(frame, to);
    const x0 = Math.max(leftPx, Math.min(rightPx, x1));
    if (Math.max(x0, x1) < 0 || Math.min(x0, x1) > frame.surface.widthPx) continue;
    // An end that is far off would flatten the arrow along its lane, through every label.
    const near = (xPx: number) => Math.max(-OFF_EDGE_PX, Math.min(frame.surface.widthPx + OFF_EDGE_PX, xPx));
    const down = Math.sign(target.topPx - source.topPx);
    const [y0, y1] = [
      source.topPx + source.heightPx * (0.5 + 0.3 * down),
      target.topPx + target.heightPx * (0.5 - 0.3 * down),
    ];
    drawArrow(frame, near(x0), y0, near(x1), y1, color, segments);
  }
}

/** It leaves and meets each lane at an angle, and bends gently between them. */
function drawArrow(
  { surface }: Frame,
  x0: number,
  y0: number,
  x1: number,
  y1: number,
  color: Color,
  curveSegments: number,
): void {
  const segments = x0 === x1 || y0 === y1 ? 1 : curveSegments;
  const at = (along: number): [number, number] => [
    x0 + (x1 - x0) * (0.4 * along + 0.6 * along * along * (3 - 2 * along)),
    y0 + (y1 - y0) * along,
  ];
  let [x, y] = [x0, y0];
  for (let segment = 1; segment < segments; segment++) {
    const [nextX, nextY] = at(segment / segments);
    surface.line(x, y, nextX, nextY, color, 1.2);
    [x, y] = [nextX, nextY];
  }
  const headShare = HEAD_PX / Math.max(1, Math.hypot(x1 - x, y1 - y));
  const [headX, headY] = [x1 - (x1 - x) * headShare, y1 - (y1 - y) * headShare];
  if (headShare < 1) surface.line(x, y, headX, headY, color, 1.2);
  surface.line(headX, headY, x1, y1, color, HEAD_PX - 1, 0);
}
