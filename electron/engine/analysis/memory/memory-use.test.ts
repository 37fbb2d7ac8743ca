import { expect, test } from 'vitest';
import { PUBLIC, publicTest } from '../../testing/formats.ts';
import { listed } from '../../testing/insights.ts';
import { frame, step } from '../../testing/pytorch.ts';
import { rowsOf } from '../../testing/sql.ts';
import { event, op, open, openPath } from '../../testing/traces.ts';

const GPU = { 'Device Type': 1, 'Device Id': 0 };
const change = (ts, Addr, Bytes, total, name = '[memory]') =>
  event('i', name, ts, { s: 't', args: { ...GPU, Addr, Bytes, 'Total Allocated': total, 'Total Reserved': 5000 } });

const EVENTS = [
  frame('train.py(3): forward', 1, 50),
  op('aten::mm', 5, 10),
  op('aten::empty', 6, 3),
  change(7, 16, 300, 1300),
  change(20, 32, 200, 1500),
  change(30, 16, -300, 1200),
  change(40, 64, -400, 800),
];

test('the peak lists what is alive, with its op and line, and what is older than the capture', async () => {
  const trace = await open(EVENTS);
  expect((await listed(trace, 'memory')).rows).toMatchObject([
    {
      name: 'GPU 0',
      peakBytes: 1500,
      reservedBytes: 5000,
      endBytes: 800,
      earlierBytes: 1000,
      atPeak: [
        { bytes: 400, op: '(before the capture)' },
        { bytes: 300, op: 'aten::mm', source: 'forward (train.py:3)', lifetimeNs: 23_000 },
        { bytes: 200, lifetimeNs: undefined },
      ],
    },
  ]);
  expect(await rowsOf(trace, 'select bytes, freed_ns - allocated_ns as ns from allocations')).toEqual([
    { bytes: 300, ns: 23_000 },
    { bytes: 200, ns: null },
  ]);
});

test('a moment has what is alive then', async () => {
  const trace = await open(EVENTS);
  const timeNs = trace.overview.bounds.startNs + 44_000;
  expect((await listed(trace, 'memoryAtPeak', { startNs: timeNs, endNs: timeNs })).rows).toMatchObject([
    { bytes: 200 },
  ]);
});

test.each([
  [100, ['GPU 0 grows in each of 4 steps after the first, by 100 B on average.']],
  [0, []],
])('steps that each keep %i bytes', async (kept, sentences) => {
  const events = [0, 1, 2, 3, 4].flatMap((at) => [
    step(at, 1 + 10 * at, 9),
    change(2 + 10 * at, at + 1, 500, kept * at + 500),
    change(3 + 10 * at, at + 1, kept - 500, kept * (at + 1)),
  ]);
  expect((await listed(await open(events), 'memory')).sentences).toEqual(sentences);
});

test('a failure with enough reserved is told as fragmentation', async () => {
  const { sentences } = await listed(await open([...EVENTS, change(45, 0, 2000, 800, '[OutOfMemory]')]), 'memory');
  expect(sentences).toEqual([expect.stringMatching(/forward \(train.py:3\) asks for 2 kB.*fragmented/)]);
});

publicTest('without addresses, frees still count, and nothing is said to be alive', async () => {
  const trace = await openPath(`${PUBLIC}kineto-cuda/tbplugin-resnet50-2021.pt.trace.json.gz`);
  const { rows, sentences } = await listed(trace, 'memory');
  expect(rows[0]).toMatchObject({ name: 'GPU 0', peakBytes: 2_791_505_408, atPeak: [] });
  expect(sentences).toEqual([expect.stringContaining('no addresses')]);
});
