import fc from 'fast-check';
import { expect, test } from 'vitest';
import { check } from '../../testing/arbitrary.ts';
import { event, open } from '../../testing/traces.ts';

const lifetime = fc.record({
  from: fc.integer({ min: 1, max: 30 }),
  length: fc.option(fc.integer({ min: 1, max: 30 })),
  bytes: fc.nat(1e6),
});

test('the peak and what was never freed agree with a count at every moment', () =>
  check(
    fc.asyncProperty(fc.array(lifetime, { minLength: 1 }), async (objects) => {
      const { queries } = await open(
        objects.flatMap(({ from, length, bytes }, id) => {
          const shared = { cat: 'memory_object', id };
          const begin = event('b', 'Buffer', from, { ...shared, args: { bytes } });
          return length ? [begin, event('e', 'Buffer', from + length, shared)] : begin;
        }),
      );
      const liveAt = (time) =>
        objects.reduce(
          (sum, { from, length, bytes }) => sum + (from <= time && (!length || time < from + length) ? bytes : 0),
          0,
        );
      expect(await queries.memorySummary()).toMatchObject({
        objects: objects.length,
        peakBytes: Math.max(...objects.map(({ from }) => liveAt(from))),
        unfreedBytes: liveAt(100),
      });
    }),
  ));
