import { describe, expect, test } from 'vitest';
import { expectRoundTrip, writeFolder } from '../../testing/formats.ts';
import { assess } from '../../testing/insights.ts';
import { annotation, kindsOf, step } from '../../testing/pytorch.ts';
import { kernel, op, openPath, X } from '../../testing/traces.ts';
import { selectStep } from '../devices/steps.ts';

const STARTS = [100_000, 140_000, 195_000, 242_000, 313_000, 365_000];

/** Each collective ends 9 ms after its time in `STARTS`. */
const rank = ({ lateUs = 0, skewUs = 0, name = 'ncclKernel_AllReduce', tid = 7, argsOf = () => ({}) } = {}) =>
  STARTS.map((ts, at) => kernel(name, ts + lateUs + skewUs, 9000 - lateUs, at, { tid, args: argsOf(at) }));

async function ranksOf(files, options) {
  const trace = await openPath(
    writeFolder(Object.fromEntries(files.map((events, at) => [`rank${at}`, events]))),
    options,
  );
  return { trace, ...(await trace.queries.ranks(trace.overview.bounds)), ...(await assess(trace)), ranks: undefined };
}

test('collectives match by kind across streams and kernel names, and never across kinds or groups', async () => {
  const late = rank({ lateUs: 2000, tid: 31, name: 'void vllm::cross_device_reduce_1stage<half>(int)' });
  expect(await ranksOf([rank(), late])).toMatchObject({ matched: 6, straggler: 'Rank 1 · Device 0' });
  expect((await ranksOf([rank(), rank({ name: 'ncclKernel_AllGather' })])).matched).toBe(0);
  const inGroup = (group) => rank({ argsOf: () => ({ 'Process Group Name': group }) });
  expect(await ranksOf([inGroup('1'), inGroup('2'), inGroup('1'), inGroup('2')])).toMatchObject({
    matched: 12,
    unmatched: 0,
  });
});

test('of collectives that run side by side, those that end together are one', async () => {
  const both = (...spans) =>
    spans.map(([ts, end, tid], id) => kernel('ncclKernel_AllReduce', ts, end - ts, id, { tid }));
  const { trace } = await ranksOf([both([100, 200, 7], [100, 160, 8]), both([198, 200, 20], [100, 160, 21])]);
  const { ranks } = await trace.queries.ranks(trace.overview.bounds);
  expect(ranks.map(({ waitNs }) => waitNs)).toEqual([98e3, 0]);
});

describe('clocks that disagree', () => {
  const numbered = (at) => ({ 'Process Group Name': '0', Seq: at });

  test.each([
    ['blame the wrong rank', { lateUs: 2000, skewUs: -5000 }],
    ['make up a straggler', { skewUs: 3000 }],
    ['hide a straggler', { lateUs: 2000, skewUs: -2000 }],
    ['leave no overlap', { lateUs: 2000, skewUs: -20_000 }],
    ['leave only the numbers to match', { lateUs: 2000, skewUs: -20_000, argsOf: numbered }],
  ])('and would %s give a warning, until they are aligned', async (_, second) => {
    const files = [rank({ argsOf: second.argsOf }), rank(second)];
    const { straggler, findings, warnings } = await ranksOf(files);
    expect([straggler, kindsOf(findings).includes('straggler')]).toEqual([undefined, false]);
    expect(warnings.find(({ kind }) => kind === 'unaligned-ranks').text).toContain('--align collectives');
    const aligned = await ranksOf(files, { alignment: { method: 'collectives', offsets: {} } });
    expect([aligned.straggler, aligned.doubt]).toEqual([second.lateUs && 'Rank 1 · Device 0', undefined]);
  });

  test('and would only inflate the waits have them taken from durations', async () => {
    const { straggler, findings, warnings } = await ranksOf([rank(), rank({ lateUs: 2000, skewUs: 2500 })]);
    expect([straggler, findings.find(({ kind }) => kind === 'straggler').timeNs]).toEqual(['Rank 1 · Device 0', 12e6]);
    expect(warnings.find(({ kind }) => kind === 'unaligned-ranks').text).toContain('taken from durations');
  });

  test('by too little to matter leave the verdict', async () => {
    expect(await ranksOf([rank(), rank({ lateUs: 2000, skewUs: -100 })])).toMatchObject({
      straggler: 'Rank 1 · Device 0',
      doubt: undefined,
    });
  });
});

