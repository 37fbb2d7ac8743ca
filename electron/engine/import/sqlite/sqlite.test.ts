import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import Connection from 'libsql';
import { expect, onTestFinished, test, vi } from 'vitest';
import { nsightSql, rocpdSql, rpdSql, writeDatabase } from '../../../../e2e/bench/formats/sqlite.mjs';
import { NotATrace } from '../../model/trace-error.ts';
import {
  deviceTotals,
  expectRoundTrip,
  expectSameAfterReopening,
  expectSurvivesDamage,
  writeFolder,
} from '../../testing/formats.ts';
import { argsOf, open, openPath, tempPath, writeTemp } from '../../testing/traces.ts';

const PAGE_BYTES = 4096;
const bytesOf = (sql) => readFileSync(writeDatabase(tempPath(), sql));
const contents = (folder) => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'latin1')]);

test.each([nsightSql, rocpdSql, rpdSql])('%o survives an export, and damage', async (sql) => {
  const bytes = bytesOf(`PRAGMA page_size = 512; ${sql(60)}`);
  const trace = await open(bytes);
  expect([deviceTotals(trace), trace.problems]).toEqual([[60, 3000, 60], {}]);
  await expectRoundTrip(trace);
  await expectSurvivesDamage(bytes, writeTemp, 12);
});

test('a gzipped database is read through a copy that is removed at once', async () => {
  const path = writeTemp(gzipSync(bytesOf(nsightSql(4))));
  const scratch = writeFolder({});
  vi.stubEnv('TMPDIR', scratch);
  onTestFinished(() => void vi.unstubAllEnvs());
  const trace = await openPath(path);
  expect(readdirSync(scratch)).toEqual([]);
  expect(argsOf(await trace.slice('gemm_2')).grid).toBe('[8, 1, 1]');

  vi.stubEnv('TMPDIR', join(scratch, 'missing'));
  await expect(openPath(path)).rejects.toThrow('it needs a temporary copy');
});

test('rows that are only in a -wal file are read, and nothing in the folder changes', async () => {
  const path = writeDatabase(tempPath(), nsightSql(4));
  const writer = new Connection(path);
  writer.exec('PRAGMA journal_mode = WAL; UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET end = end + 1');
  const database = readFileSync(path);
  const logged = { 'a-wal': readFileSync(`${path}-wal`), 'a-shm': readFileSync(`${path}-shm`) };
  writer.close();

  for (const [files, timeNs] of [
    [logged, 204],
    [{ 'a-wal': '' }, 200],
    [{}, 200],
  ]) {
    const folder = writeFolder({ a: database, ...files });
    const before = contents(folder);
    chmodSync(folder, 0o555);
    const trace = await openPath(folder).finally(() => chmodSync(folder, 0o755));
    expect([deviceTotals(trace), trace.problems]).toEqual([[4, timeNs, 4], {}]);
    await trace.loaded.close();
    expect(contents(folder)).toEqual(before);
  }
});

test('a journal is reported and left alone', async () => {
  const folder = writeFolder({ a: bytesOf(nsightSql(4)), 'a-journal': 'unfinished' });
  expect((await openPath(folder)).problems).toEqual({ interrupted: 1 });
  expect(readdirSync(folder)).toEqual(['a', 'a-journal']);
});

test('args can be read after the file is deleted, and its name may look like a URL', async () => {
  const trace = await openPath(writeFolder({ 'file:a?b#%41 é': bytesOf(nsightSql(4)) }));
  rmSync(trace.loaded.paths[0]);
  expect(argsOf(await trace.slice('gemm_2'))['shared memory']).toBe('512');
});

test('a cut database gives the rows of its whole pages', async () => {
  const bytes = bytesOf(nsightSql(600));
  for (const lost of [2 * PAGE_BYTES, PAGE_BYTES + 100]) {
    const { totals, problems } = await open(bytes.subarray(0, -lost));
    expect(problems).toEqual({ 'cut-off': 1 });
    expect(totals.deviceOps).toBeGreaterThan(300);
    expect(totals.deviceOps).toBeLessThan(600);
    expect(totals.deviceTimeNs).toBe(50 * totals.deviceOps);
  }
  await expect(open(bytes.subarray(0, 50))).rejects.toThrow('cut off in its header');
  await expect(open(bytes.subarray(0, 200))).rejects.toThrow('cut off');
  await expect(open(bytes.subarray(0, PAGE_BYTES))).rejects.toThrow('cut off, and no event in it can be read');
});

