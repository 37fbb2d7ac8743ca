import { randomUUID } from 'node:crypto';
import type { Stats } from 'node:fs';
import { rename, rm, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { writeAppLink } from '../protocol/app-link.ts';
import type { Profile, StepChoice } from '../protocol/comparison.ts';
import type { CacheChoice } from '../protocol/engine-control.ts';
import type { ExportRequest, Notice, OpenTrace, Task } from '../protocol/shell.ts';
import { type AlignmentRequest, DEFAULT_ALIGNMENT } from '../protocol/sources.ts';
import { formatBytes, type TypedRange } from '../protocol/units.ts';
import type { Hints } from '../protocol/work.ts';
import { type Child, EngineProcess } from './engine-process.ts';
import { statFiles, watchForChange } from './file-watch.ts';
import type { Recording } from './recording.ts';

/** An engine that dies again this soon would only keep dying, so the user is asked instead. */
const RESTART_INTERVAL_MS = 60_000;

export interface SessionHost<Own extends Child> {
  cache: CacheChoice;
  fork(): Own;
  onChange(): void;
  reloadsByItself(): boolean;
  /** Those that the user has given for models of device. */
  peaks(): Hints['peaks'];
}

export interface Opening {
  recording?: Recording;
  alignment?: AlignmentRequest;
  range?: TypedRange;
  hints?: Hints;
}

let lastTraceId = 0;

export const nameOf = ([path = '', ...others]: string[]) =>
  basename(path) + (others.length ? ` and ${others.length} more` : '');

/** One window's trace and the work on it. Each load gets its own engine, so a failed one disturbs nothing. */
export class Session<Own extends Child = Child> {
  trace: OpenTrace | undefined;
  task: Task | undefined;
  notice: Notice | undefined;
  engine: EngineProcess<Own> | undefined;
  /** If the trace was recorded in this window. */
  recording: Recording | undefined;
  private paths: string[] = [];
  private loading: EngineProcess<Own> | undefined;
  /** Of the trace that is loading. The open one comes back if that fails. */
  private preview: OpenTrace | undefined;
  private describePreview: (() => OpenTrace) | undefined;
  private spare: EngineProcess<Own> | undefined;
  private stopWatching = () => {};

  private isReloadDue = false;
  private restartedAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly host: SessionHost<Own>) {}

  /** Resolves to whether the trace is now open. If it is, an earlier recording is discarded. */
  async open(
    paths: string[],
    { recording, alignment = DEFAULT_ALIGNMENT, range, ...opening }: Opening = {},
  ): Promise<boolean> {
    const hints = { ...opening.hints, peaks: { ...this.host.peaks(), ...opening.hints?.peaks } };
    const [path = '', name] = [paths[0], nameOf(paths)];
    const engine = await this.startLoading('open', name);
    const startedAt = performance.now();
    // A reload, and whatever would hide a recording, waits until it is whole.
    const wantsPreview = !range && !recording && !this.recording && this.trace?.path !== path;
    this.describePreview = () => ({
      id: ++lastTraceId,
      path,
      name,
      alignment,
      bytes: 0,
      loadMs: 0,
      isPreview: true,
      status: 'ready',
    });
    const title = range ? `Cannot open a range of ${name}` : `Cannot open ${name}`;
    try {
      const isUnsaved = recording?.state.isSaved === false;
      const clearedNs = recording?.state.status?.clearedNs;
      const loading = recording?.isRunning
        ? engine.control.follow(path)
        : engine.control.load(paths, { alignment, range, hints, cache: this.host.cache, wantsPreview });
      const [given, loaded] = await Promise.all([statFiles(paths), loading]);
      const { fingerprint, files = [] } = loaded ?? {};
      // As they were before the load, where that is known.
      const watched = new Map([...(await statFiles(files)), ...given]);
      if (engine !== this.loading) return false;
      this.release();
      this.keep(recording);
      this.engine = engine;
      this.loading = undefined;
      this.preview = undefined;
      this.paths = paths;
      if (!isUnsaved) this.watch(watched);
      const loadMs = performance.now() - startedAt;
      const trace: OpenTrace = {
        id: ++lastTraceId,
        fingerprint: (!isUnsaved && fingerprint) || undefined,
        path,
        name,
        alignment,
        range,
        hints,
        bytes: [...watched.values()].reduce((sum, { size }) => sum + size, 0),
        loadMs,
        status: 'ready',
      };
      this.update({ trace, task: undefined });
      if (clearedNs !== recording?.state.status?.clearedNs) this.reload();
      return true;
    } catch (error) {
      this.stopLoading(engine, failure(title, (error as Error).message));
      return false;
    }
  }

  /** Loads another trace only to sum it up. The open one stays. */
  async profile(paths: string[], steps?: StepChoice): Promise<{ name: string; profile: Profile } | undefined> {
    const name = nameOf(paths);
    if (this.task?.kind === 'open') return undefined;
    const engine = await this.startLoading('compare', name);
    try {
      const hints = { stepBy: this.trace?.hints?.stepBy };
      await engine.control.load(paths, { alignment: DEFAULT_ALIGNMENT, hints, cache: this.host.cache });
      const profile = await engine.control.profile(steps);
      this.stopLoading(engine);
      return { name, profile };
    } catch (error) {
      this.stopLoading(engine, failure(`Cannot compare with ${name}`, (error as Error).message));
      return undefined;
    }
  }

  /** Starts the engine for the next trace now, since a program's first events would otherwise wait for that. */
  prepare(): void {
    this.spare ??= this.startEngine();
  }

  async reload(): Promise<boolean> {
    const { trace, recording } = this;
    return (
      trace !== undefined &&
      this.open(this.paths, {
        recording,
        alignment: { ...trace.alignment, isRepeat: true },
        range: trace.range,
        hints: trace.hints,
      })
    );
  }

  /** None for a recording that has no file of its own yet. */
  get link(): string | undefined {
    return this.trace?.fingerprint && writeAppLink(this.paths, this.trace.alignment);
  }

  /** What the window shows, and the engine that answers for it. */
  get shown(): { trace?: OpenTrace; engine?: EngineProcess<Own> } {
    return this.preview ? { trace: this.preview, engine: this.loading } : this;
  }

  /** Gives the cause if it fails. */
  async align(alignment: AlignmentRequest): Promise<string | undefined> {
    const { engine } = this;
    if (!engine || this.task) return 'other work is still under way';
    this.update({ task: { kind: 'align', name: this.trace?.name ?? '' }, notice: undefined });
    const cause = await engine.control.align(alignment).catch((error: Error) => error.message);
    const isDone = !cause && engine === this.engine;
    this.update({
      task: undefined,
      trace: this.trace && isDone ? { ...this.trace, alignment } : this.trace,
    });
    return cause ?? undefined;
  }

  /** Changes some of the hints. A failure becomes a notice. */
  async hint(change: Hints): Promise<void> {
    const { engine, trace } = this;
    const hints = { ...trace?.hints, ...change };
    const cause = await engine?.control.hint(hints).catch((error: Error) => error.message);
    if (cause) this.setNotice(failure('Cannot use that', cause));
    else if (this.trace && engine === this.engine) this.update({ trace: { ...this.trace, hints } });
  }

  /** Resolves to whether it was written. */
  exportTo(path: string, request: ExportRequest): Promise<boolean> {
    return this.write('export', path, (engine) => engine.control.exportTo(path, request, this.trace?.name ?? ''));
  }

  /** For what the window makes itself, such as a table or a picture. `write` fills a file that then gets the name. */
  async exportFile(path: string, write: (partial: string) => Promise<void>): Promise<void> {
    const partial = `${path}.${randomUUID().slice(0, 8)}.partial`;
    try {
      await this.shown.engine?.control.assertReplaceable(path);
      await write(partial);
      await rename(partial, path);
      this.reportWritten('export', path);
    } catch (error) {
      await rm(partial, { force: true });
      this.reportWritten('export', path, (error as Error).message);
    }
  }

  /** The open trace stays as it is, under its new name. Resolves to whether it was saved. */
  saveRecording(path: string): Promise<boolean> {
    return this.write('save', path, async (engine) => {
      const [fingerprint, stats] = [await engine.control.saveRecording(path), await stat(path)];
      if (engine !== this.engine || !this.trace) return true;
      this.trace = { ...this.trace, fingerprint, path, name: basename(path), bytes: stats.size, status: 'ready' };
      this.paths = [path];
      this.watch(new Map([[path, stats]]));
      this.recording?.markSaved();
      return true;
    });
  }

  reportWritten(kind: 'export' | 'save', path: string, failureCause?: string): void {
    const name = basename(path);
    this.setNotice(
      failureCause
        ? failure(`Cannot ${kind} ${name}`, failureCause)
        : { kind: 'success', title: `${kind === 'save' ? 'Saved' : 'Exported'} ${name}`, text: path },
    );
  }

  async cancelTask(): Promise<void> {
    if (this.task?.kind === 'export') {
      await this.engine?.control.cancelExport().catch(() => {});
    } else if (this.loading) {
      this.stopLoading(this.loading);
    }
  }

  async clearCache(): Promise<void> {
    const engine = this.startEngine();
    const notice = await engine.control.clearCache().then(
      (bytes): Notice => ({ kind: 'success', title: 'Cleared the cache', text: `That freed ${formatBytes(bytes)}.` }),
      (error: Error) => failure('Cannot clear the cache', error.message),
    );
    engine.stop();
    this.setNotice(notice);
  }

  setNotice(notice?: Notice): void {
    this.update({ notice });
  }

  async close(): Promise<void> {
    await this.cancelTask();
    this.release();
    this.spare?.stop();
    this.spare = undefined;
    const discarding = this.keep(undefined);
    this.update({ trace: undefined, notice: undefined });
    await discarding;
  }

  private async startLoading(kind: 'open' | 'compare', name: string): Promise<EngineProcess<Own>> {
    await this.cancelTask();
    const engine = this.spare ?? this.startEngine();
    this.spare = undefined;
    this.loading?.stop();
    this.preview = undefined;
    this.loading = engine;
    this.update({ task: { kind, name }, notice: undefined });
    return engine;
  }

  /** Unless it was cancelled or overtaken already. */
  private stopLoading(engine: EngineProcess<Own>, notice = this.notice): void {
    if (engine !== this.loading) return;
    engine.stop();
    this.loading = undefined;
    this.preview = undefined;
    this.update({ task: undefined, notice });
  }

  private startEngine(): EngineProcess<Own> {
    const engine: EngineProcess<Own> = new EngineProcess(this.host.fork(), {
      onProgress: (progress) => this.update({ task: this.task && { ...this.task, progress } }),
      onPreview: () => {
        if (engine === this.loading) this.preview = this.describePreview?.();
        this.host.onChange();
      },
      onDeath: () => {
        if (engine === this.spare) this.spare = undefined;
        if (engine === this.engine) this.engineDied();
      },
    });
    return engine;
  }

  /** `work` gives false if it was cancelled. */
  private async write(
    kind: 'export' | 'save',
    path: string,
    work: (engine: EngineProcess<Own>) => Promise<boolean>,
  ): Promise<boolean> {
    const { engine } = this;
    if (!engine || this.task) {
      this.reportWritten(kind, path, engine ? 'other work is still under way' : 'the trace must be reloaded first');
      return false;
    }
    this.update({ task: { kind, name: basename(path) }, notice: undefined });
    const outcome = await work(engine).catch((error: Error) => error.message);
    this.update({ task: undefined });
    if (outcome) this.reportWritten(kind, path, outcome === true ? undefined : outcome);
    return outcome === true;
  }

  private async keep(recording: Recording | undefined): Promise<void> {
    const earlier = this.recording;
    this.recording = recording;
    // An engine cannot forget, so a new one reads what is left after a clear.
    if (recording) recording.onChange = (wasCleared) => (wasCleared ? this.reload() : this.host.onChange());
    if (earlier !== recording) await earlier?.discard();
  }

  private watch(files: Map<string, Stats>): void {
    this.stopWatching();
    this.stopWatching = watchForChange(files, (hasSettled) => this.fileChanged(hasSettled));
  }

  private release(): void {
    this.engine?.stop();
    this.engine = undefined;
    this.stopWatching();
  }

  private async engineDied(): Promise<void> {
    // A pipe cannot be read again, and a changed file is another trace.
    const canRestart = this.trace?.status === 'ready' && this.trace.bytes > 0 && !this.task;
    this.release();
    this.setStatus('engine-stopped');
    if (!canRestart || performance.now() - this.restartedAt < RESTART_INTERVAL_MS) return;
    if (await this.reload()) {
      this.setNotice({
        kind: 'success',
        title: 'Recovered',
        text: 'The engine stopped unexpectedly, so the trace was loaded again.',
      });
    }
    this.restartedAt = performance.now();
  }

  private fileChanged(hasSettled: boolean): void {
    if (this.trace?.status === 'ready') this.setStatus('changed-on-disk');
    // A reload that failed or was cancelled is not tried again until the file changes once more.
    this.isReloadDue ||= !hasSettled;
    if (!this.isReloadDue || !hasSettled || this.task || !this.host.reloadsByItself()) return;
    this.isReloadDue = false;
    this.reload();
  }

  private setStatus(status: OpenTrace['status']): void {
    this.update({ trace: this.trace && { ...this.trace, status } });
  }

  private update(change: Partial<Pick<Session, 'trace' | 'task' | 'notice'>>): void {
    Object.assign(this, change);
    this.host.onChange();
  }
}

export function failure(title: string, cause: string): Notice {
  return { kind: 'error', title, text: `${cause.charAt(0).toUpperCase()}${cause.slice(1)}.` };
}
