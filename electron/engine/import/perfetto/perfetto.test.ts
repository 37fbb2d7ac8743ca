import { deflateSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { deflated, Fixed, traceOf } from '../../../../e2e/bench/formats/perfetto.mjs';
import { expectRoundTrip, expectSurvivesDamage, PUBLIC, publicTest } from '../../testing/formats.ts';
import { argsOf, describeTrace, draw, open, openPath, writeTemp, X } from '../../testing/traces.ts';

// These two differ only in bits that a double does not have.
const [THREAD, CUSTOM] = [2n ** 63n + 1n, 2n ** 63n + 2n];
const PROCESS = { 60: { 1: 1, 3: { 1: 10, 6: 'app' } } };
const MAIN = { 60: { 1: THREAD, 5: 1, 4: { 1: 10, 2: 11, 5: 'main' } } };

const event = (type, ns, more, packet) => ({ 8: ns, 11: { 9: type, 11: THREAD, ...more }, ...packet });
const begin = (name, ns, more, packet) => event(1, ns, { 23: name, ...more }, packet);
const end = (ns, more, packet) => event(2, ns, more, packet);
const instant = (name, ns, more, packet) => event(3, ns, { 23: name, ...more }, packet);
const clock = (id, ticks, more) => ({ 1: id, 2: ticks, ...more });

const openPackets = (...packets) => open(traceOf([PROCESS, MAIN, ...packets]));
const timesOf = async (trace) =>
  Object.fromEntries((await trace.all()).map(({ slice }) => [slice.name, trace.absolute(slice.startNs)]));
const tracksOf = ({ tracks }) => [...tracks.values()].map(({ group, name }) => `${group.name}/${name}`);

const RICH = [
  PROCESS,
  MAIN,
  { 60: { 1: CUSTOM, 5: 1, 2: 'loader' } },
  { 60: { 1: 5, 5: 1, 2: 'heap', 8: { 3: 3 } } },
  { 13: 1, 6: { 1: [clock(6, 1000), clock(64, 1, { 3: 1, 4: 1000 })] }, 59: { 58: 64, 11: { 11: THREAD } } },
  ...Array.from({ length: 6 }, (_, index) => [
    {
      8: 1,
      12: { 2: { 1: index + 1, 2: `step ${index}` }, 3: { 1: index + 1, 2: `arg ${index}` } },
      11: {
        9: 1,
        10: index + 1,
        4: { 1: index + 1, 11: { 10: 'in', 4: index } },
        47: new Fixed(THREAD + BigInt(index)),
      },
    },
    instant('got', 1, { 11: CUSTOM, 48: new Fixed(THREAD + BigInt(index)) }),
    event(4, 1, { 11: 5, 30: index }),
    { 8: 1, 11: { 9: 2, 4: { 10: 'result', 3: index } } },
  ]).flat(),
];

test('begins and ends pair by time within their track, whatever the order of the packets', async () => {
  const trace = await openPackets(begin('b', 2000), end(4000), instant('i', 5000), end(7000), begin('a', 1000));
  expect(await draw(trace, 'main')).toEqual(['.aaaaaa', '..bb.^']);
  expect(trace.problems).toEqual({});
});

test('tracks are named by descriptors that come late, with their parents and apart from their namesakes', async () => {
  const trace = await open(
    traceOf([
      ...[THREAD, CUSTOM, 1, 3, 4, 5, 6].map((uuid) => instant('i', 5, { 11: uuid })),
      { 60: { 1: CUSTOM, 5: 1, 2: 'io' } },
      { 60: { 1: 3, 5: CUSTOM, 10: 'disk' } },
      { 60: { 1: 4, 5: CUSTOM, 2: 'disk' } },
      { 60: { 1: 5, 5: THREAD, 2: 'jobs' } },
      { 60: { 1: 6, 5: 6, 2: 'frames' } },
      MAIN,
      { 60: { 1: THREAD, 5: 1 } },
      PROCESS,
    ]),
  );
  expect(tracksOf(trace)).toEqual([
    ...['main', 'io', 'io › disk', 'io › disk (2)', 'main › jobs', 'Process'].map((name) => `app/${name}`),
    'Global tracks/frames',
  ]);
  expect(tracksOf(await expectRoundTrip(trace))).toEqual(tracksOf(trace));
});

test('interned strings belong to a sequence until it clears its state, for args too', async () => {
  const define = (text) => ({ 2: { 1: 1, 2: text }, 3: { 1: 1, 2: `${text} key` }, 29: { 1: 1, 2: `${text} text` } });
  const use = (ns, packet) => event(3, ns, { 10: 1, 4: { 1: 1, 17: 1 } }, packet);
  const trace = await openPackets(
    use(1, { 13: 1, 12: define('a') }),
    use(2, { 10: 3, 41: 1, 12: define('b') }),
    use(3),
    use(4, { 13: 1, 12: define('c') }),
    use(5, { 13: 1 }),
  );
  expect((await trace.all()).map((details) => [details.slice.name, argsOf(details)])).toEqual([
    ...[...'abac'].map((text) => [text, { [`${text} key`]: `${text} text` }]),
    ['#1', { '#1': '#1' }],
  ]);
  expect(trace.problems).toEqual({ 'lost-definition': 1 });
});

test("every clock is put on the trace's, exactly", async () => {
  const epoch = 1_777_457_685_715_397_021n;
  const trace = await openPackets(
    instant('before its snapshot', 99, {}, { 58: 3 }),
    { 6: { 1: [clock(1, epoch), clock(3, 100)], 2: 1 } },
    { 6: { 1: [clock(1, epoch + 1001n), clock(3, 1100)] } },
    { 6: { 1: [clock(3, 200), clock(200, 7)] } },
    { 6: { 1: [clock(3, 110), clock(64, 50, { 3: 1, 4: 10 }), clock(65, 9)] }, 59: { 58: 64 } },
    instant('one tick', 1),
    { 8: 2, ...MAIN },
    instant('absolute', 12, {}, { 58: 65 }),
    instant('six ticks', 3),
    instant('after drift', 1101, {}, { 58: 3 }),
    instant('two hops', 8, {}, { 58: 200 }),
  );
  const offsets = Object.entries(await timesOf(trace)).map(([name, ns]) => [name, Number(BigInt(ns) - epoch)]);
  expect(Object.fromEntries(offsets)).toEqual({
    'before its snapshot': -1,
    'one tick': 20,
    absolute: 13,
    'six ticks': 70,
    'after drift': 1002,
    'two hops': 101,
  });
  expect(trace.problems).toEqual({});
});

test('counters are multiplied and summed, also those that ride on other events', async () => {
  const trace = await openPackets(
    { 60: { 1: 2, 5: 1, 2: 'copied', 8: { 3: 3, 4: 1024 } } },
    { 60: { 1: 3, 5: THREAD, 8: { 1: 1, 4: 1000, 5: 1 } }, 59: { 11: { 31: 3 } } },
    ...[{ 30: -2 }, { 44: new Fixed(0.5) }, { 44: new Fixed(Number.NaN) }].map((value) =>
      event(4, 1, { 11: 2, ...value }),
    ),
    begin('a', 1, { 12: 3 }),
    end(2, { 12: 4 }),
  );
  expect([...trace.tracks.values()].flatMap(({ name, values }) => (values ? [[name, values]] : []))).toEqual([
    ['copied · bytes', { min: -2048, max: 512 }],
    ['main › Thread time', { min: 3000, max: 7000 }],
  ]);
  expect(trace.problems).toEqual({ 'bad-counter-value': 1 });
});

test('flows, and the args of begins and ends, survive an export', async () => {
  const trace = await open(traceOf(RICH));
  for (const one of [trace, await expectRoundTrip(trace)]) {
    const details = await one.slice('step 1');
    expect(argsOf(details)).toEqual({ 'arg 1.in': '1', result: '1' });
    expect(details.flowsOut.slices.map(({ name, startNs }) => [name, one.absolute(startNs)])).toEqual([
      ['got', '7000'],
    ]);
    expect(one.problems).toEqual({});
  }
});

test('annotations keep their values', async () => {
  const values = {
    yes: { 2: 1 },
    wide: { 3: 2n ** 64n - 1n },
    negative: { 4: -(2n ** 62n) - 1n },
    real: { 5: new Fixed(1.5) },
    pointer: { 7: 255 },
    list: { 12: [{ 4: 1 }, { 12: { 6: 'x' } }] },
    tree: { 11: { 10: 'a', 12: { 11: { 10: 'b', 6: 'é' } } } },
    old: { 8: { 1: 1, 2: 'k', 3: { 5: 7 } } },
  };
  const annotations = Object.entries(values).map(([name, value]) => ({ 10: name, ...value }));
  expect(argsOf(await (await openPackets(instant('i', 1, { 4: annotations }))).slice('i'))).toEqual({
    yes: 'true',
    wide: '18446744073709551615',
    negative: '-4611686018427387905',
    real: '1.5',
    pointer: '0xff',
    list: '[1, ["x"]]',
    'tree.a[0].b': 'é',
    'old.k': '7',
  });
});

test('legacy phases become slices', async () => {
  const legacy = (name, phase, us, more) => ({
    11: { 11: THREAD, 23: name, 16: us, 6: { 2: phase.charCodeAt(0), ...more } },
  });
  const trace = await openPackets(legacy('a', 'B', 1), legacy('x', 'X', 2, { 3: 2 }), legacy('a', 'E', 5));
  expect(await draw(trace, 'main')).toEqual(['.aaaa', '..xx']);
});

const MIXED = traceOf([
  deflated(RICH.slice(0, 9)),
  ...RICH.slice(9, 14),
  deflated(RICH.slice(14, 20)),
  ...RICH.slice(20),
]);

test.each([
  ['partly deflated', MIXED],
  ['gzipped', gzipSync(MIXED)],
  ['read a few bytes at a time', MIXED, { chunkBytes: 7, batchEvents: 1 }],
  [
    'with stray zeros',
    Buffer.concat([RICH.slice(0, 9), RICH.slice(9)].flatMap((part) => [traceOf(part), Buffer.of(0)])),
  ],
])('a trace is the same %s', async (_, bytes, options) => {
  expect(await describeTrace(await open(bytes, options))).toEqual(await describeTrace(await open(traceOf(RICH))));
});

test('joined files keep their equal pids and uuids apart', async () => {
  const part = (name) => traceOf([{ 10: 1, 33: {} }, { 42: 1, ...PROCESS }, MAIN, begin(name, 1), end(9)]);
  const trace = await open(Buffer.concat([part('a'), part('b')]));
  expect(tracksOf(trace)).toEqual(['app/main', 'app/main']);
  expect(trace.problems).toEqual({});
});

test('packets that are not drawn are counted by kind', async () => {
  const trace = await open(
    traceOf([
      {
        1: {
          1: 0,
          2: [
            { 1: 5, 11: { 1: 'x'.repeat(20_000) } },
            { 1: 6, 13: {} },
          ],
        },
      },
      { 37: {} },
      { 45: {} },
    ]),
  );
  expect(trace.problems).toEqual({ 'undrawn-packet': 2 });
  expect(trace.loaded.trace.sources[0].counts.get('Packets')).toEqual({
    'not drawn': { 'other ftrace events': 2, 'heap profile': 1 },
  });
});

test('lost packets are reported, and differences after them are not taken for times', async () => {
  const trace = await open(traceOf([...RICH, instant('late', 1, {}, { 42: 1 }), { 35: { 1: { 18: 4 } } }]));
  expect(trace.problems).toEqual({ 'dropped-records': 2, untimed: 1 });
  expect((await expectRoundTrip(trace)).problems['dropped-records']).toBe(2);
});

test('reading goes on after damage, and a cut file keeps its whole packets', async () => {
  const [before, after] = [traceOf([PROCESS, MAIN, instant('a', 1)]), traceOf([instant('b', 2)])];
  const bomb = traceOf([{ 50: deflateSync(Buffer.alloc(65 << 20), { level: 1 }) }]);
  for (const damage of [Buffer.from('\n\xff\xff\x01junk', 'latin1'), Buffer.alloc(9), traceOf([{ 50: 'x' }]), bomb]) {
    const { names, problems } = await open(Buffer.concat([before, damage, after]));
    expect([names, problems]).toEqual([['a', 'b'], { 'damaged-record': 1 }]);
  }
  const { names, problems } = await open(Buffer.concat([before, after.subarray(0, -1)]));
  expect([names, problems]).toEqual([['a'], { 'cut-off': 1 }]);
  await expect(open(before.subarray(0, -1))).rejects.toThrow('ends before its first whole event');
});

test('JSON that starts with a line feed is not taken for it', async () => {
  expect((await open(`\n${JSON.stringify([X('a', 1, 1)])}\n`)).names).toEqual(['a']);
});

test.each([
  ['plain', traceOf(RICH)],
  ['deflated', MIXED],
])('damage to %s packets is survived', (_, bytes) => expectSurvivesDamage(bytes, writeTemp, 30));

publicTest("a trace of the SDK's without events is empty and clean", async () => {
  const { totals, problems } = await openPath(`${PUBLIC}perfetto/sdk-v53-no-events.pftrace`);
  expect([totals.events, problems]).toEqual([0, {}]);
});
