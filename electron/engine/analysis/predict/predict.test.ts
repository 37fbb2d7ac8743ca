import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Job } from '../../query/job.ts';
import { check } from '../../testing/arbitrary.ts';
import { annotation, frame, H100, launch, onDevice, ran, step } from '../../testing/pytorch.ts';
import { call, kernel, op, open, openPath, writeTemp } from '../../testing/traces.ts';
import { memberOf } from '../critical-path/graph.ts';
import { scalingThese } from './edits.ts';
import { buildModel } from './model.ts';
import { predict } from './predict.ts';

/** Each step is [host time, kernel time, stream, whether the host then waits]. */
function loop(steps) {
  const free = [0, 0];
  let now = 1000;
  return steps.flatMap(([prepare, compute, stream = 0, waits = false], at) => {
    const [start, launched] = [now, now + prepare];
    const running = Math.max(launched + 5, free[stream]);
    free[stream] = running + compute;
    now = waits ? Math.max(...free) + 2 : launched + 2;
    return [
      step(at, start, now - start),
      op('prepare', start, prepare),
      launch(launched, at + 1),
      kernel('gemm', running, compute, at + 1, { tid: 7 + stream }),
      ...(waits ? [call('cudaDeviceSynchronize', launched + 2, now - launched - 2, 1000 + at)] : []),
    ];
  });
}

const named = (what, factor, more) => ({ target: { kind: 'named', what }, factor, ...more });
const preset = (name) => ({ target: { kind: 'preset', preset: name }, factor: 1 });
const ask = ({ queries, overview }, ...changes) => queries.predict(overview.bounds, changes);
const stepUs = async (...args) => Math.round((await ask(...args)).predictedNs / 1000);

const span = fc.integer({ min: 1, max: 300 });
const anyLoop = fc.array(fc.tuple(span, span, fc.nat(1), fc.boolean()), { minLength: 1, maxLength: 12 });

async function modelOf(steps) {
  const { loaded, overview } = await open(loop(steps));
  const model = await buildModel(new Job(), loaded, overview.bounds);
  const timesWith = (slices, factor) =>
    predict(model, [{ factorOf: scalingThese(loaded.trace, slices, factor) }]).replayed.timesNs;
  const ops = [...new Set(model.dependencies.pieces.slice.view())].filter(
    (slice) => slice >= 0 && /prepare|gemm/.test(loaded.trace.labelOf(slice).name),
  );
  return { model, timesWith, ops };
}

test('an unchanged replay gives each node its measured time, and a speed-up makes none later', () =>
  check(
    fc.asyncProperty(anyLoop, fc.array(fc.nat()), fc.nat(99), async (steps, picks, percent) => {
      const { model, timesWith, ops } = await modelOf(steps);
      const [same, faster] = [
        timesWith([], 1),
        timesWith(
          picks.map((pick) => ops[pick % ops.length]),
          percent / 100,
        ),
      ];
      expect([...same]).toEqual(Array.from(same, (_, node) => model.graph.timeNs(node)));
      expect(faster.filter((ns, node) => ns > same[node] + 1e-3)).toHaveLength(0);
    }),
  ));

test('speeding up a slice that is off the critical chain leaves the end where it was', () =>
  check(
    fc.asyncProperty(anyLoop, async (steps) => {
      const { model, timesWith, ops } = await modelOf(steps);
      const { timesNs, causes } = predict(model, []).replayed;
      const [endNs, chain] = [Math.max(...timesNs), new Set()];
      for (let node = timesNs.indexOf(endNs); node >= 0; node = causes[node])
        chain.add(model.graph.members.slice.get(memberOf(node)));
      expect(
        Math.max(
          ...timesWith(
            ops.filter((slice) => !chain.has(slice)),
            0.25,
          ),
        ),
      ).toBe(endNs);
    }),
  ));

