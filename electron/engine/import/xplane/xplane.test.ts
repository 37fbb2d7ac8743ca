import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { planeOf, spaceOf } from '../../../../e2e/bench/formats/xplane.mjs';
import {
  deviceTotals,
  expectRoundTrip,
  expectSameAfterReopening,
  expectSurvivesDamage,
  writeFolder,
} from '../../testing/formats.ts';
import { assess } from '../../testing/insights.ts';
import { argsOf, open, openPath, writeTemp, X } from '../../testing/traces.ts';

test('a kernel leads to its launch and its HLO op, and its module is drawn beside it', async () => {
  const environment = planeOf('Task Environment', {}, { profile_start_time: 1779266702889805563n });
  const trace = await open(Buffer.concat([spaceOf(3), environment]));
  const kernel = await trace.slice('gemm_1');
  expect([kernel.launch.name, kernel.op.name, trace.absolute(kernel.slice.startNs)]).toEqual([
    'cuLaunchKernel',
    'fusion.1',
    '1779266702889805703',
  ]);
  expect(argsOf(kernel)).toMatchObject({ grid: '[8, 1, 1]', hlo_module: 'jit_step' });
  expect([deviceTotals(trace), trace.totals.events, trace.problems]).toEqual([[3, 150, 3], 9, {}]);
  expect(trace.names).toEqual(expect.arrayContaining(['jit_step', 'train.py(7): step']));
  await expectSameAfterReopening(trace);
  await expectRoundTrip(trace);
});

test('a TPU’s ops count once, without the loops around them, and steps come from the host', async () => {
  const ops = [
    ['while.1', 100, 500],
    ['fusion.2', 100, 300],
    ['all-reduce.3', 400, 200],
  ];
  const trace = await open(
    Buffer.concat([
      planeOf('/device:TPU:0', { 'XLA Modules': [['jit_step', 100, 500]], 'XLA Ops': ops }),
      planeOf('/host:CPU', { python: [['train', 50, 600, { step_num: 4 }]] }),
    ]),
  );
  expect((await assess(trace)).devices).toMatchObject([{ name: 'TPU 0', computeNs: 300, communicationNs: 200 }]);
  expect(await trace.queries.steps()).toMatchObject([{ title: 'train#4', operations: 2 }]);
  await expectRoundTrip(trace);
});

test('a file that is cut off gives the events before the cut', async () => {
  const whole = spaceOf(100);
  for (const [bytes, kind] of [
    [whole.subarray(0, -3000), 'cut-off'],
    [gzipSync(whole).subarray(0, -300), 'cut-off'],
  ]) {
    const { totals, problems } = await open(bytes);
    expect([totals.events > 200 && totals.events <= 300, problems[kind]]).toEqual([true, 1]);
  }
});

test('any damage is survived', () => expectSurvivesDamage(spaceOf(12), writeTemp, 150));

test('JAX’s JSON has the same roles, and its folder counts once', async () => {
  const named = (name, pid, tid, title) => ({ ph: 'M', name, pid, tid, args: { name: title } });
  const json = [
    ...[
      named('process_name', 1, 0, '/device:GPU:0'),
      named('thread_name', 1, 7, 'Stream #7(Compute)'),
      named('thread_name', 1, 8, 'XLA Ops'),
      named('process_name', 701, 0, '/host:CPU'),
    ],
    ...[
      X('gemm', 1, 2, { pid: 701, args: { correlation_id: '5' } }),
      X('gemm', 5, 9, { pid: 1, tid: 7, args: { correlation_id: '5' } }),
      X('dot.1', 5, 9, { pid: 1, tid: 8 }),
    ],
  ];
  expect(deviceTotals(await open(json))).toEqual([1, 9000, 1]);
  const folder = writeFolder({ 'box.xplane.pb': spaceOf(3), 'box.trace.json': json, 'perfetto_trace.json': json });
  expect(deviceTotals(await openPath(folder))).toEqual([3, 150, 3]);
});

test('a compressed XPlane is the same run as its JSON', async () => {
  const folder = writeFolder({ 'box.xplane.pb.gz': gzipSync(spaceOf(3)), 'box.trace.json': [X('op', 1, 1)] });
  expect((await openPath(folder)).totals.events).toBe(9);
});

test('ops that touch in picoseconds do not overlap in nanoseconds', async () => {
  const ops = [
    ['first', 100.5, 10.5],
    ['second', 111, 10],
  ];
  const trace = await open(planeOf('/device:TPU:0', { 'XLA Ops': ops }));
  expect((await trace.slice('first')).slice.durNs).toBe(10);
});

test('a TPU’s wait for a transfer is no compute', async () => {
  const ops = [
    ['copy-done.2', 100, 50],
    ['copy.1', 200, 7],
  ];
  const { devices } = await assess(await open(planeOf('/device:TPU:0', { 'XLA Ops': ops })));
  expect(devices).toMatchObject([{ computeNs: 7, exposedCopyNs: 50 }]);
});

test('ROCm’s copies are no compute', async () => {
  const lines = { 'Stream #7(MemcpyOther)': [['CopyDeviceToDevice', 100, 50]], 'Stream #1': [['CopyKernel', 200, 7]] };
  expect((await assess(await open(planeOf('/device:GPU:0', lines)))).devices).toMatchObject([{ computeNs: 7 }]);
});
