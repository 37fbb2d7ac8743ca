import { loadTrace } from '../engine/load-trace.ts';
import type { LoadedTrace } from '../engine/loaded-trace.ts';
import { summarize } from '../engine/query/summary.ts';
import type { AlignmentRequest } from '../protocol/sources.ts';
import { blaming } from './failure.ts';
import { printProblems, withProgress } from './terminal.ts';

export interface LoadFlags {
  align: AlignmentRequest['method'];
  offset?: AlignmentRequest['offsets'];
}

export const namePaths = ([first, ...others]: string[]): string =>
  others.length ? `${first} and ${others.length} more` : `${first}`;

export function load(paths: string[], { align: method, offset: offsets = {} }: LoadFlags): Promise<LoadedTrace> {
  return blaming(
    namePaths(paths),
    withProgress((onProgress) => loadTrace(paths, { onProgress, alignment: { method, offsets } })),
  );
}

/** Loads, and closes when `work` is over. Its failures name the trace too. */
export async function withTrace<Result>(
  paths: string[],
  flags: LoadFlags,
  work: (loaded: LoadedTrace) => Promise<Result>,
): Promise<Result> {
  const loaded = await load(paths, flags);
  printProblems(summarize(loaded.trace).problems);
  return blaming(namePaths(paths), work(loaded)).finally(() => loaded.close());
}
