import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { pathOf } from '../engine/analysis/critical-path/testing/paths.ts';
import { exportTrace } from '../engine/export/export-trace.ts';
import { open, openPath, tempPath } from '../engine/testing/traces.ts';
import { reasonsOf, recordCuda, withStandIn } from './testing/cuda.ts';
import { ALL_UNSAMPLED, BUILDS, countNames, start, timeline } from './testing/programs.ts';

const DEVICE_WORK = { kernel: 'kernels', gpu_memcpy: 'copies', gpu_memset: 'fills', cuda_sync: 'markers' };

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
      'cudaStreamBeginCapture cudaSuccess',
      'cudaLaunchKernel cudaSuccess',
      'cudaStreamEndCapture cudaSuccess',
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
      { 'dropped-records': 1, 'untimed-commands': 2 },
    ]);
  });

  test('records several threads over several buffers', async () => {
    const trace = await recordCuda('threads 3000', { build });
    expect([countNames(trace), trace.problems]).toEqual([{ cudaLaunchKernel: 12_000, task: 12_000 }, {}]);
  });

  test('names the last use of an event, though its buffer comes back after that of the wait', async () => {
    const trace = await recordCuda('overtaken 4200', { build, activities: ['api', 'markers'] });
    const slices = await timeline(trace);
    expect(slices.find(({ name }) => name === 'Event Sync').args.wait_on_stream).toBe('13');
  });
});

describe.runIf(BUILDS.length)('the CUPTI adapter', () => {
  test('links work to the runtime call when the driver call within it has the same id', async () => {
    const trace = await recordCuda('everything', { environment: { STAND_IN_SHARES_IDS: '1' } });
    expect(links(await timeline(trace))).toEqual(LINKS);
  });

  test('records syncs, but not queries, as markers', async () => {
    const slices = await timeline(await recordCuda('everything', { activities: ALL_UNSAMPLED }));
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
    expect(foreign.problems).toEqual({ 'untimed-commands': LINKS.length, 'reported-loss': 1 });
    expect(reasonsOf(foreign)[0]).toMatch(/^GPU work is left out: its times are not on the clock/);
  });

  test('keeps a launch when ids wrap, and through any number of getters', async () => {
    const environment = { STAND_IN_FIRST_ID: String(2 ** 32 - 269_000) };
    const trace = await recordCuda('crowded 270000', { activities: ['kernels', 'correlation'], environment });
    expect((await timeline(trace)).find(({ name }) => name === 'late').args.op).toBe('late op');
  });

  test('delivers work while the program runs', async () => {
    const { capture, path } = await start('cuda/program waiting', withStandIn());
    await expect
      .poll(async () => countNames(await openPath(path)), { timeout: 60_000 })
      .toMatchObject({ live: 1 })
      .finally(() => capture.terminate());
  });

  test('counts the launches of a killed program whose kernels CUPTI still held', async () => {
    const trace = await recordCuda('killed', { exit: { code: 0, signal: 9 } });
    expect([countNames(trace), trace.problems]).toEqual([{ cudaLaunchKernel: 2 }, { 'untimed-commands': 2 }]);
  });

  test('says that a wait for an event which was never recorded is for no known stream', async () => {
    const slices = await timeline(await recordCuda('everything', { activities: ALL_UNSAMPLED }));
    expect(slices.find(({ name }) => name === 'Stream Wait Event').args).toMatchObject({
      wait_on_stream: '-1',
      wait_on_cuda_event_record_corr_id: '-1',
      wait_on_cuda_event_id: '9',
    });
  });

  async function exported({ loaded }) {
    const path = tempPath('.json');
    await exportTrace(loaded, path);
    return path;
  }

  const kernelsOn = ({ rows }) => rows.flatMap((row) => /^(producer|consumer|bystander) /.exec(row)?.[1] ?? []);

  test('the critical path follows waits for events, as in an export and in a trace of PyTorch', async () => {
    const trace = await recordCuda('dependent', { activities: ALL_UNSAMPLED });
    const path = await pathOf(trace);
    expect(kernelsOn(path)).toEqual(['producer', 'consumer']);
    expect(path.hopNames.at(-1)).toBe('consumer > cudaEventSynchronize');
    expect(kernelsOn(await pathOf(await recordCuda('dependent')))).toContain('bystander');

    const json = await exported(trace);
    expect((await pathOf(await openPath(json))).rows).toEqual(path.rows);

    const events = JSON.parse(readFileSync(json, 'utf8')).traceEvents.filter(({ ph }) => ph === 'X');
    const asPytorch = events.map((event) => ({ ...event, tid: event.args?.stream ?? event.tid }));
    const waits = events.filter(({ cat }) => cat === 'cuda_sync').map(({ args }) => args);
    const uses = events.filter(({ name }) => name === 'cudaEventRecord').map(({ args }) => args.correlation);
    expect(waits).toMatchObject([
      { wait_on_stream: 7, wait_on_cuda_event_record_corr_id: uses[1], wait_on_cuda_event_id: 1 },
      { wait_on_stream: 13, wait_on_cuda_event_record_corr_id: uses[2], wait_on_cuda_event_id: 1 },
    ]);
    expect((await pathOf(await open(asPytorch))).rows).toEqual(path.rows);
  });

  test('an export of two recordings, which numbers their calls anew, keeps what each wait is for', async () => {
    const paths = [];
    for (const scenario of ['everything', 'dependent'])
      paths.push((await recordCuda(scenario, { activities: ALL_UNSAMPLED })).path);
    const both = await openPath(paths);
    const reopened = await pathOf(await openPath(await exported(both)));
    expect(kernelsOn(reopened)).toEqual(['producer', 'consumer']);
  });
});
