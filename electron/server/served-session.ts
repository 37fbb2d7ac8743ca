import { hostname } from 'node:os';
import type { WebSocket } from 'ws';
import type { StepChoice } from '../protocol/comparison.ts';
import type { CacheChoice } from '../protocol/engine-control.ts';
import { FORGOTTEN } from '../protocol/link.ts';
import type { ExportRequest, Notice, ServedActions, WindowState } from '../protocol/shell.ts';
import { exportPart, outputName } from '../session/output-name.ts';
import { nameOf, type Opening, Session } from '../session/session.ts';
import { UserData, userDataFolder } from '../session/user-data.ts';
import { forkNode, type NodeChild } from './node-child.ts';
import { Transfers } from './transfers.ts';
import { Visitor } from './visitor.ts';

/** Pages that vanish without a word still hold their tables in the engine. */
const MAX_VISITORS = 32;

interface Comparing {
  upload?: { id: string; path: string };
  /** The trace that the page chose last. */
  path?: string;
}

/** The given traces, and the pages that look at them. No action here takes a path or starts a program. */
export class ServedSession {
  readonly session: Session<NodeChild>;
  readonly downloads = new Transfers();
  readonly uploads = new Transfers();
  private readonly comparisons = new WeakMap<Visitor, Comparing>();
  private readonly userData = new UserData(userDataFolder(), () => this.publish());
  /** The one that connected last is last. */
  private readonly visitors = new Map<string, Visitor>();
  /** Notes of other traces are not for these pages. */
  private readonly fingerprints = new Set<string | undefined>();
  /** The page whose request the session is working on. What comes of it is told to that page alone. */
  private asker: Visitor | undefined;
  private readonly notices = new WeakMap<Visitor, Notice | undefined>();
  private lastNotice: Notice | undefined;

  constructor(
    private readonly paths: string[],
    private readonly options: Opening & { cache: CacheChoice; comparedPath?: string; onChange(): void },
  ) {
    this.session = new Session({
      cache: options.cache,
      fork: forkNode,
      onChange: () => this.publish(),
      reloadsByItself: () => this.userData.settings.autoReload,
      peaks: () => this.userData.settings.peaks,
    });
  }

  open(): Promise<boolean> {
    return this.session.open(this.paths, this.options);
  }

  admit(socket: WebSocket, id: string, isBack: boolean): void {
    const known = this.visitors.get(id);
    if (isBack && !known) return void socket.close(FORGOTTEN);
    const visitor: Visitor =
      known ??
      new Visitor(
        (made) => this.actionsFor(made),
        () => {
          this.visitors.delete(id);
          this.uploads.discard(this.comparisons.get(visitor)?.upload?.id ?? '');
        },
        () => [...this.visitors.values()].some(({ isPresent }) => isPresent),
      );
    this.visitors.delete(id);
    this.visitors.set(id, visitor);
    visitor.attach(socket);
    for (const oldest of [...this.visitors.values()].slice(0, -MAX_VISITORS)) oldest.leave();
  }

  async close(): Promise<void> {
    for (const visitor of this.visitors.values()) visitor.leave();
    await this.session.close();
    await Promise.all([this.downloads.clear(), this.uploads.clear()]);
  }

  private state(visitor: Visitor): WindowState {
    const { shown, task } = this.session;
    const { comparedPath } = this.options;
    const served = { name: nameOf(this.paths), host: hostname(), compared: comparedPath && nameOf([comparedPath]) };
    const isPrivate = task?.kind === 'export' || task?.kind === 'compare';
    return {
      trace: shown.trace,
      task: isPrivate && visitor !== this.asker ? undefined : task,
      notice: this.notices.has(visitor) || shown.trace ? this.notices.get(visitor) : this.session.notice,
      served,
      interrupted: [],
      recentPaths: [],
      settings: this.userData.settings,
    };
  }