test('changes combine, and the answer names the new limit', async () => {
  const trace = await open(loop(Array(100).fill([1000, 400])));
  expect(await ask(trace, named('gemm', 0.5))).toMatchObject({
    unit: 'step',
    steps: 100,
    limit: { part: 'host', name: 'prepare' },
  });
  expect(await ask(trace, named('prepare', 0.1))).toMatchObject({ limit: { part: 'compute', name: 'gemm' } });
  const both = [named('prepare', 0.1), named('role:kernel', 0.5)];
  expect([await stepUs(trace, both[0]), await stepUs(trace, ...both)]).toEqual([403, 203]);
});

test('an op, a module and a function lead to their work', async () => {
  const events = [
    step(1, 0, 20),
    frame('nn.Module: Head_0', 1, 8),
    frame('train.py(3): tail', 10, 8),
    ...ran('aten::mm', [], 2, 1000, 1),
    op('aten::add', 11, 4),
    launch(12, 2),
    kernel('add', 1006, 500, 2),
  ];
  const trace = await open(events);
  const whole = await stepUs(trace);
  const gains = [];
  for (const what of ['op:aten::mm', 'module:Head', 'op:aten::add', 'function:tail'])
    gains.push(whole - (await stepUs(trace, named(what, 0.5))));
  expect(gains).toEqual([500, 500, 250, 0]);
});

test('ready-made changes take the host’s overhead away, and bring ops to their roofline', async () => {
  expect(await stepUs(await open(loop(Array(50).fill([100, 20]))), preset('no-host-overhead'))).toBeLessThan(23);
  const square = [8192, 8192];
  const trace = await open(onDevice(H100, [step(1, 0, 10), ...ran('aten::mm', [square, square], 1, 5000, 1)]));
  // 2 × 8192³ FLOPs at 989 TFLOP/s.
  expect(await stepUs(trace, preset('roofline'))).toBeCloseTo(1117, -1);
});

/** Each rank loads, and then waits for gloo's worker, whose slice may close `lateUs` after the wait. */
function ranks(loadsUs, lateUs = 0) {
  const lengthUs = Math.max(...loadsUs) + 3000;
  const own = (loadUs) =>
    [0, 1, 2, 3].flatMap((at) => [
      step(at, at * lengthUs, lengthUs),
      annotation('load', at * lengthUs, loadUs),
      op('c10d::allreduce_', at * lengthUs + loadUs, 10),
      annotation('gloo:all_reduce', at * lengthUs + loadUs + 20, lengthUs - loadUs - 1020 + lateUs, { tid: 2 }),
      op('aten::add_', (at + 1) * lengthUs - 990, 900),
    ]);
  return openPath(
    loadsUs.map((loadUs, rank) =>
      writeTemp({ distributedInfo: { rank, world_size: loadsUs.length }, traceEvents: own(loadUs) }),
    ),
  );
}

test('mending a straggler exposes the next, and communication can be halved or hidden', async () => {
  const trace = await ranks([10_000, 30_000, 50_000]);
  expect([
    await stepUs(trace, named('load', 0.2, { rank: 2 })),
    await stepUs(trace, named('load', 0.2, { rank: 0 })),
  ]).toEqual([33_000, 53_000]);
  expect([
    await stepUs(trace, preset('fast-communication')),
    await stepUs(trace, preset('overlapped-communication')),
  ]).toEqual([52_010, 51_020]);
  expect(await stepUs(await ranks([10_000, 10_000, 50_000]), preset('no-stragglers'))).toBe(13_000);
});

test('a wait is found though gloo’s worker closes its slice after the main thread has gone on', async () => {
  const trace = await ranks([10_000, 50_000], 100);
  expect(await stepUs(trace, named('load', 0.2, { rank: 1 }))).toBeLessThan(14_000);
});

