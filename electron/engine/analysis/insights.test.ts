import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PART_KEYS } from '../../protocol/insights.ts';
import { Job, SharedResult } from '../query/job.ts';
import { anyEvents, check } from '../testing/arbitrary.ts';
import { expectRoundTrip, writeFolder } from '../testing/formats.ts';
import { assess, behind, microseconds, profileFor, rowsOf, stacksOf } from '../testing/insights.ts';
import { annotation } from '../testing/pytorch.ts';
import { call, kernel, op, open, openPath, sumDeviceTime, X } from '../testing/traces.ts';

const copy = (ts, dur, correlation, bytes) =>
  kernel('copy', ts, dur, correlation, { cat: 'gpu_memcpy', tid: 8, args: { correlation, bytes } });
const allReduce = (ts, dur, correlation) => kernel('ncclAllReduce', ts, dur, correlation, { tid: 9 });

// µs     100       110       120       130       140       150       160
// GPU    aaaaaaaaaa                    bbbbb               ccccc     ddddd
// NCCL        nnnnnnnnnn
// copy                                 ==========
const SMALL = [
  annotation('ProfilerStep#1', 90, 37),
  annotation('forward', 90, 37),
  op('mm', 91, 6, { args: { 'Input Dims': [[2, 3]] } }),
  call('cudaLaunchKernel', 92, 1, 1),
  call('cudaLaunchKernel', 94, 1, 2),
  op('slow', 110, 10),
  op('mm', 122, 4, { tid: 2, args: { 'Input Dims': [[4, 5]] } }),
  op('prepare', 116, 2, { tid: 2 }),
  call('cudaLaunchKernel', 124, 1, 3, { tid: 2 }),
  annotation('ProfilerStep#2', 127, 40),
  op('to', 127, 14),
  call('cudaMemcpy', 128, 12, 4),
  op('late', 142, 10),
  call('cudaLaunchKernel', 146, 6, 5),
  call('cudaLaunchKernel', 156, 1, 99),
  kernel('a', 100, 10, 1),
  allReduce(105, 10, 2),
  kernel('b', 130, 5, 3),
  copy(130, 10, 4, 5000),
  kernel('c', 150, 5, 5),
  kernel('d', 160, 5, 77),
];