  private publish(): void {
    if (this.session.trace?.fingerprint) this.fingerprints.add(this.session.trace.fingerprint);
    const { notice } = this.session;
    for (const visitor of this.visitors.values()) {
      if (notice !== this.lastNotice && visitor === (this.asker ?? visitor)) this.notices.set(visitor, notice);
      visitor.page.stateChanged(this.state(visitor));
    }
    this.lastNotice = notice;
    this.options.onChange();
  }

  private tell(visitor: Visitor, notice?: Notice): void {
    this.notices.set(visitor, notice);
    visitor.page.stateChanged(this.state(visitor));
  }

  /** A page must not cut into another page's export. */
  private async workFor<Result>(visitor: Visitor, work: () => Promise<Result>): Promise<Result | undefined> {
    if (this.session.task && this.asker && this.asker !== visitor) {
      this.tell(visitor, {
        kind: 'error',
        title: 'The trace is busy',
        text: 'Another page is working on it. Try again shortly.',
      });
      return undefined;
    }
    this.asker = visitor;
    try {
      return await work();
    } finally {
      if (this.asker === visitor && !this.session.task) this.asker = undefined;
    }
  }

  private actionsFor(visitor: Visitor): ServedActions {
    const { session, userData, uploads } = this;
    const own: Comparing = {};
    this.comparisons.set(visitor, own);
    const profile = (path?: string, steps?: StepChoice) =>
      this.workFor(visitor, async () => (path ? session.profile([path], steps) : undefined));
    return {
      state: () => this.state(visitor),
      connect(traceId) {
        const { trace, engine } = session.shown;
        if (engine && trace?.id === traceId) visitor.connect(traceId, engine.child);
      },
      reload: () => void this.workFor(visitor, () => (session.trace ? session.reload() : this.open())),
      async reserveUpload(name) {
        const earlier = own.upload;
        own.upload = await uploads.reserve(String(name));
        await uploads.discard(earlier?.id ?? '');
        return `uploads/${own.upload.id}`;
      },
      chooseToCompare: async (what) => {
        const path = what === 'uploaded' ? own.upload?.path : this.options.comparedPath;
        const chosen = await profile(path);
        if (chosen) own.path = path;
        return chosen;
      },
      chooseStepsToCompare: async (steps) => (await profile(own.path, steps))?.profile,
      align: (alignment) => this.workFor(visitor, () => session.align(alignment)),
      chooseStep: (name) =>
        this.workFor(visitor, () => session.hint({ stepBy: name === undefined ? name : String(name) })),
      givePeaks: (model, peaks) =>
        this.workFor(visitor, () => session.hint({ peaks: userData.givePeaks(model, peaks) })),
      exportAs: (request) => void this.workFor(visitor, () => this.exportTo(visitor, request)),
      cancelTask: () => void session.cancelTask(),
      setNotice: (notice) => this.tell(visitor, notice),
      changeSettings: (change) => userData.changeSettings(change),
      queryHistory: () => userData.queryHistory(),
      rememberQuery: (query) => userData.rememberQuery(query),
      loadNotes: (fingerprint) => (this.fingerprints.has(fingerprint) ? userData.notes(fingerprint).read() : undefined),
      saveNotes: (fingerprint, notes, known) => {
        if (!this.fingerprints.has(fingerprint)) return undefined;
        return userData.saveNotes(fingerprint, notes, known, (markers) => {
          for (const { page } of this.visitors.values()) page.markersChanged(fingerprint, markers);
        });
      },
    };
  }

  private async exportTo({ page }: Visitor, request: ExportRequest): Promise<void> {
    const name = outputName(
      this.session.trace?.name ?? '',
      exportPart(request),
      request.kind === 'report' ? 'html' : 'json.gz',
    );
    const { id, path } = await this.downloads.reserve(name);
    if (!(await this.session.exportTo(path, request))) return this.downloads.discard(id);
    this.session.setNotice({
      kind: 'success',
      title: `Exported ${name}`,
      text: 'It is among the browser’s downloads.',
    });
    page.download(`downloads/${id}`, name);
  }
}
