import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BUILDS, canUnshare, countNames, programPath, record, threadsOf, timeline } from './testing/programs.ts';

describe.each(BUILDS)('the recorder of %s', (build) => {
  test('keeps ranges, marks, counters and names as they were given', async () => {
    const trace = await record('annotated basics', { build });
    expect(countNames(trace)).toEqual({
      outer: 1,
      'step 0': 1,
      'step 1': 1,
      'step 2': 1,
      '<b>é</b>\n"\ufffd': 1,
      ['x'.repeat(65_536)]: 1,
      '': 1,
      'closed twice': 1,
      'after close': 5000,
    });
    expect((await trace.slice('step 1')).parent.name).toBe('outer');
    const [twice, next] = [(await trace.slice('closed twice')).slice, (await trace.slice('after close')).slice];
    expect(next.startNs - twice.startNs - twice.durNs).toBeGreaterThan(49e6);
    expect([...trace.tracks.values()].map(({ group, name, values }) => [group.name, name, values])).toEqual([
      ['annotated', 'trainer', undefined],
      ['annotated', 'loss', { min: -0.5, max: 1.5 }],
    ]);
    expect(trace.problems).toEqual({ 'bad-counter-value': 1 });
  });

  test('judges a range by the switches at its beginning', async () => {
    const trace = await record('annotated switches', { build });
    expect([trace.names, trace.problems]).toEqual([['begun while on', 'resumed'], {}]);
  });

  test.each([64_000, 1_000_000])('holds to a limit of %i bytes, and counts what it drops', async (limitBytes) => {
    const trace = await record('annotated flood 50000', { build, limitBytes });
    const dropped = Number(trace.output);
    expect(statSync(trace.path).size).toBeLessThanOrEqual(limitBytes);
    expect(trace.totals.slices * 16).toBeGreaterThan(limitBytes * 0.75);
    expect(trace.totals.slices + dropped).toBe(200_000);
    expect([trace.problems, trace.capture.status().dropped]).toEqual([{ 'dropped-records': dropped }, dropped]);
    expect(threadsOf(trace)).toHaveLength(5);
  });

  test('a clear forgets events and drops, and gives their room back', async () => {
    const trace = await record('annotated clear 100000', { build, limitBytes: 1e6 });
    expect([countNames(trace), trace.problems]).toEqual([{ after: 1000 }, {}]);
    expect(statSync(trace.path).blocks * 512).toBeLessThan(500_000);
    const busy = await record('annotated clear-while-busy 2000', { build });
    expect([countNames(busy), busy.problems]).toEqual([{ after: 10 }, {}]);
  });

  test('the delay and the duration cut exactly', async () => {
    const [fromNs, untilNs] = [700e6, 1000e6];
    const trace = await record('annotated ticks 1200', { build, delayNs: fromNs, durationNs: untilNs - fromNs });
    const ticks = trace.output
      .trim()
      .split('\n')
      .map((line) => line.split(' '));
    const inside = ticks.filter(([, before, after]) => before >= fromNs && after < untilNs).map(([tick]) => tick);
    const touching = ticks.filter(([, before, after]) => after >= fromNs && before < untilNs).map(([tick]) => tick);
    expect(inside.length).toBeGreaterThan(0);
    expect(trace.names).toEqual(expect.arrayContaining(inside));
    expect(touching).toEqual(expect.arrayContaining(trace.names));
    expect(touching.length).toBeLessThan(ticks.length);
  });

  test('its times are those of the wall clock', async () => {
    const trace = await record('annotated wall-clock', { build });
    const [before, after] = trace.output.trim().split(' ').map(BigInt);
    const markNs = BigInt(trace.absolute(trace.overview.bounds.startNs));
    expect(markNs).toBeGreaterThan(before - 200_000n);
    expect(markNs).toBeLessThan(after + 200_000n);
  });

  test('finds a thread by each of its ids, and stores them', async () => {
    const trace = await record('annotated lookups', { build });
    const lines = trace.output.split('\n');
    const ids = lines.slice(0, 3).map((line) => Number(line.split(' ').at(-1)));
    expect(lines).toEqual([`${'named'.repeat(4)} ${ids[0]}`, `${'by pthread'.repeat(4)} ${ids[1]}`, ` ${ids[2]}`, '']);
    const [main, ...others] = threadsOf(trace);
    expect(main).toMatchObject({ name: 'Main thread', sequence: 0, systemId: Number(main.pid) });
    expect(others.map(({ name, sequence, systemId }) => [name, sequence, systemId])).toEqual([
      ['named', 1, ids[0]],
      ['by pthread', 2, ids[1]],
      [`Thread ${ids[2]}`, 3, ids[2]],
    ]);
    for (const [at, thread] of others.entries())
      expect(thread.endNs).toBeLessThan(others[at + 1]?.startNs ?? main.endNs);
  });

  test('clamps slices to their thread’s lifetime, and closes threads with their process', async () => {
    const trace = await record('annotated lifetimes', { build });
    const [main, brief, lasting] = threadsOf(trace);
    const slices = Object.fromEntries((await timeline(trace)).map((slice) => [slice.name, slice]));
    expect(slices['starts too early'].startNs).toBe(brief.startNs);
    expect([slices['ends too late'].endNs, slices['left open'].endNs]).toEqual([brief.endNs, brief.endNs]);
    expect([slices['outlives main'].endNs, lasting.endNs]).toEqual([main.endNs, main.endNs]);
    expect(main.endNs - brief.endNs).toBeGreaterThan(99e6);
    expect(trace.problems).toEqual({ 'outside-lifetime': 4 });
  });

  test('records 5,000 short-lived threads', async () => {
    const trace = await record('annotated many-threads 5000', { build });
    const { slices } = trace.loaded.trace;
    expect([trace.totals.slices, trace.tracks.size, trace.problems]).toEqual([5000, 5001, {}]);
    const [main] = threadsOf(trace);
    for (let slice = 0; slice < slices.length; slice++) {
      const { life } = trace.tracks.get(slices.track.get(slice));
      expect(life.sequence).toBe(Number(trace.loaded.trace.labelOf(slice).name));
      expect(life.endNs).toBeLessThan(main.endNs);
    }
  });

  test('gives forked, executed and spawned children processes of their own', async () => {
    const trace = await record('annotated forks', { build });
    const slices = await timeline(trace);
    const byProcess = new Map();
    for (const { track, name } of slices) {
      const counts = byProcess.get(track.group.key) ?? {};
      byProcess.set(track.group.key, { ...counts, [name]: (counts[name] ?? 0) + 1 });
    }
    expect([...byProcess.values()]).toEqual([
      { parent: 1, 'children are done': 1 },
      { forked: 100 },
      { executed: 100, child: 10 },
      { killed: 100 },
      { child: 10 },
    ]);
    // A child cannot close its parent's range, and none is drawn as living on.
    const done = slices.at(-1);
    expect(done.parent.name).toBe('parent');
    expect(threadsOf(trace).filter(({ endNs }) => endNs > done.startNs)).toHaveLength(1);
    expect(trace.problems).toEqual({});
  });

  test('loses nothing when no descriptor is left', async () => {
    const trace = await record('hostile no-descriptors 100000', { build });
    expect([countNames(trace), trace.problems]).toEqual([{ range: 100_000 }, {}]);
  });

  test('loses nothing to annotations in a signal handler, and none of those', async () => {
    const trace = await record('hostile handlers 200000', { build });
    const ticks = Number(trace.output);
    expect(ticks).toBeGreaterThan(0);
    const { odd, even, handler, ...marks } = countNames(trace);
    expect([odd, even, handler, Object.keys(marks).length]).toEqual([100_000, 100_000, ticks, ticks]);
    expect(trace.problems).toEqual({});
  });

  test('loses no complete record to kill -9', async () => {
    const exit = { code: 0, signal: 9 };
    const trace = await record('annotated killed 30000', { build, exit });
    expect(countNames(trace)).toEqual({ complete: 90_000, 'open at the kill': 1 });
    expect([trace.problems, trace.overview.programExit]).toEqual([{ 'outside-lifetime': 1 }, exit]);
  });
});

