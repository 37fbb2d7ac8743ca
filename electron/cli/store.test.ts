// What can happen to a store while real processes build and read it.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  closeSync,
  existsSync,
  linkSync,
  openSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { writeFolder } from '../engine/testing/formats.ts';
import { call, kernel, tempPath, X } from '../engine/testing/traces.ts';
import { CLI } from './testing/workplace.ts';

/** Just enough to be cached. */
const EVENTS = 5_200_000;
const LARGE = tempPath();

const env = { ...process.env };
const stored = () => {
  const folder = join(env.XDG_CACHE_HOME, 'warpline');
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
};
const kinds = () => stored().map((path) => path.split('.').at(-1));

const under = (setUp, ...args) =>
  promisify(execFile)('bash', ['-c', `${setUp}; exec "$@"`, 'bash', process.execPath, CLI, ...args], { env });

async function expectRight(setUp = ':', isFromCache = undefined) {
  const info = JSON.parse((await under(setUp, 'info', LARGE, '--json')).stdout);
  expect([info.slices, info.endNs, info.problems, info.isFromCache]).toEqual([
    EVENTS,
    `${EVENTS + 1}000`,
    {},
    isFromCache,
  ]);
}

beforeAll(() => {
  writeFileSync(LARGE, '[');
  for (let first = 1; first < EVENTS; first += 100_000)
    appendFileSync(
      LARGE,
      Array.from({ length: 100_000 }, (_, at) => `{"ph":"X","ts":${first + at},"dur":1},`).join(''),
    );
});

beforeEach(() => {
  env.XDG_CACHE_HOME = tempPath();
  const folder = env.XDG_CACHE_HOME;
  return () => rmSync(folder, { recursive: true, force: true });
});

test('a build that is killed leaves no segment, and two builds at once leave one', async () => {
  for (const bytes of [1, 100e6]) {
    const earlier = stored();
    const child = spawn(process.execPath, [CLI, 'info', LARGE], { env });
    const isFarEnough = (path) => !earlier.includes(path) && statSync(path).size >= bytes;
    while (!stored().some(isFarEnough)) await setTimeout(5);
    child.kill('SIGKILL');
    await once(child, 'close');
  }
  expect(kinds()).toEqual(['partial', 'partial']);
  await Promise.all([expectRight(), expectRight()]);
  expect(kinds().filter((kind) => kind === 'segment')).toHaveLength(1);
  await expectRight(':', true);
});

test('a disk that fills up costs only the store', async () => {
  await expectRight('ulimit -f 20000');
  expect(stored()).toEqual([]);
});

test('a command that meets a damaged page builds the segment again, or names the cause', async () => {
  const damage = () => {
    const file = openSync(stored()[0], 'r+');
    for (let at = 0; at < 100e6; at += 16_384) writeSync(file, 'damage', at);
    closeSync(file);
  };
  await expectRight();
  damage();
  const { stdout } = await under(':', 'info', LARGE, '--json', '--from', '1ms', '--to', '1009.5us');
  expect(JSON.parse(stdout).slices).toBe(11);
  damage();
  await expect(under(`exec < <(echo '[{"ph":"i","ts":1}]')`, 'info', LARGE, '-', '--to', '1ms')).rejects.toThrow(
    'damaged',
  );
  await expectRight();
  damage();
  expect((await under(':', 'sql', LARGE, '-q', 'select sum(dur_ns) from slices')).stdout).toContain('5200000000');
});

test('worker threads give the same trace as the load itself, and leave a broken file to it', async () => {
  const folder = writeFolder({ 'rank-3.json': '[{"ph":"X","na' });
  linkSync(LARGE, join(folder, 'rank-0.json'));
  for (const rank of [1, 2, 4])
    writeFileSync(
      join(folder, `rank-${rank}.json`),
      JSON.stringify([call('launch', 2, 1, 1), kernel('k', 5, rank, 1)]),
    );
  const built = async (workers) => {
    env.XDG_CACHE_HOME = join(env.XDG_CACHE_HOME, 'next');
    const setUp = `export WARPLINE_WORKERS=${workers} NODE_DEBUG=worker`;
    const { stdout, stderr } = await under(setUp, 'info', folder, '--json');
    return { stdout, hasWorkers: stderr.includes('builder.cjs'), segments: stored().length };
  };
  const [alone, helped] = [await built(0), await built(3)];
  expect(JSON.parse(alone.stdout)).toMatchObject({ linkedDeviceOps: 3, skipped: [{ name: 'rank-3.json' }] });
  expect([helped.hasWorkers, helped.stdout, helped.segments]).toEqual([true, alone.stdout, 4]);
});

test('more ranks than a process may have open files are all read, and exported', async () => {
  const events = (rank) => [X('op', 1, 9, { args: { rank } }), call('launch', 2, 1, 1), kernel('k', 5 + rank, 1, 1)];
  const files = Array.from({ length: 1024 }, (_, rank) => [
    `rank-${rank}.json.gz`,
    gzipSync(JSON.stringify({ distributedInfo: { rank }, traceEvents: events(rank) })),
  ]);
  const [folder, output] = [writeFolder(Object.fromEntries(files)), tempPath('.json')];
  await under('ulimit -n 1024', 'export', folder, '-o', output);
  for (const path of [folder, output]) {
    const info = JSON.parse((await under('ulimit -n 256', 'info', path, '--json')).stdout);
    expect(info).toMatchObject({ slices: 3072, linkedDeviceOps: 1024, problems: {}, skipped: [] });
  }
});
