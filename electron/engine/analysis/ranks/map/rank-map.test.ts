import { expect, test } from 'vitest';
import { simulateJob, writeJob } from '../../../../../e2e/bench/cluster-job.mjs';
import { nameRanks } from '../../../../protocol/rank-map.ts';
import { writeFolder } from '../../../testing/formats.ts';
import { assess } from '../../../testing/insights.ts';
import { openPath, tempPath } from '../../../testing/traces.ts';

async function examineJob(path, options) {
  const trace = await openPath(path, options);
  const { queries, overview } = trace;
  return { trace, map: await queries.rankMap(overview.bounds), waits: await queries.ranks(overview.bounds) };
}
const simulated = (shape, options) => examineJob(writeJob(tempPath(), shape), options);
const named = ({ outliers }) => outliers.map(({ name, cause }) => `${name}: ${cause}`).sort();
const PIPELINE = { tensor: 2, data: 4, stages: 4 };

test('tells a slow rank, a slow link and a late loader apart', async () => {
  const { map, trace } = await simulated({ ...PIPELINE, slowRank: 11, slowLink: 20, lateLoader: 6 });
  expect(named(map)).toEqual(['Rank 11: slow-rank', 'Rank 20: slow-link', 'Rank 6: late-loader']);
  const slow = map.outliers.find(({ cause }) => cause === 'slow-rank');
  // It takes 30% longer over 24 ms, in each of 4 steps.
  expect(slow.excessNs / 28.8e6).toBeCloseTo(1, 1);
  expect(map.ranks[11].typical).toSatisfy((place) => place >= 8 && place < 16 && place !== 11);
  expect((await assess(trace)).findings.map(({ kind }) => kind)).toContain('outlier-rank');
});

test.each([1, 2, 3])('a sound pipeline has bubbles, and no straggler or outlier (seed %i)', async (seed) => {
  const { map, waits, trace } = await simulated({ ...PIPELINE, seed, jitter: 0.03 });
  expect([map.outliers, waits.stragglers, waits.unmatched]).toEqual([[], undefined, 0]);
  expect(map.groups.map(({ name, stage }) => [name, stage])).toEqual([
    ['Ranks 0–7', 0],
    ['Ranks 8–15', 1],
    ['Ranks 16–23', 2],
    ['Ranks 24–31', 3],
  ]);
  for (const { bubbleNs, waitNs } of map.groups) expect(bubbleNs).toBeGreaterThan(20 * waitNs);
  expect((await assess(trace)).findings.map(({ kind }) => kind)).not.toContain('straggler');
});

test('the waits for ranks that only waited themselves lead back to the slow rank', async () => {
  const { map } = await simulated({ ...PIPELINE, slowRank: 27 });
  // Rank 27 shares a group with 7 ranks, and reaches the other 24 only through them.
  expect(map.outliers).toMatchObject([{ name: 'Rank 27', steps: 4, ranksHeldUp: 31 }]);
  expect(map.outliers[0].causedWaitNs).toBeLessThanOrEqual(31 * map.outliers[0].excessNs);
});

test('the parts of a cell add up to its step, and the waits to those of the table of ranks', async () => {
  const { map, waits } = await simulated({ slowRank: 3 });
  const { stepNs, workNs, waitNs, transferNs } = map.figures;
  expect(stepNs.map((_, cell) => workNs[cell] + waitNs[cell] + transferNs[cell])).toEqual(stepNs);
  expect(waitNs.reduce((sum, ns) => sum + ns)).toBe(waits.ranks.reduce((sum, rank) => sum + rank.waitNs, 0));
});

test('a rank with more operations has more work, and is not called slow', async () => {
  const { map } = await simulated({ busyRank: 5 });
  expect(named(map)).toEqual(['Rank 5: more-work']);
});

test('a link is pinned on one rank only where two groups cross in it', async () => {
  const inOneGroup = await simulated({ tensor: 1, data: 8, slowLink: 2 });
  expect(inOneGroup.map.outliers).toEqual([]);
  const inOneKindOfGroup = await simulated({ tensor: 1, data: 4, stages: 3, slowLink: 5 });
  expect(named(inOneKindOfGroup.map)).toEqual(['Rank 5: slow-link']);
  const ranks = simulateJob({ tensor: 4, data: 4, slowLink: 5 });
  // Without their types, the messages of the tensor groups have no size and cannot be compared.
  const events = ranks.flatMap(({ traceEvents }) => traceEvents);
  for (const { args } of events) if (args?.['Process Group Name']?.startsWith('tensor')) args.dtype = undefined;
  const files = ranks.map((one, rank) => [`r${rank}.json`, JSON.stringify(one)]);
  const { map } = await examineJob(writeFolder(Object.fromEntries(files)));
  expect(map.outliers).toMatchObject([
    { name: 'Ranks 1, 5, 9, 13', text: expect.stringContaining('does not tell whose') },
  ]);
});

