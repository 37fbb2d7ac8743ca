import { expect } from 'vitest';
import { Role } from '../../../protocol/roles.ts';
import { argsOf } from '../../query/slice-args.ts';
import { PUBLIC, publicTest } from '../../testing/formats.ts';
import { openPath } from '../../testing/traces.ts';
import { pathOf, slicesWhere } from './testing/paths.ts';

const openKineto = (name) => openPath(`${PUBLIC}kineto-cuda/${name}.json.gz`);
const firstStep = (trace) => slicesWhere(trace, ({ role }) => role === Role.Step)[0];
const correlationOf = ({ loaded }, slice) => loaded.trace.slices.correlation.get(slice);

publicTest("HTA's second forward pass has 159 slices on its path, and a launch that costs 27 µs", async () => {
  const trace = await openKineto('hta-cp-simple-add');
  const passes = slicesWhere(trace, ({ name }) => name === '[param|pytorch.model.alex_net|0|0|0|measure|forward]');
  expect((await pathOf(trace, { step: passes[1] })).slices).toHaveLength(159);

  // Its kernel is not on that path, so the edge is weighed in the launch's own window.
  const [launch] = slicesWhere(trace, (_, slice) => correlationOf(trace, slice) === 5597);
  expect((await pathOf(trace, { step: launch })).partsUs).toEqual({ launch: 27, compute: 63 });
});

publicTest("the whole trace's path is HTA's 624 slices, but for one launch that HTA gives no edge", async () => {
  const [trace, overlay] = [
    await openKineto('hta-cp-simple-add'),
    await openKineto('hta-cp-simple-add.expected-overlay'),
  ];
  const describe = (opened, slice) => {
    const { trace } = opened.loaded;
    const { role, name } = trace.labelOf(slice);
    const key = `${name} ${opened.absolute(trace.slices.timeNs.get(slice))} ${trace.slices.durNs.get(slice)}`;
    return { key, summary: [role, correlationOf(opened, slice)] };
  };
  const theirs = [];
  for (const slice of slicesWhere(overlay, () => true))
    if ((await argsOf(overlay.loaded, slice)).has('critical')) theirs.push(describe(overlay, slice));
  const ours = Array.from((await pathOf(trace)).slices, (slice) => describe(trace, slice));
  const only = (some, others) =>
    some.filter(({ key }) => !others.some((other) => other.key === key)).map(({ summary }) => summary);

  expect([theirs.length, ours.length]).toEqual([624, 625]);
  // Launch 5496 begins before the fill of 5495 does, so HTA takes the stream for busy and stays on the host.
  expect(only(ours, theirs)).toEqual([
    [Role.Fill, 5495],
    [Role.Kernel, 5496],
    [Role.Kernel, 5498],
  ]);
  expect(only(theirs, ours)).toEqual([
    [Role.ApiCall, 5496],
    [Role.ApiCall, 5498],
  ]);
});

publicTest('a copy to pageable memory and an event sync bring the path back to the host', async () => {
  const path = await pathOf(await openKineto('hta-cp-event-sync'), { step: 'ProfilerStep#100' });
  expect(path.hopNames).toEqual([
    expect.stringMatching(/^cudaMemcpyAsync > Memcpy DtoH/),
    expect.stringMatching(/^Memcpy DtoH.* > cudaMemcpyAsync$/),
    expect.stringMatching(/^cudaLaunchKernel > .*spin_kernel/),
    expect.stringMatching(/spin_kernel.* > cudaEventSynchronize$/),
  ]);
  expect(path.partsUs).toEqual({ host: 2339, launch: 28, compute: 36, copy: 2 });
});

publicTest('of three streams, only the one that the host waits for is on the path: a query is no wait', async () => {
  const trace = await openKineto('hta-cp-event-sync-multistream');
  const path = await pathOf(trace);
  expect(path.hops.map((hop) => hop.map((slice) => correlationOf(trace, slice)))).toEqual([[1411, 1411]]);
  expect(path.partsUs).toEqual({ host: 1041, launch: 14, compute: 123, copy: 1, gap: 15 });
});

publicTest('a host-bound step has one path through the main thread and autograd', async () => {
  const trace = await openKineto('hta-nccl-metadata');
  const path = await pathOf(trace, { step: firstStep(trace) });
  const threads = path.hops.map(([, to]) => trace.loaded.trace.trackOf(to).owner.tid);
  expect(threads.slice(-2)).toEqual(['2919752', '2910249']);
  expect(path.coverage).toBeGreaterThan(0.85);
  expect(path.partsNs.host / path.totalNs).toBeGreaterThan(0.99);
});

publicTest("Ascend's path crosses the host queue and holds all four all-reduces", async () => {
  const trace = await openPath(`${PUBLIC}ascend/msinsight-level2-rank0`);
  const path = await pathOf(trace, { step: firstStep(trace) });
  expect(path.hopNames).toContainEqual(expect.stringMatching(/^Enqueue.* > Dequeue/));
  expect(path.partsNs.communication / 1e6).toBeCloseTo(99.973, 3);
  expect(path.coverage).toBeGreaterThan(0.95);
});

publicTest.each([
  ['kineto-cuda/hta-ns-resolution-ddp.json.gz', 'compute', 480],
  ['kineto-rocm/tracelens-sglang-decode-hipgraph.json.gz', 'launch', 473],
  ['nsys/nsys-h100-2gpu.sqlite', 'copy', 960],
  ['rocm/rocprofv3-csc', 'compute', 8100],
  ['rocm/rocprofv3-tracelens_results.json.gz', 'gap', 15_100],
  ['rocm/rpd-matmul.rpd', 'launch', 450],
])('%s is bound by %s for at least %d ms in all', async (file, part, leastMs) => {
  const { partsNs, totalNs } = await pathOf(await openPath(PUBLIC + file));
  expect(partsNs[part]).toBe(Math.max(...Object.values(partsNs)));
  expect(totalNs / 1e6).toBeGreaterThan(leastMs);
});
