import fc from 'fast-check';
import { expect, test } from 'vitest';
import { check } from '../../testing/arbitrary.ts';
import { distributionOf } from './distribution.ts';

test('the figures are those that sorting gives, for few or many values, distinct or repeated', async () => {
  const cases = fc.record({
    count: fc.oneof(fc.integer({ min: 1, max: 250 }), fc.integer({ min: 4000, max: 30_000 })),
    distinct: fc.constantFrom(1, 2, 3, 40, 1_000_003),
    stride: fc.constantFrom(1, 7919, 1_000_002),
  });
  await check(
    fc.asyncProperty(cases, async ({ count, distinct, stride }) => {
      const values = Float64Array.from({ length: count }, (_, i) => (i * stride) % distinct);
      const sorted = values.toSorted();
      expect(distributionOf(values, new Float64Array(2 * count))).toEqual({
        sum: sorted.reduce((sum, value) => sum + value),
        median: (sorted[(count - 1) >> 1] + sorted[count >> 1]) / 2,
        p99: sorted.find((_, i) => (i + 1) * 100 >= count * 99),
        max: sorted.at(-1),
      });
    }),
    200,
  );
});
