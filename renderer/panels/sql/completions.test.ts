import { expect, test } from 'vitest';
import { SQL_TABLES } from '../../../electron/protocol/sql.ts';
import { complete } from './completions.ts';

test.each([
  ['SEL|', ['select']],
  ['select * from s|', ['slices', 'stack_samples']],
  ['select ti| from counters', ['time_ns']],
  ['select t.p| from slices s join tracks as t', ['process', 'pid']],
  ['select links.f|', ['from_id']],
  ['select 1 from args where is|', ['is']],
  ["select * from slices where name = 'dur|", []],
  ['-- sel|', []],
])('%s', (text, words) => {
  expect(complete(SQL_TABLES, text.replace('|', ''), text.indexOf('|')).options.map(({ word }) => word)).toEqual(words);
});
