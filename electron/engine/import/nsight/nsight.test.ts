import { expect, test } from 'vitest';
import { NSIGHT_TABLES, nsightSql, writeDatabase } from '../../../../e2e/bench/formats/sqlite.mjs';
import { Role } from '../../../protocol/roles.ts';

import { deviceTotals, expectRoundTrip, PUBLIC, publicTest } from '../../testing/formats.ts';
import { assess, listed, profileFor } from '../../testing/insights.ts';

import { argsOf, openPath, tempPath } from '../../testing/traces.ts';

const openSql = (sql) => openPath(writeDatabase(tempPath(), sql));
const id = (pid, tid = 0) => (0x81n << 48n) + (BigInt(pid) << 24n) + BigInt(tid);
const places = ({ tracks }) => [...tracks.values()].map(({ group, name }) => `${group.name} (${group.detail}) ${name}`);
const WORK = 'start, end, deviceId, streamId, correlationId, globalPid';
const START = 'CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT 1779630014975716426 AS utcEpochNs;';

publicTest('a real export of two processes', async () => {
  const trace = await openPath(`${PUBLIC}nsys/nsys-h100-2gpu.sqlite`);
  expect([deviceTotals(trace), trace.problems]).toEqual([[4368, 1925700952, 2092], {}]);
  expect(trace.totals.events).toBe(27190);
  expect(places(trace)).toContain('GPU 1 () Stream 15 · waits');
  await expectRoundTrip(trace);
});

test('equal correlation ids of two processes stay apart, and a kernel leads to its op', async () => {
  const trace = await openSql(nsightSql(2));
  for (const [name, startNs] of [
    ['gemm_2', '110'],
    ['gemm_3', '210'],
  ]) {
    const { launch, op } = await trace.slice(name);
    expect([launch.name, trace.absolute(launch.startNs), op.name]).toEqual(['cudaLaunchKernel', startNs, 'aten::mm']);
  }
  expect(argsOf(await trace.slice('aten::mm'))).toEqual({ details: 'op_id = 1' });
});

test('every kind of device work is named and linked', async () => {
  const trace = await openSql(`${NSIGHT_TABLES}
    INSERT INTO StringIds VALUES (1, 'cuGraphLaunch');
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (1, 2, ${id(9, 9)}, 5, 1);
    CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (${WORK}, graphId);
    INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (10, 20, 0, 7, 5, ${id(9)}, 3);
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (${WORK}, copyKind, srcKind, dstKind, bytes);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES
      (20, 22, 0, 7, 5, ${id(9)}, 1, 1, 2, 64), (22, 24, 0, 7, NULL, ${id(9)}, 12, NULL, NULL, 4096);
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET (${WORK}, memKind);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET VALUES (30, 31, 0, 7, 5, ${id(9)}, 2);
    CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (${WORK}, eventId);
    INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES
      (40, 41, 0, 7, 6, ${id(9)}, 1), (42, 43, 0, 4294967295, 7, ${id(9)}, 4294967295);
    CREATE TABLE OPENGL_API AS SELECT 1 AS start`);
  expect(trace.names).toEqual([
    'CUDA graph 3',
    'Context Sync',
    'Memcpy DtoH (Unified)',
    'Memcpy HtoD (Pinned -> Device)',
    'Memset (Device)',
    'Stream Wait Event',
    'cuGraphLaunch',
  ]);
  expect([deviceTotals(trace), trace.problems]).toEqual([[4, 15, 3], {}]);
  expect(argsOf(await trace.slice('Memcpy HtoD (Pinned -> Device)')).bytes).toBe('64');
  expect([...trace.loaded.trace.sources[0].counts.values()]).toEqual([{ OPENGL_API: { rows: 1 } }]);
});

test('NVTX ranges, marks and names', async () => {
  const thread = id(9, 10);
  const trace = await openSql(`${NSIGHT_TABLES}
    INSERT INTO StringIds VALUES (1, 'ncclAllReduce');
    INSERT INTO NVTX_EVENTS VALUES
      (10, 20, 59, ${thread}, NULL, 1, 1, 2, 9007199254740993), (15, 40, 60, ${thread}, 'prefetch', NULL, 0, 0, NULL),
      (30, NULL, 34, ${thread}, 'ready', NULL, 0, 0, NULL), (35, NULL, 59, ${thread}, 'open', NULL, 0, 0, NULL),
      (1, NULL, 75, ${thread}, 'NCCL', NULL, 1, 0, NULL), (2, NULL, 33, ${thread}, 'ring', NULL, 1, 2, NULL),
      (3, NULL, 39, ${thread}, 'loader', NULL, 0, 0, NULL), (50, NULL, 76, ${thread}, NULL, NULL, 1, 0, NULL)`);
  expect([trace.names, trace.problems]).toEqual([['ncclAllReduce', 'open', 'prefetch', 'ready'], { unfinished: 1 }]);
  expect(argsOf(await trace.slice('ncclAllReduce'))).toEqual({
    domain: 'NCCL',
    category: 'ring',
    payload: '9007199254740993',
  });
  expect((await trace.slice('ready')).slice.role).toBe(Role.Instant);
  expect(places(trace)).toEqual([expect.stringContaining('loader'), expect.stringContaining('NVTX ranges')]);
  await expectRoundTrip(trace);
});

