// Files that the real profilers make here, against the totals of their own readers.
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import Connection from 'libsql';
import { afterEach, expect, test, vi } from 'vitest';
import { writeFolder } from '../testing/formats.ts';
import { listed } from '../testing/insights.ts';
import { rowsOf } from '../testing/sql.ts';
import { openPath } from '../testing/traces.ts';

const tool = (path) => resolve('.cache/toolchains', path);
const PYTHON = tool('producers/bin/python');
const busyFor = (seconds) => [
  PYTHON,
  '-c',
  `import time\ndef spin(end):\n while time.time() < end: pass\nspin(time.time() + ${seconds})`,
];
const BUSY = busyFor(0.5);

const runner =
  (cwd) =>
  (program, ...args) =>
    execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28 });
const samplesIn = async (...path) => (await openPath(join(...path))).totals.stackSamples;

afterEach(() => vi.unstubAllEnvs());

test.for(['jax', 'onnx'])('%s', async (producer) => {
  const folder = writeFolder({});
  const { events, stepsNs } = JSON.parse(runner(folder)(PYTHON, resolve('e2e/programs/python/producers.py'), producer));
  const trace = await openPath(folder);
  expect([trace.totals.events, (await trace.queries.steps()).map(({ spanNs }) => spanNs), trace.problems]).toEqual([
    events,
    stepsNs,
    {},
  ]);
});

test('nsys', async () => {
  const [folder, bin] = [
    writeFolder({}),
    tool(`nsys/${readdirSync(tool('nsys')).find((name) => name.startsWith('nsight-'))}/host/target-linux-x64`),
  ];
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  runner(folder)('nsys', 'profile', '-o', 'run', '--trace=osrt', '--export=sqlite', ...BUSY);
  const database = new Connection(join(folder, 'run.sqlite'));
  const count = (from) => database.prepare(`SELECT count(*) AS n FROM ${from}`).get().n;
  const expected = { slices: count('OSRT_API'), stackSamples: count('COMPOSITE_EVENTS WHERE cpuCycles') };
  for (const path of [folder, join(folder, 'run.nsys-rep')])
    expect((await openPath(path)).totals).toMatchObject(expected);
  expect(expected.stackSamples).toBeGreaterThan(50);
});

test('perf, and samply’s conversion of the same recording', async () => {
  const folder = writeFolder({});
  const run = runner(folder);
  run('perf', 'record', '-q', '-g', '-e', 'cpu-clock', '--', ...BUSY);
  const script = run('perf', 'script', '-F', '+pid', '--ns');
  writeFileSync(join(folder, 'perf.txt'), script);
  const count = Number(/SAMPLE events:\s+(\d+)/.exec(run('perf', 'report', '--stats'))[1]);
  const trace = await openPath(join(folder, 'perf.txt'));
  expect(await rowsOf(trace, 'select time_ns from stack_samples')).toHaveLength(count);
  // Now and then perf prints a sample without any frame.
  expect(trace.totals.stackSamples).toBe(script.match(/cpu-clock: *\n\t/g).length);
  run(tool('samplers/bin/samply'), 'import', 'perf.data', '--save-only', '-o', 'profile.json.gz');
  const { threads } = JSON.parse(gunzipSync(readFileSync(join(folder, 'profile.json.gz'))));
  expect(await samplesIn(folder, 'profile.json.gz')).toBe(
    threads.reduce((sum, { samples }) => sum + samples.length, 0),
  );
});

test('py-spy', async () => {
  const folder = writeFolder({});
  // py-spy can take longer to attach than a short program runs. It kills the program after the duration.
  const { stdout } = spawnSync(
    tool('samplers/bin/py-spy'),
    ['record', '-f', 'speedscope', '-o', 'spy.json', '--duration', '2', '--', ...busyFor(20)],
    { cwd: folder, encoding: 'utf8' },
  );
  const trace = await openPath(join(folder, 'spy.json'));
  const spin = (await listed(trace, 'functions')).rows.find((row) => row.name === 'spin');
  expect([trace.totals.stackSamples, spin.cpuNs > 3e8]).toEqual([Number(/Samples: (\d+)/.exec(stdout)[1]), true]);
});
