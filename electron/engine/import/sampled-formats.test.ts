import { describe, expect, test } from 'vitest';
import { PROFILES } from '../../../e2e/bench/formats/samples.mjs';
import { expectRoundTrip, expectSurvivesDamage, PUBLIC, publicTest } from '../testing/formats.ts';
import { listed } from '../testing/insights.ts';
import { rowsOf } from '../testing/sql.ts';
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

test('a column ends at its damaged element, so that no sample gets the stack of a later sample', async () => {
  const profile = JSON.parse(PROFILES['Firefox Profiler JSON'](400));
  profile.threads[0].samples.stack[100] = 'damage';
  const trace = await open(JSON.stringify(profile).replace('"damage"', 'x'));
  expect([await timesOf(trace), trace.problems]).toEqual([
    { main: 100, decode: 75, resize: 25 },
    { 'damaged-record': 1 },
  ]);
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

test('in py-spy’s profile, a thread that is blocked in Python’s library sleeps', async () => {
  const frames = [
    { name: 'join', file: '/usr/lib/python3.12/threading.py', line: 9 },
    { name: 'join', file: 'text.py', line: 3 },
  ];
  const profiles = [{ type: 'sampled', unit: 'milliseconds', samples: [[0], [1]], weights: [30, 2] }];
  const { rows } = await listed(await open({ shared: { frames }, profiles }), 'functions');
  expect(rows.map(({ cpuNs, waitingNs }) => [cpuNs, waitingNs])).toEqual([
    [2e6, 0],
    [0, 30e6],
  ]);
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

describe('perf script', () => {
  const sample = (tid, ms, event, frame = '\t55d0 work (/app)') =>
    `app ${tid} ${(ms / 1000).toFixed(6)}: ${event}:\n${frame}\n\n`;
  const sleepy = (event) => [1000, 3000].map((ms) => sample(8, ms, event, '\t55e0 wake (/app)')).join('');

  test.each([
    ['cycles', '# cmdline : perf record -F 100 -a -- sleep 1'],
    ['cycles:u', '# event : name = cycles:u, , { sample_period, sample_freq } = 100, freq = 1'],
    ['cpu-clock', '# event : name = cpu-clock, , { sample_period, sample_freq } = 10000000, inherit = 1'],
  ])('the header gives the time of a sample of %s', async (event, comment) => {
    const trace = await open(`# ========\n# captured on: today\n${comment}\n${sleepy(event)}`);
    expect([await timesOf(trace), trace.problems]).toEqual([{ wake: 20 }, {}]);
  });

  test('without a rate, all threads get one gap, which is called a guess', async () => {
    const trace = await open([10, 20, 30, 40].map((ms) => sample(7, ms, 'cycles')).join('') + sleepy('cycles'));
    expect([await timesOf(trace), trace.problems]).toEqual([{ work: 40, wake: 20 }, { 'guessed-interval': 1 }]);
  });

  test('a sample without frames is kept, but does not count as having a stack', async () => {
    const trace = await open(sample(7, 10, 'cycles', '') + sample(7, 20, 'cycles'));
    expect([(await rowsOf(trace, 'from stack_samples')).length, trace.totals.stackSamples]).toEqual([2, 1]);
  });

  test('only events that count time give samples, on each kind of core', async () => {
    await expect(open(sleepy('page-faults'))).rejects.toThrow('"page-faults", which is no time');
    const events = ['page-faults', 'cpu_core/cycles/P', 'cpu_atom/cycles/P', 'stalled-cycles-backend'];
    const { totals } = await open(events.map((event, at) => sample(7, 1 + at, event)).join(''));
    expect([totals.stackSamples, totals.instants]).toEqual([2, 2]);
  });

  test('samples without timestamps are refused as such', async () => {
    await expect(open('app 7 cpu-clock: \n\t55d0 work (/app)\n')).rejects.toThrow('no timestamps');
  });

  test.each([
    ['no binaries', sample(7, 5, '1000000 cpu-clock', '\t55d0 work')],
    ['--reltime', sample(7, 0, '1000000 cpu-clock')],
    ['--show-task-events', `app 0/0 0.000000: PERF_RECORD_COMM: app:7/7\n${sample(7, 5, '1000000 cpu-clock')}`],
    ['simpleperf’s tabs', 'app\t7 [007] 5.000000:\t\t1000000 task-clock:u:\n        55d0\twork (/app)\n'],
  ])('is read with %s', async (_, text) => {
    const trace = await open(text);
    expect([await timesOf(trace), trace.problems]).toEqual([{ work: 1 }, {}]);
  });
});

test.each([
  { name: [0, 1, 1, 0], phase: [2, 2, 3, 3], startTime: [1, 2, null, null], endTime: [null, null, 4, 9] },
  {
    name: [0, 1, 0],
    time: [1, 2, 9],
    data: [{ interval: 'start' }, { startTime: 2, endTime: 4 }, { interval: 'end' }],
  },
])('Firefox’s markers are paired, and threads without ids stay apart', async (markers) => {
  const samples = { stack: [null], time: [1] };
  const threads = [{ markers, samples, stringArray: ['Paint', 'GC'] }, { samples }];
  const trace = await open({ meta: { interval: 1, stackwalk: 1 }, threads });
  expect([(await trace.slice('Paint')).slice.durNs, (await trace.slice('GC')).slice.durNs]).toEqual([8e6, 2e6]);
  expect(trace.loaded.trace.threads).toHaveLength(2);
});

publicTest('the samples in DevTools’ traces are drawn', async () => {
  const counts = [];
  for (const name of ['chrome116', 'chrome65-timeline'])
    counts.push((await openPath(`${PUBLIC}chrome/devtools-${name}.json`)).totals.stackSamples);
  expect(counts).toEqual([1600, 4081]);
});