test('processes that each see one GPU get their own, and ones that share a GPU their own streams', async () => {
  const sql = (secondGpu) => `${NSIGHT_TABLES}
    INSERT INTO StringIds VALUES (1, 'k'), (2, 'main'), (3, 'cudaFree');
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (1, 2, ${id(8, 8)}, 1, 3);
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (${WORK}, demangledName) VALUES (5, 6, 0, 7, 1, ${id(8)}, 1), (5, 6, 0, 7, 1, ${id(9)}, 1);
    CREATE TABLE PROCESSES AS SELECT ${id(8)} AS globalPid, 'python' AS name;
    CREATE TABLE ThreadNames AS SELECT ${id(8, 8)} AS globalTid, 2 AS nameId;
    CREATE TABLE TARGET_INFO_GPU (id, name); INSERT INTO TARGET_INFO_GPU VALUES (2, 'H100'), (3, 'A100');
    CREATE TABLE TARGET_INFO_CUDA_DEVICE (pid, cudaId, gpuId);
    INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (8, 0, 2), (9, 0, ${secondGpu})`;
  const host = expect.stringMatching(/^python \(pid 8\) main/);
  expect(places(await openSql(sql(3)))).toEqual([host, 'GPU 2 (H100) Stream 7', 'GPU 3 (A100) Stream 7']);
  expect(places(await openSql(sql(2)))).toEqual([host, 'GPU 0 (H100) Stream 7', 'GPU 0 (H100) Stream 7 of process 9']);
});

test('times count from the start of the session, unless they are normalized', async () => {
  const startOf = (trace) => trace.absolute(trace.overview.bounds.startNs);
  expect(startOf(await openSql(START + nsightSql(1)))).toBe('1779630014975716526');
  const normalized = await openSql(`${START} ${NSIGHT_TABLES}
    CREATE TABLE META_DATA_EXPORT AS SELECT 'EXPORT_PARAM_TIME_NORMALIZE' AS name, 'true' AS value;
    INSERT INTO NVTX_EVENTS (start, end, text) VALUES (1779630014975716527, 1779630014975716529, 'a')`);
  expect(startOf(normalized)).toBe('1779630014975716527');
});

test.each([
  ['MPI_RANKS AS SELECT 4 AS rank', 1, 4],
  [`META_DATA_CAPTURE AS SELECT 'PROCESS_0:ENVIRONMENT_VARIABLE' AS name, 'RANK="3"' AS value`, 1, 3],
  [`TARGET_INFO_SYSTEM_ENV AS SELECT 'DeviceEnvironment' AS name, 'LOCAL_RANK=1;SLURM_PROCID=9' AS value`, 1, 9],
  [`TARGET_INFO_SYSTEM_ENV AS SELECT 'DeviceEnvironment' AS name, 'RANK=1' AS value`, 2, undefined],
])('the rank, with %s and %i processes', async (table, processes, rank) => {
  const { loaded } = await openSql(`${nsightSql(processes)} CREATE TABLE ${table}`);
  expect(loaded.trace.sources[0].rank).toBe(rank);
});

test('of the diagnostics, only those that tell of lost events are a problem', async () => {
  const told = async (text) => {
    const trace = await openSql(
      `${nsightSql(8)} CREATE TABLE DIAGNOSTIC_EVENT AS SELECT 2 AS severity, '${text}' AS text;`,
    );
    const { warnings, findings } = await trace.queries.assess(trace.overview.bounds);
    return [trace.problems['reported-loss'], warnings.length, findings.some(({ kind }) => kind === 'waiting-for-host')];
  };
  expect(await told('No NVTX events collected. Does the process use NVTX?')).toEqual([undefined, 0, true]);
  expect(await told('Not all OpenGL events might have been collected.')).toEqual([undefined, 0, true]);
  expect(await told('12 NVTX annotations were discarded because of their size.')).toEqual([1, 1, true]);
  expect(await told('CUPTI dropped 40 records. Some CUPTI events might be missing.')).toEqual([1, 1, false]);
});

