// Zooming and panning for as long as a key is held.
import { pointer } from './pointer.ts';
import { panBy, zoomBy } from './view.ts';

const ZOOM_PER_SECOND = 24;
const VIEWS_PER_SECOND = 1.3;

/** A tap moves as far as holding for this long does. Holding takes over after it. */
const TAP_MS = 110;
const MAX_FRAME_MS = 80;

/** By position on the keyboard, so that the four stay together in every layout. */
const MOTIONS: Record<string, (seconds: number) => void> = {
  KeyW: (seconds) => zoomBy(ZOOM_PER_SECOND ** seconds, pointer.share),
  KeyS: (seconds) => zoomBy(ZOOM_PER_SECOND ** -seconds, pointer.share),
  KeyA: (seconds) => panBy(-VIEWS_PER_SECOND * seconds),
  KeyD: (seconds) => panBy(VIEWS_PER_SECOND * seconds),
};

/** For each key that is held, the time that it has moved the view up to. */
export const heldKeys = new Map<string, number>();

/** Returns whether the key is one that moves. */
export function startMotion({ code, repeat }: KeyboardEvent): boolean {
  const motion = MOTIONS[code];
  if (motion && !repeat) {
    motion(TAP_MS / 1000);
    heldKeys.set(code, performance.now() + TAP_MS);
  }
  return motion !== undefined;
}

/** The painter calls this just before it draws, so that no frame shows the view of the one before. */
export function advanceMotion(nowMs: number): void {
  for (const [code, untilMs] of heldKeys) {
    if (nowMs <= untilMs) continue;
    MOTIONS[code]?.(Math.min(MAX_FRAME_MS, nowMs - untilMs) / 1000);
    heldKeys.set(code, nowMs);
  }
}
