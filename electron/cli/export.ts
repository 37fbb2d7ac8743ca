import { access, constants as fileConstants } from 'node:fs/promises';
import { constants } from 'node:os';
import { dirname } from 'node:path';
import { exportTrace } from '../engine/export/export-trace.ts';
import { summarize } from '../engine/query/summary.ts';
import { blaming } from './failure.ts';
import { type LoadFlags, load, namePaths } from './load.ts';
import { type RangeFlags, rangeOf } from './range.ts';
import { printProblems, withProgress } from './terminal.ts';

interface Options extends LoadFlags, RangeFlags {
  output: string;
}

export async function exportCommand(paths: string[], { output, ...flags }: Options): Promise<void> {
  await blaming(output, access(dirname(output), fileConstants.W_OK));
  const loaded = await load(paths, flags);
  const isPart = (flags.from ?? flags.to) !== undefined;
  const findRange = async () => (isPart ? rangeOf(loaded.trace, flags) : undefined);
  const selection = await blaming(namePaths(paths), findRange()).catch((error) =>
    loaded.close().then(() => Promise.reject(error)),
  );
  printProblems(summarize(loaded.trace).problems);

  // An interrupted export removes its partial file before the process ends.
  const interruption = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      process.exitCode = 128 + constants.signals[name];
      interruption.abort();
    });
  }
  const { signal } = interruption;
  try {
    await blaming(
      output,
      withProgress((onProgress) => exportTrace(loaded, output, { onProgress, signal, selection })),
    );
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await loaded.close();
  }
}
