import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { isDeviceOp, Role } from '../protocol/roles.ts';
import { disagreements } from './testing/headers.ts';
import { ALL_UNSAMPLED, BUILDS, countNames, programPath, record, threadsOf, timeline } from './testing/programs.ts';

const KINDS = {
  runtime: 'api',
  kernel: 'kernels',
  gpu_memcpy: 'copies',
  gpu_memset: 'fills',
  user_annotation: 'annotations',
  mark: 'annotations',
  memory_object: 'memory',
  cpu_op: 'correlation',
  device_marker: 'markers',
};

function countKinds(slices) {
  const counts = {};
  for (const { category } of slices.filter(({ name }) => !name.startsWith('Warpline')))
    counts[KINDS[category]] = (counts[KINDS[category]] ?? 0) + 1;
  return counts;
}

const deviceOps = (slices) => slices.filter(({ role }) => isDeviceOp(role));

describe.each(BUILDS)('the OpenCL layer of %s', (build) => {
  test('records calls, device work, waits and memory, with no events and no profiling asked for', async () => {
    const trace = await record('opencl everything', { build });
    expect([trace.output, trace.problems]).toEqual([`${16 * 12 + 4080 * 4}\n`, {}]);
    const slices = await timeline(trace);
    const ops = deviceOps(slices);
    expect(ops.map(({ name, track, launch, args }) => [name, track.name, launch.name, args.bytes])).toEqual([
      ['Memcpy HtoD (write buffer)', 'Queue 1', 'clEnqueueWriteBuffer', '16384'],
      ['Memset (fill buffer)', 'Queue 1', 'clEnqueueFillBuffer', '64'],
      ['add', 'Queue 1', 'clEnqueueNDRangeKernel', undefined],
      ['scale', 'Queue 2', 'clEnqueueNDRangeKernel', undefined],
      ['Memcpy DtoD (copy buffer)', 'Queue 2', 'clEnqueueCopyBuffer', '16384'],
      ['Map buffer', 'Queue 2', 'clEnqueueMapBuffer', '128'],
      ['Unmap', 'Queue 2', 'clEnqueueUnmapMemObject', undefined],
      ['Memcpy DtoH (read buffer)', 'Queue 2', 'clEnqueueReadBuffer', '16384'],
    ]);
    for (const { launch, args, startNs, endNs } of ops) {
      const [called, started, ended] = [launch.startNs, startNs, endNs].map(trace.absolute);
      const times = [called, args.queued, args.submitted, started, ended];
      expect(times).toEqual(times.toSorted());
    }

    const [, , add, scale] = ops;
    expect(add.args).toMatchObject({ 'global size': '[4096]', 'local size': '[64]', op: 'the op', 'op id': '11' });
    // It waited for a marker, which is left out, and so for what the marker waited for.
    expect(scale.flowsIn.slices.map(({ name }) => name)).toEqual(['add']);
    expect(scale.arrows.map(({ from, to }) => [from.name, to.name])).toContainEqual(['add', 'scale']);
    expect(
      slices
        .filter(({ args }) => args.result && args.result !== 'CL_SUCCESS')
        .map(({ name, args }) => [name, args.result]),
    ).toEqual([
      ['clEnqueueReadBuffer', 'CL_INVALID_VALUE'],
      ['clCreateKernel', 'CL_INVALID_KERNEL_NAME'],
    ]);

    const [released, leaked] = slices.filter(({ name }) => name === 'Buffer');
    expect([released.args.released, leaked.args.released, leaked.args.bytes, trace.totals.memoryObjects]).toEqual([
      'yes',
      'no',
      '16384',
      2,
    ]);
    expect(released.endNs).toBeGreaterThan(slices.find(({ name }) => name === 'still held').startNs);
    expect(leaked.endNs).toBe(threadsOf(trace)[0].endNs);
  });

  test('counts the bytes of images, rectangles and shared memory', async () => {
    const slices = await timeline(await record('opencl shapes', { build }));
    expect(slices.filter(({ args }) => args.bytes).map(({ name, args }) => `${name} ${args.bytes}`)).toEqual([
      'Image 512',
      'Buffer 16384',
      'SVM 256',
      'Memset (fill image) 512',
      'Memcpy DtoD (image to buffer) 512',
      'Memcpy DtoD (buffer to image) 512',
      'Memcpy DtoH (read image) 512',
      'Memcpy DtoH (read rectangle) 32',
      'Memset (SVM) 256',
      'Memcpy (SVM) 100',
    ]);
  });

  test('each kind that is left out takes its own records and no others', async () => {
    const whole = countKinds(await timeline(await record('opencl everything', { build, activities: ALL_UNSAMPLED })));
    expect(whole).toMatchObject({
      kernels: 2,
      copies: 5,
      fills: 1,
      annotations: 2,
      memory: 2,
      correlation: 1,
      markers: 2,
    });
    for (const left of ALL_UNSAMPLED) {
      const activities = ALL_UNSAMPLED.filter((activity) => activity !== left);
      const slices = await timeline(await record('opencl everything', { build, activities }));
      expect(countKinds(slices), left).toEqual({ ...whole, [left]: undefined });
      const write = slices.find(({ name }) => name === (left === 'kernels' ? 'Memset (fill buffer)' : 'add'));
      expect([write.args['op id'], write.op?.name], left).toEqual(
        left === 'correlation' ? [undefined, 'everything'] : ['11', 'the op'],
      );
    }
  });

  test('device work is judged by the mask at its launch', async () => {
    const trace = await record('opencl switches', { build });
    expect(deviceOps(await timeline(trace)).map(({ name }) => name)).toEqual(['add']);
  });

  test('changes nothing that the program can observe', async () => {
    const plain = spawnSync(programPath('opencl'), ['observe'], { encoding: 'utf8' });
    expect(plain.stdout).toMatch(/flags 0.*profiling -7\nflags 2.*profiling 0\n/);
    const trace = await record('opencl observe', { build });
    expect([trace.output, trace.totals.deviceOps]).toEqual([plain.stdout + plain.stderr, 10]);
  });

  test('never waits for a kernel, and reports one that never ran', async () => {
    const trace = await record('opencl gated', { build });
    expect(deviceOps(await timeline(trace)).map(({ name }) => name)).toEqual(['scale']);
    expect(trace.problems).toEqual({ 'untimed-commands': 1 });
  });

  test('attributes the kernels of two threads to the tops of their own stacks', async () => {
    const kernels = deviceOps(await timeline(await record('opencl attribution 50', { build })));
    for (const [name, firstId] of [
      ['add', 1000],
      ['scale', 2000],
    ]) {
      const own = kernels.filter((kernel) => kernel.name === name);
      expect(
        own.map(({ op, annotation, args }) => [op.name, args['op id'], annotation.name, args['annotation id']]),
      ).toEqual(
        Array.from({ length: 50 }, (_, round) => [
          name + round,
          `${firstId + round}`,
          `phase of ${name}`,
          `${firstId}`,
        ]),
      );
    }
    const after = kernels.filter(({ name }) => name === 'churn');
    expect(after.map(({ op, annotation, args }) => op ?? annotation ?? args['op id'] ?? args['annotation id'])).toEqual(
      [undefined, undefined],
    );
  });

  test('its own thread is marked, takes no number and is not drawn', async () => {
    const trace = await record('opencl own-thread', { build });
    const lines = trace.output.trim().split('\n');
    expect(lines.filter((line) => line.startsWith('-'))).toEqual(['-1 warpline']);
    expect(lines.at(-1)).toBe(`${lines.length - 2} last`);
    const threads = threadsOf(trace);
    const own = threads.filter(({ pid }) => pid === threads[0].pid);
    expect(own.map(({ sequence }) => sequence).sort((a, b) => a - b)).toEqual([...lines.keys()].slice(0, -1));
    expect(own.find(({ name }) => name === 'last').index).toBe(lines.length - 1);
  });

  test('loses no kernel that the program saw finish to kill -9', async () => {
    const trace = await record('opencl killed 20', { build, exit: { code: 0, signal: 9 } });
    expect(countNames(trace)).toMatchObject({ add: 20, churn: 20, scale: 20, clFinish: 20 });
    expect([trace.totals.linkedDeviceOps, trace.problems]).toEqual([80, {}]);
  });
});

