// No GPU is needed: the driver and CUPTI are the stand-ins of e2e/programs/cuda.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { toolchain } from '../../scripts/setup/toolchains.mjs';
import { openPath } from '../engine/testing/traces.ts';
import { ALL_ACTIVITIES } from '../protocol/recording.ts';
import { BUILDS, countNames, PLAIN, programPath, record, start, timeline } from './testing/programs.ts';

const STAND_IN = programPath('toolkit/lib64/libcupti.so.13');
const DEVICE_WORK = { kernel: 'kernels', gpu_memcpy: 'copies', gpu_memset: 'fills', cuda_sync: 'markers' };

const withStandIn = ({ build = PLAIN, environment, ...options } = {}) => ({
  build,
  environment: { LD_LIBRARY_PATH: programPath('toolkit/lib64', build), ...environment },
  ...options,
});
const recordCuda = (scenario, options) => record(`cuda ${scenario}`, withStandIn(options));
const deviceWork = (slices) => slices.filter(({ category }) => category in DEVICE_WORK);
const links = (slices) => deviceWork(slices).map(({ name, track, launch }) => [name, track.name, launch?.name]);

const LINKS = [
  ['Memcpy HtoD (Pageable -> Device)', 'Stream 7', 'cudaMemcpyAsync'],
  ['Memset (Device)', 'Stream 7', 'cudaMemsetAsync'],
  ['void scale<float>(float*, int)', 'Stream 7', 'cudaLaunchKernel'],
  ['triton_add', 'Stream 13', 'cuLaunchKernel'],
  ['first', 'Stream 13', 'cudaGraphLaunch'],
  ['second', 'Stream 13', 'cudaGraphLaunch'],
  ['third', 'Stream 13', 'cudaGraphLaunch'],
  ['Memcpy DtoH (Device -> Pinned)', 'Stream 13', 'cudaMemcpyAsync'],
  ['Memcpy PtoP (Device -> Device)', 'Stream 7', 'cudaMemcpyPeerAsync'],
];

describe.each(BUILDS)('the CUPTI adapter of %s', (build) => {
  test('records calls with their results, and device work linked to them', async () => {
    const trace = await recordCuda('everything', { build });
    expect([trace.output, trace.problems]).toEqual(['done\n', {}]);
    const slices = await timeline(trace);
    expect(links(slices)).toEqual(LINKS);
    const calls = slices.filter(({ category }) => category === 'runtime');
    expect(calls.map(({ name, args }) => `${name} ${args.result}`)).toEqual([
      'cudaMemcpyAsync cudaSuccess',
      'cudaMemsetAsync cudaSuccess',
      'cudaLaunchKernel cudaSuccess',
      'cudaStreamWaitEvent cudaSuccess',
      'cuLaunchKernel CUDA_SUCCESS',
      'cudaGraphLaunch cudaSuccess',
      'cudaMemcpyAsync cudaSuccess',
      'cudaEventQuery cudaErrorNotReady',
      'cudaStreamSynchronize cudaSuccess',
      'cudaSetDevice cudaSuccess',
      'cudaDeviceSynchronize cudaSuccess',
      'cudaMemcpyPeerAsync cudaSuccess',
      'cudaLaunchKernel cudaErrorInvalidDeviceFunction',
      'cudaGetErrorString undefined',
      'cuLaunchKernel CUDA_ERROR_INVALID_HANDLE',
      'cudaDeviceReset cudaSuccess',
    ]);

    const work = deviceWork(slices);
    // The stand-in works within the call.
    for (const { launch, startNs, endNs } of work) {
      const times = [launch.startNs, startNs, startNs + 2000, launch.startNs + launch.durNs];
      expect([endNs - startNs, times]).toEqual([2000, times.toSorted((a, b) => a - b)]);
    }
    const [copy, fill, kernel, , , node, , , peer] = work.map(({ args }) => args);
    expect(copy).toMatchObject({ bytes: '4000', 'memory bandwidth (GB/s)': '2', stream: '7', 'cuda device': '0' });
    expect(fill).toMatchObject({ bytes: '64', value: '255' });
    expect(kernel).toMatchObject({
      grid: '[4, 2, 1]',
      block: '[64, 1, 1]',
      'registers per thread': '32',
      'shared memory': '1040',
      op: 'the op',
    });
    expect(node).toMatchObject({ 'graph id': '3', 'graph node id': '1' });
    expect(peer).toMatchObject({ 'cuda device': '1', 'source device': '1', 'destination device': '0' });
    const devices = new Set(trace.loaded.trace.threads.flatMap(({ process }) => process.deviceName || []));
    expect([...devices]).toEqual(['First GPU', 'Second GPU']);
  });

  test('judges work by its call, flushes at the exit, counts what is lost, and ignores a forked child', async () => {
    const trace = await recordCuda('interrupted', { build });
    expect([countNames(trace), trace.problems]).toEqual([
      { cudaLaunchKernel: 4, before: 1, after: 1 },
      { 'dropped-records': 1, 'untimed-commands': 1 },
    ]);
  });

  test('records several threads over several buffers', async () => {
    const trace = await recordCuda('threads 3000', { build });
    expect([countNames(trace), trace.problems]).toEqual([{ cudaLaunchKernel: 12_000, task: 12_000 }, {}]);
  });
});

