import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { kernel, open, tempPath, X } from '../engine/testing/traces.ts';
import { UserData } from './user-data.ts';

const V1 = join(import.meta.dirname, 'fixtures/v1');
const FINGERPRINT = '0123456789abcdef0123456789abcdef';

function contentOf(name) {
  const { version: _, ...content } = JSON.parse(readFileSync(join(V1, name), 'utf8'));
  return content;
}

test('version 1 of each stored format opens whole', () => {
  const folder = tempPath();
  cpSync(V1, folder, { recursive: true });
  const data = new UserData(folder, () => {});
  expect(data.recentPaths()).toEqual(contentOf('recent.json').paths);
  expect(data.queryHistory()).toEqual(contentOf('queries.json').queries);
  expect(data.settings).toMatchObject(contentOf('settings.json'));
  const form = contentOf('record.json');
  expect(data.recordForm.read()).toEqual({ ...form, activities: [...form.activities, 'samples'], sampleRate: '' });
  expect(data.unsaved.interrupted).toMatchObject([{ name: 'opencl.warp', startedAt: 1_798_000_000_000 }]);
  expect(data.notes(FINGERPRINT).read()).toEqual(contentOf(`notes/${FINGERPRINT}.json`));
});

test('the keys that notes are stored under stay as they are', async () => {
  const text = JSON.stringify([X('a', 1, 1, { pid: 10, tid: 10 }), kernel('k', 1, 1, 1)]);
  for (const content of [text, gzipSync(text)]) {
    const { loaded, overview } = await open(content);
    expect(await loaded.fingerprint()).toBe('1b8c16b7973e535fad4362a3adffe0e2');
    expect(overview.groups.flatMap(({ key, tracks }) => [key, tracks[0].key])).toEqual([
      '["host","10"]',
      '["thread","10","10"]',
      '["device","0"]',
      '["stream","0","7"]',
    ]);
  }
});

test('the ten newest files are kept, each once, and a damaged list is set aside', () => {
  const folder = tempPath();
  mkdirSync(folder);
  writeFileSync(join(folder, 'recent.json'), '{"paths":');
  const data = new UserData(folder, () => {});
  for (const name of 'abcdefghijkc') data.addRecent(name);
  expect(data.recentPaths().join('')).toBe('ckjihgfedb');
  expect(readFileSync(join(folder, 'recent.json.damaged'), 'utf8')).toBe('{"paths":');
});

test('two instances keep each other’s settings, and notes stay in their folder', () => {
  const folder = tempPath();
  const [first, second] = [0, 1].map(() => new UserData(folder, () => {}));
  first.changeSettings({ theme: 'dark' });
  second.changeSettings({ allFlows: true });
  expect(new UserData(folder, () => {}).settings).toMatchObject({ theme: 'dark', allFlows: true });
  expect(() => first.notes('../settings')).toThrow('hexadecimal');
});
