import { getSystemErrorMap } from 'node:util';

/** A failure that is the input's or the machine's, not a bug. Its message is a cause that a user can act on. */
export class TraceError extends Error {}

/** In a folder, such a file is passed over. */
export class NotATrace extends TraceError {}

/** It fails a load of any number of files. */
export class TooLarge extends TraceError {}

/** The trace fits in memory, but what an analysis makes of it does not. A shorter window may. */
export class TooLargeToAnalyse extends TraceError {}

/** An analysis cannot be made of this window. A report goes on without that analysis. */
export class Unanswerable extends TraceError {}

/** A page of a segment is not what was written. The segment has been removed, so the next load builds it anew. */
export class DamagedStore extends TraceError {}

/** The cause of any failure, to follow "FILE: ". */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const system = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0);
  if (system) return system[1];
  if (error instanceof RangeError) return `the trace is too large for this machine (${error.message})`;
  return error.message;
}
