import { mkdtempSync } from 'node:fs';
import { copyFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, parse } from 'node:path';
import { type BirpcReturn, createBirpc } from 'birpc';
import { app, BrowserWindow, type DownloadItem, dialog, nativeTheme } from 'electron';
import { readAppLink } from '../protocol/app-link.ts';
import {
  CHANNELS,
  type ExportRequest,
  type ShellActions,
  type ShellEvents,
  type WindowState,
} from '../protocol/shell.ts';
import { exportPart } from '../session/output-name.ts';
import { type Opening, Session } from '../session/session.ts';
import type { UserData } from '../session/user-data.ts';
import { askToOpen, type OutputType, saveOptions } from './file-dialogs.ts';
import { Recorder } from './recorder.ts';
import { forkUtility } from './utility-child.ts';

// The engine reads by file handle, which a file inside the app's archive does not have.
const asset = (name: string) => join(app.getAppPath().replace(/app\.asar$/, 'app.asar.unpacked'), 'assets', name);

const SAMPLE = asset('sample.json.gz');

const STORE = app.commandLine.getSwitchValue('store');

/** What a window needs of the rest of the app. */
interface Host {
  userData: UserData;
  all: Set<TraceWindow>;
  create(): TraceWindow;
  updateMenu(): void;
}

/** A window, its session, and the calls between it and its renderer. */
export class TraceWindow {
  readonly session = new Session({
    cache: STORE ? { store: STORE } : !process.argv.includes('--no-cache'),
    fork: forkUtility,
    onChange: () => this.publish(),
    reloadsByItself: () => this.host.userData.settings.autoReload,
    peaks: () => this.host.userData.settings.peaks,
  });
  /** The trace that the page chose to compare with. */
  private comparedPaths: string[] | undefined;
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

  private readonly recorder: Recorder;
  private mayClose = false;

  /** `hash` is the fragment of a link, which the page follows once its trace is open. */
  constructor(
    private readonly host: Host,
    hash?: string,
  ) {
    const { webContents } = this.window;
    this.recorder = new Recorder(this.window, this.session, host.userData);
    this.renderer = createBirpc<ShellEvents, ShellActions>(this.actions(), {
      post: (message) => webContents.isDestroyed() || webContents.send(CHANNELS.calls, message),
      on: (listener) => webContents.ipc.on(CHANNELS.calls, (_event, message) => listener(message)),
      eventNames: ['stateChanged', 'run', 'markersChanged'],
    });
    webContents.ipc.on(CHANNELS.dropped, (_event, paths: string[]) => this.open(paths.filter(Boolean)));
    // The engine outlives its page, so a crashed page comes back without loading the trace again.
    webContents.on('render-process-gone', (_event, { reason }) => {
      if (['crashed', 'oom', 'killed'].includes(reason))
        setTimeout(() => webContents.isDestroyed() || webContents.reload(), 500);
    });
    this.window.on('close', async (event) => {
      if (this.mayClose || !this.session.recording?.isPrecious) return;
      event.preventDefault();
      this.mayClose = await this.recorder.mayLeave();
      if (this.mayClose) this.window.close();
    });
    this.window.on('page-title-updated', (event) => event.preventDefault());
    this.window.loadFile(join(__dirname, 'renderer', 'index.html'), { hash });
  }

  state(): WindowState {
    const { shown, task, notice, recording } = this.session;
    const { userData } = this.host;
    return {
      trace: shown.trace,
      task,
      notice,
      recording: recording?.state,
      interrupted: userData.unsaved.interrupted,
      recentPaths: userData.recentPaths(),
      settings: userData.settings,
    };
  }

  publish(): void {
    if (this.window.isDestroyed()) return;
    const { trace, recording } = this.session;
    const mark = recording?.isPrecious ? ' (not saved)' : '';
    this.window.setTitle(trace ? `${trace.name}${mark} – Warpline` : 'Warpline');
    this.renderer.stateChanged(this.state());
    this.host.updateMenu();
  }

  /** Only a single file or folder is listed as recent. */
  async open(paths: string[], opening?: Opening): Promise<void> {
    const [path, ...others] = paths;
    if (!path || !(await this.recorder.mayLeave())) return;
    if ((await this.session.open(paths, opening)) && path !== SAMPLE && !others.length)
      this.host.userData.addRecent(path);
  }

