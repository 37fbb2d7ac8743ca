import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { STORE_MARK } from '../engine/import/find-inputs.ts';
import { DamagedStore, TooLargeToAnalyse, TraceError } from '../engine/model/trace-error.ts';
import { openTrace } from '../engine/open-trace.ts';
import { summarizeView } from '../engine/query/summary.ts';
import type { LoadedTrace } from '../engine/store/loaded-trace.ts';
import type { CacheChoice } from '../protocol/engine-control.ts';
import type { AlignmentRequest } from '../protocol/sources.ts';
import type { TypedRange } from '../protocol/units.ts';
import type { Hints, Peaks } from '../protocol/work.ts';
import { ANY_MODEL } from '../protocol/work.ts';
import { blaming } from './failure.ts';
import { printProblems, withProgress } from './terminal.ts';

export interface LoadFlags extends TypedRange {
  align?: AlignmentRequest['method'];
  offset?: AlignmentRequest['offsets'];
  cache?: boolean;
  store?: string;
  capture?: string;
  stepBy?: string;
  peaks?: Peaks;
  skipsArgs?: boolean;
  takesNoRange?: boolean;
  /** A command that has printed something cannot start again. */
  hasPrinted?(): boolean;
}

const CUT_A_RANGE = 'cut a time range from it with `warpline export --from --to`';

export const namePaths = ([first, ...others]: string[]): string =>
  others.length ? `${first} and ${others.length} more` : `${first}`;

/** For paths that another process will open. */
export function assertSharable(paths: string[], reader: string): void {
  for (const path of paths) {
    if (path === '-' || /^\/(dev\/(fd|stdin)|proc\/self)/.test(path))
      throw new Error(
        `${path}: ${reader} cannot read this process's pipes; save the trace to a file, or use a named pipe`,
      );
    if (!existsSync(path)) throw new Error(`${path}: no such file or directory`);
  }
}

export const hasRange = ({ from, to }: TypedRange): boolean => (from ?? to) !== undefined;

export const hintsOf = ({ capture, stepBy, peaks }: LoadFlags): Hints => ({
  capture: capture && resolve(capture),
  stepBy,
  peaks: peaks && { [ANY_MODEL]: peaks },
});

export function cacheOf({ cache = false, store }: LoadFlags): CacheChoice {
  if (store === undefined) return cache;
  if (!existsSync(join(store, STORE_MARK)))
    throw new TraceError(`${store} is not a store; \`warpline index --store\` makes a store`);
  return { store: resolve(store) };
}

function load(paths: string[], flags: LoadFlags): Promise<LoadedTrace> {
  const { align: method = 'auto', offset: offsets = {}, skipsArgs, from, to } = flags;
  const options = {
    alignment: { method, offsets },
    cache: cacheOf(flags),
    skipsArgs,
    hints: hintsOf(flags),
    range: hasRange(flags) ? { from, to } : undefined,
  };
  const builderScript = join(import.meta.dirname, 'builder.cjs');
  return withProgress((onProgress) => openTrace(paths, { ...options, onProgress, builderScript }));
}

export async function withAdvice<Result>(flags: LoadFlags, work: () => Promise<Result> | Result): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof TooLargeToAnalyse)) throw error;
    const advice = flags.takesNoRange
      ? CUT_A_RANGE
      : `choose a ${hasRange(flags) ? 'shorter ' : ''}time range with --from and --to`;
    throw new TraceError(`${error.message}; ${advice}`);
  }
}

function canBeReadAgain(path: string): boolean {
  const stats = path === '-' ? undefined : statSync(path, { throwIfNoEntry: false });
  return Boolean(stats?.isFile() || stats?.isDirectory());
}

/** Loads a trace for `work`, and tells its problems. A damaged segment is built anew, unless an input is a pipe. */
export async function withTrace<Result>(
  paths: string[],
  flags: LoadFlags,
  work: (loaded: LoadedTrace) => Promise<Result> | Result,
): Promise<Result> {
  const damages = new Set<string>();
  const run = async () => {
    const loaded = await load(paths, flags);
    try {
      if (!damages.size) printProblems(summarizeView(loaded.trace, loaded.trace.part).problems);
      return await withAdvice(flags, () => work(loaded));
    } finally {
      await loaded.close();
    }
  };
  for (;;) {
    try {
      return await blaming(namePaths(paths), run());
    } catch (error) {
      const { cause } = error as Error;
      if (
        !(cause instanceof DamagedStore) ||
        flags.hasPrinted?.() ||
        damages.has(cause.message) ||
        !paths.every(canBeReadAgain)
      )
        throw error;
      damages.add(cause.message);
    }
  }
}
