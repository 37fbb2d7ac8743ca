import { TraceError } from '../engine/model/trace-error.ts';
import { runQuery } from '../engine/sql/run-query.ts';
import type { LoadedTrace } from '../engine/store/loaded-trace.ts';
import { type LoadFlags, withTrace } from './load.ts';
import { rowsAsJson, rowsAsText } from './sql-output.ts';
import { progressBar } from './terminal.ts';

interface Options extends LoadFlags {
  query: string;
  json?: boolean;
}

let hasPrinted = false;

/** There is nothing to tidy up, so Ctrl-C ends the process at once, whatever DuckDB is doing. */
export function sql(paths: string[], { query, json, ...flags }: Options): Promise<void> {
  return withTrace(paths, { ...flags, hasPrinted: () => hasPrinted }, (loaded) =>
    print(loaded, query, json ? rowsAsJson : rowsAsText),
  );
}

async function print(loaded: LoadedTrace, query: string, format: typeof rowsAsJson): Promise<void> {
  const bar = await progressBar();
  const events = loaded.trace.eventCount;
  try {
    await runQuery(
      loaded,
      query,
      {
        part: loaded.trace.part,
        signal: new AbortController().signal,
        onProgress: ({ table, fraction }) => (table ? bar?.show({ stage: 'indexing', fraction, events }) : bar?.stop()),
      },
      async (columns, batches) => {
        for await (const text of format(columns, batches)) if (!(await write(text))) break;
      },
    );
  } catch (error) {
    if (error instanceof TraceError) error.message = inOneLine(error.message);
    throw error;
  } finally {
    bar?.stop();
  }
}

/** Waits for a slow reader, and gives false once it has gone. */
function write(text: string): Promise<boolean> {
  hasPrinted = true;
  return new Promise((resolve) => process.stdout.write(text, (error) => resolve(!error)));
}

/** Without the copy of the query that DuckDB ends with. */
const inOneLine = (message: string) => message.replace(/\n+LINE \d+:[\s\S]*/, '').replace(/\s*\n\s*/g, ' ');
