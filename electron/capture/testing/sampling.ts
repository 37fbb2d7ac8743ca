import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { listed } from '../../engine/testing/insights.ts';
import { rowsOf } from '../../engine/testing/sql.ts';

export const canSample = process.platform === 'linux' && process.arch === 'x64';

export const PYTHON_JOB = 'e2e/programs/python/job.py';

/** The number of the line that ends with a comment. */
export const lineOf = (path, comment) =>
  1 +
  readFileSync(path, 'utf8')
    .split('\n')
    .findIndex((line) => line.endsWith(` ${comment}`));

/** Makes a function from the start of a function's name to its row. */
export async function functionsOf(trace) {
  const { rows } = await listed(trace, 'functions');
  return (start) => rows.find(({ name }) => name.startsWith(start));
}

/** The stack with most time among those that hold a text, as the names of its functions. */
export async function stackWith(trace, text) {
  const query = `select stack from stack_samples where stack like '%${text}%' group by all order by sum(weight_ns) desc`;
  return (await rowsOf(trace, query))[0].stack.split('\n').map((frame) => frame.replace(/^.*?\(\d+\): /, ''));
}

/** A busy machine moves the figures, so the bounds are wide. */
export const about = (seconds) => expect.toSatisfy((ns) => ns > 0.5e9 * seconds && ns < 1.5e9 * seconds);

/** What a recording of the Python job must hold, under any version. */
export async function expectPythonJob(trace) {
  const named = await functionsOf(trace);
  expect(trace.problems).toEqual({});
  expect(named('größe')).toMatchObject({ cpuNs: about(0.3), line: lineOf(PYTHON_JOB, 'größe'), binary: 'python' });
  expect(named('nap')).toMatchObject({ waitingNs: about(0.3), line: lineOf(PYTHON_JOB, 'nap') });
  expect([named('forked').cpuNs, named('spawned').cpuNs]).toEqual([about(0.3), about(0.3)]);
  expect([named('contend').gilNs > 0.2e9, named('contend').awaitingGilNs > 0.05e9]).toEqual([true, true]);
  expect((await stackWith(trace, 'qsort%compare')).join()).toMatch(/<module>,sort_natively,.*qsort.*,compare,burn/);
  const collections = await rowsOf(trace, "from slices where category = 'python_gc' and dur_ns > 4e6");
  expect(collections.length).toBeGreaterThanOrEqual(3);
}
