import { basename, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Progress } from '../protocol/engine.ts';
import { type AlignmentRequest, BY_CLOCK } from '../protocol/sources.ts';
import { alignSources } from './analysis/align-sources.ts';
import { TraceBuilder } from './import/builder.ts';
import { findInputs, naturalOrder, type Refusal } from './import/find-inputs.ts';
import { Labels } from './import/labels.ts';
import { rankIn, shortNames } from './import/source-names.ts';
import { LoadedTrace } from './loaded-trace.ts';
import { itemAt } from './model/columns.ts';
import { Trace } from './model/trace.ts';
import { describeError, NotATrace, TraceError } from './model/trace-error.ts';
import { type BatchResult, runBatch } from './pipeline/run-batch.ts';

/** Small batches run while the next chunks are scanned, on rows that are still in the cache. */
const BATCH_EVENTS = 40_000;

/** As many as the thread pool can read, inflate and scan at once. */
const INPUTS_AT_A_TIME = 4;

export interface LoadOptions {
  alignment?: AlignmentRequest;
  onProgress?(progress: Progress): void;
  onBatch?(trace: Trace, result: BatchResult): void;
  /** How much is read at a time. It changes no result. */
  chunkBytes?: number;
  /** How many events each batch waits for. It changes no result. */
  batchEvents?: number;
}

/** Opens files and folders as one trace. It fails only if none of them can be read. */
export async function loadTrace(paths: string[], options: LoadOptions = {}): Promise<LoadedTrace> {
  const { inputs, refusals } = await findInputs(paths);
  const trace = new Trace();
  const loaded = new LoadedTrace(trace, inputs);
  const nameOf = shortNames([...inputs, ...refusals].map(({ path }) => path));
  // One file's name is all that is left of its path, but its rank can be in the folder that was given.
  const rankOf = (path: string) =>
    rankIn(inputs.length > 1 ? nameOf(path) : join(basename(paths[0] ?? ''), nameOf(path)));
  for (const { path, format } of inputs) trace.addSource(nameOf(path), format.name, rankOf(path));
  try {
    const failures = await readAll(loaded, options);
    const unread = [...failures, ...refusals].sort((a, b) => naturalOrder(a.path, b.path));
    // A file that is named like the traces beside it was meant to be one.
    const patternOf = (path: string) => path.replace(/\d+/g, '0');
    const patterns = new Set(
      inputs.filter((_, id) => !trace.sources[id]?.hasFailed).map(({ path }) => patternOf(path)),
    );
    for (const { path, error, isRepeat } of unread) {
      const isFailure =
        paths.includes(path) || !(error instanceof NotATrace) || (!isRepeat && patterns.has(patternOf(path)));
      trace.skipped.push({ name: nameOf(path), reason: describeError(error), isFailure });
    }
    if (failures.length === inputs.length)
      throw whyNothing(
        trace,
        unread.find(({ path }) => paths.length === 1 && path === paths[0]),
      );
    await alignSources(loaded, options.alignment ?? BY_CLOCK);
    return loaded;
  } catch (error) {
    await loaded.close();
    throw error;
  }
}

function whyNothing({ skipped }: Trace, only?: Refusal): unknown {
  if (only) return only.error;
  const first = skipped.find(({ isFailure }) => isFailure) ?? skipped[0];
  return new TraceError(first ? `no trace could be read; ${first.name}: ${first.reason}` : 'there is no file in it');
}

async function readAll({ trace, inputs }: LoadedTrace, options: LoadOptions): Promise<Refusal[]> {
  const { onProgress, onBatch, batchEvents } = options;
  const commit = (isLast: boolean) => {
    const result = runBatch(trace, { isLast });
    onBatch?.(trace, result);
    return result;
  };

  let nextBatchAt = batchEvents ?? BATCH_EVENTS;
  const fractions = inputs.map((): number | undefined => 0);
  const afterPart = () => {
    const events = trace.eventCount;
    const fraction = fractions.reduce((sum: number, one) => sum + (one ?? Number.NaN), 0) / inputs.length;
    onProgress?.({ stage: 'reading', fraction: Number.isNaN(fraction) ? undefined : fraction, events });
    if (events < nextBatchAt) return;
    const { revisited } = commit(false);
    // A batch that had to go back over much is followed by a larger one, so that no event order is quadratic.
    nextBatchAt = events + (batchEvents ?? Math.max(BATCH_EVENTS, 2 * revisited, 20 * trace.tracks.length));
  };

  const failures: Refusal[] = [];
  const labels = new Labels(trace);
  const waiting = inputs.entries();
  const readInTurn = async () => {
    for (const [id, input] of waiting) {
      try {
        for await (const fraction of input.format.read(
          input,
          new TraceBuilder(trace, itemAt(trace.sources, id), labels),
          options,
        )) {
          fractions[id] = fraction;
          afterPart();
        }
      } catch (error) {
        failures.push({ path: input.path, error });
        trace.giveUp(itemAt(trace.sources, id));
      }
      fractions[id] = 1;
    }
  };
  await Promise.all(Array.from({ length: INPUTS_AT_A_TIME }, readInTurn));
  if (failures.length === inputs.length) return failures;
  onProgress?.({ stage: 'indexing', fraction: 1, events: trace.eventCount });
  // Lets that report out before the last batch takes the thread.
  await setImmediate();
  commit(true);
  return failures;
}
