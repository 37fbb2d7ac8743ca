import { runCommand } from '../state/commands.ts';
import { clearSelection } from '../state/selection.ts';
import { panBy, zoomBy } from '../state/view.ts';

const ZOOM_PER_SECOND = 24;
const VIEWS_PER_SECOND = 1.3;

/** A tap moves as far as holding for this long does. Holding takes over after it. */
const TAP_MS = 110;
const MAX_FRAME_MS = 80;

/** By position on the keyboard, so that the four stay together in every layout. */
const MOTIONS: Record<string, (seconds: number, anchorShare?: number) => void> = {
  KeyW: (seconds, anchorShare) => zoomBy(ZOOM_PER_SECOND ** seconds, anchorShare),
  KeyS: (seconds, anchorShare) => zoomBy(ZOOM_PER_SECOND ** -seconds, anchorShare),
  KeyA: (seconds) => panBy(-VIEWS_PER_SECOND * seconds),
  KeyD: (seconds) => panBy(VIEWS_PER_SECOND * seconds),
};

const ACTIONS: Record<string, () => void> = {
  f: () => runCommand('fit-selection'),
  '0': () => runCommand('fit-trace'),
  Escape: clearSelection,
};

/** The timeline's keys work wherever the focus is. Zooming keeps the time under the pointer in place. */
export function listenToKeys(anchorShare: () => number | undefined, signal: AbortSignal): void {
  const movedUntilMs = new Map<string, number>();
  let isStepping = false;

  const step = (nowMs: number) => {
    for (const [code, untilMs] of movedUntilMs) {
      if (nowMs <= untilMs) continue;
      MOTIONS[code]?.(Math.min(MAX_FRAME_MS, nowMs - untilMs) / 1000, anchorShare());
      movedUntilMs.set(code, nowMs);
    }
    isStepping = movedUntilMs.size > 0 && !signal.aborted;
    if (isStepping) requestAnimationFrame(step);
  };

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const motion = MOTIONS[event.code];
    if (!motion) {
      ACTIONS[event.key]?.();
      return;
    }
    motion(TAP_MS / 1000, anchorShare());
    movedUntilMs.set(event.code, performance.now() + TAP_MS);
    if (!isStepping) requestAnimationFrame(step);
    isStepping = true;
  };

  window.addEventListener('keydown', onKeyDown, { signal });
  window.addEventListener('keyup', (event) => movedUntilMs.delete(event.code), { signal });
  window.addEventListener('blur', () => movedUntilMs.clear(), { signal });
}
