// The traces in which a trace's graphs were captured. They are read for their ops, and are no part of the timeline.
import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isCaptureFolder } from '../dialects/inference.ts';
import { rankIn } from '../import/source-names.ts';
import { naturalOrder } from '../model/natural-order.ts';
import { describeError, TraceError } from '../model/trace-error.ts';
import type { LoadedTrace } from '../store/loaded-trace.ts';
import { loadTrace } from './load-trace.ts';

/** A capture is one pass of a model. A larger file with such a name is something else, and is not read unasked. */
const MAX_FOUND_BYTES = 256 << 20;
const MAX_FOUND_FILES = 128;

const namesIn = (folder: string) => readdir(folder).catch((): string[] => []);

async function filesOf(path: string): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  return (await readdir(path)).sort(naturalOrder).map((name) => join(path, name));
}

/** The files in a folder of captures beside the trace, and the JSON files beside it with "capture" in their names. */
async function foundBeside({ paths, trace }: LoadedTrace): Promise<string[]> {
  const found = [];
  for (const folder of new Set(paths.map(dirname))) {
    for (const name of await namesIn(folder))
      if (isCaptureFolder(name) || /capture.*\.json(\.gz)?$/.test(name))
        found.push(...(await filesOf(join(folder, name)).catch(() => [])));
  }
  // The ranks of one engine run the same graphs, so one rank's captures are enough.
  const rank = trace.sourcesInOrder[0]?.rank;
  const own = found.filter((path) => rankIn(basename(path)) === rank);
  const small = [];
  for (const path of own.length ? own : found)
    if (!paths.includes(path) && ((await stat(path).catch(() => undefined))?.size ?? 0) <= MAX_FOUND_BYTES)
      small.push(path);
  return small.slice(0, MAX_FOUND_FILES);
}

/** A file that the user has named must be readable. Any other is passed over if it is no trace. */
export async function* capturesOf(loaded: LoadedTrace, given?: string): AsyncGenerator<LoadedTrace> {
  for (const path of given ? await filesOf(given) : await foundBeside(loaded)) {
    const capture = await loadTrace([path]).catch((error) => {
      if (path === given) throw new TraceError(`the capture ${given}: ${describeError(error)}`);
    });
    try {
      if (capture) yield capture;
    } finally {
      await capture?.close();
    }
  }
}
