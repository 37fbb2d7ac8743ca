import { readFileSync } from 'node:fs';
import { call, event, kernel, op, X } from './traces.ts';

export const MANUAL = readFileSync('docs/sql.md', 'utf8');

const QUERIES = [...MANUAL.matchAll(/```sql\n(.*?)```/gs)].map(([, sql]) => sql);

export const [TOTALS] = QUERIES;
export const [ACROSS_RANKS, PARQUET_VIEW] = QUERIES.slice(-2);

/** Odd and above 2^53, so that a double would round every time. */
export const BASE_NS = 1_700_000_000_000_000_001n;

/** Its collective starts `lateUs` late, and ends with every other rank's. */
export function rankTrace(rank, lateUs = 0) {
  const traceEvents = [
    op('aten::mm', 10, 20, { args: { dims: [8, 4] } }),
    call('cudaLaunchKernel', 12, 5, 1),
    kernel('gemm', 30.001, 2.002, 1),
    call('cudaDeviceSynchronize', 31, 9, 9),
    X('Memcpy HtoD', 40, 4, { cat: 'gpu_memcpy', pid: 0, tid: 7, args: { bytes: 4000 } }),
    kernel('ncclKernel_AllReduce', 50 + lateUs, 30 - lateUs, 2),
    event('i', 'mark', 15),
    event('C', 'memory', 20, { args: { used: 1.5 } }),
  ];
  const text = JSON.stringify({ distributedInfo: rank === undefined ? undefined : { rank }, traceEvents });
  return `{"baseTimeNanoseconds":${BASE_NS},${text.slice(1)}`;
}

export async function rowsOf({ queries }, sql) {
  const { columns, rows } = structuredClone(await queries.sql(sql));
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, at) => [name, row[at]])));
}
