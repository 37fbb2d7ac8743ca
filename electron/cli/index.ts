// `warpline index`: one task's share of a job's sources goes into a store, with their summaries.
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { summarizeRanks } from '../engine/analysis/ranks/map/rank-map.ts';
import { findInputs, type Refusal, STORE_MARK } from '../engine/import/find-inputs.ts';
import type { Input } from '../engine/import/format.ts';
import { placeInJob } from '../engine/import/launcher.ts';
import { failureTest, type NamedLoader, namedLoader } from '../engine/load/load-trace.ts';
import { describeError, TraceError } from '../engine/model/trace-error.ts';
import { applyHints } from '../engine/open-trace.ts';
import { Job } from '../engine/query/job.ts';
import { countOf, formatCount } from '../protocol/units.ts';
import { blaming, fail } from './failure.ts';
import { printJson } from './json-output.ts';
import { namePaths } from './load.ts';

/** Task `index` of `count`, from 0. */
export interface Share {
  index: number;
  count: number;
}

interface Options {
  store: string;
  part?: Share;
  stepBy?: string;
  json?: boolean;
}

function shareOfTask(): Share {
  const { rank = 0, worldSize = 1 } = placeInJob() ?? {};
  if (rank >= worldSize)
    throw new Error(`the launcher gives the rank ${rank}, but no number of tasks above that; give --part I/N`);
  return { index: rank, count: worldSize };
}

/** The mark comes before any segment, so that no task takes another task's segments for traces. */
async function makeStore(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  const names = await readdir(folder);
  if (names.length && !names.includes(STORE_MARK))
    throw new TraceError('it holds other files; give the store a folder of its own');
  await writeFile(join(folder, STORE_MARK), '');
}

export async function index(paths: string[], options: Options): Promise<void> {
  const { store, part = shareOfTask(), json } = options;
  await blaming(store, makeStore(store));
  const found = await blaming(namePaths(paths), findInputs(paths));
  const { inputs, refusals } = found;
  const isOwn = (_: unknown, at: number) => at % part.count === part.index;
  const isFailure = failureTest(
    paths,
    inputs.map(({ path }) => path),
  );
  const failures: Refusal[] = refusals.filter(isFailure).filter(isOwn);
  if (!inputs.length && !refusals.some(isFailure)) throw new Error(`${namePaths(paths)}: there is no trace in it`);

  const load = namedLoader(found);
  const counts = { sources: inputs.length, built: 0, kept: 0 };
  const own = inputs.filter(isOwn);
  await Promise.all(inputs.splice(0).map((input, at) => isOwn(input, at) || input.close()));
  // An input holds on to much of its trace, so none stays in the list.
  for (let input = own.shift(); input; input = own.shift()) {
    try {
      counts[await indexInput(load, input, options)]++;
    } catch (error) {
      failures.push({ path: input.path, error });
    }
  }
  for (const { path, error } of failures) fail(`${path}: ${describeError(error)}`);
  if (json) return printJson({ part: part.index, parts: part.count, ...counts, failed: failures.length });
  const done = `built ${formatCount(counts.built)} and found ${formatCount(counts.kept)} in the store`;
  process.stdout.write(`Part ${part.index}/${part.count} of ${countOf(counts.sources, 'source')}: ${done}.\n`);
}

async function indexInput(load: NamedLoader, input: Input, { store, stepBy }: Options): Promise<'built' | 'kept'> {
  const loaded = await load(input, { cache: { store: resolve(store) } });
  try {
    const [unread] = loaded.trace.skipped;
    if (unread) throw new TraceError(unread.reason);
    await applyHints(loaded, { stepBy });
    await summarizeRanks(new Job(), loaded);
    if (!loaded.supplements?.hasKeptAll)
      throw new TraceError(`it could not be written to ${store}; the disk may be full, or the file may have changed`);
    return loaded.isFromCache ? 'kept' : 'built';
  } finally {
    await loaded.close();
  }
}
