import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ascendSql, writeDatabase } from '../../../../e2e/bench/formats/sqlite.mjs';
import { deviceTotals, expectRoundTrip, expectSurvivesDamage, PUBLIC, publicTest } from '../../testing/formats.ts';
import { assess } from '../../testing/insights.ts';
import { openPath, tempPath, writeTemp } from '../../testing/traces.ts';

test('a task leads to its call and its op, also by the connection 0', async () => {
  const path = writeDatabase(tempPath(), ascendSql(2));
  const trace = await openPath(path);
  const { launch, op, slice } = await trace.slice('MatMulV2');
  expect([launch.name, op.name, trace.absolute(slice.startNs), deviceTotals(trace)]).toEqual([
    'Node@launch',
    'aten::mm',
    '1736410576000000140',
    [2, 100, 2],
  ]);
  await expectRoundTrip(trace);
  await expectSurvivesDamage(readFileSync(path), writeTemp);
});

publicTest('a real database has its rank, its step, and the waits behind its host queue', async () => {
  const trace = await openPath(`${PUBLIC}ascend-db/msinsight-level1-rank1.db`);
  const { devices, findings } = await assess(trace);
  expect([devices, await trace.queries.steps()]).toMatchObject([
    [{ name: 'NPU 1', rank: 1, model: 'Ascend910B' }],
    [{ title: 'ProfilerStep#50' }],
  ]);
  // A gain from sending less would be false, since the time is a wait.
  expect(findings.slice(0, 2)).toMatchObject([
    { text: expect.stringContaining('for rank 6'), gainPercent: undefined },
    { text: expect.stringContaining('DistributedDataParallel') },
  ]);
});
