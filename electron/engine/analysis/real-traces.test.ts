// The right answers on public traces, which scripts outside this project computed.
import { join } from 'node:path';
import { expect } from 'vitest';
import { isDeviceOp, Role } from '../../protocol/roles.ts';
import { PUBLIC, publicTest } from '../testing/formats.ts';
import { assess, behind, profileFor, rowsOf, stacksOf } from '../testing/insights.ts';
import { openPath, sumDeviceTime, tableOf } from '../testing/traces.ts';
import { selectStep } from './devices/steps.ts';

const openPublic = (path) => openPath(join(PUBLIC, path));
const ms = (ns, digits) => Number((ns / 1e6).toFixed(digits));
const fiveOf = ({ devices }) =>
  devices.map((one) => [one.spanNs, one.idleNs, one.computeNs, one.communicationNs, one.exposedCommunicationNs]);

publicTest.each([
  ['kineto-cuda/hta-ns-resolution-ddp.json.gz', [[480029179, 7574738, 468153602, 0, 0]]],
  ['kineto-cuda/hta-nccl-metadata.json.gz', [[660551005, 503050991, 115655847, 46876493, 39559468]]],
  [
    'kineto-cuda/hta-2rank-sampled',
    [
      [1222847000, 675191000, 210320000, 396199000, 336983000],
      [1231186000, 651136000, 271973000, 379053000, 303523000],
    ],
  ],
  ['kineto-rocm/tracelens-sglang-decode-hipgraph.json.gz', [[473749943, 725259, 9759749, 0, 0]]],
  [
    'nsys/nsys-h100-2gpu.sqlite',
    [
      [969447605, 6557358, 22385163, 0, 0],
      [969258578, 6447873, 22444359, 0, 0],
    ],
  ],
])('%s has its breakdown', async (path, expected) =>
  expect(fiveOf(await assess(await openPublic(path)))).toEqual(expected),
);

publicTest('the .rpd trace agrees with sums taken from its events', async () => {
  const trace = await openPublic('rocm/rpd-matmul.rpd');
  const direct = await sumDeviceTime(trace);
  expect([(await assess(trace)).devices, direct.length]).toMatchObject([direct, 1]);
});

publicTest('after the cost of launches, the buffer broadcast is the worst offender', async () => {
  const trace = await openPublic('kineto-cuda/hta-nccl-metadata.json.gz');
  const {
    devices: [gpu],
    findings: [, worst],
  } = await assess(trace);
  expect([((100 * gpu.idleNs) / gpu.spanNs).toFixed(1), ms(gpu.waitingForHostNs, 1), ms(gpu.idleNs, 1)]).toEqual([
    '76.2',
    471.9,
    503.1,
  ]);
  expect(worst.text).toMatch(/buffer broadcast, of which 67.5 ms in aten::unflatten_dense_tensors/);
  // It lasts about 110 ms only with the start of the first one, which is before the device's first operation and so is not idle time.
  const { trace: model } = trace.loaded;
  const firstStart = (is) =>
    Math.min(
      ...Array.from({ length: model.slices.length }, (_, id) =>
        is(model.labelOf(id)) ? model.slices.timeNs.get(id) : 1e18,
      ),
    );
  const beforeSpanNs =
    firstStart(({ role }) => isDeviceOp(role)) -
    firstStart(({ name, role }) => role === Role.Annotation && name === 'DistributedDataParallel.forward');
  expect([ms(worst.timeNs, 0), ms(worst.timeNs + beforeSpanNs, 0)]).toEqual([104, 109]);
  expect((await behind(trace, { kind: 'finding', selection: trace.overview.bounds, index: worst.index }))[0]).toBe(
    'aten::unflatten_dense_tensors',
  );

  const inSteps = (await trace.queries.steps()).reduce((sum, { operations }) => sum + operations, 0);
  const ofMainThread = await trace.queries.highlight({
    kind: 'stack',
    of: 'device-time',
    selection: trace.overview.bounds,
    path: (await stacksOf(trace, 'device-time')).get('ProfilerStep#N').path,
  });
  expect([inSteps, ofMainThread && inSteps - trace.statuses.at(-1).count]).toEqual([3774, 2373]);
});

