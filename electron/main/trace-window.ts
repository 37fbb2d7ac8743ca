import { rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { type BirpcReturn, createBirpc } from 'birpc';
import { app, BrowserWindow, type DownloadItem, dialog, nativeTheme, type Rectangle } from 'electron';
import type { Selection } from '../protocol/analysis.ts';
import { CHANNELS, type ShellActions, type ShellEvents, type WindowState } from '../protocol/shell.ts';
import { askToOpen, saveOptions } from './file-dialogs.ts';
import { Session } from './session.ts';
import type { UserData } from './user-data.ts';

// The engine reads by file handle, which a file inside the app's archive does not have.
const asset = (name: string) => join(app.getAppPath().replace(/app\.asar$/, 'app.asar.unpacked'), 'assets', name);

const SAMPLE = asset('sample.json.gz');

/** What a window needs of the rest of the app. */
interface Host {
  userData: UserData;
  all: Set<TraceWindow>;
  create(): TraceWindow;
  updateMenu(): void;
}

/** A window, its session, and the calls between it and its renderer. */
export class TraceWindow {
  readonly session = new Session(
    () => this.publish(),
    () => this.host.userData.settings.autoReload,
  );
  readonly renderer: BirpcReturn<ShellEvents, ShellActions>;
  readonly window = new BrowserWindow({
    width: 1440,
    height: 900,
    minWidth: 900,
    minHeight: 520,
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

  constructor(private readonly host: Host) {
    const { webContents } = this.window;
    this.renderer = createBirpc<ShellEvents, ShellActions>(this.actions(), {
      post: (message) => webContents.isDestroyed() || webContents.send(CHANNELS.calls, message),
      on: (listener) => webContents.ipc.on(CHANNELS.calls, (_event, message) => listener(message)),
      eventNames: ['stateChanged', 'run', 'markersChanged'],
    });
    webContents.ipc.on(CHANNELS.dropped, (_event, path: string) => path && this.open(path));
    // The engine outlives its page, so a crashed page comes back without loading the trace again.
    webContents.on('render-process-gone', (_event, { reason }) => {
      if (['crashed', 'oom', 'killed'].includes(reason))
        setTimeout(() => webContents.isDestroyed() || webContents.reload(), 500);
    });
    this.window.on('page-title-updated', (event) => event.preventDefault());
    this.window.loadFile(join(__dirname, 'renderer', 'index.html'));
  }

  state(): WindowState {
    const { trace, task, notice } = this.session;
    const { userData } = this.host;
    return { trace, task, notice, recentPaths: userData.recentPaths(), settings: userData.settings };
  }

  publish(): void {
    if (this.window.isDestroyed()) return;
    const { trace } = this.session;
    this.window.setTitle(trace ? `${trace.name} – Warpline` : 'Warpline');
    this.renderer.stateChanged(this.state());
    this.host.updateMenu();
  }

  async open(path: string): Promise<void> {
    if ((await this.session.open(path)) && path !== SAMPLE) this.host.userData.addRecent(path);
  }

  /** The page hands over a table as a download, which Chromium keeps off the heap and writes whole or not at all. */
  saveDownload(item: DownloadItem): void {
    item.setSaveDialogOptions(this.saveOptions(basename(item.getFilename(), '.csv'), 'csv'));
    item.once('done', (_event, state) => {
      if (state !== 'cancelled')
        this.session.reportSaved(item.getSavePath(), state === 'completed' ? undefined : 'it could not be written');
    });
  }

  private actions(): ShellActions {
    const { session, host } = this;
    const { userData } = host;
    return {
      state: () => this.state(),
      connect: (traceId) => {
        const { trace, engine } = session;
        if (engine && trace?.id === traceId)
          this.window.webContents.postMessage(CHANNELS.enginePort, traceId, [engine.connect()]);
      },
      chooseFile: async (where) => {
        const path = await askToOpen(this.window, userData.recentPaths()[0]);
        if (path) (where === 'new-window' ? host.create() : this).open(path);
      },
      openSample: () => void this.open(SAMPLE),
      openRecent: (path) => void (userData.recentPaths().includes(path) && this.open(path)),
      reload: () => void session.reload(),
      closeTrace: () => void session.close(),
      newWindow: () => void host.create(),
      closeWindow: () => this.window.close(),
      exportTrace: (selection) => void this.exportTrace(selection),
      exportPng: (area) => void this.exportPng(area),
      cancelTask: () => void session.cancelTask(),
      setNotice: (notice) => session.setNotice(notice),
      changeSettings: (change) => userData.changeSettings(change),
      loadNotes: (fingerprint) => userData.notes(fingerprint).read(),
      saveNotes: (fingerprint, notes) => {
        for (const other of host.all) if (other !== this) other.renderer.markersChanged(fingerprint, notes.markers);
        return userData.notes(fingerprint).write(notes);
      },
    };
  }

  private async exportTrace(selection?: Selection): Promise<void> {
    const { trace } = this.session;
    const { filePath } = await dialog.showSaveDialog(
      this.window,
      this.saveOptions(selection ? 'selection' : 'export', 'json'),
    );
    if (filePath && trace?.id === this.session.trace?.id) await this.session.exportTo(filePath, selection);
  }

  private async exportPng(area: Rectangle): Promise<void> {
    const image = await this.window.webContents.capturePage(area);
    const { filePath } = await dialog.showSaveDialog(this.window, this.saveOptions('view', 'png'));
    if (!filePath) return;
    const partial = `${filePath}.partial`;
    try {
      await writeFile(partial, image.toPNG());
      await rename(partial, filePath);
      this.session.reportSaved(filePath);
    } catch (error) {
      await rm(partial, { force: true });
      this.session.reportSaved(filePath, (error as Error).message);
    }
  }

  private saveOptions(part: string, type: 'json' | 'png' | 'csv'): Electron.SaveDialogOptions {
    const path = this.session.trace?.path ?? SAMPLE;
    return saveOptions(path === SAMPLE ? app.getPath('home') : dirname(path), basename(path), part, type);
  }
}
