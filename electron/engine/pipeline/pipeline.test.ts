import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { check } from '../testing/arbitrary.ts';
import { call, draw, kernel, op, open, X } from '../testing/traces.ts';

describe('sort', () => {
  test('puts the higher API level first, then the longer, then the earlier in the file', async () => {
    const trace = await open([
      call('driver', 1, 4, 2, { cat: 'cuda_driver' }),
      call('runtime', 1, 4, 1),
      op('a', 1, 4),
      op('b', 1, 4),
      op('long', 1, 6),
    ]);
    expect(await draw(trace, 'Thread 1')).toEqual(['.llllll', '.aaaa', '.bbbb', '.rrrr', '.dddd']);
  });
});

describe('nest', () => {
  test('gives depth, parent and self time', async () => {
    const trace = await open([X('leaf', 2, 1), X('b', 6, 3), X('a', 1, 4), X('root', 0, 10), X('next', 10, 2)]);
    expect(await draw(trace, 'Thread 1')).toEqual(['rrrrrrrrrrnn', '.aaaa.bbb', '..l']);
    expect(await trace.slice('root')).toMatchObject({ depth: 0, selfNs: 3000 });
    expect(await trace.slice('leaf')).toMatchObject({ depth: 2, selfNs: 1000, parent: { name: 'a' } });
  });

  test('gives a slice that partly overlaps another a lane, but no parent', async () => {
    const trace = await open([X('root', 0, 12), X('a', 1, 5), X('b', 4, 6), X('c', 7, 1)]);
    expect(await draw(trace, 'Thread 1')).toEqual(['rrrrrrrrrrrr', '.aaaaa', '....bbbbbb', '.......c']);
    expect((await trace.slice('b')).parent.name).toBe('root');
    expect((await trace.slice('root')).selfNs).toBe(3000);
    expect(trace.problems).toEqual({ 'partial-overlap': 1 });
  });

  test.each([
    [5.999, 'parent'],
    [6, undefined],
  ])('a child of %f µs that starts 5 µs before its parent ends has the parent %s', async (dur, parent) => {
    const trace = await open([X('parent', 0, 10), X('child', 5, dur)]);
    expect((await trace.slice('child')).parent?.name).toBe(parent);
  });

  test('never puts a device operation inside another', async () => {
    const trace = await open([kernel('a', 0, 8, 1), kernel('b', 2, 2, 2), kernel('c', 6, 4, 3), kernel('d', 9, 2, 4)]);
    expect(await draw(trace, 'Stream 7')).toEqual(['aaaaaaaa.dd', '..bb..cccc']);
    expect(await trace.slice('b')).toMatchObject({ parent: undefined, depth: 0 });
    expect([(await trace.slice('a')).selfNs, trace.problems]).toEqual([8000, {}]);
  });

  test('does not stack slices of no length', async () => {
    const trace = await open([X('root', 0, 2), X('a', 1, 0), X('b', 1, 0), X('c', 1, 0)]);
    expect([...trace.tracks.values()][0].lanes).toBe(2);
  });

  test('agrees with the definition: the latest container, and the first free lane below it', async () => {
    const spans = fc.array(fc.tuple(fc.nat(300), fc.integer({ min: 1, max: 900 })), { maxLength: 400, size: 'max' });
    await check(
      fc.asyncProperty(spans, fc.boolean(), async (drawn, onDevice) => {
        const trace = await open(drawn.map(([ts, dur], i) => (onDevice ? kernel : X)(String(i), ts, dur)));
        const sorted = drawn
          .map(([start, dur], i) => ({ i, start, end: start + dur }))
          .sort((a, b) => a.start - b.start || b.end - a.end);
        const found = await trace.all();
        sorted.forEach((slice, at) => {
          const before = sorted.slice(0, at);
          const parent = onDevice ? undefined : before.findLast(({ end }) => end >= slice.end);
          const taken = new Set(before.filter(({ end }) => end > slice.start).map(({ lane }) => lane));
          for (slice.lane = (parent?.lane ?? -1) + 1; taken.has(slice.lane); ) slice.lane++;
          expect([found[slice.i].parent?.id, found[slice.i].slice.lane]).toEqual([parent?.i, slice.lane]);
        });
      }),
      30,
    );
  });
});

describe('dedup', () => {
  test('marks a repeat of id, track, name and times, and counts it once', async () => {
    const trace = await open([
      kernel('k', 1, 5, 1),
      kernel('k', 1, 5, 1),
      kernel('k', 1, 5, '1'),
      call('launch', 0, 1, 1),
    ]);
    expect(trace.totals).toMatchObject({
      slices: 4,
      duplicates: 2,
      deviceOps: 1,
      linkedDeviceOps: 1,
      deviceTimeNs: 5000,
    });
    expect(await draw(trace, 'Stream 7')).toEqual(['.kkkkk']);
    expect(await draw(trace, 'Stream 7 · duplicates')).toEqual(['.kkkkk', '.kkkkk']);
    expect((await trace.slice('launch')).deviceOps.total).toBe(1);
  });

  test.each([
    ['id', kernel('k', 1, 5, 2)],
    ['name', kernel('j', 1, 5, 1)],
    ['start', kernel('k', 2, 5, 1)],
    ['duration', kernel('k', 1, 4, 1)],
    ['track', kernel('k', 1, 5, 1, { tid: 8 })],
  ])('leaves one with another %s', async (_, other) => {
    expect((await open([kernel('k', 1, 5, 1), other])).totals).toMatchObject({ duplicates: 0, deviceOps: 2 });
  });

  test('leaves equal slices that have no id', async () => {
    expect((await open([op('a', 1, 1), op('a', 1, 1)])).totals.duplicates).toBe(0);
  });
});
