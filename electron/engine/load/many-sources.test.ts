import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { alignSources } from '../analysis/ranks/align-sources.ts';
import { exportTrace } from '../export/export-trace.ts';
import { anyEvents, check } from '../testing/arbitrary.ts';
import { deviceTotals, expectRoundTrip, PUBLIC, publicTest, writeFolder } from '../testing/formats.ts';
import { argsOf, call, event, examine, kernel, op, open, openPath, tempPath, X } from '../testing/traces.ts';

const RECORDING = readFileSync('electron/engine/import/warp/fixtures/v2.warp');

/** Every rank has the same pids and ids. */
const rank = (name, at = 0, more = []) => [
  op(`op ${name}`, at + 10, 10),
  call(`launch ${name}`, at + 11, 2, 7),
  kernel(`kernel ${name}`, at + 15, 5, 7),
  event('s', 'f', at + 11, { cat: 'c', id: 1 }),
  event('f', 'f', at + 15, { cat: 'c', id: 1, bp: 'e', pid: 0, tid: 7 }),
  ...more,
];
const allReduce = (ts, dur, args) => kernel('ncclAllReduce', ts, dur, undefined, { tid: 9, args });

const groupNames = ({ overview }) => overview.groups.map(({ name }) => name);
const offsets = ({ overview }) =>
  overview.sources.map(({ alignment: { method, offsetNs, matched } }) => [method, offsetNs, matched]);
const startOf = async (trace, name) => trace.absolute((await trace.slice(name)).slice.startNs);

test('a folder opens by rank and in natural order, and equal ids stay apart, in its export too', async () => {
  const trace = await openPath(
    writeFolder({
      'rank10.json': rank('10'),
      'rank2.json.gz': gzipSync(JSON.stringify(rank('2'))),
      'deep/z.json': { distributedInfo: { rank: 0 }, traceEvents: rank('0') },
      'other 10.json': rank('b'),
      'other 9.json': rank('a'),
    }),
  );
  const titles = ['Rank 0', 'Rank 2', 'Rank 10', 'other 9.json', 'other 10.json'];
  for (const one of [trace, await expectRoundTrip(trace)]) {
    expect([groupNames(one), one.problems]).toEqual([
      titles.flatMap((title) => [`${title} · Process 1`, `${title} · Device 0`]),
      {},
    ]);
    for (const name of ['0', '2', '10', 'a', 'b']) {
      const details = await one.slice(`kernel ${name}`);
      expect([details.launch.name, details.op.name, details.flowsIn.total]).toEqual([
        `launch ${name}`,
        `op ${name}`,
        0,
      ]);
      expect(argsOf(details)[one === trace ? 'correlation' : 'original correlation']).toBe('7');
    }
  }
});

test('one bad file does not stop the rest, and what is no trace is only listed', async () => {
  const folder = writeFolder({
    'a.json': rank('a'),
    'b.json': '{"traceEvents":[{"ph":"X","na',
    'notes.txt': 'hello',
    '.hidden': 'x',
  });
  symlinkSync(folder, join(folder, 'loop'));
  const trace = await openPath(folder);
  expect([deviceTotals(trace), trace.problems, groupNames(trace)]).toEqual([
    [1, 5000, 1],
    { 'unreadable-file': 1 },
    ['Process 1', 'Device 0'],
  ]);
  expect(trace.overview.skipped.map(({ name, isFailure }) => [name, isFailure])).toEqual([
    ['b.json', true],
    ['notes.txt', false],
  ]);
  expect(trace.overview.problems[0].first).toEqual({
    file: 'b.json',
    excerpt: 'the file ends before its first whole event',
  });
  await expectRoundTrip(trace);

  const named = await openPath(['a.json', 'a.json', 'notes.txt', 'missing'].map((name) => join(folder, name)));
  expect([named.totals.slices, named.problems]).toEqual([3, { 'unreadable-file': 2 }]);
  await expect(openPath(writeFolder({ 'notes.txt': 'hello' }))).rejects.toThrow(
    'no trace could be read; notes.txt: not a trace',
  );
  await expect(openPath(writeFolder({}))).rejects.toThrow('there is no file in it');
});

