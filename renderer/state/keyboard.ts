import { COMMANDS, type CommandId } from '../../electron/protocol/commands.ts';
import { isAvailable, runCommand } from './commands.ts';
import { heldKeys, startMotion } from './motion.ts';
import { useSelection } from './selection.ts';
import { IS_SERVED } from './shell.ts';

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
  const isInWidget = target instanceof Element && target.closest('input, textarea, dialog, [role=menu]') !== null;
  const isGlobal = /CmdOrCtrl|F\d/.test(accelerator) && accelerator !== 'CmdOrCtrl+A';
  return defaultPrevented || (isInWidget && !isGlobal);
}

/** Keys work wherever the focus is, unless a widget has a use for them. */
export function listenToKeys(): void {
  window.addEventListener('keydown', (event) => {
    const accelerator = acceleratorOf(event);
    if (belongsToWidget(event, accelerator)) return;
    if (!/CmdOrCtrl|Alt/.test(accelerator) && startMotion(event)) return;
    const command = COMMANDS_BY_KEY.get(accelerator);
    // With no slice to start from, the arrows scroll.
    const scrolls = /^(Up|Down)$/.test(accelerator) && !useSelection.getState().details;
    // In a browser, its key reloads the page, which costs far less than loading the trace again.
    const isBrowsers = IS_SERVED && command === 'reload';
    if (!command || !isAvailable(command) || scrolls || isBrowsers) return;
    event.preventDefault();
    runCommand(command);
  });
  window.addEventListener('keyup', (event) => heldKeys.delete(event.code));
  window.addEventListener('blur', () => heldKeys.clear());
  // The side buttons of a mouse.
  window.addEventListener('mouseup', ({ button }) => button >= 3 && runCommand(button === 3 ? 'back' : 'forward'));
}
