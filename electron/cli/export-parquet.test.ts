import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect, onTestFinished, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { exportTrace } from '../engine/export/export-trace.ts';
import { toSqlValue } from '../engine/sql/result-values.ts';
import { writeFolder } from '../engine/testing/formats.ts';
import { ACROSS_RANKS, BASE_NS, PARQUET_VIEW, rankTrace, rowsOf, TOTALS } from '../engine/testing/sql.ts';
import { openPath, tempPath, writeTemp } from '../engine/testing/traces.ts';
import { SQL_TABLE_NAMES, SQL_TABLES } from '../protocol/sql.ts';

const exportTo = (folder, ...args) =>
  new Promise((resolve) =>
    execFile(
      process.execPath,
      [manifest.bin.warpline, 'export', '--parquet', '-o', folder, ...args],
      (error, _, stderr) => resolve({ status: error?.code ?? 0, stderr }),
    ),
  );

/** Plain DuckDB, set up as the manual says. */
async function readBack(folder) {
  const instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' });
  onTestFinished(() => instance.closeSync());
  const connection = await instance.connect();
  for (const table of SQL_TABLE_NAMES)
    await connection.run(PARQUET_VIEW.replaceAll('slices', table).replace('job', folder));
  return async (sql) => (await connection.runAndReadAll(sql)).convertRowObjects(toSqlValue);
}

const SOURCES = 'select rank, count(distinct source) as sources, count(*) as slices from slices group by 1 order by 1';

test('two jobs at once write one data set, with the totals and exact times of their traces', async () => {
  const [folder, paths] = [tempPath(), [writeTemp(rankTrace(0)), writeTemp(rankTrace(1, 20))]];
  expect(await Promise.all(paths.map((path) => exportTo(folder, path)))).toMatchObject([{ status: 0 }, { status: 0 }]);
  const [read, trace] = [await readBack(folder), await openPath(paths)];
  expect(readdirSync(join(folder, 'slices'))).toEqual(['rank=0', 'rank=1']);
  expect(trace.totals).toMatchObject((await read(TOTALS))[0]);
  expect(await read('select min(start_ns) as ns from slices')).toEqual([{ ns: String(BASE_NS + 10_000n) }]);
  for (const sql of [
    ACROSS_RANKS,
    ...SQL_TABLE_NAMES.map(
      (table) => `select columns(lambda c: c not similar to '.*id|source|transfer_ns') from ${table} order by all`,
    ),
    `select k.rank, k.name, l.start_ns, key from slices k join slices l on l.source = k.source and l.id = k.launch_id
      join args a on a.source = l.source and slice_id = l.id order by all`,
  ])
    expect(await read(sql), sql).toEqual(await rowsOf(trace, sql));
  for (const [table, { rank: _, ...columns }] of Object.entries(SQL_TABLES)) {
    const described = await read(`describe select * exclude (rank) from ${table}`);
    expect(described.map((row) => [row.column_name, row.column_type])).toEqual(Object.entries(columns));
  }
});

test('inputs replace only themselves, and a bad one stops no other', async () => {
  const inputs = writeFolder({
    'a/trace.json': rankTrace(0),
    'b/trace.json': rankTrace(0, 1),
    'c/trace.json': rankTrace(),
    'd/trace.json': rankTrace(),
    'rank5/trace.json': rankTrace(),
    'rank6/trace.json': 'not a trace',
    'notes.txt': 'passed over',
  });
  const folder = tempPath();
  expect(await exportTo(folder, inputs)).toEqual({
    status: 1,
    stderr: expect.stringMatching(/^warpline: .*rank6.*\n$/),
  });
  const read = await readBack(folder);
  const expected = [
    { rank: -1, sources: 2, slices: 12 },
    { rank: 0, sources: 2, slices: 12 },
    { rank: 5, sources: 1, slices: 6 },
  ];
  expect(await read(SOURCES)).toEqual(expected);

  const [profiledAgain, alone] = ['a', 'rank5'].map((name) => join(inputs, name, 'trace.json'));
  writeFileSync(profiledAgain, rankTrace(0, 2));
  const copy = join(writeFolder({ 'trace.json': rankTrace(0, 1) }), 'trace.json');
  await Promise.all([exportTo(folder, profiledAgain, copy), exportTo(folder, alone, '--offset', '5=-10us')]);
  expect(await read(SOURCES)).toEqual(expected);
  expect(await read("select dur_ns from slices where rank = 0 and role = 'communication' order by 1")).toEqual([
    { dur_ns: 28_000 },
    { dur_ns: 29_000 },
  ]);
  expect(await read('select min(start_ns) as ns from slices where rank = 5')).toEqual([{ ns: String(BASE_NS) }]);
  expect(readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('partial'))).toEqual([]);
});

test('a file has one rank, whether it is given alone or in its job’s folder', async () => {
  const files = ['lora_rank16/job-rank0/out/t.json', 'lora_rank16/job-rank1/out/t.json', 'lora_rank16/t.json'];
  const [inputs, folder] = [writeFolder(Object.fromEntries(files.map((name) => [name, rankTrace()]))), tempPath()];
  await Promise.all(files.map((name) => exportTo(folder, join(inputs, name))));
  await exportTo(folder, inputs);
  expect(await (await readBack(folder))(SOURCES)).toEqual([-1, 0, 1].map((rank) => ({ rank, sources: 1, slices: 6 })));
});

test('one file of several ranks is split among them', async () => {
  const [merged, folder] = [tempPath('.json'), tempPath()];
  await exportTrace((await openPath([writeTemp(rankTrace(0)), writeTemp(rankTrace(1))])).loaded, merged);
  await exportTo(folder, merged);
  expect(await (await readBack(folder))(SOURCES)).toEqual([0, 1].map((rank) => ({ rank, sources: 1, slices: 6 })));
});

test('an offset that moves nothing is told, and is no failure, since another job may have its input', async () => {
  const inputs = writeFolder({ 'a.json': rankTrace(0), 'b.json': rankTrace(1) });
  const offsets = ['0=1us', 'b.json=1us', 'b.jsno=1us', '7=1us'].flatMap((offset) => ['--offset', offset]);
  expect(await exportTo(tempPath(), inputs, ...offsets)).toEqual({
    status: 0,
    stderr: 'note: no input was moved by the offset for "7", "b.jsno"\n',
  });
});

test('what needs all inputs at once is wrong usage', async () => {
  const refused = [['--align=start'], ['--from=1ms']].map((flags) => exportTo(tempPath(), writeTemp([]), ...flags));
  expect(await Promise.all(refused)).toMatchObject([{ status: 2 }, { status: 2 }]);
});

test('a data set in the input folder is written again, but an input is never replaced', async () => {
  const traces = writeFolder({ 'a.json': rankTrace(0) });
  const folder = join(traces, 'job');
  expect([await exportTo(folder, traces), await exportTo(folder, traces)]).toMatchObject([
    { status: 0 },
    { status: 0 },
  ]);

  const [name] = readdirSync(join(folder, 'slices/rank=0'));
  const inTheWay = join(folder, 'slices/rank=0', name);
  writeFileSync(inTheWay, rankTrace(1));
  const { status, stderr } = await exportTo(folder, traces);
  expect([status, stderr]).toEqual([1, expect.stringContaining(`cannot replace ${inTheWay}`)]);
  expect(readFileSync(inTheWay, 'utf8')).toBe(rankTrace(1));
});