test('links work to the runtime call when the driver call within it has the same id', async () => {
  const trace = await recordCuda('everything', { environment: { STAND_IN_SHARES_IDS: '1' } });
  expect(links(await timeline(trace))).toEqual(LINKS);
});

test('records syncs, but not queries, as markers', async () => {
  const slices = await timeline(await recordCuda('everything', { activities: ALL_ACTIVITIES }));
  const syncs = slices.filter(({ category }) => category === 'cuda_sync');
  expect(syncs.map(({ name, launch, args }) => [name, launch.name, args['cuda device'], args.stream])).toEqual([
    ['Stream Wait Event', 'cudaStreamWaitEvent', '0', '13'],
    ['Stream Sync', 'cudaStreamSynchronize', '0', '13'],
    ['Context Sync', 'cudaDeviceSynchronize', '1', '-1'],
  ]);
});

test.each(Object.entries(DEVICE_WORK))('records only %s for %s', async (category, activity) => {
  const slices = await timeline(await recordCuda('everything', { activities: [activity] }));
  expect([...new Set(slices.map((slice) => slice.category))]).toEqual([category]);
});

test('starts no work before its call, and takes times of another clock for none', async () => {
  const early = await recordCuda('everything', { environment: { STAND_IN_SKEW_NS: '-50000000' } });
  const work = deviceWork(await timeline(early));
  expect([early.problems, work.length]).toEqual([{}, LINKS.length]);
  for (const { launch, startNs } of work) expect(startNs).toBeGreaterThanOrEqual(launch.startNs);
  const foreign = await recordCuda('everything', { environment: { STAND_IN_SKEW_NS: '1000000000000' } });
  expect(foreign.problems).toEqual({ 'untimed-commands': LINKS.length });
});

test('keeps a launch when ids wrap, and through any number of getters', async () => {
  const environment = { STAND_IN_FIRST_ID: String(2 ** 32 - 269_000) };
  const trace = await recordCuda('crowded 270000', { activities: ['kernels', 'correlation'], environment });
  expect((await timeline(trace)).find(({ name }) => name === 'late').args.op).toBe('late op');
});

test('delivers work while the program runs', async () => {
  const { capture, path } = await start('cuda waiting', withStandIn());
  await expect
    .poll(async () => countNames(await openPath(path)), { timeout: 60_000 })
    .toMatchObject({ live: 1 })
    .finally(() => capture.terminate());
});

describe('which CUPTI is used', () => {
  const refusal = (reason) => `warpline: CUDA is not recorded: ${reason}.\n`;

  test("a toolkit's, off the library path", async () => {
    const environment = { LD_LIBRARY_PATH: '', CUDA_HOME: programPath('toolkit') };
    expect(links(await timeline(await recordCuda('everything', { environment })))).toEqual(LINKS);
  });

  test("the program's own, which its profiler then cannot subscribe to", async () => {
    const trace = await recordCuda('profiled 0', { environment: { LD_LIBRARY_PATH: '', OWN_CUPTI: STAND_IN } });
    expect([trace.output, countNames(trace).kernel]).toEqual(['subscribed: no\n', 1]);
  });

  test("none, if the program's profiler was first or the user's variable says so", async () => {
    const first = await recordCuda('profiled 1', { environment: { OWN_CUPTI: STAND_IN } });
    expect([first.output, countNames(first)]).toEqual([
      `subscribed: yes\n${refusal('another profiler is using CUPTI')}`,
      {},
    ]);
    const left = await recordCuda('profiled 0', {
      environment: { OWN_CUPTI: STAND_IN, CUDA_INJECTION64_PATH: 'none' },
    });
    expect([left.output, countNames(left)]).toEqual(['subscribed: yes\n', {}]);
  });

  test.each(['17', '140000'])('none of version %s', async (version) => {
    const trace = await recordCuda('everything', { environment: { LD_PRELOAD: STAND_IN, STAND_IN_VERSION: version } });
    expect([trace.output, countNames(trace)]).toEqual([
      `${refusal(`${STAND_IN} has API version ${version}, and only those of CUDA 11.8 to 13 are known`)}done\n`,
      { step: 1, 'the op': 1 },
    ]);
  });

  test('none that is newer than the driver', async () => {
    const trace = await recordCuda('everything', { environment: { LD_PRELOAD: STAND_IN, STAND_IN_DRIVER: '12090' } });
    expect(trace.output).toBe(`${refusal(`${STAND_IN} needs a driver for CUDA 13`)}done\n`);
  });

  test('none that refuses to record kernels, and one that shuts down is reported', async () => {
    const refused = await recordCuda('everything', { environment: { STAND_IN_REFUSES: '1' } });
    expect(refused.output).toBe(`${refusal('CUPTI answered CUPTI_ERROR_NOT_INITIALIZED')}done\n`);
    expect((await recordCuda('failing')).output).toMatch(/^warpline: CUDA is no longer recorded/);
  });

  test("NVIDIA's own has a known version and every function, and declines a driver that is not NVIDIA's", async () => {
    const real = join(toolchain('cuda'), 'lib/libcupti.so.13');
    const trace = await recordCuda('everything', { environment: { LD_PRELOAD: real } });
    expect(trace.output.replace(/CUPTI_ERROR_\w+/, 'an error')).toBe(`${refusal(`${real} answered an error`)}done\n`);
  });
});
