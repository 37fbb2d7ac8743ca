import { setImmediate } from 'node:timers/promises';
import type { Progress } from '../protocol/engine.ts';
import type { ArgsReader } from './import/args-reader.ts';
import { TraceBuilder } from './import/builder.ts';
import { importChrome } from './import/chrome/import-chrome.ts';
import type { ByteSource } from './import/source/byte-source.ts';
import { openSource } from './import/source/open-source.ts';
import type { KernelCode } from './import/warp/kernel-code.ts';
import { RecordingReader } from './import/warp/recording-reader.ts';
import type { Trace } from './model/trace.ts';
import { type BatchResult, runBatch } from './pipeline/run-batch.ts';

/** Small batches run while the next chunks are scanned, on rows that are still in the cache. */
const BATCH_EVENTS = 40_000;

export interface LoadedTrace {
  path: string;
  trace: Trace;
  /** Args and exports are read from it. Close it when done with the trace. */
  source: ByteSource;
  /** For a source that is not Chrome JSON, whose events cannot be scanned again as text. */
  argsReader?: () => ArgsReader;
  code?: KernelCode;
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
    const builder = new TraceBuilder();
    const recording = await RecordingReader.open(source, builder);
    // Its program may have outlived Warpline, and be writing still.
    if (recording && !recording.isSaved) source.expectGrowth?.();
    await build(
      builder.trace,
      recording ? readWhole(recording) : importChrome(source, builder, options.chunkBytes),
      options,
    );
    return {
      path,
      trace: builder.trace,
      source,
      argsReader: recording && (() => recording.argsReader()),
      code: recording?.code,
    };
  } catch (error) {
    await source.close();
    throw error;
  }
}

async function* readWhole(recording: RecordingReader): AsyncGenerator<number> {
  yield* recording.read();
  await recording.finish();
}

/** `parts` yields after each part that it has decoded, with the share of the source that is read. */
async function build(trace: Trace, parts: AsyncGenerator<number | undefined>, options: LoadOptions): Promise<void> {
  const { onProgress, onBatch, batchEvents } = options;
  const commit = (isLast: boolean) => {
    const result = runBatch(trace, { isLast });
    onBatch?.(trace, result);
    return result;
  };

  let nextBatchAt = batchEvents ?? BATCH_EVENTS;
  for await (const fraction of parts) {
    onProgress?.({ stage: 'reading', fraction, events: trace.eventCount });
    if (trace.eventCount < nextBatchAt) continue;
    const { revisited } = commit(false);
    // A batch that had to go back over much is followed by a larger one, so that no event order is quadratic.
    nextBatchAt = trace.eventCount + (batchEvents ?? Math.max(BATCH_EVENTS, 2 * revisited, 20 * trace.tracks.length));
  }
  onProgress?.({ stage: 'indexing', fraction: 1, events: trace.eventCount });
  // Lets that report out before the last batch takes the thread.
  await setImmediate();
  commit(true);
}
