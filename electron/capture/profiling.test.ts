import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { exportTrace } from '../engine/export/export-trace.ts';
import { kernelsOf, memoryOf, openPath, tempPath } from '../engine/testing/traces.ts';
import { BUILDS, canCount, programPath, record } from './testing/programs.ts';

const COUNTERS = ['task-clock', 'page-faults', 'cpu-clock'];
const STAND_IN = programPath('stand-in-layer.so');
const GATED = 'it waits for a pending user event';

/** It must print what it does without Warpline. */
async function profile(scenario, { build, standIn, isSame = true, delayNs = 0, ...more } = {}) {
  const environment = standIn && { OPENCL_LAYERS: STAND_IN, ...standIn };
  const profiling = {
    counters: COUNTERS,
    countersPerPass: 1,
    kernels: [],
    maxKernels: 1000,
    isSinglePass: false,
    ...more,
  };
  const trace = await record(`profiled ${scenario}`, { build, environment, profiling, delayNs });
  const env = { ...process.env, ...environment };
  const plain = execFileSync(programPath('profiled'), scenario.split(' '), { encoding: 'utf8', env });
  expect([trace.output === plain, trace.problems]).toEqual([isSame, {}]);
  const kernels = await kernelsOf(trace);
  const outcomes = kernels.map((row) => row['Not profiled'] || (row['task-clock'] > 0 && 'counted'));
  return { ...trace, kernels, outcomes };
}

describe.skipIf(!canCount).each(BUILDS)('replay in %s', (build) => {
  test('leaves buffers and sub-buffers as one run does, and shows each dispatch once', async () => {
    const { kernels, queries, totals } = await profile('in-place', { build });
    expect(kernels.map((row) => [row.Name, ...COUNTERS.map((name) => row[name] >= 0)])).toEqual([
      ['add', true, true, true],
      ['blend', true, true, true],
      ['blend', true, true, true],
    ]);
    expect((await queries.details(kernels[0].key)).args).toContainEqual({ key: 'replays', value: '3' });
    expect(totals).toMatchObject({ deviceOps: 6, linkedDeviceOps: 6, memoryObjects: 5 });
  });

  test('runs a kernel once if it waits for a user event in any way, and replays the others', async () => {
    const { outcomes } = await profile('user-events', { build });
    expect(outcomes.toSorted()).toEqual(['counted', 'counted', 'counted', GATED, GATED, GATED, GATED]);
  });

  test('lets no other thread’s command come between the passes', async () => {
    expect((await profile('threads 20', { build })).outcomes).toEqual(Array(60).fill('counted'));
  });
});

