import { TraceError } from '../model/trace-error.ts';

/** DuckDB's advice is to change settings, which are locked. */
export function explainSqlError(error: unknown): never {
  if (!(error instanceof Error) || error.constructor !== Error || 'code' in error) throw error;
  const message = error.message.replace(/^Failed to [a-z ]+: /, '');
  if (/^[^\n]*(Out of Memory Error|could not allocate block|failed to (pin block|allocate data))/.test(message))
    throw new TraceError(`it needs more memory than DuckDB may use${/ \([^(]*used\)/.exec(message)?.[0] ?? ''}`);
  if (/^Permission Error/.test(message)) throw new TraceError('a query can read only the trace’s tables, and no files');
  throw new TraceError(message);
}
