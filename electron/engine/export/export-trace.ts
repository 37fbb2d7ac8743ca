import { randomUUID } from 'node:crypto';
import { open, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { Selection } from '../../protocol/analysis.ts';
import type { Progress } from '../../protocol/engine.ts';
import type { LoadedTrace } from '../load-trace.ts';
import { TraceError } from '../model/trace-error.ts';
import { chromeJson } from './chrome-json.ts';
import { selectRows } from './subset.ts';

export interface ExportOptions {
  onProgress?(progress: Progress): void;
  signal?: AbortSignal;
  /** The default is the whole trace. */
  selection?: Selection;
}

/** Writes Chrome JSON, gzipped if the name ends in .gz. The file appears whole or not at all. */
export async function exportTrace(
  loaded: LoadedTrace,
  path: string,
  { onProgress, signal, selection }: ExportOptions = {},
): Promise<void> {
  const { target, mode } = await resolveTarget(loaded, path);
  const partial = join(dirname(target), `.${basename(target).slice(0, 100)}.${randomUUID().slice(0, 8)}.partial`);
  const output = (await open(partial, 'wx', mode)).createWriteStream({ highWaterMark: 4 << 20 });
  try {
    const json = chromeJson(loaded.source, selection && selectRows(loaded.trace, selection), onProgress);
    if (/\.gz$/i.test(path)) await pipeline(json, createGzip({ chunkSize: 1 << 20 }), output, { signal });
    else await pipeline(json, output, { signal });
    await rename(partial, target);
  } catch (error) {
    await rm(partial, { force: true });
    throw error;
  }
}

/** An export leaves out damaged records, so it must not replace the only copy of them. */
async function resolveTarget(loaded: LoadedTrace, path: string): Promise<{ target: string; mode?: number }> {
  const [source, existing] = await Promise.all([loaded.path, path].map((file) => stat(file).catch(() => undefined)));
  if (!existing) return { target: path };
  if (!existing.isFile()) throw new TraceError('it exists and is not a regular file');
  if (source?.ino === existing.ino && source.dev === existing.dev) {
    throw new TraceError('it is the trace being exported; choose another name');
  }
  return { target: await realpath(path), mode: existing.mode };
}
