import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { beforeEach, expect, test, vi } from 'vitest';
import { DeviceHistory } from '../analysis/devices/device-history.ts';
import { ArgSetId } from '../model/tables.ts';
import { gatherArgs } from '../query/gather-args.ts';
import { Job } from '../query/job.ts';
import { rankTrace, rowsOf } from '../testing/sql.ts';
import { op, openPath, tempPath, writeTemp } from '../testing/traces.ts';
import { listCache } from './cache-folder.ts';

const RECORDING = 'electron/engine/import/warp/fixtures/v2.warp';
const ALL_ARGS = 'select slice_id, key, value from args order by all';

beforeEach(() => {
  vi.stubEnv('XDG_CACHE_HOME', tempPath());
  return () => {
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
  };
});

const openCached = (path, options) => openPath(path, { cache: 'always', ...options });
const STEP = JSON.stringify(op('ProfilerStep#1', 0, 90));
const withStep = (text) => text.replace('"traceEvents":[', `$&${STEP},`);
const supplements = () => listCache().filter(({ path }) => /(\.[\da-f]{32}){2}\.segment$/.test(path));

test('args that were gathered once are not read from the source again', async () => {
  const expected = await rowsOf(await openCached(RECORDING), ALL_ARGS);
  expect(expected.length).toBeGreaterThan(100);
  const trace = await openCached(RECORDING);
  const reopen = vi.spyOn(trace.loaded, 'withOriginal');
  expect(await rowsOf(trace, ALL_ARGS)).toEqual(expected);
  expect(reopen).not.toHaveBeenCalled();
});

test('gathering that is abandoned changes nothing and leaves no file', async () => {
  const { loaded } = await openCached(RECORDING);
  await expect(gatherArgs(new Job(AbortSignal.abort()), loaded)).rejects.toThrow(/abort/);
  expect([loaded.trace.slices.argSet.get(0), listCache().length]).toEqual([ArgSetId.InSource, 1]);
});

test('steps and collectives come from the summaries, in any company and with any offset', async () => {
  const paths = [0, 1, 2].map((rank) => writeTemp(withStep(rankTrace(rank, 10 * rank))));
  const answers = async ({ queries, overview }) => [await queries.steps(), await queries.ranks(overview.bounds)];
  await answers(await openCached(paths));
  expect(supplements()).toHaveLength(6);
  const options = { alignment: { method: 'clock', offsets: { 2: '5000' } } };
  const expected = await answers(await openPath(paths.slice(1), options));
  const trace = await openCached(paths.slice(1), options);
  const sweep = vi.spyOn(DeviceHistory.prototype, 'build');
  expect(await answers(trace)).toEqual(expected);
  expect(expected[0]).toHaveLength(2);
  expect(sweep).not.toHaveBeenCalled();
});

test('a damaged supplement gives no wrong answer, and is made again', async () => {
  const answer = async () => rowsOf(await openCached(RECORDING), ALL_ARGS);
  const expected = await answer();
  for (const share of [0, 0.5, 0.999]) {
    const [{ path }] = supplements();
    const bytes = readFileSync(path);
    bytes[Math.floor(share * bytes.length)] ^= 0x10;
    rmSync(path);
    writeFileSync(path, bytes);
    const found = await answer().catch((error) => {
      expect(error.message).toMatch(/stored copy .* was damaged, and has been removed/);
      return answer();
    });
    expect(found).toEqual(expected);
  }
});

test('a file that has changed takes its supplements with it', async () => {
  const path = writeTemp(withStep(rankTrace(0)));
  await (await openCached(path)).queries.steps();
  writeFileSync(path, rankTrace(1));
  await openCached(path);
  expect(listCache()).toHaveLength(1);
});
