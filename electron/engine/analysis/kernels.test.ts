import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { exportTrace } from '../export/export-trace.ts';
import { kernel, open, tempPath } from '../testing/traces.ts';

const CUDA = {
  grid: [8, 2, 1],
  block: [128, 1, 1],
  'registers per thread': 32,
  'shared memory': 512,
  'est. achieved occupancy %': 63,
};

const EVENTS = [
  kernel('=late<a, b>', 30, 5, 1, {
    args: { counters: 'cycles,task-clock', 'counter task-clock': 0, 'not profiled': 'why' },
  }),
  kernel('early', 10, 1.5, 2, { args: CUDA }),
  kernel('copy', 20, 1, 3, { cat: 'gpu_memcpy' }),
];

test('the CSV has kernels in time order, PyTorch’s figures, and nothing where nothing is known', async () => {
  const trace = await open(EVENTS);
  const path = tempPath('.csv');
  await exportTrace(trace.loaded, path);
  expect(readFileSync(path, 'utf8').split('\r\n')).toEqual([
    'Name,Track,Start (ns),Duration (ns),Global size,Local size,Grid,Block,Local memory (bytes),Shared memory (bytes),Private memory (bytes),' +
      'Registers,Scalar registers,Occupancy (%),Limited by,cycles,task-clock,Not profiled',
    'early,Device 0 › Stream 7,0,1500,,,8x2x1,128x1x1,,512,,32,,63,,,,',
    `"'=late<a, b>",Device 0 › Stream 7,20000,5000,,,,,,,,,,,,,0,why`,
    '',
  ]);
  expect((await trace.slice('early')).occupancy).toEqual({ percent: 63, limits: [], isReported: true });
});

test.each([true, false])('what is not known comes last (descending: %s)', async (descending) => {
  const { queries, overview } = await open(EVENTS);
  const { id, columns } = await queries.openTable(
    { kind: 'kernels', selection: overview.bounds },
    { column: 16, descending },
  );
  expect(queries.tableRows(id, 0, 2, 'full').map(({ cells }) => cells[16])).toEqual([0, Number.NaN]);
  expect(columns.slice(15, 17).map(({ isEmpty }) => isEmpty)).toEqual([true, false]);
});
