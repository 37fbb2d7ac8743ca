import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BUILDS, countNames, PLAIN, programPath, record, threadsOf, timeline } from './testing/programs.ts';

const byName = async (trace) => Object.fromEntries((await timeline(trace)).map((slice) => [slice.name, slice]));

/** What a push returns when no tool is attached. */
const UNTRACKED = '-2\n';

describe.each(BUILDS)("NVIDIA's NVTX headers with the adapter of %s", (build) => {
  test('records each form of push, start and mark, and survives bad ids and null texts', async () => {
    const trace = await record('nvtx forms', { build });
    const slices = await timeline(trace);
    expect([trace.problems, slices.map(({ category, name }) => `${category}: ${name}`)]).toEqual([
      {},
      [
        ...['push A', 'push W é€😀', 'push Ex'].map((name) => `user_annotation: ${name}`),
        ...['mark A', 'mark W', 'mark Ex'].map((name) => `mark: ${name}`),
        ...['start A', 'start W', 'start Ex'].map((name) => `ranges: ${name}`),
        ...['after', '(unnamed)', '(unnamed)'].map((name) => `mark: ${name}`),
      ],
    ]);
    const [outer, middle, inner, , , , first, second, third, after] = slices;
    const ends = [inner, middle, outer, first, second, third, after].map(({ endNs }) => endNs);
    expect(ends).toEqual(ends.toSorted((a, b) => a - b));
    expect(first.endNs).toBeGreaterThan(third.startNs);
  });

  test('keeps domains, registered strings, categories, colours and payloads, across libraries', async () => {
    const slices = await timeline(await record('nvtx attributes', { build }));
    expect(slices.map(({ name, args }) => [name, args])).toEqual([
      ['registered', { domain: 'solver', category: 'assembly', payload: '-5', color: '#ff8000' }],
      ['u64', { category: "default's", payload: '18446744073709551615' }],
      ['i64', { category: '2', payload: '-6' }],
      ['u32', { payload: '4294967295' }],
      ['float', { payload: '0.5' }],
      ['double', { domain: 'solver', payload: '2.25' }],
      ['started', { domain: 'solver' }],
      ['in library', { domain: 'solver' }],
      ['default', {}],
      ['copied', {}],
    ]);
  });

  test('names threads, and records several at once', async () => {
    const trace = await record('nvtx threads 500', { build });
    expect([trace.problems, countNames(trace)]).toEqual([{}, { thread: 4, task: 2000, request: 2000 }]);
    expect(
      threadsOf(trace)
        .slice(0, 4)
        .map(({ name }) => name),
    ).toEqual(['named by another', 'a name of more than fifteen letters', 'by handle', 'as a resource']);
  });

  test('keeps its levels through a pause and a fork, and records at the exit', async () => {
    const slices = await byName(await record('nvtx interrupted', { build }));
    expect(Object.keys(slices)).toEqual(['before', 'in child', 'resumed', 'at exit']);
    expect(slices.before.endNs).toBeGreaterThanOrEqual(slices.resumed.startNs);
  });
});

test('records nothing without annotations, and answers the same', async () => {
  expect(countNames(await record('nvtx forms', { activities: ['api'] }))).toEqual({});
});

test("leaves NVTX to the user's own tool, and alone outside a recording", async () => {
  const trace = await record('nvtx level', { environment: { NVTX_INJECTION64_PATH: 'none' } });
  expect([trace.output, countNames(trace)]).toEqual([UNTRACKED, {}]);
  const env = { NVTX_INJECTION64_PATH: resolve(PLAIN, 'libwarpline-nvtx.so') };
  expect(spawnSync(programPath('nvtx'), ['level'], { env, encoding: 'utf8' }).stdout).toBe(UNTRACKED);
});
