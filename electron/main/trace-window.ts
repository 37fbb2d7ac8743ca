import { dirname, join } from 'node:path';
import { type BirpcReturn, createBirpc } from 'birpc';
import { app, BrowserWindow, dialog, nativeTheme } from 'electron';
import { CHANNELS, type ShellActions, type ShellEvents, type WindowState } from '../protocol/shell.ts';
import type { RecentFiles } from './recent-files.ts';
import { Session } from './session.ts';

const TRACE_FILTERS = [
  { name: 'Traces', extensions: ['json', 'gz'] },
  { name: 'All files', extensions: ['*'] },
];

// The engine reads by file handle, which a file inside the app's archive does not have.
const asset = (name: string) => join(app.getAppPath().replace(/app\.asar$/, 'app.asar.unpacked'), 'assets', name);

/** A window, its session, and the calls between it and its renderer. */
export class TraceWindow implements ShellActions {
  readonly session = new Session(() => this.publish());
  readonly renderer: BirpcReturn<ShellEvents, ShellActions>;
  readonly window = new BrowserWindow({
    width: 1440,
    height: 900,
    minWidth: 760,
    minHeight: 480,
    title: 'Warpline',
    icon: asset('icon.png'),
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#17191d' : '#ffffff',
    webPreferences: {
      preload: join(__dirname, 'preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
    },
  });

  constructor(
    private readonly recent: RecentFiles,
    private readonly onChange: () => void,
  ) {
    const { webContents } = this.window;
    const actions: ShellActions = {
      state: () => this.state(),
      connect: (traceId) => this.connect(traceId),
      chooseFile: () => this.chooseFile(),
      openSample: () => this.openSample(),
      openRecent: (path) => this.openRecent(path),
      reload: () => this.reload(),
      exportTrace: () => this.exportTrace(),
      cancelTask: () => this.cancelTask(),
      dismissNotice: () => this.dismissNotice(),
    };
    this.renderer = createBirpc<ShellEvents, ShellActions>(actions, {
      post: (message) => webContents.isDestroyed() || webContents.send(CHANNELS.calls, message),
      on: (listener) => webContents.ipc.on(CHANNELS.calls, (_event, message) => listener(message)),
      eventNames: ['stateChanged', 'run'],
    });
    webContents.ipc.on(CHANNELS.dropped, (_event, path: string) => path && this.open(path));
    this.window.on('page-title-updated', (event) => event.preventDefault());
    this.window.loadFile(join(__dirname, 'renderer', 'index.html'));
  }

  state(): WindowState {
    const { trace, task, notice } = this.session;
    return { trace, task, notice, recentPaths: this.recent.list() };
  }

  publish(): void {
    if (this.window.isDestroyed()) return;
    const { trace } = this.session;
    this.window.setTitle(trace ? `${trace.name} – Warpline` : 'Warpline');
    this.renderer.stateChanged(this.state());
    this.onChange();
  }

  connect(traceId: number): void {
    const { trace, engine } = this.session;
    if (engine && trace?.id === traceId)
      this.window.webContents.postMessage(CHANNELS.enginePort, traceId, [engine.connect()]);
  }

  async open(path: string): Promise<void> {
    if ((await this.session.open(path)) && path !== asset('sample.json.gz')) this.recent.add(path);
  }

  async chooseFile(): Promise<void> {
    const [last] = this.recent.list();
    const { filePaths } = await dialog.showOpenDialog(this.window, {
      title: 'Open a trace',
      defaultPath: last && dirname(last),
      filters: TRACE_FILTERS,
      properties: ['openFile'],
    });
    if (filePaths[0]) await this.open(filePaths[0]);
  }

  openSample(): void {
    this.open(asset('sample.json.gz'));
  }

  openRecent(path: string): void {
    if (this.recent.list().includes(path)) this.open(path);
  }

  reload(): void {
    if (this.session.trace) this.open(this.session.trace.path);
  }

  async exportTrace(): Promise<void> {
    const { trace } = this.session;
    if (!trace) return;
    const folder = trace.path === asset('sample.json.gz') ? app.getPath('home') : dirname(trace.path);
    const { filePath } = await dialog.showSaveDialog(this.window, {
      title: 'Export as Chrome JSON',
      defaultPath: join(folder, `${trace.name.replace(/(\.json)?(\.gz)?$/i, '')}.export.json`),
      filters: [
        { name: 'Chrome JSON', extensions: ['json'] },
        { name: 'Gzipped Chrome JSON', extensions: ['json.gz'] },
      ],
      properties: ['showOverwriteConfirmation', 'createDirectory'],
    });
    if (filePath && trace.id === this.session.trace?.id) await this.session.exportTo(filePath);
  }

  cancelTask(): void {
    this.session.cancelTask();
  }

  dismissNotice(): void {
    this.session.dismissNotice();
  }
}
