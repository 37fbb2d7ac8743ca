import type { Stats } from 'node:fs';
import { stat } from 'node:fs/promises';

const INTERVAL_MS = 700;
const FILES_AN_INTERVAL = 32;

const isSame = (a: Stats, b?: Stats) => a.mtimeMs === b?.mtimeMs && a.size === b.size;

/** Of those that are regular files. */
export async function statFiles(paths: string[]): Promise<Map<string, Stats>> {
  const all = await Promise.all(paths.map(async (path) => [path, await stat(path).catch(() => undefined)] as const));
  return new Map(all.flatMap(([path, stats]) => (stats?.isFile() ? [[path, stats]] : [])));
}

/**
 * Calls `onChange` for as long as a file differs from how it was loaded, and says whether its writer seems done.
 * Polling also works on the network file systems of clusters. A deleted file stays readable, so it is no change.
 */
export function watchForChange(loaded: Map<string, Stats>, onChange: (hasSettled: boolean) => void): () => void {
  let last = loaded;
  let isWatching = true;
  const interval = INTERVAL_MS * Math.ceil((loaded.size + 1) / FILES_AN_INTERVAL);
  const timer = setInterval(async () => {
    const now = await statFiles([...loaded.keys()]);
    const changed = [...now].filter(([path, stats]) => !isSame(stats, loaded.get(path)));
    const hasSettled = changed.every(([path, stats]) => isSame(stats, last.get(path)) && stats.size > 0);
    last = now;
    if (isWatching && changed.length) onChange(hasSettled);
  }, interval);
  return () => {
    isWatching = false;
    clearInterval(timer);
  };
}
