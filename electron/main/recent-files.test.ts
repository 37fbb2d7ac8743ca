import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { writeTemp } from '../engine/testing/traces.ts';
import { RecentFiles } from './recent-files.ts';

const recentIn = (content) => new RecentFiles(writeTemp(content), () => {});

test('version 1 opens whole', () => {
  const recent = recentIn(readFileSync(new URL('fixtures/recent-v1.json', import.meta.url)));
  expect(recent.list()).toEqual(['/data/run 2/rank-0.pt.trace.json.gz', '/data/größe.json']);
});

test('it keeps the ten newest, each once, and starts again from a damaged file', () => {
  const recent = recentIn('{"paths":');
  for (const name of 'abcdefghijkc') recent.add(name);
  expect(recent.list().join('')).toBe('ckjihgfedb');
});
