import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Selection } from '../protocol/analysis.ts';
import type { Notice, OpenTrace, Task } from '../protocol/shell.ts';
import { EngineProcess } from './engine-process.ts';
import { watchForChange } from './file-watch.ts';

/** An engine that dies again this soon would only keep dying, so the user is asked instead. */
const RESTART_INTERVAL_MS = 60_000;

let lastTraceId = 0;

/** One window's trace and the work on it. Each load gets its own engine, so a failed one disturbs nothing. */
export class Session {
  trace: OpenTrace | undefined;
  task: Task | undefined;
  notice: Notice | undefined;
  engine: EngineProcess | undefined;
  private loading: EngineProcess | undefined;
  private stopWatching = () => {};

  private isReloadDue = false;
  private restartedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly onChange: () => void,
    private readonly reloadsByItself: () => boolean,
  ) {}

  /** Resolves to whether the trace is now open. */
  async open(path: string): Promise<boolean> {
    await this.cancelTask();
    const name = basename(path);
    const startedAt = performance.now();
    const engine: EngineProcess = new EngineProcess({
      onProgress: (progress) => this.update({ task: this.task && { ...this.task, progress } }),
      onDeath: () => engine === this.engine && this.engineDied(),
    });
    this.loading?.stop();
    this.loading = engine;
    this.update({ task: { kind: 'open', name }, notice: undefined });
    try {
      const [stats, fingerprint] = await Promise.all([stat(path).catch(() => undefined), engine.control.load(path)]);
      if (engine !== this.loading) return false;
      this.release();
      this.engine = engine;
      this.loading = undefined;
      if (stats?.isFile())
        this.stopWatching = watchForChange(path, stats, (hasSettled) => this.fileChanged(hasSettled));
      const loadMs = performance.now() - startedAt;
      const trace: OpenTrace = {
        id: ++lastTraceId,
        fingerprint,
        path,
        name,
        bytes: stats?.size ?? 0,
        loadMs,
        status: 'ready',
      };
      this.update({ trace, task: undefined });
      return true;
    } catch (error) {
      if (engine !== this.loading) return false;
      engine.stop();
      this.loading = undefined;
      this.update({ task: undefined, notice: failure(`Cannot open ${name}`, (error as Error).message) });
      return false;
    }
  }

  async reload(): Promise<boolean> {
    return this.trace !== undefined && this.open(this.trace.path);
  }

  async exportTo(path: string, selection?: Selection): Promise<void> {
    const { engine } = this;
    if (!engine || this.task) {
      this.reportSaved(path, engine ? 'other work is still under way' : 'the trace must be reloaded first');
      return;
    }
    this.update({ task: { kind: 'export', name: basename(path) }, notice: undefined });
    const outcome = await engine.control.exportTo(path, selection).catch((error: Error) => error.message);
    this.update({ task: undefined });
    if (outcome) this.reportSaved(path, outcome === true ? undefined : outcome);
  }

  reportSaved(path: string, failureCause?: string): void {
    const name = basename(path);
    this.setNotice(
      failureCause
        ? failure(`Cannot export ${name}`, failureCause)
        : { kind: 'success', title: `Exported ${name}`, text: path },
    );
  }

  async cancelTask(): Promise<void> {
    if (this.task?.kind === 'export') {
      await this.engine?.control.cancelExport().catch(() => {});
    } else if (this.loading) {
      this.loading.stop();
      this.loading = undefined;
      this.update({ task: undefined });
    }
  }

  setNotice(notice?: Notice): void {
    this.update({ notice });
  }

  async close(): Promise<void> {
    await this.cancelTask();
    this.release();
    this.update({ trace: undefined, notice: undefined });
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
    if (!this.isReloadDue || !hasSettled || this.task || !this.reloadsByItself()) return;
    this.isReloadDue = false;
    this.reload();
  }

  private setStatus(status: OpenTrace['status']): void {
    this.update({ trace: this.trace && { ...this.trace, status } });
  }

  private update(change: Partial<Pick<Session, 'trace' | 'task' | 'notice'>>): void {
    Object.assign(this, change);
    this.onChange();
  }
}

function failure(title: string, cause: string): Notice {
  return { kind: 'error', title, text: `${cause.charAt(0).toUpperCase()}${cause.slice(1)}.` };
}