describe('a small trace', () => {
  test('is broken down by unions, and each gap is split at the next launch', async () => {
    const { devices, warnings } = await assess(await open(SMALL));
    expect(devices).toMatchObject([
      {
        spanNs: 65e3,
        computeNs: 25e3,
        communicationNs: 10e3,
        exposedCommunicationNs: 5e3,
        exposedCopyNs: 5e3,
        idleNs: 30e3,
        waitingForHostNs: 15e3,
        queuedNs: 10e3,
        unexplainedIdleNs: 5e3,
      },
    ]);
    expect(warnings.map(({ text }) => text.split(/ ha(?:ve|s) /)[0])).toEqual([
      '1 of 5 launches',
      '1 of 6 device operations',
    ]);
  });

  test('blames what the launching thread ran, and not the op that ends the gap', async () => {
    const trace = await open(SMALL);
    const stacks = await stacksOf(trace, 'idle');
    expect(microseconds(stacks)).toEqual({
      '(no slice on the launching thread)': 5,
      prepare: 2,
      mm: 2,
      'ProfilerStep#N': 6,
      'ProfilerStep#N/to': 1,
      'ProfilerStep#N/late': 4,
    });
    const { path } = stacks.get('ProfilerStep#N/late');
    expect(await behind(trace, { kind: 'stack', of: 'idle', selection: trace.overview.bounds, path })).toEqual([
      'late',
      ['late'],
    ]);
  });

  test('has a range cut work and gaps at its edges', async () => {
    const trace = await open(SMALL);
    const at = (us) => trace.overview.bounds.startNs + (us - 90) * 1000;
    expect((await assess(trace, { startNs: at(108), endNs: at(126) })).devices).toMatchObject([
      { spanNs: 18e3, computeNs: 2e3, exposedCommunicationNs: 5e3, waitingForHostNs: 9e3, queuedNs: 2e3 },
    ]);
    expect(await assess(trace, { startNs: at(90), endNs: at(99) })).toMatchObject({
      devices: [],
      threads: [{ busyNs: 9e3 }],
    });
  });

  test('gives work to the step that launched it, on any thread', async () => {
    const trace = await open(SMALL);
    const steps = await trace.queries.steps();
    expect(steps.map(({ name, operations, spanNs, computeNs }) => [name, operations, spanNs, computeNs])).toEqual([
      ['ProfilerStep#1', 3, 45e3, 15e3],
      ['ProfilerStep#2', 2, 32e3, 5e3],
    ]);
    expect(steps[0]).toMatchObject({ otherWorkNs: 0, idleNs: 25e3 });
    const step = trace.queries.adjacentStep(Number.POSITIVE_INFINITY, -1);
    const selection = { startNs: step.startNs, endNs: step.startNs + step.durNs, step: step.id };
    expect((await rowsOf(trace, 'kernels', { selection })).map(({ Kernel }) => Kernel)).toEqual(['c', 'copy']);
    expect(trace.queries.adjacentStep(step.startNs, -1).name).toBe('ProfilerStep#1');
  });

  test('adds up device time by op and shape, annotation and stack, and leads back to the slices', async () => {
    const trace = await open(SMALL);
    const ops = await rowsOf(trace, 'ops');
    expect(ops.map((row) => [row.Op, row['Input shapes'], row['Device time'] / 1000])).toEqual([
      ['(unattributed)', '', 5],
      ['late', '', 5],
      ['mm', '[[2,3]]', 20],
      ['mm', '[[4,5]]', 5],
      ['to', '', 10],
    ]);
    const selection = trace.overview.bounds;
    expect(await behind(trace, { kind: 'row', analysis: 'ops', selection, key: ops[2].key })).toEqual([
      'a',
      ['a', 'ncclAllReduce'],
    ]);
    expect((await rowsOf(trace, 'annotations')).map((row) => [row.Annotation, row['Device time'] / 1000])).toEqual([
      ['(no annotation)', 20],
      ['forward', 25],
    ]);
    const stacks = await stacksOf(trace, 'device-time');
    expect(microseconds(stacks)).toMatchObject({
      'ProfilerStep#N/forward/mm/cudaLaunchKernel/a': 10,
      '(launch not in the trace)/d': 5,
    });
    const { path } = stacks.get('ProfilerStep#N');
    expect(await behind(trace, { kind: 'stack', of: 'device-time', selection, path })).toEqual([
      'a',
      ['a', 'ncclAllReduce', 'copy', 'c'],
    ]);
    expect(await behind(trace, { kind: 'part', selection, device: 0, part: 'queuedNs' })).toEqual(['b', ['b', 'c']]);
  });

  test('lists launches and blocking calls', async () => {
    const trace = await open(SMALL);
    const launches = await rowsOf(trace, 'launches');
    expect(launches.map((row) => [row.Kernel, row['Max delay'] / 1000, row['Shorter than launch']])).toEqual([
      ['a', 7, 0],
      ['b', 5, 0],
      ['c', 0, 1],
      ['copy', 0, 1],
      ['ncclAllReduce', 10, 0],
    ]);
    expect(await rowsOf(trace, 'blockingCalls')).toMatchObject([
      { Call: 'cudaMemcpy', 'Callers, innermost first': 'to ‹ ProfilerStep#N', Blocked: 12e3 },
    ]);
  });

  test('has a strip, queue depths that are never negative, and copy bandwidth', async () => {
    const trace = await open([...SMALL, call('cudaLaunchKernel', 164, 1, 77)]);
    const { queries, overview } = trace;
    const at = (us) => overview.bounds.startNs + (us - 90) * 1000;
    expect(await queries.showLaunchCounters(true)).toBe(4);
    const { tracks, busyTrack } = queries.overview().groups.find(({ isDevice }) => isDevice);
    const valuesOf = (name, times) =>
      Promise.all(
        times.map(
          async (us) => (await queries.probe(tracks.find((one) => one.name === name).id, 0, at(us), 0)).sample.value,
        ),
      );
    expect(await valuesOf('Stream 7 · queue depth', [92, 100, 124, 130, 162])).toEqual([1, 0, 1, 0, 0]);
    expect(await valuesOf('Copy bandwidth (B/s)', [135, 141])).toEqual([5e8, 0]);
    expect(await queries.probe(busyTrack, 0, at(120), 0)).toMatchObject({
      part: 'waitingForHostNs',
      startNs: at(115),
      endNs: at(124),
    });
  });
});