test('a loss survives an export, and only a loss of device work keeps a comparison from a verdict', async () => {
  for (const [text, isOfDevice] of [
    ['Not all NVTX events might have been collected.', false],
    ['CUPTI dropped 40 records.', true],
  ]) {
    const trace = await openSql(`${nsightSql(8)} CREATE TABLE DIAGNOSTIC_EVENT AS SELECT '${text}' AS text;`);
    const exported = await expectRoundTrip(trace);
    expect(await assess(exported)).toEqual(await assess(trace));
    const { doubts, warnings } = await exported.queries.compare(await profileFor(trace), 'before');
    expect([doubts.length, warnings.length]).toEqual(isOfDevice ? [2, 0] : [0, 2]);
  }
});

test('allocations give a peak for each device, and the call that made each', async () => {
  const trace = await openSql(`${NSIGHT_TABLES}
    INSERT INTO StringIds VALUES (1, 'cudaMalloc');
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (1, 9, ${id(9, 9)}, 5, 1);
    CREATE TABLE CUDA_GPU_MEMORY_USAGE_EVENTS
      (start, globalPid, deviceId, address, bytes, memKind, memoryOperationType, correlationId);
    INSERT INTO CUDA_GPU_MEMORY_USAGE_EVENTS VALUES
      (5, ${id(9)}, 0, 4096, 700, 2, 0, 5), (20, ${id(9)}, 0, 8192, 50, 1, 0, 6), (30, ${id(9)}, 0, 4096, 700, 2, 1, 7)`);
  expect((await listed(trace, 'memory')).rows).toMatchObject([
    { name: 'GPU 0', peakBytes: 700, endBytes: 0, atPeak: [{ bytes: 700, op: 'cudaMalloc', lifetimeNs: 25 }] },
    { name: 'CPU', peakBytes: 50, endBytes: 50 },
  ]);
});

test('samples, switches, metrics, names of streams and the events behind syncs are read', async () => {
  const [thread, process] = [id(101, 7), '((1 << 48) + (101 << 24))'];
  const table = (name, columns, rows) => `CREATE TABLE ${name} (${columns}); INSERT INTO ${name} VALUES ${rows};`;
  const trace =
    await openSql(`${nsightSql(1)} INSERT INTO StringIds VALUES (90, 'main'), (91, 'decode'), (92, '/app'), (93, '[Broken backtraces]');
    ${table('COMPOSITE_EVENTS', 'id, start, globalTid, cpuCycles', `(1, 1000, ${thread}, 1), (2, 1500, ${thread}, 0), (3, 2000, ${thread}, 1)`)}
    ${table('SAMPLING_CALLCHAINS', 'id, symbol, module, stackDepth', '(1, 91, 92, 0), (1, 90, 92, 1), (1, 93, 93, 2), (2, 90, 92, 0), (3, 90, 92, 0)')}
    ${table('SCHED_EVENTS', 'start, isSchedIn, globalTid, threadState', `(900, 1, ${thread}, 0), (2100, 0, ${thread}, 0), (2500, 1, ${thread}, 0)`)}
    ${table('TARGET_INFO_GPU_METRICS', 'typeId, metricId, metricName', "(257, 3, 'SMs Active')")}
    ${table('GPU_METRICS', 'timestamp, typeId, metricId, value', '(100, 257, 3, 80)')}
    ${table('TARGET_INFO_NVTX_CUDA_STREAM', 'processId, streamId, name', "(101, 7, 'compute')")}
    ${table('CUPTI_ACTIVITY_KIND_CUDA_EVENT', 'globalPid, streamId, correlationId, eventSyncId', `(5, 1, 1, 66), (${process}, 7, 44, 66)`)}
    ${table('CUPTI_ACTIVITY_KIND_SYNCHRONIZATION', `${WORK}, eventId, eventSyncId`, `(200, 210, 1, 8, 45, ${process}, 3, 66)`)}`);
  const { rows } = await listed(trace, 'functions');
  expect(rows.map((row) => [row.name, row.cpuNs])).toEqual([
    ['main', 2000],
    ['decode', 1000],
  ]);
  expect(places(trace).join()).toMatch(/(?=.*Stream 7 \(compute\))(?=.*Metrics of GPU 1 \(.*\) SMs Active)/);
  expect(argsOf(await trace.slice('Stream Wait Event'))).toMatchObject({
    wait_on_stream: '7',
    wait_on_cuda_event_record_corr_id: '44',
  });
  expect((await trace.slice('Off the CPU')).slice.durNs).toBe(400);
  await expectRoundTrip(trace);
});
