import type { DuckDBConnection } from '@duckdb/node-api';

const REPEAT_MS = 20;

/** Runs statements that `signal` can stop. */
export async function interruptible<Result>(
  connection: DuckDBConnection,
  signal: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  // DuckDB forgets an interruption when a statement starts, so one is not enough.
  const timer = setInterval(() => signal.aborted && connection.interrupt(), REPEAT_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}