test('what the trace cannot tell is refused', async () => {
  const trace = await open(loop(Array(3).fill([100, 20])));
  await expect(ask(trace, named('gem', 0.5))).rejects.toThrow('None of the replayed time is in "gem"');
  await expect(ask(trace, named('role:kernels', 0.5))).rejects.toThrow('There is no role "kernels"');
  await expect(ask(trace, named('gemm', 0.5, { rank: 3 }))).rejects.toThrow('There is no rank 3');
  await expect(ask(trace, preset('roofline'))).rejects.toThrow('needs its shapes');
  await expect(ask(trace, preset('no-stragglers'))).rejects.toThrow('straggler');
  await expect(ask(await open([frame('f', 0, 10), frame('g', 20, 10)]))).rejects.toThrow('nothing to replay');
});

test('Python stacks and missing ranks are named as assumptions', async () => {
  const traceEvents = [...loop(Array(3).fill([100, 20])), frame('train.py(1): main', 0, 5000)];
  const { assumptions } = await ask(await open({ distributedInfo: { rank: 0, world_size: 8 }, traceEvents }));
  expect(assumptions.join(' ')).toMatch(/contention.*every Python call.*Not all 8 ranks/);
});

test('a program that waits for its loader’s worker gains nothing from faster work', async () => {
  const waiting = (at) => [
    step(at, 50_000 * at, 50_000),
    annotation('enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__', 50_000 * at, 5000),
    op('aten::mm', 50_000 * at + 5000, 45_000),
  ];
  const trace = await open(Array.from({ length: 50 }, (_, at) => waiting(at)).flat());
  expect([await stepUs(trace, named('aten::mm', 0.5)), await stepUs(trace, named('role:annotation', 0))]).toEqual([
    49_550, 45_000,
  ]);
});

test('a loop of queries waits for the device', async () => {
  const polling = (at) => [
    step(at, 10_000 * at, 10_000),
    launch(10_000 * at, at + 1),
    kernel('gemm', 10_000 * at + 5, 9850, at + 1),
    ...Array.from({ length: 99 }, (_, poll) =>
      call('cudaEventQuery', 10_000 * at + 100 * (poll + 1), 2, 1000 + 100 * at + poll),
    ),
  ];
  expect(await stepUs(await open([0, 1, 2].flatMap(polling)), named('gemm', 0.5))).toBe(5075);
});

test('a backlog from before the window is no part of its first step', async () => {
  const events = loop(Array.from({ length: 8 }, () => [100, 300]));
  const whole = await open(events);
  const fromStep = (number) => events.find(({ name }) => name === `ProfilerStep#${number}`).ts;
  const { startNs, endNs } = whole.overview.bounds;
  const late = await whole.queries.predict({ startNs: startNs + 1000 * (fromStep(5) - fromStep(0)), endNs }, []);
  const captured = await open(events.filter(({ cat, ts }) => (cat === 'kernel' ? ts + 300 : ts) >= fromStep(5)));
  expect([late.measuredNs, (await ask(captured)).measuredNs]).toEqual([300_000, 300_000]);
});

test('a few calls amid a long run of other slices are not replayed as the run', async () => {
  const calls = [call('cudaMalloc', 5000, 10, 1), call('cudaFree', 5020, 10, 2)];
  const reads = [0, 9000].map((ts) => ({ ...calls[0], name: 'read', cat: 'os', ts: ts + 1, dur: 900, args: {} }));
  await expect(ask(await open([...calls, ...reads]))).rejects.toThrow(/nothing to replay/);
  expect((await ask(await open(calls))).measuredNs).toBe(30_000);
});

test('a slow launch that gets faster starts its own kernel sooner', async () => {
  const trace = await open([
    step(1, 1000, 5000),
    call('cudaGraphLaunch', 1000, 4000, 1),
    kernel('gemm', 5005, 2000, 1),
  ]);
  expect([await stepUs(trace), await stepUs(trace, named('cudaGraphLaunch', 0.25))]).toEqual([6005, 3005]);
});