test('on any trace the breakdown equals sums taken directly, and the strip and the trees agree with it', () =>
  check(
    fc.asyncProperty(
      anyEvents,
      fc.array(fc.tuple(fc.nat(400), fc.nat(30), fc.nat(3), fc.nat(60)), { maxLength: 90, size: 'max' }),
      async (events, more) => {
        const work = more.flatMap(([ts, dur, kind, delay], index) => [
          [kernel.bind(0, 'k'), kernel.bind(0, 'k'), allReduce, copy][kind](ts + 100, dur, 1000 + index),
          call('cudaLaunchKernel', ts + 110 - delay, 2, 1000 + index),
        ]);
        const trace = await open([...events, ...work, X('last', 600, 1)]);
        const { devices } = await assess(trace);
        expect(devices).toMatchObject(await sumDeviceTime(trace));
        const waitingNs = devices.reduce((sum, device) => sum + device.waitingForHostNs, 0);
        const tree = { of: 'idle', selection: trace.overview.bounds, direction: 'top-down', focus: [] };
        expect((await trace.queries.flameGraph(tree)).totalNs).toBe(waitingNs);
        for (const [place, { busyTrack }] of trace.overview.groups.filter((group) => group.busyTrack).entries()) {
          const tiles = await Promise.all(
            [-1, 0].map((index) => trace.queries.tile({ track: busyTrack, band: 0, zoom: 14, index })),
          );
          const shares = tiles.flatMap((tile) => [...tile.shares]);
          for (const [index, part] of PART_KEYS.entries()) {
            const own = shares.filter((share, at) => share && at % PART_KEYS.length === index);
            const drawnNs = (own.reduce((sum, share) => sum + share, 0) / 255) * 2 ** 14;
            expect(Math.abs(drawnNs - (devices[place]?.[part] ?? 0)), part).toBeLessThanOrEqual(
              (own.length * 2 ** 14) / 255,
            );
          }
        }
      },
    ),
    15,
  ));

test('a trace without device work has a summary of the host, and says if the device was not recorded', async () => {
  const trace = await open([op('outer', 0, 10), op('inner', 1, 7), call('cudaLaunchKernel', 2, 1, 1)]);
  const { devices, findings, warnings, threads } = await assess(trace);
  expect([devices, threads]).toEqual([[], [{ name: 'Process 1 › Thread 1', busyNs: 10e3, slices: 3 }]]);
  expect(findings[0].text).toBe(
    'inner has 6 µs (60%) of the recorded time of the thread with ops or calls, in 1 slice.',
  );
  expect(warnings[0].text).toContain('did not record the device');
  expect(await behind(trace, { kind: 'finding', selection: trace.overview.bounds, index: 0 })).toEqual([
    'inner',
    ['inner'],
  ]);
});

test('a step starts when the work of earlier steps ends, and a copy from pageable memory blocks', async () => {
  const trace = await open([
    ...[annotation('ProfilerStep#1', 100, 10), call('cudaLaunchKernel', 101, 1, 1), kernel('long', 105, 100, 1)],
    ...[annotation('ProfilerStep#2', 110, 200), call('cudaLaunchKernel', 111, 1, 2), allReduce(115, 5, 2)],
    ...[call('cudaMemcpyAsync', 120, 100, 3), copy(210, 5, 3)],
  ]);
  expect((await trace.queries.steps())[1]).toMatchObject({
    spanNs: 105e3,
    exposedCopyNs: 5e3,
    queuedNs: 5e3,
    waitingForHostNs: 95e3,
  });
  expect(await rowsOf(trace, 'blockingCalls')).toMatchObject([{ Call: 'cudaMemcpyAsync', Blocked: 100e3 }]);
});