describe.skipIf(!BUILDS.length)('the recorder', () => {
  test('a C program runs with and without it', async () => {
    expect(spawnSync(programPath('plain-c'), { encoding: 'utf8' })).toMatchObject({
      status: 0,
      stdout: 'not recorded\n',
    });
    const trace = await record('plain-c');
    expect([trace.output, trace.names]).toEqual(['recorded\n', ['from C']]);
  });

  test('maps more of the file without a descriptor', async () => {
    const trace = await record('hostile no-descriptors 4400000');
    expect([trace.totals.slices, trace.problems]).toEqual([4_400_000, {}]);
  });

  test.skipIf(process.getuid?.() !== 0)('loses nothing of a program that drops its privileges', async () => {
    expect(countNames(await record('hostile unprivileged 100000'))).toEqual({ range: 100_000 });
  });

  test('sees a C11 thread that records nothing, and a name from prctl', async () => {
    expect(threadsOf(await record('annotated c11')).map(({ name }) => name)).toEqual(['Main thread', 'by prctl']);
  });

  test.for(BUILDS.filter((build) => build.endsWith('asan')))('records a sanitized program of %s', async (build) => {
    const trace = await record([programPath('annotated', build), 'child']);
    expect(countNames(trace)).toEqual({ child: 10 });
  });

  test.skipIf(!canUnshare)('a system id that is used again is a new thread', async () => {
    const trace = await record(['unshare', '-Urpf', '--mount-proc', programPath('annotated'), 'reused-ids']);
    const [first, second] = await timeline(trace);
    expect([first, second].map(({ name, track }) => [name, track.life.systemId, track.life.sequence])).toEqual([
      ['first', 500, 1],
      ['second', 500, 2],
    ]);
    expect(first.track.life.endNs).toBeLessThan(second.track.life.startNs);
  });
});
