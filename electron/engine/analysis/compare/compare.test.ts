import { describe, expect, test } from 'vitest';
import { numberedSteps, parseSteps } from '../../../protocol/comparison.ts';
import { behind, profileFor } from '../../testing/insights.ts';
import { annotation, frame, launch, launched, step } from '../../testing/pytorch.ts';
import { kernel, op, open } from '../../testing/traces.ts';

async function diff(before, after, steps) {
  const choice = steps && parseSteps(steps);
  const profile = await profileFor(await open(before), choice);
  const trace = await open(after);
  const comparison = await trace.queries.compare(profile, 'before', choice);
  const microseconds = comparison.totals.slice(0, 2).map(({ beforeNs, afterNs }) => [beforeNs / 1000, afterNs / 1000]);
  return { ...comparison, trace, microseconds };
}

/** What starts from `fromUs` to `toUs` of a loop whose kernels each run for 10 µs. */
function capture(namesOf, periodUs, { fromUs = 0, toUs = 6000, first = [] } = {}) {
  const all = Array.from({ length: Math.ceil(toUs / periodUs) }, (_, turn) =>
    namesOf(turn).map((name, at) => [name, turn * periodUs + 11 * at]),
  ).flat();
  const kept = [
    ...first.map((name, at) => [name, 20 * at - 500]),
    ...all.filter(([, ts]) => ts >= fromUs && ts < toUs),
  ];
  return kept.flatMap(([name, ts], id) => launched(name, 1000 + ts, 10, id));
}

describe('a capture of fixed length is compared by the repetitions of its loop', () => {
  const model = () => ['embed', 'qkv', 'mlp', 'qkv', 'mlp', 'qkv', 'mlp', 'head'];

  test.each([
    ['with layers inside', model, {}, 80],
    ['that starts in the middle', model, { fromUs: 30 }, 80],
    ['after a warm-up', model, { first: ['tune', 'tune', 'init'] }, 80],
    ['in which no kernel runs only once', () => ['a', 'b', 'a', 'c', 'c', 'c', 'c', 'c', 'b', 'c', 'c', 'c'], {}, 120],
  ])('%s', async (_, names, options, workUs) => {
    const { microseconds, basis, doubts } = await diff(capture(names, 150, options), capture(names, 200, options));
    expect([microseconds, basis.after.unit, doubts]).toEqual([
      [
        [150, 200],
        [workUs, workUs],
      ],
      'repetition',
      [],
    ]);
  });

  test('of which only one side shows a longer cycle', async () => {
    const logging = (turn) => [...model(), ...(turn % 10 ? [] : ['log'])];
    const { microseconds } = await diff(capture(logging, 150), capture(logging, 400));
    expect(microseconds[0]).toEqual([150, 400]);
  });

  test('and the slices behind a row are those of the repetitions', async () => {
    const { trace } = await diff(capture(model, 150), capture(model, 1000));
    const [, names] = await behind(trace, {
      kind: 'change',
      path: ['(unattributed)', 'head'],
      byPhase: false,
      unit: 'repetition',
    });
    expect(names).toEqual(Array(5).fill('head'));
  });

  test('but one too short to show the loop cannot be judged', async () => {
    expect((await diff(capture(model, 150), capture(model, 7000))).doubts).toMatchObject([{ side: 'after' }]);
  });
});

/** Kernels one after the other, each as a name and its µs. A number is a pause. */
function inARow(items) {
  let ts = 1000;
  return items.flatMap((item, id) => {
    const [name, dur] = typeof item === 'number' ? [undefined, item] : item;
    ts += dur;
    return name ? launched(name, ts - dur, dur, id) : [];
  });
}
const times = (count, itemsOf) => Array.from({ length: count }, (_, turn) => itemsOf(turn)).flat();
const named = (dur, ...names) => names.map((name) => [name, dur]);

describe('a loop between a set-up and a tear-down', () => {
  const run = (count, dur) => inARow([['init', 10], ...times(count, () => named(dur, 'a', 'b')), ['fin', 10]]);

  test.each([
    ['of as many repetitions is compared whole', run(10, 60), ['whole', 1020, 1220], 0, 0],
    ['that fits fewer into its time is slower', run(5, 100), ['repetition', 100, 200], 0, 0],
    ['that fits more into its time is faster', run(20, 25), ['repetition', 100, 50], 0, 0],
    ['that is slower but shorter says so', run(7, 65), ['repetition', 100, 130], 0, 1],
    ['that is only longer may have more layers, and is in doubt', run(20, 50), ['whole', 1020, 2020], 1, 0],
  ])('%s', async (_, after, result, doubtCount, warningCount) => {
    const { microseconds, basis, doubts, warnings } = await diff(run(10, 50), after);
    expect([basis.after.unit, ...microseconds[0]]).toEqual(result);
    expect([doubts.length, warnings.length]).toEqual([doubtCount, warningCount]);
  });

  test('is compared by repetition if the user chooses repetitions', async () => {
    const { microseconds, doubts } = await diff(run(10, 50), run(20, 50), '1-');
    expect([microseconds[0], doubts]).toEqual([[100, 100], []]);
  });
});