test('three ranks wait for the last of them, in their export too', async () => {
  const files = {
    rank0: [allReduce(100, 50), allReduce(300, 10)],
    rank1: [allReduce(140, 10)],
    rank2: [allReduce(120, 30)],
  };
  const trace = await openPath(writeFolder(files));
  for (const one of [trace, await expectRoundTrip(trace)]) {
    const straggler = 'Rank 1 · Device 0';
    const { ranks, ...summary } = await one.queries.ranks(one.overview.bounds);
    expect(summary).toEqual({ matched: 1, unmatched: 1, straggler, stragglers: [straggler], leadNs: 20e3 });
    expect(ranks.map(({ waitNs, transferNs, unmatched }) => [waitNs, transferNs, unmatched])).toEqual([
      [40e3, 10e3, 1],
      [0, 10e3, 0],
      [20e3, 10e3, 0],
    ]);
  }
});

test('a comparison is for one step, by phase, whatever the number of steps', async () => {
  const run = (steps, mmUs) =>
    Array.from({ length: steps }, (_, step) => [
      annotation(`ProfilerStep#${step}`, 100 + step * 100, 100),
      annotation('forward', 100 + step * 100, 20),
      op('mm', 101 + step * 100, 5),
      call('cudaLaunchKernel', 102 + step * 100, 1, 2 * step + 1),
      kernel(`gemm${mmUs}`, 110 + step * 100, mmUs, 2 * step + 1),
      op('autograd::engine::evaluate_function: Add', 150 + step * 100, 5, { tid: 2 }),
      call('cudaLaunchKernel', 151 + step * 100, 1, 2 * step + 2, { tid: 2 }),
      kernel('add', 160 + step * 100, 4, 2 * step + 2),
    ]).flat();
  const before = await open({ traceEvents: run(2, 10), distributedInfo: { world_size: 8 } });
  const after = await open({ traceEvents: run(3, 30), distributedInfo: { world_size: 16 } });
  const { totals, phases, setUp, coverage } = await after.queries.compare(await profileFor(before), 'before');
  expect(totals.slice(0, 2).map(({ changeNs }) => changeNs)).toEqual([0, 20e3]);
  expect(phases.map(({ name, changeNs }) => [name, changeNs])).toEqual([
    ['forward', 20e3],
    ['backward', 0],
  ]);
  expect(phases[0].children[0].children.map(({ name }) => name)).toEqual(['gemm30', 'gemm10']);
  expect(setUp).toEqual([
    { name: 'Steps', before: '2', after: '3' },
    { name: 'World size', before: '8', after: '16' },
  ]);
  expect([coverage.kernels.matched, coverage.opsAndShapes.afterPercent]).toEqual([1, 100]);
  expect(await behind(after, { kind: 'change', path: ['forward', 'mm', 'gemm30'], byPhase: true })).toEqual([
    'gemm30',
    ['gemm30', 'gemm30', 'gemm30'],
  ]);
});

test('askers share one computation, and the next takes over from one that is abandoned', async () => {
  const [shared, stopped, started] = [new SharedResult(), new AbortController(), []];
  const ask = (name, job) =>
    shared.get(job, async () => {
      started.push(name);
      await Promise.resolve();
      job.signal.throwIfAborted();
      return name;
    });
  const answers = Promise.allSettled([ask('a', new Job(stopped.signal)), ask('b', new Job()), ask('c', new Job())]);
  stopped.abort();
  expect([(await answers).map(({ value }) => value), started]).toEqual([
    [undefined, 'b', 'b'],
    ['a', 'b'],
  ]);
});
