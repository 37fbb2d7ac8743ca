import { mkdirSync, readdirSync, rmSync, type Stats } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { Cache, type CacheEntry, hashOf, isOtherState, type PartialEntry } from './cache.ts';

/**
 * A folder of segments that the user names, and that the nodes of a cluster fill side by side. Unlike the cache, the
 * store has no limit, and is as open to other users as the umask says. Each source has a folder of its own, so that no
 * task lists what another task writes.
 */
export class JobStore extends Cache {
  protected override readonly fileMode = 0o666;

  /** Nodes can mount a file system at different places, and a job can be moved together with its store. */
  protected override describe(path: string, stats?: Stats): unknown[] {
    return [relative(this.folder, path), stats?.size, stats && Math.floor(stats.mtimeMs / 1000)];
  }

  protected override stemOf(path: string): string {
    const hash = hashOf(relative(this.folder, path));
    return join(this.folder, hash, hash);
  }

  /** A store drops nothing for its age, so reading writes nothing. */
  protected override markUsed(): void {}

  protected override prepare({ path }: CacheEntry): void {
    mkdirSync(dirname(path), { recursive: true });
  }

  protected override makeRoom(): boolean {
    return true;
  }

  /**
   * Then drops the segments of the source's earlier states, and other tasks' unfinished copies of this entry. Those
   * tasks were killed, or will find the entry there.
   */
  override publish(entry: CacheEntry, partial: PartialEntry): boolean {
    if (!super.publish(entry, partial)) return false;
    const folder = dirname(entry.path);
    for (const path of readdirSync(folder).map((name) => join(folder, name))) {
      const isLeftOver = path.replace(/[^.]+\.partial$/, 'segment') === entry.path;
      if (!this.inUse.has(path) && (isLeftOver || isOtherState(path, entry.path))) rmSync(path, { force: true });
    }
    return true;
  }
}
