import { expect, test } from 'vitest';
import { csvHeader, csvRows } from './csv.ts';

test.each([
  ['=1+1', `"'=1+1"`],
  ['+cmd|x', `"'+cmd|x"`],
  ['-2+3', `"'-2+3"`],
  ['@SUM(A1)\nmore', `"'@SUM(A1)\nmore"`],
  [' =1', `"' =1"`],
  ['-1.5', '-1.5'],
  ['f<a, "b">', '"f<a, ""b"">"'],
  [Number.POSITIVE_INFINITY, ''],
])('%j is written as %s', (cell, written) => expect(csvRows([[cell, 1]])).toBe(`${written},1\r\n`));

test('headers carry the unit', () => {
  expect(
    csvHeader([
      { title: 'Name', type: 'name' },
      { title: 'Total', type: 'duration' },
    ]),
  ).toBe('Name,Total (ns)\r\n');
});
