import { expect, test } from 'vitest';
import { rpdTables, writeDatabase } from '../../../../e2e/bench/formats/sqlite.mjs';
import { Role } from '../../../protocol/roles.ts';
import { deviceTotals, expectRoundTrip, PUBLIC, publicTest } from '../../testing/formats.ts';
import { argsOf, openPath, tempPath } from '../../testing/traces.ts';

publicTest('a real file of schema 2', async () => {
  const trace = await openPath(`${PUBLIC}rocm/rpd-matmul.rpd`);
  expect([deviceTotals(trace), trace.problems]).toEqual([[85, 183918056, 85], {}]);
  expect(argsOf(await trace.slice('Memcpy HtoD')).bytes).toBe('2000000000');
  expect([...trace.tracks.values()].map(({ name }) => name)).toContain('GPU 0 sclk');
  await expectRoundTrip(trace);
});

test.each([
  [2, 'rocpd_string'],
  [3, 'rocpd_ustring'],
])('schema %i has markers and args in %s', async (version, texts) => {
  const sql = `${rpdTables(version)}
    INSERT INTO rocpd_string VALUES (1, ''), (2, 'UserMarker'), (3, 'hipExtModuleLaunchKernel'), (4, 'KernelExecution'),
      (5, 'gemm'), (6, 'cudaMemcpy'), (7, 'Memcpy'), (8, 'FillBuffer'), (9, 'Barrier');
    INSERT INTO ${texts} VALUES (20, 'forward'), (21, 'flags=1');
    INSERT INTO rocpd_api (id, pid, tid, start, end, apiName_id, args_id) VALUES
      (1, 9, 9, 1, 50, 2, 20), (2, 9, 9, 2, 3, 3, 21), (3, 9, 9, 4, 5, 6, 21);
    INSERT INTO rocpd_op VALUES (1, 2, 0, 10, 20, 5, 4), (2, 2, 0, 20, 22, 1, 7), (3, 2, 0, 30, 31, 1, 8), (4, 2, 0, 40, 45, 1, 9);
    INSERT INTO rocpd_api_ops VALUES (1, 3, 2), (2, 2, 1);
    INSERT INTO rocpd_kernelapi VALUES (2, 1024, 1, 1, 256, 1, 1);
    INSERT INTO rocpd_copyapi VALUES (3, 64, 2);
    CREATE TABLE rocpd_counter AS SELECT 1 AS op_id, 5 AS name_id, 2.5 AS value`;
  const trace = await openPath(writeDatabase(tempPath(), sql));
  expect([deviceTotals(trace), trace.problems]).toEqual([[3, 13, 2], {}]);
  const kernel = await trace.slice('gemm');
  expect([kernel.launch.name, kernel.op.name]).toEqual(['hipExtModuleLaunchKernel', 'forward']);
  expect(argsOf(kernel)).toMatchObject({ grid: '[4, 1, 1]', block: '[256, 1, 1]', 'counter gemm': '2.5' });
  expect(argsOf(await trace.slice('hipExtModuleLaunchKernel')).args).toBe('flags=1');
  expect(argsOf(await trace.slice('Memcpy DtoH')).bytes).toBe('64');
  expect((await trace.slice('Barrier')).slice.role).toBe(Role.DeviceWait);
});
