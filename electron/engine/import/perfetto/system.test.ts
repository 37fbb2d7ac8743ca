import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { traceOf } from '../../../../e2e/bench/formats/perfetto.mjs';
import { expectRoundTrip, expectSurvivesDamage } from '../../testing/formats.ts';
import { listed } from '../../testing/insights.ts';
import { argsOf, draw, open, writeTemp } from '../../testing/traces.ts';

const print = (us, text) => ({ 1: 1000 * us, 2: 11, 3: { 2: `${text}\n` } });
const TREE = { 2: { 1: { 1: 10, 3: 'app' }, 2: { 1: 11, 2: 'render', 3: 10 } } };

const SYSTEM = [
  { 1: { 1: 1, 2: [print(5, 'E|10'), print(6, 'F|10|load|7'), { 1: 9000, 2: 0, 4: { 4: 0, 6: 11 } }] } },
  { 1: { 1: 0, 2: [print(1, 'B|10|a|b'), print(2, 'C|10|frames|60'), print(3, 'S|10|load|7')] } },
  // In a compact bundle: thread 11 runs from 1 µs, sleeps from 5 µs and is woken at 8 µs.
  { 1: { 1: 0, 4: { 1: [1000, 4000], 2: [0, 1], 3: [11, 0], 7: 8000, 8: 11 } } },
  TREE,
];

test('ftrace gives slices, counters and the states of threads, whatever core wrote them', async () => {
  const trace = await open(traceOf(SYSTEM));
  const slices = (await trace.all()).map(({ slice }) => [slice.name, slice.durNs / 1000]);
  expect(Object.fromEntries(slices)).toEqual({ 'a|b': 4, load: 3, Running: 4, Asleep: 3, 'Waiting for a core': 1 });
  expect([trace.totals.counterSamples, trace.problems, trace.overview.groups[0].name]).toEqual([1, {}, 'app']);
  await expectRoundTrip(trace);
  await expectSurvivesDamage(traceOf(SYSTEM), writeTemp, 100);
});

const THREAD = { 60: { 1: 1, 4: { 1: 10, 2: 11, 5: 'main' } } };
const legacy = (phase, name, us, more, event) => ({
  8: 1000 * us,
  11: { 11: 1, 23: name, 22: 'c', 6: { 2: phase.charCodeAt(0), ...more }, ...event },
});

test('legacy events have their overrides, async slices and flows, also in zstd packets', async () => {
  const packets = [
    legacy('X', 'send', 1, { 3: 2 }),
    legacy('s', 'f', 2, { 6: 9 }),
    legacy('X', 'receive', 4, { 3: 2, 19: 12 }),
    legacy('f', 'f', 5, { 6: 9, 12: 1, 19: 12 }),
    legacy('b', 'job', 1, { 11: 3 }),
    legacy('e', 'job', 7, { 11: 3, 19: 12 }),
  ];
  const trace = await open(traceOf([THREAD, { 133: execFileSync('zstd', { input: traceOf(packets) }) }]));
  expect([await draw(trace, 'main'), (await trace.slice('job')).slice.durNs, trace.problems]).toEqual([
    ['.ss'],
    6000,
    {},
  ]);
  expect(JSON.stringify(await trace.slice('receive'))).toContain('"name":"send"');
});

test('call stacks are args of events, or samples, and tracks keep their order', async () => {
  const interned = {
    5: [
      { 1: 1, 2: 'main' },
      { 1: 2, 2: 'decode' },
    ],
    6: [
      { 1: 1, 2: 1 },
      { 1: 2, 2: 2 },
    ],
    7: { 1: 1, 2: [1, 2] },
  };
  const ranked = [
    ['late', 2],
    ['early', 1],
  ].flatMap(([name, rank]) => [
    { 60: { 1: 10 + rank, 2: name, 12: rank } },
    { 8: 5, 11: { 9: 3, 11: 10 + rank, 23: 'i' } },
  ]);
  const samples = [1e6, 2e6, 3e6].map((ns) => ({ 8: ns, 66: { 2: 10, 3: 11, 4: 1 } }));
  const trace = await open(
    traceOf([THREAD, { 12: interned, ...legacy('X', 'op', 1, { 3: 1 }, { 56: 1 }) }, ...samples, ...ranked]),
  );
  expect(argsOf(await trace.slice('op'))['call stack']).toBe('decode\nmain');
  expect((await listed(trace, 'functions')).rows.map((row) => [row.name, row.selfCpuNs])).toContainEqual([
    'decode',
    3e6,
  ]);
  expect([...trace.tracks.values()].map(({ name }) => name).filter((name) => /late|early/.test(name))).toEqual([
    'early',
    'late',
  ]);
});