test('takes the drift of a clock out of the waits', async () => {
  const shape = { tensor: 1, data: 2, steps: 60, microbatches: 8, slowRank: 0 };
  const truth = await simulated(shape);
  const clockOf = (rank) => (us) => (rank ? 700 + us * (1 + 80e-6) : us);
  const { trace, waits } = await simulated(
    { ...shape, clockOf },
    { alignment: { method: 'collectives', offsets: {} } },
  );
  const { drift, spreadNs } = trace.overview.sources[1].alignment;
  expect(drift.ppm).toBeCloseTo(-80, 0);
  expect(spreadNs).toBeLessThan(1000);
  const { rows } = await trace.queries.listing('collectives', trace.overview.bounds);
  const right = (await truth.trace.queries.listing('collectives', truth.trace.overview.bounds)).rows;
  // The clocks part by 600 µs over the job, and a wait is itself 2 µs longer on the faster clock.
  expect(Math.max(...rows.map(({ waitNs }, at) => Math.abs(waitNs - right[at].waitNs)))).toBeLessThan(5000);
  expect(waits).toMatchObject({ straggler: truth.waits.straggler, skew: undefined });
});

test('clocks that only scatter get no drift', async () => {
  const { trace } = await simulated({ steps: 20 }, { alignment: { method: 'collectives', offsets: {} } });
  expect(trace.overview.sources.flatMap(({ alignment }) => alignment.drift ?? [])).toEqual([]);
});

test('names runs of ranks', () => {
  const name = (...ranks) => nameRanks(ranks.map((rank) => ({ name: `Rank ${rank}`, rank })));
  expect([name(4), name(0, 1, 2, 5), name(0, 2, 4, 6, 8, 10, 12, 13)]).toEqual([
    'Rank 4',
    'Ranks 0–2, 5',
    'Ranks 0, 2, 4, 6, 8, 10 and 2 more',
  ]);
});

test('in a pipeline, only the slow rank is the straggler, and not the stages that it holds up', async () => {
  const { waits, trace } = await simulated({ ...PIPELINE, slowRank: 13 });
  expect(waits.stragglers).toEqual(['Rank 13 · Device 0']);
  const { findings } = await assess(trace);
  expect(findings.find(({ kind }) => kind === 'straggler').text).toMatch(/^Rank 13 · Device 0 is the straggler/);
});

test('stages on clocks that disagree get no slow link, the same bubble, and their offsets from their sends', async () => {
  const offsetsUs = [0, 500, -3300, 21_000];
  const shape = { ...PIPELINE, steps: 6, clockOf: (rank) => (us) => 10_000 + us + offsetsUs[rank >> 3] };
  const [truth, { map }] = [await simulated({ ...shape, clockOf: undefined }), await simulated(shape)];
  expect(map.outliers).toEqual([]);
  const lostNs = ({ groups }) => groups.map(({ bubbleNs, transferNs }) => Math.round((bubbleNs + transferNs) / 1e6));
  expect(lostNs(map)).toEqual(lostNs(truth.map));

  const ranks = simulateJob(shape).map((one, rank) => {
    const traceEvents = one.traceEvents.filter(({ args }) => args?.['Process Group Name'] !== 'world');
    return [`r${rank}.json`, JSON.stringify({ ...one, traceEvents })];
  });
  const alignment = { method: 'collectives', offsets: {} };
  const { trace } = await examineJob(writeFolder(Object.fromEntries(ranks)), { alignment });
  for (const { rank, alignment: own } of trace.overview.sources)
    expect(Math.abs(own.offsetNs / 1000 + offsetsUs[rank >> 3])).toBeLessThan(5);
});

test('ranks that are slow alike are named together, and so is a slow majority', async () => {
  const node = await simulated({ tensor: 4, data: 4, slowRank: [8, 9, 10, 11] });
  expect(named(node.map)).toEqual(['Ranks 8–11: slow-rank']);
  const most = await simulated({ tensor: 1, data: 3, slowRank: [0, 1] });
  expect(most.map.sentences[0]).toMatch(
    /^Most ranks have more own work than a few: .* on Ranks 0–1, against .* on Rank 2/,
  );
});

test.each([1, 2, 3, 4])('ranks that only jitter have no straggler and no outlier (seed %i)', async (seed) => {
  const { map, waits } = await simulated({ tensor: 1, data: 32, steps: 8, jitter: 0.3, seed });
  expect([map.outliers, waits.stragglers]).toEqual([[], undefined]);
});
