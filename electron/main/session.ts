import { type Stats, unwatchFile, watchFile } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Notice, OpenTrace, Task } from '../protocol/shell.ts';
import { EngineProcess } from './engine-process.ts';

const WATCH_INTERVAL_MS = 1000;

let lastTraceId = 0;

/** One window's trace and the work on it. Each load gets its own engine, so a failed one disturbs nothing. */
export class Session {
  trace: OpenTrace | undefined;
  task: Task | undefined;
  notice: Notice | undefined;
  engine: EngineProcess | undefined;
  private loading: EngineProcess | undefined;
  private stopWatching = () => {};

  constructor(private readonly onChange: () => void) {}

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
      const [stats] = await Promise.all([stat(path).catch(() => undefined), engine.control.load(path)]);
      if (engine !== this.loading) return false;
      this.release();
      this.engine = engine;
      this.loading = undefined;
      if (stats?.isFile()) this.watch(path, stats);
      const loadMs = performance.now() - startedAt;
      const trace: OpenTrace = { id: ++lastTraceId, path, name, bytes: stats?.size ?? 0, loadMs, status: 'ready' };
      this.update({ trace, task: undefined });
      return true;
    } catch (error) {
      if (engine !== this.loading) return false;
      engine.stop();
      this.loading = undefined;
      this.update({ task: undefined, notice: failure(`Cannot open ${name}`, error) });
      return false;
    }
  }

  async exportTo(path: string): Promise<void> {
    const { engine } = this;
    if (!engine || this.task) return;
    const name = basename(path);
    this.update({ task: { kind: 'export', name }, notice: undefined });
    const notice = await engine.control.exportTo(path).then(
      (finished): Notice | undefined =>
        finished ? { kind: 'success', title: `Exported ${name}`, text: path } : undefined,
      (error) => failure(`Cannot export ${name}`, error),
    );
    this.update({ task: undefined, notice });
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

  dismissNotice(): void {
    this.update({ notice: undefined });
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

  private engineDied(): void {
    this.release();
    this.setStatus('engine-stopped');
  }

  /** Polling also works on the network file systems of clusters. A deleted file stays readable, so it is no change. */
  private watch(path: string, loaded: Stats): void {
    const compare = (now: Stats) => {
      if (now.isFile() && (now.mtimeMs !== loaded.mtimeMs || now.size !== loaded.size))
        this.setStatus('changed-on-disk');
    };
    watchFile(path, { interval: WATCH_INTERVAL_MS }, compare);
    stat(path).then(compare, () => {});
    this.stopWatching = () => unwatchFile(path, compare);
  }

  private setStatus(status: OpenTrace['status']): void {
    this.update({ trace: this.trace && { ...this.trace, status } });
  }

  private update(change: Partial<Pick<Session, 'trace' | 'task' | 'notice'>>): void {
    Object.assign(this, change);
    this.onChange();
  }
}

function failure(title: string, error: unknown): Notice {
  const cause = (error as Error).message;
  return { kind: 'error', title, text: `${cause.charAt(0).toUpperCase()}${cause.slice(1)}.` };
}
