import { loadTrace } from '../engine/load-trace.ts';
import type { LoadedTrace } from '../engine/loaded-trace.ts';
import type { AlignmentRequest } from '../protocol/sources.ts';
import { blaming } from './failure.ts';
import { withProgress } from './terminal.ts';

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
