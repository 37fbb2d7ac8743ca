import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { expectRoundTrip } from '../engine/testing/formats.ts';
import { listed } from '../engine/testing/insights.ts';
import { rowsOf } from '../engine/testing/sql.ts';
import { openPath, tempPath } from '../engine/testing/traces.ts';
import { canCount, programPath, record, start } from './testing/programs.ts';
import { about, canSample, expectPythonJob, functionsOf, lineOf, PYTHON_JOB, stackWith } from './testing/sampling.ts';

const SAMPLED = { activities: ['samples'] };
const run = (...words) => promisify(execFile)(words[0], words.slice(1));
const canPreempt = spawnSync('chrt', ['--fifo', '1', 'true']).status === 0;
const WARPLINE = [process.execPath, 'dist/cli.cjs'];

describe.skipIf(!canSample || !canCount)('the sampler', () => {
  test('unwinds code without frame pointers, with inlined frames, lines and sleeps, and stores no stack memory', async () => {
    const trace = await record('sampled mixed', SAMPLED);
    const named = await functionsOf(trace);
    expect(named('work::spin(double)').cpuNs).toEqual(about(0.25));
    expect(named('void work::inlined').line).toBe(lineOf('e2e/programs/sampled.cc', 'inlined'));
    expect((await stackWith(trace, 'inlined')).slice(-3)).toEqual([
      'main',
      'work::spin(double)',
      'void work::inlined<int>(int)',
    ]);
    expect(named('sleepWithFramePointer').waitingNs).toEqual(about(0.25));
    expect((await stackWith(trace, 'usleep')).join()).toContain('main,sleepWithFramePointer(int),usleep');
    expect((named('readInKernel') ?? named('(in the kernel)')).cpuNs).toEqual(about(0.25));
    expect(readFileSync(trace.path).includes('SECRET')).toBe(false);

    const states = (await trace.all()).filter(({ category }) => category === 'thread_state').map(({ slice }) => slice);
    expect(states.filter(({ name }) => name === 'Asleep').map(({ durNs }) => durNs)).toContainEqual(about(0.25));
    expect((await listed(await expectRoundTrip(trace), 'functions')).rows).toEqual(
      (await listed(trace, 'functions')).rows,
    );
  });

  test('follows libraries that take each other’s place, and names a stripped one', async () => {
    const libraries = ['first.so', 'second.so', 'stripped.so'].map((name) => programPath(name));
    const named = await functionsOf(await record([programPath('sampled'), 'plugins', ...libraries], SAMPLED));
    expect(['first(', 'second(', '(unnamed code in stripped.so)'].map((name) => named(name).cpuNs)).toEqual(
      Array(3).fill(about(0.25)),
    );
  });

  test('sees both halves of a loop that repeats at the rate of the samples', async () => {
    const named = await functionsOf(await record('sampled in-step 250', { ...SAMPLED, sampleRate: 250 }));
    for (const [name, column] of Object.entries({ spinUntil: 'cpuNs', sleepUntil: 'waitingNs' })) {
      const [first, second] = [1, 2].map((half) => named(`void ${name}<${half}>`)?.[column] ?? 0);
      expect(Math.abs(first / (first + second) - 0.5), name).toBeLessThan(0.2);
    }
  });

  test('tells waiting for a core from running', async () => {
    const trace = await record(['taskset', '-c', '0', programPath('sampled'), 'threads', '3', '0.2'], SAMPLED);
    const { cpuNs, readyNs } = (await functionsOf(trace))('work::spin');
    expect([cpuNs, readyNs > 0.6e9]).toEqual([about(0.6), true]);
  });

  test.skipIf(!canPreempt)('tells a woken thread that waits for a core from one that sleeps', async () => {
    const trace = await record(['taskset', '-c', '0', programPath('sampled'), 'crowded'], SAMPLED);
    const states = (await trace.all()).filter(({ slice }) => slice.name === 'Waiting for a core');
    const drawnNs = states.reduce((ns, { category, slice }) => ns + (category === 'thread_state' ? slice.durNs : 0), 0);
    expect(Math.min(drawnNs, (await functionsOf(trace))('wakeInCrowd').readyNs)).toBeGreaterThan(0.1e9);
  });

  test('reads Python, in threads and in forked and spawned workers', async () => {
    await expectPythonJob(await record(['/usr/bin/python3', PYTHON_JOB], SAMPLED));
  });

  test('keeps to the delay, and what it wrote survives a kill', async () => {
    const { capture, path } = await start('sampled hang', { ...SAMPLED, delayNs: 200e6 });
    await setTimeout(1000);
    const [{ first }] = await rowsOf(await openPath(path), 'select min(time_ns)::text as first from stack_samples');
    capture.signal('SIGKILL');
    await capture.exited;
    const trace = await openPath(path);
    expect(BigInt(first) - BigInt(trace.overview.originNs)).toBeGreaterThanOrEqual(200e6);
    expect((await functionsOf(trace))('main').waitingNs).toBeGreaterThan(0.7e9);
  });

  test('leaves room for events when the limit is near', async () => {
    const trace = await record('sampled threads 2 0.4', { ...SAMPLED, sampleRate: 5000, limitBytes: 64_000 });
    expect(trace.loaded.trace.sources[0].reportedLosses).toEqual([expect.stringContaining('three quarters')]);
    expect(trace.capture.status().dropped).toBe(0);
  });

  test('attaches to a process that hangs, and leaves it running', async () => {
    const hung = spawn(programPath('sampled'), ['hang']);
    onTestFinished(() => hung.kill());
    await once(hung, 'spawn');
    const path = tempPath('.warp');
    await run(...WARPLINE, 'record', '-o', path, '--pid', String(hung.pid), '--duration', '400ms');
    const trace = await openPath(path);
    expect([trace.problems, hung.exitCode, hung.signalCode]).toEqual([{}, null, null]);
    expect((await stackWith(trace, 'main')).slice(-2)).toEqual(['main', 'pause']);
    await expect(run(...WARPLINE, 'record', '-o', path, '--pid', '999999999')).rejects.toThrow(
      'there is no such process',
    );
  });

  test('reads the Python frames of a job that hangs before its first sample', async () => {
    const hung = spawn('/usr/bin/python3', ['-uc', 'import time\ndef stuck():\n print()\n time.sleep(60)\nstuck()']);
    onTestFinished(() => hung.kill());
    await once(hung.stdout, 'data');
    const path = tempPath('.warp');
    await run(...WARPLINE, 'record', '-o', path, '--pid', String(hung.pid), '--duration', '300ms');
    expect((await functionsOf(await openPath(path)))('stuck').waitingNs).toBeGreaterThan(1e8);
  });

  test('without perf_event_open says so, beforehand too, and still reads Python', async () => {
    const [forbidden, path] = [[programPath('sampled'), 'without-perf', ...WARPLINE], tempPath('.warp')];
    const { sampling } = JSON.parse((await run(...forbidden, 'doctor', '--json')).stdout);
    expect(sampling).toMatchObject({ isReady: false, remedy: expect.stringContaining('perf_event_paranoid') });
    const script = 'import time\ndef hot():\n while time.thread_time() < 0.5: pass\nhot()';
    const { stderr } = await run(...forbidden, 'record', '-o', path, '--', '/usr/bin/python3', '-c', script);
    expect(stderr).toContain('Running threads have no native stacks');
    expect((await functionsOf(await openPath(path)))('hot').cpuNs).toEqual(about(0.5));
  });
});
