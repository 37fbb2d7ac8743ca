import { app, session } from 'electron';
import { isAppLink, readAppLink } from '../protocol/app-link.ts';
import { parseDuration } from '../protocol/units.ts';
import { refuseDebugger } from '../session/no-debugger.ts';
import { pathOfOperand } from '../session/operands.ts';
import { chooseGraphics } from './graphics.ts';
import { lockDown } from './lock-down.ts';
import { Windows } from './windows.ts';

refuseDebugger(process.argv);
chooseGraphics();

/** From a checkout, the first argument that is no flag is the app's own folder. */
const operands = process.argv.slice(1).filter((argument) => !argument.startsWith('-'));
const pathsToOpen = operands.slice(app.isPackaged ? 0 : 1);
let windows: Windows | undefined;

app.on('open-file', (event, path) => {
  event.preventDefault();
  if (windows) (windows.focused ?? windows.create()).open([path]);
  else pathsToOpen.push(path);
});

app.whenReady().then(() => {
  lockDown();
  windows = new Windows();
  const link = pathsToOpen.filter(isAppLink).map(readAppLink)[0];
  const first = windows.create(link?.fragment);
  const [from, to] = ['from', 'to'].map((name) => parseDuration(app.commandLine.getSwitchValue(name)));
  const alignment = app.commandLine.getSwitchValue('alignment');
  first.open((link?.paths ?? pathsToOpen).map(pathOfOperand), {
    range: (from ?? to) === undefined ? undefined : { from, to },
    hints: JSON.parse(app.commandLine.getSwitchValue('hints') || '{}'),
    alignment: link?.alignment ?? (alignment ? JSON.parse(alignment) : undefined),
  });
  session.defaultSession.on('will-download', (_event, item, contents) => {
    [...(windows?.all ?? [])].find(({ window }) => window.webContents === contents)?.saveDownload(item);
  });
});

// Quitting waits until every window has cleaned up after itself, and the last of them asks again.
app.on('window-all-closed', () => {});
app.on('will-quit', (event) => windows?.all.size && event.preventDefault());