publicTest(
  'one copy blocks through work from before the capture, and one graph launch expands to its kernels',
  async () => {
    const trace = await openPublic('kineto-rocm/tracelens-sglang-decode-hipgraph.json.gz');
    const { devices, findings, warnings } = await assess(trace);
    expect([ms(devices[0].unrecordedNs, 0), warnings[0].kind]).toEqual([463, 'unrecorded-work']);
    expect(JSON.stringify(findings)).not.toContain('hipMemcpyWithStream');
    expect(ms(Math.max(...(await rowsOf(trace, 'blockingCalls')).map(({ Max }) => Max)), 3)).toBe(463.064);
    const [, { path }] = [...(await stacksOf(trace, 'device-time'))].find(([stack]) =>
      stack.endsWith('hipGraphLaunch'),
    );
    await trace.queries.highlight({ kind: 'stack', of: 'device-time', selection: trace.overview.bounds, path });
    const kernels = await tableOf(trace, { kind: 'slices', of: 'matches' }, 2);
    const at = (ns) => trace.overview.bounds.startNs + ns;
    const {
      devices: [graph],
    } = await assess(trace, {
      startNs: at(kernels[0].Start),
      endNs: at(kernels.at(-1).Start + kernels.at(-1).Duration),
    });
    expect([kernels.length, ms(graph.spanNs - graph.idleNs, 3), ms(graph.spanNs, 3)]).toEqual([544, 9.656, 9.931]);
  },
);

publicTest('on Ascend, only tasks and all-reduces are work', async () => {
  const trace = await openPublic('ascend/msinsight-level2-rank0');
  const rows = await rowsOf(trace, 'kernels');
  const roleOf = ({ Category }) => (['Communication', 'Copy'].includes(Category) ? Category : 'Kernel');
  const sum = (role, column) => rows.reduce((all, row) => all + (roleOf(row) === role ? row[column] : 0), 0);
  expect(['Kernel', 'Communication'].map((role) => [sum(role, 'Operations'), ms(sum(role, 'Device time'), 3)])).toEqual(
    [
      [187, 8.868],
      [4, 99.973],
    ],
  );
  expect((await assess(trace)).findings[0].text).toContain('waits 86.145 ms of that for rank 5');
});

publicTest('work without a launch is unattributed', async () => {
  const trace = await openPublic('kineto-cuda/hta-diff/test.json.gz');
  expect((await assess(trace)).warnings[0].text).toMatch(/^614 of/);
  expect((await rowsOf(trace, 'ops')).find(({ Op }) => Op === '(unattributed)').Operations).toBe(614);
});

publicTest('rank 1 is the straggler', async () => {
  const trace = await openPublic('kineto-cuda/hta-2rank-sampled');
  const { ranks, straggler } = await trace.queries.ranks(trace.overview.bounds);
  expect([ranks.map(({ matched, unmatched }) => [matched, unmatched]), straggler]).toEqual([
    [
      [5, 5],
      [5, 5],
    ],
    'Rank 1 · GPU 1',
  ]);
  const matched = (await tableOf(trace, { kind: 'analysis', name: 'collectives' }, 1)).filter(
    ({ Ranks }) => Ranks === 2,
  );
  expect(matched.map((row) => [row.First, ms(row['Longest wait'], 3)])).toEqual(
    [4.859, 3.302, 0.084, 22.328, 1.292].map((wait) => ['Rank 0 · GPU 0', wait]),
  );
});

publicTest('H100 and MI300 match by op and shape, and hardly by kernel', async () => {
  const profile = await profileFor(await openPublic('kineto-cuda/tracelens-h100-bert-small.json.gz'));
  const { coverage, ops, setUp } = await (
    await openPublic('kineto-rocm/tracelens-mi300-bert-small.json.gz')
  ).queries.compare(profile, 'before');
  expect(coverage).toMatchObject({
    kernels: { matched: 3, before: 12, after: 12 },
    opsAndShapes: { matched: 16, before: 16, after: 16 },
  });
  expect(
    ops.slice(0, 2).map(({ name, beforeNs, afterNs }) => [name, ms(beforeNs * 1000, 1), ms(afterNs * 1000, 1)]),
  ).toEqual([
    ['aten::_flash_attention_forward', 37.4, 113.7],
    ['aten::addmm', 197.6, 174.1],
  ]);
  expect(setUp[0]).toEqual({ name: 'Device', before: 'NVIDIA H100 80GB HBM3', after: 'AMD Instinct MI300X VF' });
});

publicTest('every step of a run that is bound by its GPU has a critical path of compute', async () => {
  const trace = await openPublic('kineto-cuda/hta-ns-resolution-ddp.json.gz');
  for (const { slice, computeNs } of (await trace.queries.steps()).filter(({ operations }) => operations)) {
    const { partsNs } = await trace.queries.criticalPath(selectStep(trace.loaded.trace, slice));
    expect(partsNs.compute / computeNs).toBeGreaterThan(0.99);
  }
});
