import { expect, test } from 'vitest';
import { rocpdSql, rocpdTables, writeDatabase } from '../../../../e2e/bench/formats/sqlite.mjs';
import { Role } from '../../../protocol/roles.ts';
import { deviceTotals, expectRoundTrip } from '../../testing/formats.ts';
import { listed } from '../../testing/insights.ts';
import { argsOf, kernelsOf, openPath, tempPath } from '../../testing/traces.ts';

const openSql = (sql) => openPath(writeDatabase(tempPath(), sql));

const CATEGORIES = "(1, 'HIP_RUNTIME_API_EXT'), (2, 'MARKER_CORE_RANGE_API'), (3, 'MARKER_CORE_API'), (4, 'other')";

test.each([3, 4])('calls, markers, kernels, copies and counters of schema %i', async (version) => {
  // In schema 4, the timestamp of id N has the value N, and track 3 is the GPU's.
  const span = (track, start, end) => `${version === 3 ? '1, 1, 2, 0' : track}, ${start}, ${end}`;
  const times = Array.from({ length: 99 }, (_, time) => `(${time}, ${time})`);
  const ofVersion = {
    3: `INSERT INTO rocpd_string VALUES ${CATEGORIES}`,
    4: `INSERT INTO rocpd_info_category VALUES ${CATEGORIES}; INSERT INTO rocpd_timestamp VALUES ${times};
        INSERT INTO rocpd_track VALUES (3, 1, 1, NULL, 2, 0)`,
  };
  const trace = await openSql(`${rocpdTables(version, '')} ${ofVersion[version]};
    INSERT INTO rocpd_string VALUES (10, 'hipLaunchKernel'), (11, 'roctxThreadRangeA'), (12, 'hipMemcpy'),
      (13, 'MEMORY_COPY_DEVICE_TO_HOST'), (14, 'power [0]'), (15, 'roctxProcessRangeA');
    INSERT INTO rocpd_track (id, pid, tid, name_id) VALUES (1, 1, 1, 3), (2, 1, NULL, 14);
    INSERT INTO rocpd_event VALUES (1, 2, 1, 0, '{"message":"forward"}'), (2, 1, 2, 7, '{}'), (3, 1, 3, 7, '{}'),
      (4, 4, 2, 7, '{}'), (5, 4, 3, 7, '{}'), (6, 3, 4, 0, '{"message":"ready"}'), (7, 4, 0, 0, '{}'),
      (8, 2, 5, 0, '{"message":"prefetch"}');
    INSERT INTO rocpd_region VALUES (1, ${span(1, 1, 50)}, 11, 1), (2, ${span(1, 2, 4)}, 10, 2),
      (3, ${span(1, 5, 30)}, 12, 3), (4, ${span(1, 40, 70)}, 15, 8);
    INSERT INTO rocpd_arg VALUES (1, 3, 'sizeBytes', '64'), (2, 2, 'stream', '0x0'), (3, 3, 'kind', 'DeviceToHost');
    INSERT INTO rocpd_kernel_dispatch VALUES (1, ${span(3, 10, 20)}, 1, 4, 1000, 1, 1, 256, 1, 1);
    INSERT INTO rocpd_memory_copy VALUES (1, ${span(3, 21, 24)}, 13, 5, 2, 0, 64);
    INSERT INTO rocpd_sample VALUES (1, 1, 60, 6), (2, 2, 61, 7);
    INSERT INTO rocpd_info_pmc VALUES (1, 'SQ_WAVES'), (2, 'power');
    INSERT INTO rocpd_pmc_event VALUES (1, 4, 1, 3), (2, 7, 2, 350), (3, 4, 1, 5)`);

  expect([deviceTotals(trace), trace.problems]).toEqual([[2, 13, 2], {}]);
  expect(trace.names).toEqual(['Memcpy DtoH', 'forward', 'gemm', 'hipLaunchKernel', 'hipMemcpy', 'prefetch', 'ready']);
  const kernel = await trace.slice('gemm');
  expect([kernel.launch.name, kernel.op.name]).toEqual(['hipLaunchKernel', 'forward']);
  expect(await kernelsOf(trace)).toMatchObject([{ Grid: '4x1x1', Registers: 64, SQ_WAVES: 8 }]);
  expect(argsOf(await trace.slice('hipMemcpy'))).toMatchObject({ sizeBytes: '64', kind: 'DeviceToHost' });
  expect(argsOf(await trace.slice('Memcpy DtoH'))).toMatchObject({ bytes: '64', from: 'GPU 0', to: 'CPU 0' });
  expect((await trace.slice('ready')).slice.role).toBe(Role.Instant);
  expect(trace.overview.groups.map(({ detail, tracks }) => [detail, tracks.map(({ name }) => name)])).toEqual([
    ['pid 100', [expect.stringContaining('worker'), 'ROCTx ranges (async)', 'power [0]']],
    ['MI300X', ['Stream 0']],
  ]);
  expect(trace.loaded.trace.sources[0].rank).toBe(5);
  await expectRoundTrip(trace);
});

test('the runs of a merged file stay apart, though their ids are equal', async () => {
  const trace = await openSql(`${rocpdSql(2, '_a')} ${rocpdSql(3, '_b')} UPDATE rocpd_info_agent_b SET nid = 2`);
  expect([deviceTotals(trace), trace.problems]).toEqual([[5, 250, 5], {}]);
  expect(trace.overview.groups.map(({ name }) => name).sort()).toEqual(['GPU 0', 'GPU 1000', 'train', 'train']);
  expect(trace.loaded.trace.sources[0].rank).toBeUndefined();
});

test('a free takes its size and its device from its allocation, and a virtual range takes no memory', async () => {
  const trace = await openSql(`${rocpdSql(2, '')}
    INSERT INTO rocpd_memory_allocate VALUES (1, 1, 1, 2, 0, 5, 6, 'ALLOC', 'REAL', 4096, 700, 0),
      (2, 1, 1, 2, 0, 7, 8, 'ALLOC', 'VIRTUAL', 8192, 9000, 0), (3, 1, 1, NULL, 0, 30, 31, 'FREE', 'REAL', 4096, 0, 0)`);
  expect((await listed(trace, 'memory')).rows).toMatchObject([{ name: 'GPU 0', peakBytes: 700, endBytes: 0 }]);
});
