import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { Selection } from '../../protocol/analysis.ts';
import type { Progress } from '../../protocol/engine.ts';
import type { LoadedTrace } from '../load-trace.ts';
import { chromeJson } from './chrome-json.ts';
import { replaceFile } from './replace-file.ts';
import { selectRows } from './subset.ts';
import { tablesJson } from './tables-json.ts';

export interface ExportOptions {
  onProgress?(progress: Progress): void;
  signal?: AbortSignal;
  /** The default is the whole trace. */
  selection?: Selection;
}

/** Writes Chrome JSON, gzipped if the name ends in .gz. The file appears whole or not at all. */
export function exportTrace(
  { trace, source, argsReader, path: sourcePath }: LoadedTrace,
  path: string,
  { onProgress, signal, selection }: ExportOptions = {},
): Promise<void> {
  return replaceFile(path, sourcePath, async (file) => {
    await source.assertUnchanged();
    const json = argsReader
      ? tablesJson(trace, argsReader(), selection, onProgress)
      : chromeJson(source, selection && selectRows(trace, selection), onProgress);
    const output = file.createWriteStream({ highWaterMark: 4 << 20 });
    if (/\.gz$/i.test(path)) await pipeline(json, createGzip({ chunkSize: 1 << 20 }), output, { signal });
    else await pipeline(json, output, { signal });
    await source.assertUnchanged();
  });
}
