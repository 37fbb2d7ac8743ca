import { access, constants, mkdir } from 'node:fs/promises';
import { basename } from 'node:path';
import { ParquetWriter } from '../engine/export/parquet.ts';
import { findInputs, type Refusal } from '../engine/import/find-inputs.ts';
import type { Input } from '../engine/import/format.ts';
import { ReadFiles } from '../engine/import/read-files.ts';
import { shortNames } from '../engine/import/source-names.ts';
import { failureTest, loadInput } from '../engine/load/load-trace.ts';
import { itemAt } from '../engine/model/columns.ts';
import { describeError } from '../engine/model/trace-error.ts';
import { applyHints } from '../engine/open-trace.ts';
import { summarize } from '../engine/query/summary.ts';
import type { Progress } from '../protocol/engine.ts';
import type { Hints } from '../protocol/work.ts';
import { blaming, fail } from './failure.ts';
import { catchInterruption } from './interruption.ts';
import { hintsOf, type LoadFlags, namePaths } from './load.ts';
import { printable, printProblems, withProgress } from './terminal.ts';

interface Options extends LoadFlags {
  output: string;
}

interface Export {
  writer: ParquetWriter;
  signal: AbortSignal;
  offsets: Map<string, string>;
  hints: Hints;
  /** The keys of the offsets that have moved an input. */
  used: Set<string>;
  nameOf(path: string): string;
}

export async function exportParquet(paths: string[], { output, offset = {}, ...flags }: Options): Promise<void> {
  const { inputs, refusals } = await blaming(namePaths(paths), findInputs(paths));
  if (inputs.length)
    await blaming(
      output,
      mkdir(output, { recursive: true }).then(() => access(output, constants.W_OK)),
    );
  const nameOf = shortNames([...inputs, ...refusals].map(({ path }) => path));
  const offsets = new Map(Object.entries(offset));
  // The data set may lie in an input folder. Its own files are then skipped as no traces, and may be replaced.
  const skipped = refusals.map(({ path }) => path).filter((path) => paths.includes(path) || !path.endsWith('.parquet'));
  const job: Export = {
    writer: new ParquetWriter(output, new ReadFiles(inputs, skipped)),
    signal: catchInterruption(),
    offsets,
    hints: hintsOf(flags),
    used: new Set(),
    nameOf,
  };
  const written: string[] = [];
  const unread: Refusal[] = [...refusals];
  // An input holds on to much of its trace, so none stays in the list.
  for (let input = inputs.shift(); input; input = inputs.shift()) {
    try {
      if (!job.signal.aborted) await exportInput(input, job);
      written.push(input.path);
    } catch (error) {
      unread.push({ path: input.path, error });
    } finally {
      await input.close();
    }
  }
  if (job.signal.aborted) return;
  const unused = [...offsets.keys()].filter((key) => !job.used.has(key)).map((key) => `"${printable(key)}"`);
  if (unused.length) process.stderr.write(`note: no input was moved by the offset for ${unused.join(', ')}\n`);
  const failures = unread.filter(failureTest(paths, written));
  for (const { path, error } of failures) fail(`${path}: ${describeError(error)}`);
  if (!written.length && !failures.length) fail(`${namePaths(paths)}: there is no trace in it`);
}

async function exportInput(input: Input, { writer, signal, offsets, hints, used, nameOf }: Export): Promise<void> {
  const name = nameOf(input.path);
  const loaded = await withProgress((onProgress) =>
    loadInput(input, {
      onProgress(progress: Progress) {
        signal.throwIfAborted();
        onProgress?.(progress);
      },
    }),
  );
  await applyHints(loaded, hints);
  const { trace } = loaded;
  const source = itemAt(trace.sources, 0);
  const { problems } = summarize(trace);
  if (problems.length) process.stderr.write(`${printable(input.path)}:\n`);
  printProblems(problems);

  const key = [input.path, name, basename(name), String(source.rank)].find((key) => offsets.has(key));
  if (key) used.add(key);
  const offsetNs = BigInt((key && offsets.get(key)) ?? 0);
  await withProgress((onProgress) =>
    writer.add(loaded, {
      signal,
      offsetNs,
      onProgress: ({ fraction }) => onProgress?.({ stage: 'exporting', fraction, events: trace.eventCount }),
    }),
  );
}