test('both sides keep the same passes, though one side’s rarest kernel is not in its prefill', async () => {
  const pass = (attention, last) => [['embed', 10], ...times(4, () => [attention, ['mlp', 10]]), ...last];
  const decode = () => pass(['decode', 10], named(10, 'gemm', 'sample'));
  const run = (head) => inARow([...pass(['prefill', 60], named(10, head, 'sample')), ...times(10, decode)]);
  const { microseconds, basis, ops } = await diff(run('gemv'), run('gemm'));
  expect([microseconds[0], basis.before.count, basis.after.count]).toEqual([[130, 130], 10, 10]);
  expect(ops[0].children.find(({ name }) => name === 'prefill')).toMatchObject({ beforeNs: 24e3, afterNs: 24e3 });
});

describe('captures that caught unlike numbers of prefills', () => {
  const run = (prefills, decodeUs = 10, prefillUs = 200) =>
    inARow(
      times(41, (turn) => [
        ['embed', 10],
        prefills.includes(turn) ? ['prefill', prefillUs] : ['decode', decodeUs],
        ['head', 10],
      ]),
    );

  test.each([
    ['are in doubt if only one has any', run([]), run([7]), 34.75, ['1 of 40']],
    ['are in doubt if one has more', run([7]), run([2, 9, 30]), 44.25, ['3 of 40']],
    ['are in doubt if fewer prefills hide slower decodes', run([2, 9, 30]), run([7], 20), 44.5, ['1 of 40']],
    ['are judged if the change is far larger', run([]), run([7], 40), 64, []],
    ['are judged if the prefills are as many and slower', run([7]), run([9], 10, 600), 44.75, []],
  ])('%s', async (_, before, after, stepUs, counts) => {
    const { microseconds, doubts } = await diff(before, after);
    expect([microseconds[0][1], doubts.map(({ text }) => text.split(' repetitions')[0])]).toEqual([stepUs, counts]);
  });

  test('are judged on the repetitions that the user chooses', async () => {
    const { microseconds, doubts } = await diff(run([]), run([7]), '9-');
    expect([microseconds[0], doubts]).toEqual([[30, 30], []]);
  });
});

test('work that only one side has inside its loop is a doubt', async () => {
  const steady = (count) => times(count, () => named(10, 'a', 'b', 'c'));
  const [inside, outside] = [
    [...steady(9), ['save', 90], ...steady(9)],
    [...steady(20), ['save', 90]],
  ];
  expect((await diff(inARow(inside), inARow(outside))).doubts[0].text).toContain('outside the other’s');
});

describe('passes with a varying number of kernels are the unit on both sides', () => {
  const COUNTS = [2, 12, 5, 3, 10, 4, 6, 8, 5, 6, 10, 4];
  const run = (from, expertUs, pauseUs) =>
    inARow(
      times(25, (turn) => {
        const count = COUNTS[(from + 5 * turn) % COUNTS.length];
        return [['embed', 10], ...times(count, () => [['expert', expertUs(count)]]), ['head', 10], pauseUs];
      }),
    );

  test.each([
    ['if they take the same time', (count) => 120 / count, 140],
    ['if their times vary too', () => 20, 145],
  ])('%s', async (_, expertUs, passUs) => {
    const { microseconds, doubts } = await diff(run(0, expertUs, 0), run(7, expertUs, 60));
    expect([microseconds, doubts]).toEqual([
      [
        [passUs, passUs + 60],
        [passUs, passUs],
      ],
      [],
    ]);
  });
});

test.each([
  ['ops', op],
  ['annotations', annotation],
  ['Python frames', frame],
])('without a device, a capture of fixed length is compared by its loop of %s', async (_, slice) => {
  const run = (us) =>
    times(3000 / us, (turn) => [slice('mm', 10 + turn * us, us - 10), slice('relu', (turn + 1) * us, 9)]);
  const { microseconds, basis } = await diff(run(60), run(100));
  expect([microseconds, basis.after]).toEqual([
    [
      [60, 100],
      [59, 99],
    ],
    { unit: 'repetition', count: 29 },
  ]);
});

