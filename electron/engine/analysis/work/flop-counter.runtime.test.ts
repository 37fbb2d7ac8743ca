import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toolchain } from '../../../../scripts/setup/toolchains.mjs';
import { rowsOf } from '../../testing/sql.ts';
import { openPath, tempPath } from '../../testing/traces.ts';

/** The model's two layers with a bias have 128 and 10 outputs for each of 512 tokens. The counter leaves biases out. */
const BIAS_FLOPS = 512 * (128 + 10);

/** The counter takes the weight gradient of a convolution in 8 groups as that of a dense one, 8 times the work. */
const GROUPED_FLOPS = 2 * (2 * 64 * 16 * 16) * (64 / 8) * 9;

test('FLOPs agree with FlopCounterMode, but for three known differences', async () => {
  const path = tempPath('.json');
  const printed = execFileSync(join(toolchain('pytorch'), 'bin/python'), ['e2e/programs/pytorch/flops.py', path]);
  const { forward, backward, plain } = JSON.parse(printed);
  const query = 'select kind, is_backward, sum(flops) as flops from op_calls group by all';
  const rows = await rowsOf(await openPath(path), query);
  const ours = (kind) =>
    [false, true].map((is) => rows.find((row) => row.kind === kind && row.is_backward === is).flops);
  expect(ours('gemm')).toEqual([forward['aten.mm'] + forward['aten.addmm'] + BIAS_FLOPS, backward['aten.mm']]);
  expect(ours('convolution')).toEqual([
    forward['aten.convolution'],
    backward['aten.convolution_backward'] - 7 * GROUPED_FLOPS,
  ]);
  // A fused backward pass works the scores out again, which is a fifth product beside the plain one's four.
  expect(ours('attention')).toEqual([plain[0]['aten.bmm'], (5 / 4) * plain[1]['aten.bmm']]);
});
