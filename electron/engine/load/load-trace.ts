import { resolve } from 'node:path';
import { findInputs, type Refusal } from '../import/find-inputs.ts';
import type { Input } from '../import/format.ts';
import { rankIn, shortNames } from '../import/source-names.ts';
import { memoryLimit } from '../model/memory-room.ts';
import { naturalOrder } from '../model/natural-order.ts';
import type { Trace } from '../model/trace.ts';
import { describeError, NotATrace, TraceError } from '../model/trace-error.ts';
import { LoadedTrace } from '../store/loaded-trace.ts';
import { adoptStoredArgs } from '../store/stored-args.ts';
import { type ReadOptions, SourceReader } from './read-sources.ts';

interface Found {
  paths: string[];
  inputs: Input[];
  refusals: Refusal[];
}

/** Reads files and folders as one trace, whose sources are not aligned yet. It fails only if none can be read. */
export async function loadTrace(paths: string[], options: ReadOptions = {}): Promise<LoadedTrace> {
  // A limit that is no size is told now, and not once a trace comes near it.
  memoryLimit();
  return loadFound({ paths, ...(await findInputs(paths)) }, options);
}

/** One of the inputs that were found, as a trace of its own. */
export const loadInput = (input: Input, options: ReadOptions): Promise<LoadedTrace> =>
  loadFound({ paths: [input.path], inputs: [input], refusals: [] }, options);

/** Loads one input of many as a trace of its own, with the name and rank that it has among all. */
export type NamedLoader = (input: Input, options: ReadOptions) => Promise<LoadedTrace>;

export function namedLoader(all: Omit<Found, 'paths'>): NamedLoader {
  const naming = namingOf(all);
  return (input, options) => loadFound({ paths: [input.path], inputs: [input], refusals: [] }, options, naming);
}

function namingOf({ inputs, refusals }: Omit<Found, 'paths'>) {
  const nameOf = shortNames([...inputs, ...refusals].map(({ path }) => path));
  const isAlone = inputs.length === 1;
  // A folder that several files share tells none of their ranks.
  return { nameOf, rankOf: (path: string) => rankIn(isAlone ? resolve(path) : nameOf(path)) };
}

async function loadFound(
  found: Found,
  options: ReadOptions,
  { nameOf, rankOf } = namingOf(found),
): Promise<LoadedTrace> {
  const { paths, inputs, refusals } = found;
  const named = inputs.map((input) => ({ input, name: nameOf(input.path), rank: rankOf(input.path) }));
  let reader: SourceReader | undefined;
  try {
    reader = await SourceReader.create(named, options);
    const trace = await reader.read();
    const unread = [...reader.failures, ...refusals].sort((a, b) => naturalOrder(a.path, b.path));
    const isFailure = failureTest(
      paths,
      inputs.filter((_, id) => !trace.sources[id]?.hasFailed).map(({ path }) => path),
    );
    for (const file of unread)
      trace.skipped.push({ name: nameOf(file.path), reason: describeError(file.error), isFailure: isFailure(file) });
    if (reader.failures.length === inputs.length) {
      trace.dropPages();
      throw whyNothing(
        trace,
        unread.find(({ path }) => paths.length === 1 && path === paths[0]),
      );
    }
    const loaded = new LoadedTrace(
      trace,
      inputs,
      refusals.map(({ path }) => path),
      reader.originals,
      reader.shelving,
    );
    loaded.isFromCache = reader.cachedCount === inputs.length;
    loaded.resources.push(reader);
    for (const source of trace.sources) adoptStoredArgs(loaded, source);
    return loaded;
  } catch (error) {
    reader?.close();
    await Promise.all(inputs.map((input) => input.close()));
    throw error;
  }
}

/** Tells a file that failed from one that is passed over. One that is named like the traces beside it was meant to be one. */
export function failureTest(givenPaths: string[], readPaths: string[]): (unread: Refusal) => boolean {
  const patternOf = (path: string) => path.replace(/\d+/g, '0');
  const patterns = new Set(readPaths.map(patternOf));
  return ({ path, error, isRepeat }) =>
    givenPaths.includes(path) || !(error instanceof NotATrace) || (!isRepeat && patterns.has(patternOf(path)));
}

function whyNothing({ skipped }: Trace, only?: Refusal): unknown {
  if (only) return only.error;
  const first = skipped.find(({ isFailure }) => isFailure) ?? skipped[0];
  return new TraceError(first ? `no trace could be read; ${first.name}: ${first.reason}` : 'there is no file in it');
}
