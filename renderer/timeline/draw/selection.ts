import type { Arrow, SliceRef } from '../../../electron/protocol/engine.ts';
import { withAlpha } from '../palette.ts';
import { LANE_PX } from '../rows.ts';
import type { Color } from '../surface/instances.ts';
import type { Frame } from './frame.ts';

const CURVE_SEGMENTS = 16;
const HEAD_PX = 7;

/** Ends farther off than this are brought closer, which keeps them within float32. */
const MAX_OFFSCREEN_PX = 20_000;

/** The top of a slice's lane on the surface, if its track is shown. */
export type LaneLocator = (slice: SliceRef) => number | undefined;

function extentOf(frame: Frame, { startNs, durNs }: SliceRef): [leftPx: number, rightPx: number] {
  const xOf = (timeNs: number) => Math.max(-MAX_OFFSCREEN_PX, Math.min(MAX_OFFSCREEN_PX, frame.xOf(timeNs)));
  return [xOf(startNs), xOf(Math.min(startNs + durNs, frame.bounds.endNs))];
}

export function drawOutline(frame: Frame, slice: SliceRef, locate: LaneLocator, color: Color, widthPx: number): void {
  const laneTopPx = locate(slice);
  if (laneTopPx === undefined) return;
  const [startPx, endPx] = extentOf(frame, slice);
  const [leftPx, rightPx] = [startPx - widthPx, Math.max(endPx, startPx + 1) + widthPx - 1];
  const [topPx, bottomPx] = [laneTopPx - 1, laneTopPx + LANE_PX];
  frame.surface.mark(leftPx, topPx, rightPx, topPx + widthPx, color);
  frame.surface.mark(leftPx, bottomPx - widthPx, rightPx, bottomPx, color);
  frame.surface.mark(leftPx, topPx, leftPx + widthPx, bottomPx, color);
  frame.surface.mark(rightPx - widthPx, topPx, rightPx, bottomPx, color);
}

/** Each arrow leaves its source at the time nearest to its target's start. */
export function drawArrows(frame: Frame, arrows: Arrow[], locate: LaneLocator): void {
  const color = withAlpha(frame.palette.text, arrows.length > 12 ? 0.45 : 0.9);
  for (const { from, to } of arrows) {
    const [fromTopPx, toTopPx] = [locate(from), locate(to)];
    if (fromTopPx === undefined || toTopPx === undefined) continue;
    const [leftPx, rightPx] = extentOf(frame, from);
    const [x1] = extentOf(frame, to);
    const x0 = Math.max(leftPx, Math.min(rightPx, x1));
    if (Math.max(x0, x1) < 0 || Math.min(x0, x1) > frame.surface.widthPx) continue;
    drawArrow(frame, x0, fromTopPx + LANE_PX / 2, x1, toTopPx + LANE_PX / 2, color);
  }
}

/** An S that runs along the longer of the two directions. */
function drawArrow({ surface }: Frame, x0: number, y0: number, x1: number, y1: number, color: Color): void {
  const isSteep = Math.abs(y1 - y0) >= Math.abs(x1 - x0);
  const [headX, headY] = isSteep ? [x1, y1 - Math.sign(y1 - y0) * HEAD_PX] : [x1 - Math.sign(x1 - x0) * HEAD_PX, y1];
  const segments = x0 === x1 || y0 === y1 ? 1 : CURVE_SEGMENTS;
  let [x, y] = [x0, y0];
  for (let segment = 1; segment <= segments; segment++) {
    const along = segment / segments;
    const across = along * along * (3 - 2 * along);
    const nextX = x0 + (headX - x0) * (isSteep ? across : along);
    const nextY = y0 + (headY - y0) * (isSteep ? along : across);
    surface.line(x, y, nextX, nextY, color, 1.3);
    [x, y] = [nextX, nextY];
  }
  surface.line(headX, headY, x1, y1, color, HEAD_PX, 0);
}
