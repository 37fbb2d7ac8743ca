import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Role } from '../../protocol/roles.ts';
import { PUBLIC } from '../testing/formats.ts';
import { argsOf, call, event, kernel, op, open, openPath, X } from '../testing/traces.ts';

const names = ({ slices }) => slices.map(({ name }) => name);
const arrows = (details) => details.arrows.map(({ from, to }) => `${from.name}>${to.name}`);
const flow = (ph, ts, id, more) => event(ph, 'flow', ts, { cat: 'c', id, ...more });
const ON_STREAM = { pid: 0, tid: 7, bp: 'e' };

describe('op, launch and device work', () => {
  const GRAPH = [
    op('linear', 0, 20),
    op('addmm', 2, 10),
    X('hook', 3, 8, { cat: 'user_annotation' }),
    call('graph', 4, 2, 9),
    call('query', 7, 1, 10),
    kernel('second', 40, 5, 9),
    kernel('first', 30, 5, 9),
    flow('s', 4, 9),
    flow('f', 30, 9, ON_STREAM),
    flow('f', 40, 9, ON_STREAM),
  ];

  test('a kernel leads to its launch and the innermost op around that', async () => {
    const details = await (await open(GRAPH)).slice('second');
    expect([details.op.name, details.launch.name, details.flowsIn.total]).toEqual(['addmm', 'graph', 0]);
    expect(arrows(details)).toEqual(['addmm>graph', 'graph>second']);
  });

  test('a launch and every op around it lead to all its kernels', async () => {
    const trace = await open(GRAPH);
    expect(arrows(await trace.slice('graph'))).toEqual(['addmm>graph', 'graph>first', 'graph>second']);
    const outer = await trace.slice('linear');
    expect([names(outer.launches), names(outer.deviceOps)]).toEqual([['graph'], ['first', 'second']]);
  });

  test('a kernel without an id is linked by its flow', async () => {
    const trace = await open([
      op('add', 0, 9),
      call('launch', 1, 2),
      kernel('k', 30, 5),
      flow('s', 1, 5),
      flow('f', 30, 5, ON_STREAM),
    ]);
    expect(arrows(await trace.slice('k'))).toEqual(['add>launch', 'launch>k']);
    expect([names((await trace.slice('add')).deviceOps), trace.totals.linkedDeviceOps]).toEqual([['k'], 1]);
  });

  test('the external id finds an op on another thread, but not one that ran at another time', async () => {
    const launch = (ts, id) => call(`launch${id}`, ts, 1, id, { tid: 2, args: { correlation: id, 'External id': 50 } });
    const trace = await open([op('add', 0, 9, { args: { 'External id': 50 } }), launch(1, 1), launch(20, 2)]);
    expect([(await trace.slice('launch1')).op?.name, (await trace.slice('launch2')).op]).toEqual(['add', undefined]);
  });

  test('an annotation that starts inside an op and outlasts it does not take its launch', async () => {
    const trace = await open([
      op('outer', 0, 90),
      op('mm', 10, 20),
      X('note', 12, 50),
      call('launch', 15, 2, 1),
      kernel('k', 95, 1, 1),
    ]);
    expect([(await trace.slice('k')).op.name, names((await trace.slice('mm')).deviceOps)]).toEqual(['mm', ['k']]);
  });

  test('a step has the work that any thread launched during it', async () => {
    const trace = await open([
      op('ProfilerStep#1', 0, 10),
      call('a', 5, 1, 1, { tid: 2 }),
      call('b', 11, 1, 2, { tid: 2 }),
      kernel('k1', 20, 1, 1),
      kernel('k2', 22, 1, 2),
    ]);
    expect(names((await trace.slice('ProfilerStep#1')).deviceOps)).toEqual(['k1']);
  });

  test('one flow id can serve every launch', async () => {
    const launches = Array.from({ length: 20_000 }, (_, i) => [
      call(`l${i}`, 10 * i, 1),
      flow('s', 10 * i, 1),
      kernel(`k${i}`, 10 * i + 5, 1),
      flow('f', 10 * i + 5, 1, ON_STREAM),
    ]);
    const trace = await open(launches.flat());
    expect([trace.totals.linkedDeviceOps, (await trace.slice('k777')).launch.name]).toEqual([20_000, 'l777']);
  });

  test('a launch outside any op leads to its caller', async () => {
    const trace = await open([
      X('run', 0, 9, { cat: 'python_function' }),
      call('launch', 1, 1, 1),
      kernel('k', 30, 1, 1),
    ]);
    expect((await trace.slice('k')).op.name).toBe('run');
  });

  test('skewed clocks are reported, and nothing is moved', async () => {
    const trace = await open([call('launch', 100, 5, 1), kernel('early', 90, 5, 1)]);
    expect([trace.problems, trace.totals.linkedDeviceOps]).toEqual([{ 'starts-before-launch': 1 }, 1]);
    expect(trace.absolute((await trace.slice('early')).slice.startNs)).toBe('90000');
  });

  test('a driver call may share its runtime call’s id, but a separate call may not', async () => {
    const nested = [call('driver', 2, 1, 1, { cat: 'cuda_driver' }), call('runtime', 1, 4, 1), kernel('k', 30, 1, 1)];
    const trace = await open(nested);
    expect([(await trace.slice('k')).launch.name, trace.problems]).toEqual(['runtime', {}]);
    expect((await open([...nested, call('other', 9, 1, 1, { pid: 2 })])).problems).toEqual({ 'shared-correlation': 1 });
  });
});

