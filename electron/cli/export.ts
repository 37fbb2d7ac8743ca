import { access, constants as fileConstants } from 'node:fs/promises';
import { constants } from 'node:os';
import { dirname } from 'node:path';
import { exportTrace } from '../engine/export/export-trace.ts';
import { summarize } from '../engine/query/summary.ts';
import { formatDuration, resolveTime } from '../protocol/units.ts';
import { blaming } from './failure.ts';
import { type LoadFlags, load, namePaths } from './load.ts';
import { printProblems, withProgress } from './terminal.ts';

interface Options extends LoadFlags {
  output: string;
  from?: bigint;
  to?: bigint;
}

export async function exportCommand(paths: string[], { output, from, to, ...flags }: Options): Promise<void> {
  await blaming(output, access(dirname(output), fileConstants.W_OK));
  const loaded = await load(paths, flags);
  const { problems, bounds = { startNs: 0, endNs: 0 } } = summarize(loaded.trace);
  const at = (typedNs: bigint) => resolveTime(typedNs, loaded.trace.originNs, bounds);
  const range = { startNs: at(from ?? 0n), endNs: to === undefined ? bounds.endNs : at(to) };
  if (range.startNs > bounds.endNs) {
    await loaded.close();
    throw new Error(
      `${namePaths(paths)}: --from is past the end of the trace, which lasts ${formatDuration(bounds.endNs - bounds.startNs)}`,
    );
  }
  const selection = (from ?? to) === undefined ? undefined : range;
  printProblems(problems);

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