test('ranks that take turns at being late, or are late by a trifle, have no straggler', async () => {
  const alternating = (parity) => rank({ lateUs: 2000 }).map((late, at) => (at % 2 === parity ? late : rank()[at]));
  for (const files of [
    [alternating(0), alternating(1)],
    [rank(), rank({ lateUs: 20 })],
  ])
    expect(await ranksOf(files)).toMatchObject({ matched: 6, straggler: undefined, doubt: undefined });
});

test.each([
  ['gloo on a worker thread', (ts, dur) => annotation('gloo:all_reduce', ts, dur, { tid: 2 })],
  ['MPI on the thread itself', (ts, dur) => X('MPI_Allreduce', ts, dur, { cat: 'mpi' })],
])('ranks without a device wait for each other in %s', async (_, collective) => {
  const job = (loadUs) =>
    [0, 1, 2].flatMap((number) => {
      const ts = 10_000 * (number + 1);
      const work = [op('load', ts, loadUs), collective(ts + loadUs, 9000 - loadUs), op('update', ts + 9010, 990)];
      return [step(number, ts, 10_000), ...work];
    });
  const { trace, matched, straggler, findings } = await ranksOf([job(2000), job(8000)]);
  expect([matched, straggler]).toEqual([3, 'Rank 1 · Process 1']);
  expect(findings.map(({ kind, timeNs }) => [kind, timeNs / 1e6])).toEqual([
    ['straggler', 18],
    ['self-time', 24],
    ['exposed-communication', 21],
  ]);
  const [first] = await trace.queries.steps();
  expect(first).toMatchObject({ spanNs: 1e7, exposedCommunicationNs: 7e6 });
  const selection = selectStep(trace.loaded.trace, first.slice);
  // The path crosses to the straggler's work.
  expect((await trace.queries.criticalPath(selection)).partsNs).toMatchObject({ host: 9e6, communication: 1e6 });
  expect((await trace.queries.ranks(selection)).matched).toBe(1);
});

test('ranks that are late together are named together, and a straggler’s own part is told', async () => {
  const late = (...latesUs) => ranksOf(latesUs.map((lateUs) => rank({ lateUs })));
  const textOf = ({ findings }) => findings.find(({ kind }) => kind === 'straggler').text;
  const both = await late(0, 0, 2000, 1990);
  expect(both).toMatchObject({ straggler: undefined, leadNs: 6 * 1990e3 });
  expect(textOf(both)).toContain('Rank 2 · Device 0 and Rank 3 · Device 0 are late together');
  expect(textOf(await late(0, 0, 3000, 1000))).toMatch(/^Rank 2 .* up to 18 ms .* only 12 ms of that/);
});

test('jitter makes no straggler, and hides none', async () => {
  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % 2000;
  };
  const jittering = (lateUs) =>
    Array.from({ length: 12 }, (_, at) => {
      const waitUs = lateUs + random();
      return kernel('ncclKernel_AllReduce', 10_000 * (at + 1) + waitUs, 5000 - waitUs, at);
    });
  const job = (lateUs) => ranksOf(Array.from({ length: 8 }, (_, at) => jittering(at === 5 ? lateUs : 0)));
  for (let run = 0; run < 6; run++) expect(await job(0)).toMatchObject({ stragglers: undefined, doubt: undefined });
  expect((await job(2000)).straggler).toBe('Rank 5 · Device 0');
});

test('an export of several ranks keeps the world size, and one rank’s losses', async () => {
  const file = (more) => ({ traceEvents: rank(more.timing), distributedInfo: { world_size: 64 }, ...more });
  const { trace } = await ranksOf([file({}), file({ timing: { lateUs: 5 }, WARNING: ['Dropped 7 activity records'] })]);
  const exported = await expectRoundTrip(trace);
  expect((await exported.queries.ranks(exported.overview.bounds)).worldSize).toBe(64);
  expect((await assess(exported)).warnings.map(({ text }) => text).join()).toContain('Dropped 7 activity records');
});