describe('a step that the capture cut off is left out', () => {
  const stepOf = (number, dur, launches) => [
    step(number, 1000 * number, dur),
    ...times(launches, (at) => launched('gemm', 1000 * number + 100 * at, 50, 10 * number + at)),
  ];
  const whole = times(4, (at) => stepOf(at + 2, 1000, 8));

  test.each([
    ['if it is empty and short', stepOf(6, 60, 0), 4],
    ['if it is empty and long', stepOf(6, 5000, 0), 4],
    ['if it has half of the work in half of the time', stepOf(6, 500, 4), 4],
    ['if it is an empty first step', stepOf(1, 300, 0), 4],
    ['but not if it is only faster', stepOf(6, 800, 8), 5],
    ['or saves a checkpoint', [...stepOf(6, 5000, 0), annotation('save', 6001, 4000)], 5],
  ])('%s', async (_, more, count) => expect((await diff(whole, [...whole, ...more])).basis.after.count).toBe(count));

  test('and steps are shown by the numbers that choose them', async () => {
    const chosen = await diff(whole, whole, '3-4');
    expect([chosen.steps, numberedSteps(chosen)].map((steps) => steps.map(({ name }) => name))).toEqual([
      ['Step 1', 'Step 2'],
      ['Step 3', 'Step 4'],
    ]);
    expect(numberedSteps(await diff(whole, whole.slice(17)))[0].name).toBe('Step 2 → 3');
  });

  test('and a wrong duration outside the chosen steps is no doubt', async () => {
    const broken = [...whole, ...stepOf(6, 1000, 8), ...launched('wild', 6010, 90_000, 999)];
    expect((await diff(whole, broken)).doubts).toHaveLength(1);
    expect((await diff(whole, broken, '2-4')).doubts).toEqual([]);
  });
});

const training = (...lengthsUs) => {
  let ts = 10_000;
  return lengthsUs.flatMap((dur, number) => {
    ts += dur;
    return [step(number + 1, ts - dur, dur), op('mm', ts - dur, 4), ...launched('gemm', ts - dur + 1, 50, number)];
  });
};

test('work from before the capture, and the wait for it, is left out', async () => {
  const queued = (delayUs) => [
    step(1, 100, 20),
    op('mm', 100, 9),
    launch(101, 1),
    kernel('gemm', 103 + delayUs, 50, 1),
  ];
  const earlier = kernel('old', 100, 3002, 77);
  expect((await diff(queued(0), queued(3000))).microseconds).toEqual([
    [53, 53],
    [50, 50],
  ]);
  expect((await diff(queued(0), [earlier, ...queued(3000)])).microseconds).toEqual([
    [53, 51],
    [50, 50],
  ]);
  expect((await diff(queued(0).slice(1), [earlier, ...queued(3000).slice(1)])).microseconds).toEqual([
    [50, 50],
    [50, 50],
  ]);
});

test('steps can be chosen, a cut-off last step is left out, and a change within the spread is marked', async () => {
  const [before, after] = [training(900, 100, 100, 100), [...training(1000, 100, 100, 100), step(5, 11_300, 1)]];
  expect((await diff(before, after)).totals[0]).toMatchObject({
    changeNs: 25e3,
    spreadNs: 450e3,
    isWithinSpread: true,
  });
  expect((await diff(before, training(900, 110, 110, 110), '2-')).totals[0]).toMatchObject({
    changeNs: 10e3,
    isWithinSpread: false,
  });
  await expect(diff(before, after, '9')).rejects.toThrow('its steps go from ProfilerStep#1 to ProfilerStep#4');
  expect(['3', '1-2, 5-', '2-1', '1 2', '', '-3'].map((text) => parseSteps(text)?.length)).toEqual([
    1,
    2,
    undefined,
    undefined,
    undefined,
    undefined,
  ]);
});

test('without a device, the steps’ thread is compared, with frames folded and no addresses', async () => {
  const run = (loadUs, address) => [
    ...[
      step(1, 100, 100 + loadUs),
      annotation(`load <Loader at ${address}>`, 100, loadUs),
      op('mm', 100 + loadUs, 100),
    ],
    ...[frame(`<method get of Queue object at ${address}>`, 101, loadUs - 2), frame('wait', 1, 5000, { tid: 2 })],
  ];
  const { ops } = await diff(run(10, '0x7f0000aa'), run(60, '0x7fbb0000'));
  expect(ops.map(({ name, changeNs }) => [name, changeNs])).toEqual([
    ['load <Loader>', 50e3],
    ['mm', 0],
    ['ProfilerStep#N', 0],
  ]);
});
