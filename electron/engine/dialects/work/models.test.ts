import fc from 'fast-check';
import { expect, test } from 'vitest';
import { check } from '../../testing/arbitrary.ts';
import { shapes } from '../../testing/pytorch.ts';
import { callFacts } from './models.ts';
import { knownDevice } from './peaks.ts';

const asText = (args) => new Map(Object.entries(args).map(([key, value]) => [key, JSON.stringify(value)]));
const workOf = (name, inputs, type) => callFacts(name, asText(shapes(inputs, type))).work;

const [Q, KV] = [
  [2, 8, 64, 16],
  [2, 2, 64, 16],
];
const ATTENTION_FLOPS = 2 * 2 * 8 * 64 * 64 * 32;
const ATTENTION_BYTES = 2 * (2 * 2 * 8 * 64 * 16 + 2 * 2 * 2 * 64 * 16);
const IMAGE = [1, 4, 10, 10];

// biome-ignore format: a table
test.each([
  ['aten::mm', [[3, 5], [5, 7]], 2 * 3 * 5 * 7, 2 * (15 + 35 + 21)],
  ['aten::addmm', [[7], [3, 5], [5, 7]], 2 * 3 * 5 * 7 + 21, 2 * (15 + 35 + 21 + 7)],
  ['aten::bmm', [[4, 3, 5], [4, 5, 7]], 4 * 2 * 3 * 5 * 7, 4 * 2 * (15 + 35 + 21)],
  ['aten::scaled_dot_product_attention', [Q, KV, KV, '', '0.', 'False'], ATTENTION_FLOPS, ATTENTION_BYTES],
  ['aten::scaled_dot_product_attention', [Q, KV, KV, '', '0.', 'True'], ATTENTION_FLOPS / 2, ATTENTION_BYTES],
  ['aten::_scaled_dot_product_flash_attention_for_cpu_backward', [Q, Q, KV, KV, Q, [2], '0.', 'False'], 2.5 * ATTENTION_FLOPS, 2 * ATTENTION_BYTES],
  ['aten::convolution', [IMAGE, [6, 2, 3, 3], '', '[2, 2]', '[1, 1]', '[1, 1]', 'False', '[0, 0]', '2'], 2 * 150 * 18, 2 * (400 + 108 + 150)],
  ['aten::convolution_backward', [[1, 6, 5, 5], IMAGE, [6, 2, 3, 3], '', '', '', '', 'False', '', '2', '[False, True, True]'], 2 * 150 * 18, 2 * (150 + 400 + 108)],
  ['aten::add', [[4, 5], [5], '1'], 20, 2 * (20 + 5 + 20)],
  ['aten::sum', [[4, 5], '[1]'], 20, 2 * (20 + 4)],
])('%s of %j', (name, inputs, flops, bytes) => {
  expect(workOf(name, inputs)).toEqual({ flops, bytes, type: 'bf16' });
});

test('a scaled product reads FP8 and writes the type that it is asked for', () => {
  const inputs = [[16, 32], [32, 8], [], [], '', '', '15'];
  expect(workOf('aten::_scaled_mm', inputs, 'c10::Float8_e4m3fn')).toEqual({
    flops: 2 * 16 * 32 * 8,
    bytes: 16 * 32 + 32 * 8 + 2 * 16 * 8,
    type: 'fp8',
  });
});

// biome-ignore format: a table
test.each([
  ['factors that do not fit', 'aten::mm', [[3, 5], [6, 7]]],
  ['a mask that is not recorded', 'aten::scaled_dot_product_attention', [Q, KV, KV]],
  ['a stride that is not recorded', 'aten::convolution', [IMAGE, [6, 4, 3, 3]]],
  ['a paged cache', 'vllm::unified_attention', [Q, KV, KV]],
])('there is no figure for %s', (_, name, inputs) => {
  expect(workOf(name, inputs)).toBeUndefined();
});

test('there is no figure for a sparse factor', () => {
  const args = {
    ...shapes([
      [5, 5],
      [5, 7],
    ]),
    'Input Strides': [[], [7, 1]],
  };
  expect(callFacts('aten::mm', asText(args)).work).toBeUndefined();
});

test('any inputs give sound work or none', () => {
  const names = [
    'mm',
    'addmm',
    '_grouped_mm',
    'convolution',
    'convolution_backward',
    '_flash_attention_forward',
    'sum',
  ];
  const input = fc.oneof(
    fc.array(fc.constantFrom(0, 1, 3, 2 ** 40), { maxLength: 4 }),
    fc.constantFrom('True', '[0]', '-1', '2'),
  );
  const property = fc.asyncProperty(
    fc.constantFrom(...names),
    fc.array(input, { maxLength: 12 }),
    async (name, inputs) => {
      const { flops = 0, bytes = 1 } = workOf(`aten::${name}`, inputs) ?? {};
      expect([flops >= 0, bytes > 0, Number.isFinite(flops + bytes)]).toEqual([true, true, true]);
    },
  );
  return check(property, 1000);
});

test('a peak is never guessed', () => {
  expect(knownDevice('NVIDIA H100 80GB HBM3').peaks).toMatchObject({ bf16: 989, 'gb/s': 3350 });
  for (const name of ['NVIDIA H100 80GB HBM3 MIG 1g.10gb', 'AMD Instinct MI250X/MI250', 'NVIDIA H1000', ''])
    expect(knownDevice(name), name).toBeUndefined();
});