describe('flows', () => {
  const SLICES = [X('a', 0, 5), X('inner', 1, 2), X('b', 10, 5, { tid: 2 }), X('c', 20, 5, { tid: 2 })];

  test('bind to the slice around them, and an end without "bp" to the next', async () => {
    const trace = await open([...SLICES, flow('s', 4, 1), flow('t', 11, 1, { tid: 2 }), flow('f', 12, 1, { tid: 2 })]);
    expect(arrows(await trace.slice('b'))).toEqual(['a>b', 'b>c']);
    expect(arrows(await trace.slice('c'))).toEqual(['b>c']);
    expect(arrows(await trace.slice('inner'))).toEqual([]);
  });

  test('keep categories apart, and can reuse an id', async () => {
    const end = (ts, more) => flow('f', ts, 1, { tid: 2, bp: 'e', ...more });
    const trace = await open([
      ...SLICES,
      flow('s', 2, 1),
      end(11),
      flow('s', 12, 1, { tid: 2 }),
      end(21),
      end(22, { cat: 'other' }),
    ]);
    expect(names((await trace.slice('inner')).flowsOut)).toEqual(['b']);
    expect(names((await trace.slice('c')).flowsIn)).toEqual(['b']);
  });

  test('come from bind_id too', async () => {
    const bound = (name, ts, more) => X(name, ts, 5, { bind_id: '0xa', ...more });
    const trace = await open([
      bound('a', 0, { flow_out: true }),
      X('inner', 0, 1),
      bound('b', 10, { flow_in: true, flow_out: true }),
      bound('c', 20, { flow_in: true }),
    ]);
    expect(arrows(await trace.slice('b'))).toEqual(['a>b', 'b>c']);
  });

  test('without an id are reported', async () => {
    expect((await open([flow('s', 1)])).problems).toEqual({ 'flow-without-id': 1 });
  });
});

test
  .skipIf(!existsSync(PUBLIC))
  .each(['kineto-cuda/tracelens-h100-bert-small.json.gz', 'kineto-rocm/tracelens-mi300-bert-small.json.gz'])(
  'in %s, enclosure finds the op that each kernel’s external id names',
  async (name) => {
    const all = await (await openPath(PUBLIC + name)).all();
    const kernels = all.filter(({ slice }) => slice.role === Role.Kernel);
    expect(kernels).toHaveLength(60);
    for (const details of kernels)
      expect(argsOf(all[details.op.id])['External id']).toBe(argsOf(details)['External id']);
  },
);