test('no rank is lost or counted twice without a word', async () => {
  const work = Array.from({ length: 8 }, (_, index) => kernel('k', 10 * index + 1, 5, index));
  const trace = await openPath(
    writeFolder({
      'lora_rank16_rank0.json': work,
      'lora_rank16_rank0.json.gz': gzipSync(JSON.stringify(work)),
      'lora_rank16_rank1.json': Buffer.alloc(512),
      'lora_rank16_rank2.json': Buffer.from('\ufeff[]', 'utf16le'),
      'copy.json': work,
    }),
  );
  expect([trace.totals.deviceOps, trace.problems]).toEqual([16, { 'unreadable-file': 2, 'repeated-file': 1 }]);
  expect(trace.overview.sources.map((source) => source.rank)).toEqual([0, undefined]);
  expect(trace.overview.skipped.at(-1).reason).toContain('UTF-16');
});

test('any files together have the totals of each alone, and so has their export', () =>
  check(
    fc.asyncProperty(fc.array(anyEvents, { minLength: 2, maxLength: 3 }), async (files) => {
      const withOne = files.map((events) => [...events, X('last', 500, 1)]);
      const alone = await Promise.all(withOne.map((events) => open(events)));
      const together = await openPath(writeFolder({ ...withOne }), { chunkBytes: 300, batchEvents: 5 });
      for (const key of ['slices', 'duplicates', 'deviceOps', 'deviceTimeNs', 'linkedDeviceOps', 'counterSamples'])
        expect(together.totals[key], key).toBe(alone.reduce((sum, { totals }) => sum + totals[key], 0));
      await expectRoundTrip(together);
    }),
    25,
  ));

test('args are searched, and a selection is exported, in every file', async () => {
  const trace = await openPath(
    writeFolder({ a: rank('a'), b: rank('b', 100, [X('x', 1, 1, { args: { shape: 'wide' } })]) }),
  );
  for (const [text, count] of [
    ['correlation: 7', 4],
    ['wide', 1],
  ]) {
    await trace.queries.search({ text, isRegex: false, inArgs: true });
    expect(trace.statuses.at(-1).count).toBe(count);
  }
  const path = tempPath('.json');
  const { startNs } = trace.overview.bounds;
  await exportTrace(trace.loaded, path, { selection: { startNs: startNs + 18_500, endNs: startNs + 110_000 } });
  expect((await openPath(path)).names).toEqual(['kernel a', 'op a', 'op b']);
});

test('two recordings keep their memory objects and code apart', async () => {
  const trace = await openPath(writeFolder({ 'a.warp': RECORDING, 'b.warp': RECORDING }));
  expect([deviceTotals(trace), trace.problems]).toEqual([[30, 2 * 66169, 30], {}]);
  for (const one of [trace, await expectRoundTrip(trace)]) {
    const { id, rowCount } = await one.queries.openTable({ kind: 'memory' }, { column: 0, descending: false });
    const rows = one.queries.tableRows(id, 0, rowCount, 'full');
    expect(rows.filter(({ cells }) => cells[0].endsWith('Buffer 2')).map(({ cells }) => [cells[0], cells[3]])).toEqual([
      ['a.warp · Buffer 2', 'blend ×2'],
      ['b.warp · Buffer 2', 'blend ×2'],
    ]);
  }
});

