import { COMMANDS, type CommandId } from '../../electron/protocol/commands.ts';
import { isAvailable, runCommand } from './commands.ts';
import { pointer } from './pointer.ts';
import { useSelection } from './selection.ts';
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

const COMMANDS_BY_KEY = new Map(
  Object.entries(COMMANDS).flatMap(([id, { keys = [] }]) => keys.map((key) => [key, id as CommandId] as const)),
);

const IS_MAC = navigator.platform.startsWith('Mac');

/** An accelerator as this platform writes it. */
export function describeKey(key: string): string {
  const names: Record<string, string> = {
    CmdOrCtrl: IS_MAC ? '⌘' : 'Ctrl',
    Escape: 'Esc',
    Up: '↑',
    Down: '↓',
    Left: '←',
    Right: '→',
  };
  return key.replace(/\w+/g, (word) => names[word] ?? word);
}

function acceleratorOf({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string {
  const name = key.length === 1 ? key.toUpperCase() : key.replace('Arrow', '');
  // A symbol such as "?" needs Shift on some keyboards and not on others.
  const withShift = shiftKey && /^[A-Z]/.test(name);
  return [(ctrlKey || metaKey) && 'CmdOrCtrl', altKey && 'Alt', withShift && 'Shift', name].filter(Boolean).join('+');
}

/** Text fields, dialogs and menus keep plain keys and Select All for themselves. */
function belongsToWidget({ target, defaultPrevented }: KeyboardEvent, accelerator: string): boolean {
  const isInWidget = target instanceof Element && target.closest('input, dialog, [role=menu]') !== null;
  const isGlobal = /CmdOrCtrl|F\d/.test(accelerator) && accelerator !== 'CmdOrCtrl+A';
  return defaultPrevented || (isInWidget && !isGlobal);
}

/** Keys work wherever the focus is, unless a widget has a use for them. */
export function listenToKeys(): void {
  const movedUntilMs = new Map<string, number>();
  let isStepping = false;

  const step = (nowMs: number) => {
    for (const [code, untilMs] of movedUntilMs) {
      if (nowMs <= untilMs) continue;
      MOTIONS[code]?.(Math.min(MAX_FRAME_MS, nowMs - untilMs) / 1000);
      movedUntilMs.set(code, nowMs);
    }
    isStepping = movedUntilMs.size > 0;
    if (isStepping) requestAnimationFrame(step);
  };

  window.addEventListener('keydown', (event) => {
    const accelerator = acceleratorOf(event);
    if (belongsToWidget(event, accelerator)) return;
    const motion = /CmdOrCtrl|Alt/.test(accelerator) ? undefined : MOTIONS[event.code];
    if (motion) {
      if (event.repeat) return;
      motion(TAP_MS / 1000);
      movedUntilMs.set(event.code, performance.now() + TAP_MS);
      if (!isStepping) requestAnimationFrame(step);
      isStepping = true;
      return;
    }
    const command = COMMANDS_BY_KEY.get(accelerator);
    // With no slice to start from, the arrows scroll.
    const scrolls = /^(Up|Down)$/.test(accelerator) && !useSelection.getState().details;
    if (!command || !isAvailable(command) || scrolls) return;
    event.preventDefault();
    runCommand(command);
  });
  window.addEventListener('keyup', (event) => movedUntilMs.delete(event.code));
  window.addEventListener('blur', () => movedUntilMs.clear());
  // The side buttons of a mouse.
  window.addEventListener('mouseup', ({ button }) => button >= 3 && runCommand(button === 3 ? 'back' : 'forward'));
}
