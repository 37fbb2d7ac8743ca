import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFolder } from '../../testing/formats.ts';
import { behind, listed } from '../../testing/insights.ts';
import { annotation, frame, H100, launch, launched, onDevice, ran, shapes, step } from '../../testing/pytorch.ts';
import { rowsOf } from '../../testing/sql.ts';
import { call, event, kernel, op, open, openPath, writeTemp } from '../../testing/traces.ts';

const square = (size) => [
  [size, size],
  [size, size],
];

/** 2 · 10^12 FLOPs take 2,022 µs at the H100's peak. */
const LARGE = square(10_000);

describe('the roofline', () => {
  const events = [
    step(1, 10, 10_000),
    op('aten::linear', 19, 6),
    ...ran('aten::mm', LARGE, 20, 4000, 1),
    ...ran('aten::relu', [[1000, 1000]], 4100, 3000, 2, 'relu'),
    ...launched('unknown', 7200, 1000, 3),
  ];

  test('ranks ops by the time that they lose, and leads to their kernels', async () => {
    const trace = await open(onDevice(H100, events));
    const { rows, sentences } = await listed(trace, 'roofline');
    expect(rows).toMatchObject([
      { name: 'aten::relu', lostNs: 2_998_806, bound: 'memory' },
      { name: 'aten::mm', calls: 1, tflops: 500, flopsPercent: 50.56, lostNs: 1_977_755, bound: 'compute' },
    ]);
    expect(sentences.join()).toMatch(/87.5% of the device time has a model.*H100 datasheet: 989 TFLOP\/s in bf16/);
    const evidence = { kind: 'row', analysis: 'roofline', selection: trace.overview.bounds, key: 1 };
    expect(await behind(trace, evidence)).toEqual(['gemm', ['gemm']]);
    expect((await listed(trace, 'steps')).rows).toMatchObject([
      { tflops: 200, flopsPercent: 20.22, modelledPercent: 87.5 },
    ]);
  });

  test('has rates but no shares for an unknown device, until the user gives peaks', async () => {
    const unknown = await listed(await open(onDevice('Mystery', events)), 'roofline');
    expect([unknown.rows[0].tflops, unknown.rows[0].flopsPercent, unknown.rows[0].lostNs]).toEqual([
      500,
      undefined,
      undefined,
    ]);
    expect(unknown.sentences.at(-1)).toContain('--peaks bf16=…,gb/s=…');
    const hints = { peaks: { Mystery: { bf16: 1000, 'gb/s': 1000 } } };
    expect((await listed(await open(onDevice('Mystery', events), { hints }), 'roofline')).rows[1].flopsPercent).toBe(
      50,
    );
  });

  test('gives no rate for a call that a range cuts', async () => {
    const trace = await open(onDevice(H100, events));
    const { startNs } = trace.overview.bounds;
    expect((await listed(trace, 'roofline', { startNs, endNs: startNs + 2e6 })).rows).toEqual([]);
  });

  test('names the option that records shapes', async () => {
    const trace = await open([op('aten::mm', 1, 4), ...launched('gemm', 2, 9, 1)]);
    expect((await listed(trace, 'roofline')).sentences).toEqual([expect.stringContaining('record_shapes=True')]);
  });

  test('takes a product of FP32 as TF32 where its kernel says so', async () => {
    const trace = await open(onDevice(H100, ran('aten::mm', LARGE, 20, 8000, 1, 'sm90_gemm_tf32', 'float')));
    expect((await listed(trace, 'roofline')).rows).toMatchObject([{ type: 'tf32', peakTflops: 494.5 }]);
  });
});

test('backward work is charged to the module of its forward op, and a kernel tells its place in the model', async () => {
  const flow = (ph, ts, tid) => event(ph, 'fwdbwd', ts, { cat: 'fwdbwd', id: 1, tid, bp: 'e' });
  const trace = await open([
    frame('nn.Module: Net_0', 1, 50),
    frame('model.py(7): forward', 2, 48),
    frame('nn.Module: Linear_0', 5, 20),
    ...ran('aten::mm', square(100), 10, 10, 1),
    ...ran('aten::relu', [[100]], 30, 5, 2, 'relu'),
    op('autograd::engine::evaluate_function: MmBackward0', 100, 20, { tid: 2 }),
    op('MmBackward0', 101, 18, { tid: 2 }),
    launch(103, 3, { tid: 2 }),
    kernel('gemm_backward', 110, 20, 3),
    flow('s', 10, 1),
    flow('f', 101, 2),
  ]);
  expect((await listed(trace, 'moduleTree')).rows).toMatchObject([
    { name: 'Net', depth: 0, calls: 1, totalNs: 35_000, selfNs: 5000, backwardNs: 20_000 },
    { name: 'Linear', depth: 1, calls: 1, totalNs: 30_000, backwardNs: 20_000 },
  ]);
  expect(await trace.queries.workDetails((await trace.slice('gemm')).slice.id)).toMatchObject({
    op: 'aten::mm',
    modules: ['Net', 'Linear'],
    source: 'forward (model.py:7)',
    types: 'bf16',
    tflops: 0.2,
  });
});

