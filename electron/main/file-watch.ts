import type { Stats } from 'node:fs';
import { stat } from 'node:fs/promises';

const INTERVAL_MS = 700;

const isSame = (a: Stats, b: Stats) => a.mtimeMs === b.mtimeMs && a.size === b.size;

/**
 * Calls `onChange` for as long as a file differs from how it was loaded, and says whether its writer seems done.
 * Polling also works on the network file systems of clusters. A deleted file stays readable, so it is no change.
 */
export function watchForChange(path: string, loaded: Stats, onChange: (hasSettled: boolean) => void): () => void {
  let last = loaded;
  let isWatching = true;
  const timer = setInterval(async () => {
    const now = await stat(path).catch(() => loaded);
    const hasSettled = isSame(now, last) && now.size > 0;
    last = now;
    if (isWatching && !isSame(now, loaded)) onChange(hasSettled);
  }, INTERVAL_MS);
  return () => {
    isWatching = false;
    clearInterval(timer);
  };
}
