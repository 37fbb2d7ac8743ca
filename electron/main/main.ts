import { join, resolve } from 'node:path';
import { app, Menu } from 'electron';
import { lockDown } from './lock-down.ts';
import { buildMenu } from './menu.ts';
import { RecentFiles } from './recent-files.ts';
import { TraceWindow } from './trace-window.ts';

// Remote desktops have only Mesa's software OpenGL. Chromium blocks it, though it is several times faster than
// Chromium's own fallback.
if (process.platform === 'linux') {
  app.commandLine.appendSwitch('use-angle', 'gl');
  app.commandLine.appendSwitch('ignore-gpu-blocklist');
}

/** From a checkout, the first argument that is no flag is the app's own folder. */
const operands = process.argv.slice(1).filter((argument) => !argument.startsWith('-'));
let pathToOpen = operands[app.isPackaged ? 0 : 1];
let window: TraceWindow | undefined;

app.on('open-file', (event, path) => {
  event.preventDefault();
  if (window) window.open(path);
  else pathToOpen = path;
});

app.whenReady().then(() => {
  lockDown();
  const recent = new RecentFiles(join(app.getPath('userData'), 'recent.json'), () => window?.publish());
  let menuState = '';
  const updateMenu = () => {
    if (!window) return;
    const { trace, task, recentPaths } = window.state();
    // Replacing the menu closes it, so progress alone must not.
    const state = JSON.stringify([trace?.status, task?.kind, recentPaths]);
    if (state !== menuState) Menu.setApplicationMenu(buildMenu(window, recent));
    menuState = state;
  };
  window = new TraceWindow(recent, updateMenu);
  updateMenu();
  if (pathToOpen) window.open(resolve(pathToOpen));
});

app.on('window-all-closed', () => app.quit());

// An export that is under way removes its partial file first.
app.on('will-quit', (event) => {
  if (window?.session.task?.kind !== 'export') return;
  event.preventDefault();
  window.session.close().then(() => app.exit());
});