describe.skipIf(!canCount)('profiling', () => {
  test('would change the result if the buffers were not restored', async () => {
    const { outcomes } = await profile('in-place', { standIn: { NO_RESTORE: '1' }, isSame: false });
    expect(outcomes).toEqual(['counted', 'counted', 'counted']);
  });

  test('counts more task-clock for more work, and gives each dispatch’s sizes', async () => {
    const [light, heavy] = (await profile('work')).kernels;
    expect(heavy['task-clock']).toBeGreaterThan(light['task-clock']);
    expect(heavy).toMatchObject({ 'Global size': '4096', 'Local size': '64', 'Local memory': 1024 });
    expect([light['Local memory'], light['Private memory'] >= 0]).toEqual([256, true]);
  });

  test.each([
    [
      'irreversible 1',
      { PIPES: '1' },
      [
        'it has an SVM or USM argument',
        'it has a writable image argument',
        'counted',
        'counted',
        'it has a pipe argument',
      ],
    ],
    ['failed-event', undefined, ['counted']],
    ['protected', undefined, ['counted']],
    ['printing', undefined, ['its program calls printf']],
    [
      'callback',
      undefined,
      [GATED, 'it was enqueued from a callback', 'earlier work waits for a user event or a callback'],
    ],
    [
      'hidden-wait',
      {},
      [
        'it did not start, most likely for a pending user event',
        'earlier work waits for a user event or a callback',
        'counted',
      ],
    ],
    ['work', { GPU_NAME: 'gfx906' }, Array(2).fill('there are counters for CPU devices only')],
  ])('finishes %s, and says why a kernel ran once', async (scenario, standIn, expected) => {
    expect((await profile(scenario, { standIn })).outcomes).toEqual(expected);
  });

  test('in a single pass counts what cannot be replayed', async () => {
    const { outcomes } = await profile('irreversible', { isSinglePass: true, countersPerPass: undefined });
    expect(outcomes).toEqual(Array(4).fill('counted'));
  });

  test('keeps to the chosen kernels, their number and the delay', async () => {
    const { outcomes } = await profile('in-place', { kernels: ['bl*', 'other'], maxKernels: 1 });
    expect(outcomes).toEqual(['it is not among --kernels', 'counted', 'the limit of --max-kernels was reached']);
    const late = await profile('in-place', { delayNs: 1e12 });
    expect([late.kernels, late.capture.status().profiledKernels]).toEqual([[], 0]);
  });

  test('asks for no binary while a kernel runs', async () => {
    expect((await profile('required-size', { kernels: ['other'] })).outcomes).toEqual(['it is not among --kernels']);
  });

  test('saves each program’s code once', async () => {
    const { kernels, queries, path } = await profile('in-place', { standIn: { GPU_NAME: 'gfx906' } });
    const { code } = await queries.details(kernels[2].key);
    expect(code.map(({ part }) => part)).toEqual(['source', 'build options', 'binary', 'ISA']);
    const [source, options, binary, isa] = await Promise.all(
      code.map(({ part }) => queries.kernelCode(kernels[2].key, part)),
    );
    expect([String(source), String(options), binary.length, String(isa)]).toEqual([
      expect.stringMatching(/^\n\/\/ No call.*kernel void blend.*}\n$/s),
      '-DSTEP=7 -cl-kernel-arg-info',
      code[2].bytes,
      's_endpgm',
    ]);
    expect(readFileSync(path, 'latin1').split('kernel void blend')).toHaveLength(2);
  });

  test('gives the same tables once it is exported', async () => {
    const trace = await profile('in-place');
    const path = tempPath('.json.gz');
    await exportTrace(trace.loaded, path);
    const tables = async (one) => [await kernelsOf(one), await memoryOf(one)].flat().map(({ key: _, ...row }) => row);
    expect(await tables(await openPath(path))).toEqual(await tables(trace));
  });
});

describe.skipIf(!BUILDS.length)('with no counters', () => {
  test.each([
    ['gfx906', 50, 'VGPRs'],
    ['gfx90a:xnack-', Number.NaN, ''],
  ])('an AMD GPU called %s gives registers, and an occupancy of %d', async (GPU_NAME, Occupancy, limit) => {
    const [row] = await kernelsOf(
      await record('profiled work', { environment: { OPENCL_LAYERS: STAND_IN, GPU_NAME } }),
    );
    expect(row).toMatchObject({ Registers: 41, 'Scalar registers': 20, Occupancy, 'Limited by': limit });
  });

  test('the Memory view has each buffer’s line, users and leak, and counts a sub-buffer’s bytes once', async () => {
    const trace = await record('profiled in-place');
    const lines = readFileSync('e2e/programs/profiled.cc', 'utf8').split('\n');
    const lineOf = (text) =>
      expect.stringMatching(`/profiled.cc:${lines.findIndex((line) => line.includes(text)) + 1}$`);
    const filled = lineOf('CL_MEM_COPY_HOST_PTR');
    const objects = await memoryOf(trace);
    expect(objects.map((row) => [row.Object, row.Size, row['Created at'], row['Used by'], row.Freed])).toEqual([
      ['Buffer 1', 16384, filled, 'add, blend ×2', 'yes'],
      ['Buffer 2', 16384, filled, 'blend ×2', 'never'],
      ['Buffer 3', 16384, filled, 'blend', 'yes'],
      [
        'Buffer 4',
        16384,
        expect.stringContaining('opencl_setup.h:'),
        'Memcpy DtoD (copy buffer), Memcpy DtoH (read buffer)',
        'yes',
      ],
      ['Sub-buffer 5, part of 1', 4096, lineOf('clCreateSubBuffer'), 'blend ×2', 'yes'],
    ]);
    expect((await memoryOf(trace, true)).map((row) => row.Object)).toEqual(['Buffer 2']);
    expect(await trace.queries.memorySummary()).toMatchObject({
      objects: 5,
      unfreed: 1,
      unfreedBytes: 16384,
      peakBytes: 65536,
    });
    const ids = ({ slices }) => slices.map(({ id }) => id);
    const { users, objects: whole } = await trace.queries.memoryLinks(objects[4].key);
    expect(ids(whole)).toEqual([objects[0].key]);
    expect(ids((await trace.queries.memoryLinks(users.slices[0].id)).objects)).toEqual(
      [0, 4, 1].map((at) => objects[at].key),
    );
  });
});
