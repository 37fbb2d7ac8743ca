// The law of one answer: however a trace is read, it has the same slices, links and report.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { exportTrace } from './export/export-trace.ts';
import { pageBudget } from './model/page-budget.ts';
import { TraceError } from './model/trace-error.ts';
import { gatherArgs } from './query/gather-args.ts';
import { Job } from './query/job.ts';
import { answersOf } from './testing/answers.ts';
import { anyEvents, check } from './testing/arbitrary.ts';
import { PUBLIC } from './testing/formats.ts';
import { describeTrace, openPath, tempPath, writeTemp } from './testing/traces.ts';

beforeEach(() => {
  vi.stubEnv('XDG_CACHE_HOME', tempPath());
  return () => {
    vi.unstubAllEnvs();
    pageBudget.reset();
  };
});

const WAYS = {
  'as it is stored': { cache: 'always' },
  'from the store': { cache: 'always' },
  'from the store, with its supplements': { cache: 'always' },
  'with a range that covers everything, and args left in the file': { range: { from: 0n }, skipsArgs: true },
};

/** `batches` says how to cut the load, and `describeOne` what to compare. */
async function expectOneAnswer(path, fresh, batches, describeOne) {
  const expected = await describeOne(fresh);
  for (const [way, options] of Object.entries({ ...WAYS, 'in batches, with few pages in memory': batches })) {
    if (options === batches) pageBudget.reset(1 << 20);
    const trace = await openPath(path, options);
    if (options === batches) await gatherArgs(new Job(), trace.loaded);
    const isStored = way.startsWith('from the store') && !trace.loaded.trace.sources.some(({ hasFailed }) => hasFailed);
    expect([trace.loaded.isFromCache, await describeOne(trace)], way).toEqual([isStored, expected]);
    if (way === 'from the store') await gatherArgs(new Job(), trace.loaded);
    await trace.loaded.close();
  }
  pageBudget.reset();
}

test('any events, in any files', async () => {
  const files = fc.array(fc.tuple(anyEvents, fc.boolean()), { minLength: 1, maxLength: 3 });
  await check(
    fc.asyncProperty(files, fc.integer({ min: 1, max: 20 }), async (contents, batchEvents) => {
      const paths = contents.map(([events, isGzipped]) =>
        writeTemp(isGzipped ? gzipSync(JSON.stringify(events)) : events),
      );
      await expectOneAnswer(paths, await openPath(paths), { batchEvents, chunkBytes: 256 }, describeTrace);
    }),
    30,
  );
});

const entriesOf = (folder) => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []);

/** Each producer's folder holds files, and folders of ranks or of one run's files. */
const PUBLIC_INPUTS = entriesOf(PUBLIC).flatMap((path) => (statSync(path).isFile() ? [] : entriesOf(path)));

const FIXTURES = readdirSync('electron', { recursive: true })
  .filter((path) => /engine.*fixtures$/.test(path))
  .flatMap((folder) => entriesOf(join('electron', folder)));

const INPUTS = [...FIXTURES, ...entriesOf('assets'), ...entriesOf(join(PUBLIC, '../cases')), ...PUBLIC_INPUTS];

/** `npm test` takes the traces up to this size, and `npm run test:runtimes` the larger ones. */
const MAX_QUICK_EVENTS = 20_000;

describe('each fixture and public trace that opens', () => {
  test.for(INPUTS)('%s', async (path, { skip }) => {
    const fresh = await openPath(path).catch((error) => {
      if (!(error instanceof TraceError)) throw error;
      skip(error.message);
    });
    const isLarge = fresh.totals.events > MAX_QUICK_EVENTS;
    if (isLarge !== (import.meta.env.MODE === 'runtimes')) skip('the other run takes it');
    await expectOneAnswer(path, fresh, { batchEvents: 3000, chunkBytes: 1 << 16 }, answersOf);
    const exported = tempPath('.json');
    await exportTrace(fresh.loaded, exported);
    const inExport = { isOfExport: true };
    expect(await answersOf(await openPath(exported), inExport), 'its export').toEqual(await answersOf(fresh, inExport));
  });
});
