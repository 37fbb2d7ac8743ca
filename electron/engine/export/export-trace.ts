import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { Selection } from '../../protocol/analysis.ts';
import type { Progress } from '../../protocol/engine.ts';
import type { LoadedTrace } from '../load-trace.ts';
import { chromeJson } from './chrome-json.ts';
import { kernelsCsv } from './kernels-csv.ts';
import { replaceFile } from './replace-file.ts';
import { selectRows } from './subset.ts';
import { tablesJson } from './tables-json.ts';

export interface ExportOptions {
  onProgress?(progress: Progress): void;
  signal?: AbortSignal;
  /** The default is the whole trace. */
  selection?: Selection;
}

/** Writes the kernels if the name ends in .csv, and otherwise Chrome JSON. The file appears whole or not at all. */
export function exportTrace(
  loaded: LoadedTrace,
  path: string,
  { onProgress, signal, selection }: ExportOptions = {},
): Promise<void> {
  const { trace, source, argsReader } = loaded;
  const content = () => {
    if (/\.csv$/i.test(path)) return kernelsCsv(loaded, selection, signal);
    return argsReader
      ? tablesJson(trace, argsReader(), selection, onProgress)
      : chromeJson(source, selection && selectRows(trace, selection), onProgress);
  };
  return replaceFile(path, loaded.path, async (file) => {
    await source.assertUnchanged();
    const output = file.createWriteStream({ highWaterMark: 4 << 20 });
    if (/\.gz$/i.test(path)) await pipeline(content(), createGzip({ chunkSize: 1 << 20 }), output, { signal });
    else await pipeline(content(), output, { signal });
    await source.assertUnchanged();
  });
}
