import { constants } from 'node:os';
import { exportTrace } from '../engine/export/export-trace.ts';
import { loadTrace } from '../engine/load-trace.ts';
import { summarize } from '../engine/query/summary.ts';
import { blaming } from './failure.ts';
import { printProblems, withProgress } from './terminal.ts';

export async function exportCommand(path: string, { output }: { output: string }): Promise<void> {
  const loaded = await blaming(
    path,
    withProgress((onProgress) => loadTrace(path, { onProgress })),
  );
  printProblems(summarize(loaded.trace).problems);

  // An interrupted export removes its partial file before the process ends.
  const interruption = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(name, () => {
      process.exitCode = 128 + constants.signals[name];
      interruption.abort();
    });
  }
  const { signal } = interruption;
  try {
    await blaming(
      output,
      withProgress((onProgress) => exportTrace(loaded, output, { onProgress, signal })),
    );
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await loaded.source.close();
  }
}