test('reading goes on after a damaged page', async () => {
  const bytes = bytesOf(nsightSql(600));
  const page = bytes.subarray(-3 * PAGE_BYTES, -2 * PAGE_BYTES);
  const lostRows = page.readUInt16BE(3);
  page.fill(0xff);
  const trace = await open(bytes);
  const { totals, overview } = trace;
  expect(totals.deviceOps).toBe(600 - lostRows);
  await expectSameAfterReopening(trace);
  expect(overview.problems).toMatchObject([
    { kind: 'damaged-record', count: 1, first: { excerpt: expect.stringContaining('KIND_KERNEL, from row') } },
  ]);
});

test('a reopened database knows what its events told, and rowids with gaps', async () => {
  const trace = await open(
    bytesOf(`${nsightSql(6)} DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE rowid IN (2, 4);
      CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET AS SELECT 1 AS start, 2 AS end, 3 AS deviceId, 5 AS contextId;
      CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION AS SELECT 3 AS start, 4 AS end, 0 AS deviceId, 5 AS contextId;`),
  );
  await expectSameAfterReopening(trace);
  expect(argsOf(await trace.slice('Context Sync')).device).toBe('3');
  expect(argsOf(await trace.slice('gemm_6')).correlation).toBe('3');
});

test('wide integers keep their digits, even where they first come late in a table', async () => {
  const trace = await open(
    bytesOf(
      `${rocpdSql(3000)} UPDATE rocpd_kernel_dispatch_01ab SET start = start + 8000000000000001, end = end + 8000000000000002 WHERE id = 2999`,
    ),
  );
  expect(deviceTotals(trace)).toEqual([3000, 3000 * 50 + 1, 3000]);
});

test('values of any type and text that is not UTF-8 are taken, and a missing name is reported', async () => {
  const trace = await open(
    bytesOf(`${nsightSql(3)}
      UPDATE StringIds SET value = CAST(x'61ff' AS TEXT) WHERE id = 3; DELETE FROM StringIds WHERE id = 4;
      UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET gridX = x'00', start = 'soon' WHERE rowid = 3`),
  );
  expect(trace.names).toContain('a\ufffd');
  expect(trace.problems).toMatchObject({ 'missing-row': 1, untimed: 1 });
});

test('a view is never run, even one that the catalogue calls a table', async () => {
  const view = `${nsightSql(2)} DROP TABLE NVTX_EVENTS;
    CREATE VIEW NVTX_EVENTS AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) AS start FROM n;`;
  const disguise = "PRAGMA writable_schema = ON; UPDATE sqlite_master SET type = 'table' WHERE type = 'view'";
  for (const sql of [view, view + disguise]) {
    const trace = await open(bytesOf(sql));
    expect([deviceTotals(trace), trace.problems]).toEqual([[2, 100, 2], { 'damaged-record': 1 }]);
  }
});

test.each([
  [['STRING_IDS', 'TASK'], 'Ascend’s profiler'],
  [['StringTable', 'CUPTI_ACTIVITY_KIND_RUNTIME'], 'nvprof'],
  [['KERN', 'OPS'], 'rocprof v1'],
  [['StringIds', 'TARGET_INFO_GPU'], 'Nsight Systems without events'],
  [['recipes'], 'an SQLite database, but not one of'],
])('a database with %j is told as %s', async (tables, message) => {
  const refusal = open(bytesOf(tables.map((name) => `CREATE TABLE ${name} (id)`).join(';')));
  await expect(refusal).rejects.toThrow(NotATrace);
  await expect(refusal).rejects.toThrow(message);
});

test("rocprof v1's database does not stand in for the JSON beside it", async () => {
  const events = [{ ph: 'X', name: 'a', ts: 1, dur: 1 }];
  const trace = await openPath(
    writeFolder({ 'results.db': bytesOf('CREATE TABLE KERN (id)'), 'results.json': events }),
  );
  expect([trace.names, trace.problems]).toEqual([['a'], {}]);
});
