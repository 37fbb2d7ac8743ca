import { Menu, type MenuItemConstructorOptions } from 'electron';
import type { ViewCommand } from '../protocol/shell.ts';
import type { RecentFiles } from './recent-files.ts';
import type { TraceWindow } from './trace-window.ts';

export function buildMenu(target: TraceWindow, recent: RecentFiles): Menu {
  const { trace, task, engine } = target.session;
  const paths = recent.list();
  const view = (label: string, command: ViewCommand, accelerator?: string): MenuItemConstructorOptions => ({
    id: command,
    label,
    accelerator,
    enabled: Boolean(trace),
    click: () => target.renderer.run(command),
  });
  const separator: MenuItemConstructorOptions = { type: 'separator' };

  return Menu.buildFromTemplate([
    ...(process.platform === 'darwin' ? [{ role: 'appMenu' } as const] : []),
    {
      label: '&File',
      submenu: [
        { id: 'open', label: 'Open…', accelerator: 'CmdOrCtrl+O', click: () => target.chooseFile() },
        {
          id: 'open-recent',
          label: 'Open Recent',
          enabled: paths.length > 0,
          submenu: [
            // A single ampersand would mark a mnemonic.
            ...paths.map((path) => ({ label: path.replaceAll('&', '&&'), click: () => target.open(path) })),
            separator,
            { label: 'Clear', click: () => recent.clear() },
          ],
        },
        { id: 'open-sample', label: 'Open Sample', click: () => target.openSample() },
        {
          id: 'reload',
          label: 'Reload',
          accelerator: 'CmdOrCtrl+R',
          enabled: Boolean(trace),
          click: () => target.reload(),
        },
        separator,
        {
          id: 'export',
          label: 'Export…',
          accelerator: 'CmdOrCtrl+E',
          enabled: Boolean(engine) && !task,
          click: () => target.exportTrace(),
        },
        separator,
        {
          id: 'close-trace',
          label: 'Close Trace',
          accelerator: 'CmdOrCtrl+W',
          enabled: Boolean(trace),
          click: () => target.session.close(),
        },
        { role: 'quit' },
      ],
    },
    { label: '&Edit', submenu: [{ role: 'copy' }, { role: 'selectAll' }] },
    {
      label: '&View',
      submenu: [
        view('Zoom In', 'zoom-in', 'CmdOrCtrl+='),
        view('Zoom Out', 'zoom-out', 'CmdOrCtrl+-'),
        view('Fit Whole Trace', 'fit-trace', 'CmdOrCtrl+0'),
        view('Fit Selection', 'fit-selection'),
        separator,
        view('Problems', 'show-problems'),
        view('Show or Hide Duplicates', 'toggle-duplicates'),
        separator,
        { role: 'togglefullscreen' },
        ...(process.env.WARPLINE_DEVTOOLS ? [{ role: 'toggleDevTools' } as const] : []),
      ],
    },
  ]);
}
