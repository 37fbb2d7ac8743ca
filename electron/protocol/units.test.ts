import { expect, test } from 'vitest';
import { formatDuration } from './units.ts';

test.each([
  [0, undefined, '0 ns'],
  [999, undefined, '999 ns'],
  [1001, undefined, '1.001 µs'],
  [20_500_000, undefined, '20.5 ms'],
  [86_400_000_000_001, undefined, '86,400.000000001 s'],
  [-1500, undefined, '−1.5 µs'],
  [1_234_567, 2, '1.23 ms'],
  [1_999_999_999, 3, '2 s'],
])('%i ns to %s decimals is %s', (ns, decimals, text) => expect(formatDuration(ns, decimals)).toBe(text));
