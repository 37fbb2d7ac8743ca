import { Menu, type MenuItemConstructorOptions } from 'electron';
import { COMMANDS, type CommandId, isChecked, isEnabled, MENUS } from '../protocol/commands.ts';
import type { TraceWindow } from './trace-window.ts';

const SEPARATOR: MenuItemConstructorOptions = { type: 'separator' };
const IS_MAC = process.platform === 'darwin';

/** The menus for the window that has the focus. Its renderer runs the commands, and handles their keys. */
export function buildMenu(target: TraceWindow, clearRecent: () => void): Menu {
  const state = target.state();
  const { settings, recentPaths } = state;
  const item = (id: CommandId): MenuItemConstructorOptions => {
    const command = COMMANDS[id];
    const key = command.keys?.[0];
    return {
      id,
      label: command.label,
      type: command.choice ? 'radio' : command.toggle ? 'checkbox' : 'normal',
      checked: isChecked(command, settings),
      enabled: isEnabled(command, state),
      // macOS registers every accelerator, and would take plain keys away from text fields.
      accelerator: IS_MAC && (id === 'select-all' || !key?.includes('CmdOrCtrl')) ? undefined : key,
      registerAccelerator: false,
      click: () => target.renderer.run(id),
    };
  };

  const recent: MenuItemConstructorOptions = {
    id: 'open-recent',
    label: 'Open Recent',
    enabled: recentPaths.length > 0,
    submenu: [
      // A single ampersand would mark a mnemonic.
      ...recentPaths.map((path) => ({ label: path.replaceAll('&', '&&'), click: () => target.open([path]) })),
      SEPARATOR,
      { label: 'Clear', click: clearRecent },
    ],
  };
  const extras: Record<string, MenuItemConstructorOptions[]> = {
    File: IS_MAC ? [] : [{ role: 'quit' }],
    Edit: [
      SEPARATOR,
      { role: 'cut' },
      { role: 'copy' },
      { role: 'paste' },
      ...(IS_MAC ? [{ role: 'selectAll' } as const] : []),
    ],
    View: [
      SEPARATOR,
      { role: 'togglefullscreen' },
      ...(process.env.WARPLINE_DEVTOOLS ? [{ role: 'toggleDevTools' } as const] : []),
    ],
  };

  return Menu.buildFromTemplate([
    ...(IS_MAC ? [{ role: 'appMenu' } as const] : []),
    ...Object.entries(MENUS).map(([name, groups]) => ({
      label: `&${name}`,
      submenu: [
        ...groups.flatMap((ids, index) => [
          ...(index ? [SEPARATOR] : []),
          ...ids.flatMap((id) => (id === 'open-sample' ? [recent, item(id)] : item(id))),
        ]),
        ...(extras[name] ?? []),
      ],
    })),
  ]);
}
