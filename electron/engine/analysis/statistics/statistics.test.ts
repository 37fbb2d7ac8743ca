import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ROLE_NAMES, Role } from '../../../protocol/roles.ts';
import { anyEvents, check } from '../../testing/arbitrary.ts';
import { kernel, op, open, X } from '../../testing/traces.ts';

const BY_NAME = { column: 0, descending: false };

async function rowsOf({ queries }, spec, sort = BY_NAME) {
  const { id, rowCount } = await queries.openTable(spec, sort);
  return queries.tableRows(id, 0, rowCount, 'full');
}

const selections = fc.record({ from: fc.nat(600), length: fc.nat(700), trackBits: fc.option(fc.nat(2 ** 20)) });

function selectionIn(trace, { from, length, trackBits }) {
  const startNs = trace.overview.bounds.startNs + from * 100;
  const tracks =
    trackBits === null ? undefined : [...trace.tracks.keys()].filter((_, index) => (trackBits >> index) & 1);
  return { startNs, endNs: startNs + length * 100, tracks };
}

/** Every time in these traces is a multiple of 100 ns, so self time can be counted step by step. */
async function bruteForce(trace, { startNs, endNs, tracks }) {
  const all = (await trace.all()).filter(
    ({ slice }) => slice.role !== Role.Instant && Number.isFinite(slice.startNs + slice.durNs),
  );
  const chosen = all.filter(({ slice }) => {
    const isOnTrack = trace.tracks.get(slice.track).kind !== 'duplicates' && (tracks?.includes(slice.track) ?? true);
    return (
      isOnTrack &&
      (slice.durNs
        ? slice.startNs < endNs && slice.startNs + slice.durNs > startNs
        : slice.startNs >= startNs && slice.startNs <= endNs)
    );
  });
  const { labelOf, slices } = { labelOf: (id) => trace.loaded.trace.labelOf(id), slices: trace.loaded.trace.slices };
  const comesAfter = (a, b) =>
    (a.startNs - b.startNs ||
      labelOf(b.id).level - labelOf(a.id).level ||
      b.durNs - a.durNs ||
      slices.record.get(a.id) - slices.record.get(b.id)) > 0;
  return chosen.map(({ slice, fullName }) => {
    const [fromNs, toNs] = [Math.max(startNs, slice.startNs), Math.min(endNs, slice.startNs + slice.durNs)];
    const isThread = trace.tracks.get(slice.track).kind === 'thread';
    const inner = all.filter((other) =>
      isThread ? other.slice.track === slice.track && comesAfter(other.slice, slice) : other.parent?.id === slice.id,
    );
    let selfNs = 0;
    for (let ns = fromNs; ns < toNs; ns += 100) {
      if (!inner.some((other) => other.slice.startNs <= ns && ns < other.slice.startNs + other.slice.durNs))
        selfNs += 100;
    }
    return { id: slice.id, key: `${fullName}/${ROLE_NAMES[slice.role]}`, durNs: toNs - fromNs, selfNs };
  });
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

test('statistics, their lists of slices and both flame graphs agree with brute force', async () => {
  await check(
    fc.asyncProperty(anyEvents, selections, async (events, wanted) => {
      const trace = await open(events);
      const selection = selectionIn(trace, wanted);
      const slices = await bruteForce(trace, selection);
      const rows = await rowsOf(trace, { kind: 'analysis', name: 'statistics', selection });
      expect(rows.map(({ cells }) => `${cells[0]}/${cells[1]}`).sort()).toEqual(
        [...new Set(slices.map(({ key }) => key))].sort(),
      );

      const bottomUp = await trace.queries.flameGraph({ selection, direction: 'bottom-up', focus: [] });
      for (const {
        key,
        cells: [name, role, ...figures],
      } of rows) {
        const own = slices.filter((slice) => slice.key === `${name}/${role}`);
        const sorted = own.map(({ durNs }) => durNs).sort((a, b) => a - b);
        const { length: n } = sorted;
        const selfNs = sum(own.map((slice) => slice.selfNs));
        expect(figures).toEqual([
          n,
          sum(sorted),
          selfNs,
          sum(sorted) / n,
          (sorted[(n - 1) >> 1] + sorted[n >> 1]) / 2,
          sorted[Math.ceil(n * 0.99) - 1],
          sorted.at(-1),
        ]);
        const listed = await rowsOf(trace, { kind: 'slices', of: { name: key, selection } });
        expect(listed.map((row) => row.key).sort()).toEqual(own.map(({ id }) => id).sort());
        const root = bottomUp.nodes.find((node) => node.depth === 0 && node.nameId === key);
        if (selfNs >= bottomUp.totalNs / 500) expect(root?.widthNs ?? 0).toBe(selfNs);
      }
      const topDown = await trace.queries.flameGraph({ selection, direction: 'top-down', focus: [] });
      expect([topDown.totalNs, bottomUp.totalNs]).toEqual(Array(2).fill(sum(slices.map(({ selfNs }) => selfNs))));
    }),
    200,
  );
});

test('the details give the self time that the statistics add up', async () => {
  await check(
    fc.asyncProperty(anyEvents, async (events) => {
      const trace = await open(events);
      const all = await trace.all();
      for (const { id, selfNs } of await bruteForce(trace, trace.overview.bounds)) expect(all[id].selfNs).toBe(selfNs);
    }),
  );
});

test('quantiles and the histogram are exact, for durations that repeat or last hours', async () => {
  await check(
    fc.asyncProperty(
      fc.array(fc.oneof(fc.nat(3), fc.nat(900), fc.constantFrom(2 ** 32 - 1, 2 ** 32, 7e12)), {
        minLength: 1,
        maxLength: 700,
        size: 'max',
      }),
      async (durations) => {
        const trace = await open(durations.map((ns, index) => X('a', index * 1e10, ns / 1000)));
        const [{ cells }] = await rowsOf(trace, {
          kind: 'analysis',
          name: 'statistics',
          selection: trace.overview.bounds,
        });
        const sorted = durations.toSorted((a, b) => a - b);
        const { length: n } = sorted;
        expect(cells.slice(-3)).toEqual([
          (sorted[(n - 1) >> 1] + sorted[n >> 1]) / 2,
          sorted.find((_, rank) => (rank + 1) * 100 >= n * 99),
          sorted.at(-1),
        ]);

        const { bins, count } = await trace.queries.histogram(0);
        expect(count).toBe(n);
        bins.forEach(({ fromNs, count, longest }, index) => {
          const inBin = sorted.filter(
            (ns) => ns >= fromNs && ns < (bins[index + 1]?.fromNs ?? Number.POSITIVE_INFINITY),
          );
          expect([count, durations[longest]]).toEqual([inBin.length, inBin.at(-1)]);
        });
      },
    ),
    30,
  );
});

test('a flame graph merges stacks by name, turns over, and focuses', async () => {
  const trace = await open([
    X('main', 0, 100),
    X('load', 0, 30),
    X('copy', 5, 10),
    X('run', 40, 50),
    X('copy', 50, 20),
  ]);
  const view = (direction, focus = []) =>
    trace.queries.flameGraph({ selection: trace.overview.bounds, direction, focus });
  const lines = ({ nodes }) =>
    nodes.map(({ depth, name, offsetNs, widthNs }) => `${depth} ${name} ${offsetNs / 1000}+${widthNs / 1000}`);
  expect(lines(await view('top-down'))).toEqual([
    '0 main 0+100',
    '1 run 0+50',
    '1 load 50+30',
    '2 copy 0+20',
    '2 copy 50+10',
  ]);
  const bottomUp = await view('bottom-up');
  const copy = bottomUp.nodes.find(({ name }) => name === 'copy').nameId;
  expect(lines(await view('bottom-up', [copy]))).toEqual([
    '0 copy 0+30',
    '1 run 0+20',
    '1 load 20+10',
    '2 main 0+20',
    '2 main 20+10',
  ]);
});

test('a table sorts by any column, and an annotation stays apart from its copy on the GPU', async () => {
  const trace = await open([
    op('b10', 0, 1),
    op('b9', 2, 5),
    X('step', 10, 3, { cat: 'user_annotation' }),
    kernel('step', 10, 2, 1, { cat: 'gpu_user_annotation' }),
  ]);
  const order = async (column, descending) =>
    (
      await rowsOf(
        trace,
        { kind: 'analysis', name: 'statistics', selection: trace.overview.bounds },
        { column, descending },
      )
    ).map(({ cells }) => cells[3] / 1000);
  expect([await order(0, false), await order(1, false), await order(3, true)]).toEqual([
    [5, 1, 3, 2],
    [3, 2, 5, 1],
    [5, 3, 2, 1],
  ]);
});

test('a newer request overtakes an older one', async () => {
  const { queries, overview } = await open([X('a', 0, 1)]);
  const ask = () => queries.openTable({ kind: 'analysis', name: 'statistics', selection: overview.bounds }, BY_NAME);
  expect(await Promise.all([ask(), ask()])).toEqual([undefined, expect.objectContaining({ rowCount: 1 })]);
});