describe.skipIf(!BUILDS.length)('the OpenCL layer', () => {
  test.each(['0.99', '1.01', '1.04'])('puts a device whose clock runs at %s on the host’s', async (rate) => {
    const environment = { OPENCL_LAYERS: programPath('stand-in-layer.so'), SKEW_RATE: rate };
    const trace = await record('opencl steps 150', { environment });
    const slices = await timeline(trace);
    const finishes = slices.filter(({ role }) => role === Role.BlockingCall);
    // Left alone, the clocks would part by 10 ms or more in a second, which is longer than a step.
    for (const [at, op] of deviceOps(slices).entries()) {
      expect(op.startNs).toBeGreaterThan(op.launch.startNs);
      expect(op.endNs).toBeLessThanOrEqual(finishes[Math.floor(at / 4)].endNs);
      expect(op.lane).toBe(0);
    }
    expect([trace.totals.linkedDeviceOps, trace.problems]).toEqual([600, {}]);
  });

  test('keeps a kernel that the program polled for, though it leaves at once', async () => {
    const trace = await record('opencl polled');
    expect([trace.totals.linkedDeviceOps, trace.problems]).toEqual([1, {}]);
  });

  test('starts through the initialiser of newer loaders', async () => {
    const trace = await record('loader');
    expect([trace.output, (await timeline(trace)).map(({ name, args }) => [name, args.result])]).toEqual([
      'Warpline\n',
      [['clFlush', '-9999']],
    ]);
  });
});

test.runIf(BUILDS.length)("the layer's declarations agree with the system's OpenCL headers", () => {
  expect(disagreements('opencl_abi_check.cc', '/usr/include')).toBe('');
});
