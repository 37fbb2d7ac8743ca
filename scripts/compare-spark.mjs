// Runs each query of docs/sql.md on one Parquet export, in real Spark and in DuckDB, and compares the rows.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { DuckDBInstance } from '@duckdb/node-api';
import { installToolchains, toolchain } from './setup/toolchains.mjs';
import { ROOT, run, TaskError } from './shell.mjs';

/** The two engines add up doubles in different orders. */
const DIGITS = 12;

/** @param {unknown[][]} rows */
const normalized = (rows) =>
  rows.map((row) =>
    row.map((cell) => (typeof cell === 'number' && !Number.isInteger(cell) ? cell.toPrecision(DIGITS) : String(cell))),
  );

/**
 * @param {string} data
 * @param {string[]} queries
 * @returns {unknown[][][]}
 */
function inSpark(data, queries) {
  installToolchains(['spark']);
  const [prefix, file] = [toolchain('spark'), join(data, '.queries.json')];
  writeFileSync(file, JSON.stringify(queries));
  const env = { ...process.env, JAVA_HOME: join(prefix, 'lib/jvm'), SPARK_LOCAL_IP: '127.0.0.1' };
  execFileSync(join(prefix, 'bin/python'), [join(ROOT, 'scripts/spark-queries.py'), data, file], {
    cwd: data,
    env: { ...env, PATH: `${join(prefix, 'bin')}:${process.env.PATH}` },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  return JSON.parse(readFileSync(file, 'utf8'));
}

/** @param {string[]} paths Trace files or folders. */
export async function compareSpark(paths) {
  const data = mkdtempSync(join(tmpdir(), 'warpline-spark-'));
  try {
    run(process.execPath, ['dist/cli.cjs', 'export', ...paths, '--parquet', '-o', data]);
    const tables = readdirSync(data).filter((name) => !name.startsWith('.'));
    const manual = readFileSync(join(ROOT, 'docs/sql.md'), 'utf8');
    const queries = [
      ...Array.from(manual.matchAll(/^```sql\n((?:select|with)\s.*?)```/gms), ([, query = '']) => query),
      ...tables.map((table) => `select rank, count(*) from ${table} group by rank order by rank`),
    ];
    const duckdb = await (await DuckDBInstance.create()).connect();
    for (const table of tables) {
      const files = join(data, table, '*/*.parquet').replaceAll("'", "''");
      await duckdb.run(`create view ${table} as from read_parquet('${files}', hive_partitioning = true)`);
    }
    let differences = 0;
    for (const [at, rows] of inSpark(data, queries).entries()) {
      const query = queries[at] ?? '';
      const [ours, theirs] = [normalized((await duckdb.runAndReadAll(query)).getRows()), normalized(rows)];
      const isSame = isDeepStrictEqual(ours, theirs);
      console.log(`${isSame ? 'same' : 'DIFFERENT'}, ${ours.length} rows: ${query.replace(/\s+/g, ' ').slice(0, 90)}`);
      if (!isSame) console.log({ duckdb: ours.slice(0, 5), spark: theirs.slice(0, 5) });
      differences += Number(!isSame);
    }
    if (differences) throw new TaskError(`Spark and DuckDB differ on ${differences} of ${queries.length} queries.`);
  } finally {
    rmSync(data, { recursive: true, force: true });
  }
}