describe('a graph', () => {
  const replay = [
    annotation('step[DECODE bs=30]', 1, 100),
    call('cudaGraphLaunch', 2, 3, 9),
    kernel('sm90_gemm', 10, 40, 9),
    kernel('elementwise_kernel<relu>', 50, 10, 9),
  ];
  const capture = (ops, tokens = 32, at = 0) => [
    annotation(`capture_${tokens}_DECODE`, at + 1, 90),
    call('cudaStreamBeginCapture', at + 2, 1, at + 1),
    ...ops.flatMap((name, index) => [
      op(name, at + 10 + 10 * index, 5, { args: shapes(square(tokens)) }),
      launch(at + 11 + 10 * index, at + 2 + index),
    ]),
    call('cudaStreamEndCapture', at + 80, 1, at + 8),
  ];
  const opsOf = async (trace) => (await listed(trace, 'ops')).rows.map(({ name, shape }) => `${name} ${shape}`.trim());
  const withCapture = (events) => open(replay, { hints: { capture: writeTemp(events) } });
  const BY_CATEGORY = ['(in a graph) Matrix product', '(in a graph) Elementwise'];

  test('has its kernels grouped by category without a capture', async () => {
    expect(await opsOf(await open(replay))).toEqual(BY_CATEGORY);
  });

  test('gets its ops from the capture of the next larger batch', async () => {
    const trace = await withCapture(
      [16, 32, 64].flatMap((size) => capture(['aten::mm', 'aten::relu'], size, 100 * size)),
    );
    expect(await opsOf(trace)).toEqual(['aten::mm [[32,32],[32,32]]', 'aten::relu [[32,32],[32,32]]']);
    expect(await rowsOf(trace, "select flops, device_ns, is_in_graph from op_calls where kind = 'gemm'")).toEqual([
      { flops: 65_536, device_ns: 40_000, is_in_graph: true },
    ]);
  });

  test('that is one piece of a model adds no call of the module around it', async () => {
    const model = frame('nn.Module: Net_0', 1, 95);
    const captured = [model, frame('nn.Module: Linear_0', 9, 8), ...capture(['aten::mm', 'aten::relu'])];
    const trace = await open([model, ...replay], { hints: { capture: writeTemp(captured) } });
    expect((await listed(trace, 'moduleTree')).rows).toMatchObject([
      { name: 'Net', calls: 1, totalNs: 50_000 },
      { name: 'Linear', calls: 1, totalNs: 40_000, depth: 1 },
    ]);
  });

  test('finds a capture beside the trace', async () => {
    const folder = writeFolder({
      'run.json': replay,
      'capture_traces/bs_32.json': capture(['aten::mm', 'aten::relu']),
    });
    expect((await opsOf(await openPath(join(folder, 'run.json'))))[0]).toContain('aten::mm');
  });

  test.each([[['aten::mm']], [['aten::relu', 'aten::mm']]])('maps nothing to a capture of %j', async (ops) => {
    expect(await opsOf(await withCapture(capture(ops)))).toEqual(BY_CATEGORY);
  });

  test('names a capture that is missing', async () => {
    await expect(open(replay, { hints: { capture: 'nowhere.json' } })).rejects.toThrow(/the capture nowhere.json/);
  });
});

describe('steps', () => {
  test('of an inference engine give time per token by phase and batch', async () => {
    const names = ['context_2(500)_generation_0(0)', 'context_0(0)_generation_4(4)', 'context_0(0)_generation_4(4)'];
    const trace = await open(
      names.flatMap((name, at) => [
        annotation(`execute_${name}`, 1 + 200 * at, at ? 100 : 150),
        ...launched('k', 2 + 200 * at, 50, at + 1),
      ]),
    );
    expect((await listed(trace, 'inference')).rows).toMatchObject([
      { phase: 'decode', requests: 4, steps: 2, tokens: 8, stepNs: 100_000, perTokenNs: 25_000 },
      { phase: 'prefill', requests: 2, steps: 1, tokens: 500, perTokenNs: 300 },
    ]);
  });

  const passes = Array.from({ length: 6 }, (_, at) => [
    annotation(`iteration ${at}`, 1 + 100 * at, 90),
    ...['embed', 'gemm', 'loss'].flatMap((name, place) =>
      launched(name, 2 + 100 * at + 20 * place, 10, 1 + 3 * at + place),
    ),
  ]).flat();

  test('are the repetitions of a loop where nothing marks them', async () => {
    const { rows, sentences } = await listed(await open(passes), 'steps');
    expect(rows[1]).toMatchObject({ name: 'Repetition 2', spanNs: 100_000, computeNs: 30_000 });
    expect(sentences).toEqual([expect.stringContaining('each from embed on')]);
  });

  test('are any annotation that the user names', async () => {
    const { rows } = await listed(await open(passes, { hints: { stepBy: 'iteration N' } }), 'steps');
    expect(rows.map(({ name, spanNs }) => [name, spanNs])).toEqual(
      [0, 1, 2, 3, 4, 5].map((at) => [`iteration ${at}`, 90_000]),
    );
    await expect(open(passes, { hints: { stepBy: 'epoch' } })).rejects.toThrow('it has "iteration N"');
  });
});
