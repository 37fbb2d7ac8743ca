import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pickle, writeSnapshot } from '../../../../e2e/bench/snapshot.mjs';
import { TraceError } from '../../model/trace-error.ts';
import { check } from '../../testing/arbitrary.ts';
import { expectRoundTrip, expectSurvivesDamage } from '../../testing/formats.ts';
import { listed } from '../../testing/insights.ts';
import { open, openPath, tempPath, writeTemp } from '../../testing/traces.ts';

const frames = [
  { filename: 'Operators.cpp', line: 0, name: 'at::_ops::mm::call(at::Tensor const&)' },
  { filename: '/env/site-packages/torch/nn/modules/linear.py', line: 125, name: 'forward' },
  { filename: '/src/größe.py', line: 12, name: 'train' },
];
const entry = (action, addr, size, us, more) => ({ action, addr, size, time_us: 1.7e15 + us, frames, ...more });
const block = (state, size) => ({ state, size, frames: [] });

const SNAPSHOT = pickle({
  segments: [
    {
      device: 0,
      address: 1000,
      total_size: 1000,
      blocks: [block('active_allocated', 100), block('inactive', 700), block('active_allocated', 200)],
    },
  ],
  device_traces: [
    [
      entry('alloc', 1100, 700, 1),
      entry('alloc', 1800, 200, 2),
      entry('free_requested', 1100, 700, 3),
      entry('free_completed', 1100, 700, 4),
      entry('oom', 0, 900, 5, { device_free: 64 }),
    ],
  ],
});

test('a snapshot gives its peak, its stacks, its failure and its fragmentation', async () => {
  const trace = await open(SNAPSHOT);
  const { rows, sentences } = await listed(trace, 'memory');
  expect(rows).toMatchObject([{ name: 'GPU 0', peakBytes: 1000, reservedBytes: 1000, endBytes: 300 }]);
  expect(rows[0].atPeak).toMatchObject([
    { bytes: 700, op: 'aten::mm', source: 'train (größe.py:12)', lifetimeNs: 2000 },
    { bytes: 200 },
    { bytes: 100, op: '(before the capture)' },
  ]);
  expect((await listed(trace, 'outOfMemory')).rows).toMatchObject([{ bytes: 900, deviceFreeBytes: 64 }]);
  expect(sentences[1]).toContain('Fragmentation is 70%');
  expect((await listed(await expectRoundTrip(trace), 'memory')).rows).toEqual(rows);
});

test('a history that spans several reads', async () => {
  const path = tempPath();
  writeSnapshot(path, 9 << 20);
  const [{ alive, atPeak }] = (await listed(await openPath(path), 'memory')).rows;
  expect([alive, atPeak[0].bytes, atPeak[0].stack.split('\n').length]).toEqual([501, 512 * 999, 60]);
});

test.each([
  ['GLOBAL', (path) => `cos\nsystem\n(X${String.fromCharCode(6 + path.length)}\0\0\0touch ${path}tR`],
  ['STACK_GLOBAL', (path) => `\x8c\x02os\x8c\x05mkdir\x93\x8c${String.fromCharCode(path.length)}${path}\x85R`],
])('a pickle that calls a function through %s is refused, and nothing runs', async (_, callOf) => {
  const path = tempPath();
  const bytes = Buffer.from(`\x80\x04}\x8c\x08segments${callOf(path)}s.`, 'latin1');
  await expect(open(bytes)).rejects.toThrow('nothing of it was run');
  expect(existsSync(path)).toBe(false);
});

test.each([
  ['another pickle', pickle({ weights: [1] }), 'no memory snapshot'],
  ['a cut one', SNAPSHOT.subarray(0, -20), 'cut off'],
  ['a huge value', Buffer.from('\x80\x04}\x8c\x08segmentsX\xff\xff\xff\x7f', 'latin1'), 'the limit'],
  ['endless nesting', Buffer.from(`\x80\x04}\x8c\x08segments${']'.repeat(2 ** 21)}.`, 'latin1'), 'nest without end'],
])('%s is refused with its cause', async (_, bytes, cause) => {
  await expect(open(bytes)).rejects.toThrow(cause);
});

test('damage gives a trace or a clear error', () => expectSurvivesDamage(SNAPSHOT, writeTemp, 150));

test('any opcodes give a trace or a clear error, even with lists that hold themselves', () => {
  const keys = ['segments', 'device_traces', 'blocks', 'frames', 'action', 'alloc', 'size', 'addr', 'filename', 'name'];
  const words = keys.map((key) => `\x8c${String.fromCharCode(key.length)}${key}`);
  const piece = fc.constantFrom(
    ...'(]}aesut0\x94\x85N',
    'h\0',
    'h\x01',
    'h\x02',
    'K\x07',
    'J\xfe\xff\xff\xff',
    ...words,
  );
  const property = fc.asyncProperty(fc.array(piece, { maxLength: 12 }), fc.nat(SNAPSHOT.length), async (pieces, at) => {
    const added = Buffer.from(pieces.join(''), 'latin1');
    const trace = await open(Buffer.concat([SNAPSHOT.subarray(0, at), added, SNAPSHOT.subarray(at)])).catch((error) => {
      expect(error).toBeInstanceOf(TraceError);
    });
    if (trace) await listed(trace, 'memory');
  });
  return check(property, 400);
});
