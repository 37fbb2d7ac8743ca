import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readableFrame } from '../../dialects/frames.ts';
import { check } from '../../testing/arbitrary.ts';
import { expectRoundTrip } from '../../testing/formats.ts';
import { assess, behind, listed, microseconds, stacksOf } from '../../testing/insights.ts';
import { annotation, launch } from '../../testing/pytorch.ts';
import { rowsOf } from '../../testing/sql.ts';
import { draw, kernel, open } from '../../testing/traces.ts';

/** Each word is a stack, outermost first, with a letter for each function. A word that ends in "." sleeps. */
function sampled(words, { tid = 1, periodUs = 1, traceEvents = [], nameOf = (letter) => letter } = {}) {
  const stackFrames = {};
  const samples = words.split(' ').map((word, at) => {
    const stack = word.replace('.', '');
    for (let depth = 1; depth <= stack.length; depth++)
      stackFrames[stack.slice(0, depth)] = {
        name: nameOf(stack[depth - 1]),
        category: '/home/job',
        parent: stack.slice(0, depth - 1),
      };
    return { name: word.endsWith('.') ? 'Asleep' : '', pid: 1, tid, ts: 1 + at * periodUs, dur: periodUs, sf: stack };
  });
  return { traceEvents, samples, stackFrames };
}

test('samples are drawn as a flame chart, and are no slices of the program', async () => {
  const trace = await open(sampled('mab mab mac m. md'));
  expect(await draw(trace, 'Thread 1 · stacks')).toEqual(['.mmmmm', '.aaaAd', '.bbc.R', '.RRR']);
  expect(trace.totals).toMatchObject({ slices: 0, stackSamples: 5 });
  expect(
    await rowsOf(trace, 'select (select count(*) from slices) as slices, count(*) as n from stack_samples'),
  ).toEqual([{ slices: 0, n: 5 }]);
  expect(microseconds(await stacksOf(trace, 'cpu-samples'))).toEqual({
    m: 4,
    'm/a': 3,
    'm/a/b': 2,
    'm/a/c': 1,
    'm/d': 1,
  });
});

test('a function has the time of the samples that hold it, once however often it calls itself, and in an export too', () => {
  const word = fc.stringMatching(/^[abc]{1,4}\.?$/);
  const property = fc.asyncProperty(fc.array(word, { minLength: 1, maxLength: 20 }), async (words) => {
    const trace = await open(sampled(words.join(' ')));
    const { rows } = await listed(trace, 'functions');
    const timeOf = (name, isAsleep) =>
      1000 * words.filter((one) => one.includes(name) && one.endsWith('.') === isAsleep).length;
    expect(rows.map(({ name }) => name).sort()).toEqual([...new Set(words.join('').match(/\w/g))].sort());
    for (const { name, cpuNs, waitingNs } of rows)
      expect([cpuNs, waitingNs]).toEqual([timeOf(name, false), timeOf(name, true)]);
    await expectRoundTrip(trace);
  });
  return check(property, 30);
});

/** The device waits for 900 µs of each millisecond. The host is in "p" then, and in "s" while the device works. */
function hostBound(more = []) {
  const traceEvents = Array.from({ length: 6 }, (_, at) => [
    launch(1 + 1000 * at, at + 1),
    kernel('k', 2 + 1000 * at, 99, at + 1),
  ]);
  const words = Array(5)
    .fill(`ms ${Array(9).fill('mp').join(' ')}`)
    .join(' ');
  const nameOf = (letter) => ({ m: 'job.c(3): main', p: 'job.c(9): prepare', s: 'job.c(20): spin' })[letter];
  return open(sampled(words, { periodUs: 100, traceEvents: [...traceEvents.flat(), ...more], nameOf }));
}

test('an idle device is blamed on the function that was sampled in its gaps, and on no other', async () => {
  const trace = await hostBound();
  const [first] = (await assess(trace)).findings;
  expect(first.text).toMatch(/waits 4.5 ms .* for the host in prepare \(job.c:9\)\./);
  expect((await behind(trace, { kind: 'finding', selection: trace.overview.bounds, index: first.index }))[0]).toBe(
    'job.c(9): prepare',
  );
  expect(Object.keys(microseconds(await stacksOf(trace, 'idle')))).toEqual([
    'main (job.c)',
    'main (job.c)/prepare (job.c)',
  ]);
});

test('an annotation keeps its finding, and gets the function', async () => {
  const { findings } = await assess(await hostBound([annotation('load', 0.5, 6000)]));
  expect(findings[0].text).toContain('in load, outside any op or call, mostly in prepare (job.c:9)');
});

test('a thread that sleeps beside the first is no finding', async () => {
  const [main, other] = [sampled('a a a a a a'), sampled('b. b. b. b. b. b. b. b.', { tid: 2 })];
  const both = {
    ...main,
    samples: [...main.samples, ...other.samples],
    stackFrames: { ...main.stackFrames, ...other.stackFrames },
  };
  expect((await assess(await open(both))).findings.map(({ text }) => text[0])).toEqual(['a']);
});

test('frames that call each other in a ring, and samples without a time, do no harm', async () => {
  const stackFrames = { 1: { name: 'a', parent: 2 }, 2: { name: 'b', parent: 1 } };
  const trace = await open({
    traceEvents: [],
    stackFrames,
    samples: [{ ts: 1, sf: 1 }, null, { sf: 2 }, { ts: 2, sf: 9 }],
  });
  expect([trace.totals.stackSamples, trace.problems]).toEqual([1, { 'damaged-record': 2 }]);
});

test.each([
  ['/src/a.cc(3): void ns::run<std::vector<int> >(int, char const*) const', 'ns::run (a.cc:3)'],
  ['Tensor::operator()(int)', 'Tensor::operator()'],
  ['/env/torch/__init__.py(1): <module>', '<module> (torch/__init__.py:1)'],
  ['(unnamed code in libc.so.6)', '(unnamed code in libc.so.6)'],
])('%s reads as %s', (name, readable) => expect(readableFrame(name)).toBe(readable));
