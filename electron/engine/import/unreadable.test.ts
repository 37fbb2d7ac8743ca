import { gzipSync } from 'node:zlib';
import { beforeEach, expect, test, vi } from 'vitest';
import { writeFolder } from '../testing/formats.ts';
import { open, openPath, X } from '../testing/traces.ts';

const bytes = (text) => Buffer.from(`${text}\0\0\0\0`, 'latin1');
const REPORT = bytes('NVIDIA Tegra Profiler Report 2025@3@1@90-253135822126v0.');

// No nsys is to be found.
beforeEach(() => vi.stubEnv('PATH', '/nowhere') && vi.unstubAllEnvs);

test.each([
  [/TensorBoard/, bytes(`${'\x18'.padEnd(12, '\0')}\t12345678\x1a\rbrain.Event:2`)],
  [/7z x/, bytes('7z\xbc\xaf\x27\x1c')],
  [/Nsight Systems.*nsys export --type sqlite/, REPORT],
  [/Nsight Compute/, bytes('NVR\0\x02')],
  [/pprof/, gzipSync(bytes('H\x80\x80\x01\n\x04\x08\x01\x10\x02'))],
  [/Tracy/, bytes('tr\xfdP\x01')],
  [/Tracy/, bytes('tlZ\x04')],
  [/export_memory_timeline/, bytes('[[1726077563878112, 1726077563891027], [[0, 512], [0, 0]]]')],
  [/Parquet/, bytes('PAR1\x15')],
  [/Linux perf/, bytes('PERFILE2')],
  [/xz -d/, bytes('\xfd7zXZ\0')],
  [/bzip2 -d/, bytes('BZh91AY&SY')],
  [/lz4 -d/, bytes('\x04\x22\x4d\x18')],
])('it says %s', async (message, content) => {
  await expect(open(content)).rejects.toThrow(message);
});

test('in a folder, such a file is named and is no failure', async () => {
  const { loaded, problems } = await openPath(writeFolder({ a: REPORT, b: [X('op', 1, 1)] }));
  expect(loaded.trace.skipped).toEqual([{ name: 'a', reason: expect.stringMatching(/nsys export/), isFailure: false }]);
  expect(problems).toEqual({});
});

test('text that looks like a mark is not one', async () => {
  const name = `${'m'.repeat(257 - '[{"ph":"X","name":"'.length)}ustard`;
  expect((await open([X(name, 1, 1)])).names).toEqual([name]);
});

test('a recording of Firefox’s DevTools gets the advice for Gecko profiles', async () => {
  await expect(open({ label: '', duration: 4.5, markers: [], profile: {} })).rejects.toThrow('profiler.firefox.com');
});
