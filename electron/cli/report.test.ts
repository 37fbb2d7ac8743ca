import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { call, kernel, op, tempPath, writeTemp, X } from '../engine/testing/traces.ts';

const warpline = (...args) => spawnSync(process.execPath, [manifest.bin.warpline, ...args], { encoding: 'utf8' });

const training = (kernelUs, name = 'gemm') =>
  writeTemp(
    [1, 2].flatMap((step) => [
      X(`ProfilerStep#${step}`, 100 * step, 100, { cat: 'user_annotation' }),
      op('load\x1b[2J', 100 * step, 40),
      op('mm', 100 * step + 40, 10),
      call('cudaLaunchKernel', 100 * step + 45, 1, step),
      kernel(name, 100 * step + 50, kernelUs, step),
    ]),
  );

test('report gives the same as text and as JSON, for the whole trace, a range or a step', () => {
  const path = training(20);
  const json = (...flags) => JSON.parse(warpline('report', path, '--json', ...flags).stdout);
  expect(json()).toMatchObject({
    window: { name: 'whole trace', startNs: 0, endNs: 200_000 },
    devices: [{ spanNs: 120_000, idleNs: 80_000, computeNs: 40_000, communicationNs: 0, exposedCommunicationNs: 0 }],
    findings: [{ timeNs: 30_000 }, { kind: 'waiting-for-host', timeNs: 40_000 }, { kind: 'largest-kernel' }],
    steps: [{ name: 'ProfilerStep#1' }, { name: 'ProfilerStep#2', computeNs: 20_000 }],
    idleBlame: [{ name: 'ProfilerStep#N', timeNs: 75_000 }],
    ops: [{ name: 'mm', totalNs: 40_000 }],
    criticalPath: { totalNs: 100_000, partsNs: { host: 100_000 } },
  });
  expect(json('--step', '2')).toMatchObject({
    window: { name: 'ProfilerStep#2' },
    devices: [{ spanNs: 100_000, waitingForHostNs: 75_000, queuedNs: 5000 }],
    steps: [{}],
  });
  expect(json('--from', '60us', '--to', '100us').devices).toMatchObject([{ spanNs: 40_000, idleNs: 30_000 }]);
  expect(warpline('report', path).stdout).toContain(
    '2. Device 0 waits 40 µs (33.3%) for the host in 1 call of load\\u{1b}[2J.',
  );
  expect(warpline('report', path, '--step', '9')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no step "9"'),
  });
  expect(warpline('report', path, '--step', '1', '--to', '1ms').status).toBe(2);
});

test('diff fails only above its limit, and when the two cannot be judged', () => {
  const [before, after] = [training(20), training(22, 'other')];
  const diff = (...args) => warpline('diff', ...args);
  expect(JSON.parse(diff(before, after, '--json').stdout).ops).toMatchObject([{ name: 'mm', changeNs: 2000 }]);
  expect(diff(before, after, '--fail-above', '9.5')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/mm +20 µs +22 µs +\+2 µs +\+10%/),
    stderr: `warpline: ${after}: slower by more than 9.5%: device time +10%\n`,
  });
  const statuses = [
    [before, after, '10%'],
    [after, before, '0'],
    [before, writeTemp([op('a', 1, 1)]), '5'],
    [before, writeTemp(readFileSync(before).subarray(0, -30)), '5'],
    [writeTemp([]), writeTemp([]), '5'],
    [before, after, 'x'],
  ];
  expect(statuses.map(([a, b, limit]) => diff(a, b, '--fail-above', limit).status)).toEqual([0, 0, 1, 1, 1, 2]);
});

test('a regression can have a status of its own, which a failure to judge never has', () => {
  const [before, after] = [training(20), training(30)];
  const statusOf = (...args) => warpline('diff', ...args, '--regression-status', '3').status;
  const gate = ['--fail-above', '5'];
  const cut = writeTemp(readFileSync(after).subarray(0, -30));
  const runs = [
    [before, after, ...gate],
    [after, before, ...gate],
    [before, cut, ...gate],
    [before, 'missing', ...gate],
    [before, after],
  ];
  expect(runs.map((args) => statusOf(...args))).toEqual([3, 0, 1, 1, 2]);
  const { basis } = JSON.parse(warpline('diff', before, after, '--steps', '2', '--after-steps', '1-', '--json').stdout);
  expect(basis).toEqual({ before: { unit: 'step', count: 1 }, after: { unit: 'step', count: 2 } });
});

test('a share of the waiting counts the stacks that are too small to list', () => {
  const small = Array.from({ length: 200 }, (_, at) => op(`small${at}`, 1020 + at, 1));
  const work = [1, 2].flatMap((id) => [
    call('cudaLaunchKernel', id > 1 ? 1220 : 1, 1, id),
    kernel('k', id > 1 ? 1225 : 5, 215, id),
  ]);
  const path = writeTemp([...work, op('large', 220, 800), ...small]);
  expect(JSON.parse(warpline('report', path, '--json').stdout).idleBlame).toMatchObject([
    { name: 'large', percent: 80 },
  ]);
  expect(warpline('report', path).stdout).toMatch(/800 µs +80% +large/);
});

test('JSON keeps the trace’s spelling and every frame, and text is readable', () => {
  const frames = ['/home/u/train.py(3): main', 'torch/nn/modules/module.py(1750): _call_impl'];
  const path = writeTemp([
    ...frames.map((name, depth) => X(name, depth, 100 - 2 * depth, { cat: 'python_function' })),
    ...[1, 2].flatMap((id) => [call('cudaLaunchKernel', 40 * id, 1, id), kernel('_Z4gemmPf', 40 * id + 2, 5, id)]),
  ]);
  expect(JSON.parse(warpline('report', path, '--json').stdout)).toMatchObject({
    idleBlame: [{ name: frames[0], shortName: 'main (train.py:3)', children: [{ name: frames[1] }] }],
    kernels: [{ name: '_Z4gemmPf', category: 'Matrix product' }],
  });
  const { stdout } = warpline('report', path);
  expect(stdout).toContain('main (train.py:3)');
  expect(stdout).not.toContain('_Z4');
});

test('--html writes the report of the window that was asked for, and never over the trace', () => {
  const [path, page] = [training(20), tempPath('.html')];
  expect(warpline('report', path, '--html', page, '--step', '2')).toMatchObject({ status: 0, stdout: '', stderr: '' });
  expect(readFileSync(page, 'utf8')).toMatch(
    /^<!doctype html>.*ProfilerStep#2, from 100 µs.*Device 0 is 80% idle.*<svg/s,
  );
  expect(JSON.parse(warpline('report', path, '--html', page, '--json').stdout).steps).toHaveLength(2);
  expect(warpline('report', path, '--html', path)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('choose another name'),
  });
  expect(warpline('report', writeTemp([X('alone', 0, 0)]), '--html', page).status).toBe(0);
});