  /** The page hands over a table, code or a picture as a download, which Chromium keeps off the heap. */
  saveDownload(item: DownloadItem): void {
    // Chromium's own dialog would write wherever the user points it, even over the open trace.
    const folder = mkdtempSync(join(tmpdir(), 'warpline-export-'));
    item.setSavePath(join(folder, 'download'));
    item.once('done', (_event, state) => this.keepDownload(item, state).finally(() => rm(folder, { recursive: true })));
  }

  private async keepDownload(item: DownloadItem, state: string): Promise<void> {
    const { name, ext, base } = parse(item.getFilename());
    const downloaded = item.getSavePath();
    if (state === 'interrupted') this.session.reportWritten('export', base, 'it could not be written');
    if (state !== 'completed') return;
    const type = (['csv', 'txt', 'png'] as const).find((known) => ext === `.${known}`) ?? 'bin';
    const { filePath } = await dialog.showSaveDialog(this.window, this.saveOptions(name, type));
    if (filePath) await this.session.exportFile(filePath, (partial) => copyFile(downloaded, partial));
  }

  private actions(): ShellActions {
    const { session, host } = this;
    const { userData } = host;
    return {
      ...this.recorder.actions(),
      state: () => this.state(),
      connect: (traceId) => {
        const { trace, engine } = session.shown;
        if (engine && trace?.id === traceId)
          this.window.webContents.postMessage(CHANNELS.enginePort, traceId, [engine.child.connect()]);
      },
      chooseFile: async (where, what) => {
        const paths = await askToOpen(this.window, what, userData.recentPaths()[0]);
        if (paths.length) (where === 'new-window' ? host.create() : this).open(paths);
      },
      chooseToCompare: async (what) => {
        const paths = await askToOpen(this.window, what === 'folder' ? what : 'files', session.trace?.path);
        const chosen = paths.length ? await session.profile(paths) : undefined;
        if (chosen) this.comparedPaths = paths;
        return chosen;
      },
      chooseStepsToCompare: async (steps) =>
        this.comparedPaths && (await session.profile(this.comparedPaths, steps))?.profile,
      traceLink: () => session.link,
      openLink: (link) => {
        const { paths, alignment } = readAppLink(link);
        this.open(paths, { alignment });
      },
      openSample: () => void this.open([SAMPLE]),
      openRecent: (path) => void (userData.recentPaths().includes(path) && this.open([path])),
      align: (alignment) => session.align(alignment),
      chooseStep: (stepBy) => session.hint({ stepBy }),
      givePeaks: (model, peaks) => session.hint({ peaks: userData.givePeaks(model, peaks) }),
      chooseCapture: async () => {
        const [capture] = await askToOpen(this.window, 'files', session.trace?.path);
        if (capture) await session.hint({ capture });
      },
      reload: () => void session.reload(),
      clearCache: () => void session.clearCache(),
      closeTrace: async () => {
        if (await this.recorder.mayLeave()) await session.close();
      },
      newWindow: () => void host.create(),
      closeWindow: () => this.window.close(),
      exportAs: (request) => void this.exportAs(request),
      cancelTask: () => void session.cancelTask(),
      setNotice: (notice) => session.setNotice(notice),
      changeSettings: (change) => userData.changeSettings(change),
      queryHistory: () => userData.queryHistory(),
      rememberQuery: (query) => userData.rememberQuery(query),
      loadNotes: (fingerprint) => userData.notes(fingerprint).read(),
      saveNotes: (fingerprint, notes, known) =>
        userData.saveNotes(fingerprint, notes, known, (markers) => {
          for (const { renderer } of host.all) renderer.markersChanged(fingerprint, markers);
        }),
    };
  }

  private async exportAs(request: ExportRequest): Promise<void> {
    const { trace } = this.session;
    const options = this.saveOptions(exportPart(request), request.kind === 'report' ? 'html' : 'json');
    const { filePath } = await dialog.showSaveDialog(this.window, options);
    if (filePath && trace?.id === this.session.trace?.id) await this.session.exportTo(filePath, request);
  }

  private saveOptions(part: string, type: OutputType): Electron.SaveDialogOptions {
    const path = this.session.trace?.path ?? SAMPLE;
    const isTemporary = path === SAMPLE || this.session.recording?.state.isSaved === false;
    return saveOptions(isTemporary ? app.getPath('home') : dirname(path), basename(path), part, type);
  }
}
