import { mkdirSync, readdirSync, readlinkSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { attempt } from '../capture/attempt.ts';
import type { InterruptedRecording } from '../protocol/shell.ts';

/**
 * Where recordings grow until they are saved or discarded: a folder for each, named by its start and by the pid of
 * the Warpline that has it. One whose Warpline is gone was interrupted.
 */
export class UnsavedRecordings {
  /** Newest first, as found at the start. */
  interrupted: InterruptedRecording[];

  constructor(
    private readonly root: string,
    private readonly onChange: () => void,
  ) {
    this.interrupted = attempt(() => readdirSync(root))?.flatMap((id) => this.describe(id) ?? []) ?? [];
    this.interrupted.sort((a, b) => b.startedAt - a.startedAt);
  }

  /** The path for a new one, in a new folder. */
  add(program: string): string {
    const folder = join(this.root, `${Date.now()}-${process.pid}`);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return join(folder, `${basename(program).slice(0, 60) || 'program'}.warp`);
  }

  /** Makes an interrupted one this Warpline's, which moves it. */
  claim(id: string): { path: string; earlierPath: string } {
    const { name, startedAt } = this.take(id);
    const folder = join(this.root, `${startedAt}-${process.pid}`);
    renameSync(join(this.root, id), folder);
    return { path: join(folder, name), earlierPath: join(this.root, id, name) };
  }

  discard(id: string): void {
    this.take(id);
    rmSync(join(this.root, id), { recursive: true, force: true });
  }

  private take(id: string): InterruptedRecording {
    const found = this.interrupted.find((recording) => recording.id === id);
    if (!found) throw new Error('it is no longer there');
    this.interrupted = this.interrupted.filter((recording) => recording !== found);
    this.onChange();
    return found;
  }

  private describe(id: string): InterruptedRecording | undefined {
    const [startedAt = 0, pid] = id.split('-').map(Number);
    const isInUse = pid !== process.pid && attempt(() => readlinkSync(`/proc/${pid}/exe`)) === process.execPath;
    const name = attempt(() => readdirSync(join(this.root, id)))?.find((file) => file.endsWith('.warp'));
    if (isInUse || !name) return undefined;
    return { id, name, startedAt, bytes: attempt(() => statSync(join(this.root, id, name)).size) ?? 0 };
  }
}
