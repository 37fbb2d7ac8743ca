import { setImmediate } from 'node:timers/promises';
import type { Progress } from '../protocol/engine.ts';
import { TraceBuilder } from './import/builder.ts';
import { importChrome } from './import/chrome/import-chrome.ts';
import type { ByteSource } from './import/source/byte-source.ts';
import { openSource } from './import/source/open-source.ts';
import type { Trace } from './model/trace.ts';
import { type BatchResult, runBatch } from './pipeline/run-batch.ts';

/** Small batches run while the next chunks are scanned, on rows that are still in the cache. */
const BATCH_EVENTS = 40_000;

export interface LoadedTrace {
  path: string;
  trace: Trace;
  /** Args and exports are read from it. Close it when done with the trace. */
  source: ByteSource;
}

export interface LoadOptions {
  onProgress?(progress: Progress): void;
  onBatch?(trace: Trace, result: BatchResult): void;
  /** How much is read at a time. It changes no result. */
  chunkBytes?: number;
  /** How many events each batch waits for. It changes no result. */
  batchEvents?: number;
}

export async function loadTrace(path: string, options: LoadOptions = {}): Promise<LoadedTrace> {
  const source = await openSource(path);
  try {
    return { path, trace: await build(source, options), source };
  } catch (error) {
    await source.close();
    throw error;
  }
}

async function build(source: ByteSource, options: LoadOptions): Promise<Trace> {
  const { onProgress, onBatch, chunkBytes, batchEvents } = options;
  const builder = new TraceBuilder();
  const { trace } = builder;
  const reader = source.readerAt(0);
  const commit = (isLast: boolean) => {
    const result = runBatch(trace, { isLast });
    onBatch?.(trace, result);
    return result;
  };

  let nextBatchAt = batchEvents ?? BATCH_EVENTS;
  for await (const _ of importChrome(reader, builder, chunkBytes)) {
    onProgress?.({ stage: 'reading', fraction: reader.fraction(), events: trace.eventCount });
    if (trace.eventCount < nextBatchAt) continue;
    const { revisited } = commit(false);
    // A batch that had to go back over much is followed by a larger one, so that no event order is quadratic.
    nextBatchAt = trace.eventCount + (batchEvents ?? Math.max(BATCH_EVENTS, 2 * revisited, 20 * trace.tracks.length));
  }
  onProgress?.({ stage: 'indexing', fraction: 1, events: trace.eventCount });
  // Lets that report out before the last batch takes the thread.
  await setImmediate();
  commit(true);
  return trace;
}
