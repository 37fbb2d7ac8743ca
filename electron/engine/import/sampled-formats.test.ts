import { describe, expect, test } from 'vitest';
import { PROFILES } from '../../../e2e/bench/formats/samples.mjs';
import { expectRoundTrip, expectSurvivesDamage, PUBLIC, publicTest } from '../testing/formats.ts';
import { listed } from '../testing/insights.ts';
import { open, openPath, writeTemp } from '../testing/traces.ts';

const timesOf = async (trace, key = 'cpuNs') =>
  Object.fromEntries((await listed(trace, 'functions')).rows.map((row) => [row.name, row[key] / 1e6]));

describe.for(Object.entries(PROFILES))('%s', ([format, textOf]) => {
  test('gives each function its time, also as Windows saves it and in an export', async () => {
    const trace = await open(textOf(400));
    expect([trace.loaded.trace.sources[0].format, trace.problems]).toEqual([format, {}]);
    const saved = await open(`\ufeff${textOf(400).replaceAll('\n', '\r\n')}\r\n`);
    for (const one of [trace, saved, await expectRoundTrip(trace)])
      expect(await timesOf(one)).toEqual({ main: 400, decode: 300, resize: 100 });
  });

  test('gives what came before a cut, and survives any damage', async () => {
    const { totals, problems } = await open(textOf(400).slice(0, -200));
    expect([totals.stackSamples > 250 && totals.stackSamples < 400, problems]).toEqual([true, { 'cut-off': 1 }]);
    await expectSurvivesDamage(Buffer.from(textOf(20)), writeTemp, 40);
  });
});

test('samply’s joined samples are sleep, and later versions share their tables', async () => {
  const {
    threads: [{ samples, pid, tid, ...shared }],
    ...rest
  } = JSON.parse(PROFILES['Firefox Profiler JSON'](0));
  const own = {
    ...samples,
    stack: [1, 2, 1],
    timeDeltas: [5, 50, 1],
    weight: [1, 50, 1],
    threadCPUDelta: [900, 0, 900],
  };
  const trace = await open({ ...rest, shared, threads: [{ pid, tid, samples: own }] });
  expect([await timesOf(trace), await timesOf(trace, 'waitingNs')]).toMatchObject([
    { decode: 2, resize: 0 },
    { resize: 50 },
  ]);
  expect(trace.overview.bounds.endNs - trace.overview.bounds.startNs).toBe(52e6);
});

test('speedscope’s events are slices, and a unit that is no time is refused', async () => {
  const events = [
    { type: 'O', frame: 0, at: 1 },
    { type: 'C', frame: 0, at: 4 },
  ];
  const file = (unit) => ({ shared: { frames: [{ name: 'load' }] }, profiles: [{ type: 'evented', unit, events }] });
  expect((await (await open(file('milliseconds'))).slice('load')).slice.durNs).toBe(3e6);
  await expect(open(file('bytes'))).rejects.toThrow('"bytes", is no time');
});

test('of perf’s events, only the first counter gives samples', async () => {
  const lines = [
    'sched:sched_switch: prev_comm=app',
    '9 cycles:u:  55d0 _Z4betav (/app)',
    '9 instructions:u:  55d0 _Z4betav (/app)',
    '9 cycles:u:  55e0 [unknown] (/lib/libm.so)',
  ];
  const trace = await open(lines.map((line, at) => `  app 7 [000] 5.00${at}000: ${line}\n`).join(''));
  expect([await timesOf(trace), trace.totals.instants]).toEqual([{ 'beta()': 2, '(libm.so)': 2 }, 2]);
});

publicTest('the samples in DevTools’ traces are drawn', async () => {
  const counts = [];
  for (const name of ['chrome116', 'chrome65-timeline'])
    counts.push((await openPath(`${PUBLIC}chrome/devtools-${name}.json`)).totals.stackSamples);
  expect(counts).toEqual([1600, 4081]);
});