describe('alignment', () => {
  test('by their own clocks is exact, whatever their base times', async () => {
    const trace = await openPath(
      writeFolder({
        a: '[{"ph":"X","name":"a","ts":1700000000000000.001,"dur":1},{"ph":"X","name":"untimed","ts":0,"dur":1}]',
        b: '{"traceEvents":[{"ph":"X","name":"b","ts":5.002,"dur":1}],"baseTimeNanoseconds":1700000100000000001}',
      }),
    );
    for (const one of [trace, await expectRoundTrip(trace)])
      expect([await startOf(one, 'a'), await startOf(one, 'b'), one.problems]).toEqual([
        '1700000000000000001',
        '1700000100000005003',
        expect.objectContaining({ untimed: 1 }),
      ]);
  });

  test('puts the starts together where the clocks cannot be the same, and says so', async () => {
    const trace = await openPath(writeFolder({ a: [X('a', 1700000000000000, 1)], b: [X('b', 5, 1)] }));
    expect([await startOf(trace, 'b'), offsets(trace)[1]]).toEqual([
      '1700000000000000000',
      ['start', '1699999999999995000', undefined],
    ]);
  });

  test('by collectives matches by overlap and never by number, and can be undone', async () => {
    const folder = writeFolder({
      rank0: rank('a', 0, [allReduce(100, 50), allReduce(200, 50), allReduce(300, 50), allReduce(400, 50)]),
      rank1: rank('b', 0, [allReduce(230, 27), allReduce(310, 47), allReduce(390, 90)]),
      rank2: rank('c'),
    });
    const trace = await openPath(folder, { alignment: { method: 'collectives', offsets: {} } });
    expect(offsets(trace)).toEqual([
      ['clock', '0', undefined],
      ['collectives', '-7000', 3],
      ['clock', '0', 0],
    ]);
    expect(await startOf(await expectRoundTrip(trace), 'kernel b')).toBe('8000');
    await alignSources(trace.loaded, { method: 'clock', offsets: { 0: '5', rank2: '-1000' } });
    const again = await examine(trace.loaded);
    expect(await Promise.all(['a', 'b', 'c'].map((name) => startOf(again, `kernel ${name}`)))).toEqual([
      '15005',
      '15000',
      '14000',
    ]);
    expect(again.problems).toEqual({});
  });

  test('by collectives follows sequence numbers across any skew', async () => {
    const numbered = (ts, Seq) => allReduce(ts, 10, { 'Process Group Name': '0', Seq });
    const folder = writeFolder({ a: [numbered(100, 1), numbered(200, 2)], b: [numbered(100, 2), numbered(200, 3)] });
    expect(offsets(await openPath(folder, { alignment: { method: 'collectives', offsets: {} } }))[1]).toEqual([
      'collectives',
      '100000',
      1,
    ]);
  });

  test('by starts is offered for files that are far apart', async () => {
    const folder = writeFolder({ a: rank('a'), b: rank('b', 1e6) });
    expect((await openPath(folder)).problems).toEqual({ 'far-apart': 1 });
    const trace = await openPath(folder, { alignment: { method: 'start', offsets: {} } });
    expect([offsets(trace)[1], trace.problems]).toEqual([['start', '-1000000000', undefined], {}]);
  });

  test('passes over the offset of a file that could not be read, or has gone since', async () => {
    const folder = writeFolder({ rank0: rank('a'), rank1: '[{"ph' });
    for (const alignment of [{ offsets: { 1: '5' } }, { offsets: { gone: '5' }, isRepeat: true }])
      expect((await openPath(folder, { alignment: { method: 'clock', ...alignment } })).totals.slices).toBe(3);
  });

  test.each([
    [{ 7: '1' }, '"7", which is no file'],
    [{ b: '9000000000000000' }, 'over 26 days'],
  ])('refuses the offsets %j', (typed, cause) =>
    expect(
      openPath(writeFolder({ a: rank('a'), b: rank('b') }), { alignment: { method: 'clock', offsets: typed } }),
    ).rejects.toThrow(cause),
  );
});

publicTest('the two real ranks open together, and five of their collectives match', async () => {
  const trace = await openPath(join(PUBLIC, 'kineto-cuda/hta-2rank-sampled'), {
    alignment: { method: 'collectives', offsets: {} },
  });
  expect([deviceTotals(trace), offsets(trace)[1][2]]).toEqual([[2358, 1275374000, 2358], 5]);
  await expectRoundTrip(trace);
});

publicTest('the real ranks find each other across a skew of many collectives', async () => {
  const read = (name) => JSON.parse(gunzipSync(readFileSync(join(PUBLIC, 'kineto-cuda/hta-2rank-sampled', name))));
  const [first, second] = ['rank-0.json.gz', 'rank-1.json.gz'].map(read);
  for (const skew of [3000, 50_000, 150_000, 600_000, -5e6]) {
    const traceEvents = second.traceEvents.map((one) => ({ ...one, ts: one.ts + skew }));
    const trace = await openPath(writeFolder({ first, second: { ...second, traceEvents } }), {
      alignment: { method: 'collectives', offsets: {} },
    });
    expect(Math.abs(Number(offsets(trace)[1][1]) / 1000 + skew), String(skew)).toBeLessThan(100);
  }
});
