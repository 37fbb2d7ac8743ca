import { expect, test } from 'vitest';
import { onnxText } from '../../../../e2e/bench/formats/onnx.mjs';
import { expectRoundTrip, expectSurvivesDamage } from '../../testing/formats.ts';
import { argsOf, open, writeTemp } from '../../testing/traces.ts';

test('kernels get their streams, their node’s op and their run’s step, also in an export', async () => {
  const opened = await open(`\ufeff${onnxText(2).replaceAll('\n', '\r\n')}`);
  for (const trace of [opened, await expectRoundTrip(opened)]) {
    const kernel = await trace.slice('conv_fwd');
    expect([kernel.op.name, argsOf(kernel).stream, trace.tracks.get(kernel.slice.track).name]).toEqual([
      'Conv',
      '13',
      'Stream 13',
    ]);
    expect((await trace.queries.steps())[1]).toMatchObject({
      title: 'model_run#1',
      computeNs: 100_000,
      exposedCopyNs: 40_000,
    });
  }
});

test('a cut gives what came before it', async () => {
  const { totals, problems } = await open(onnxText(2).slice(0, -30));
  expect([totals.events, problems]).toEqual([8, { 'cut-off': 1 }]);
  await expectSurvivesDamage(Buffer.from(onnxText(3)), writeTemp);
});
