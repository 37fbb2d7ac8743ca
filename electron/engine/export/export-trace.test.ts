import { appendFileSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anyEvents, check, damagedFile } from '../testing/arbitrary.ts';
import { describeTrace, event, open, openPath, tempPath, X } from '../testing/traces.ts';
import { exportTrace } from './export-trace.ts';

async function exported(trace, extension = '.json') {
  const path = tempPath(extension);
  await exportTrace(trace.loaded, path);
  return path;
}

const strictText = (path) => new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
const partialFiles = (path) => readdirSync(dirname(path)).filter((name) => name.endsWith('.partial'));

test('export then import changes no slice, link or total', async () => {
  await check(
    fc.asyncProperty(anyEvents, fc.constantFrom('.json', '.json.gz'), async (events, extension) => {
      const trace = await open({ traceEvents: events, baseTimeNanoseconds: 1.7e18 });
      expect(await describeTrace(await openPath(await exported(trace, extension)))).toEqual(await describeTrace(trace));
    }),
  );
});

test('the export of a damaged file is strict JSON with the same slices, links and totals', async () => {
  await check(
    fc.asyncProperty(damagedFile, async (bytes) => {
      const trace = await open(bytes).catch(() => undefined);
      fc.pre(trace !== undefined);
      const path = await exported(trace);
      expect(JSON.parse(strictText(path)).traceEvents).toHaveLength(trace.totals.events);
      expect(await describeTrace(await openPath(path))).toEqual({
        ...(await describeTrace(trace)),
        problems: expect.anything(),
      });
    }),
    200,
  );
});

test('keeps top-level keys, unknown members and other phases', async () => {
  const source = {
    before: { a: [1] },
    traceEvents: [X('a', 1, 1, { cname: 'good', tts: 4 }), event('O', 'o', 2), { note: 1 }],
    after: 'z',
  };
  const text = gunzipSync(readFileSync(await exported(await open(source), '.json.gz'))).toString();
  expect(Object.entries(JSON.parse(text))).toEqual(Object.entries(source));
  expect(JSON.parse(strictText(await exported(await open('{"a":1,"traceEvents":[]}'))))).toEqual({
    a: 1,
    traceEvents: [],
  });
});

test('keeps every digit, and writes quoted times as numbers', async () => {
  const trace = await open(
    '[{"ph":"X","tid":18446744073709551615,"ts":"1750000000000000.130","dur":0.10,"args":{"v":inf}}]',
  );
  expect(strictText(await exported(trace))).toContain(
    '{"ph":"X","tid":18446744073709551615,"ts":1750000000000000.130,"dur":0.10,"args":{"v":"inf"}}',
  );
});

test('a cancelled or failed export leaves the old file, and nothing else', async () => {
  const trace = await open([X('a', 1, 1)]);
  const path = tempPath('.json');
  writeFileSync(path, 'old');
  const cancelling = new AbortController();
  await expect(
    exportTrace(trace.loaded, path, { signal: cancelling.signal, onProgress: () => cancelling.abort() }),
  ).rejects.toThrow('aborted');
  appendFileSync(trace.loaded.path, ' ');
  await expect(exportTrace(trace.loaded, path)).rejects.toThrow('changed on disk');
  expect([readFileSync(path, 'utf8'), partialFiles(path)]).toEqual(['old', []]);
});

test('refuses to replace its own source, under any name', async () => {
  const trace = await open([X('a', 1, 1)]);
  const link = tempPath('.json');
  symlinkSync(trace.loaded.path, link);
  await expect(exportTrace(trace.loaded, link)).rejects.toThrow('it is the trace being exported');
});
