import { renameSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { LiveTrace } from '../engine/load/live-trace.ts';
import { examine, kernelsOf } from '../engine/testing/traces.ts';
import { Role } from '../protocol/roles.ts';
import { rocm } from './runtimes/rocm.ts';
import {
  ALL_UNSAMPLED,
  BUILDS,
  countNames,
  lossesOf,
  programPath,
  record,
  start,
  threadsOf,
  timeline,
} from './testing/programs.ts';
import { checkAbi, deviceOps, install, SCALE } from './testing/rocm.ts';

/** Of e2e/programs: an installation with roctracer alone, and one with rocprofiler-sdk too. */
const FOLDERS = ['rocm', 'rocprofiler'];

const KINDS = {
  runtime: 'api',
  kernel: 'kernels',
  gpu_memcpy: 'copies',
  gpu_memset: 'fills',
  user_annotation: 'annotations',
  cpu_op: 'correlation',
  cuda_sync: 'markers',
};
const COMMAND_NS = 200_000;

function countKinds(slices) {
  const counts = {};
  for (const { category } of slices) counts[KINDS[category]] = (counts[KINDS[category]] ?? 0) + 1;
  return counts;
}

describe.each(FOLDERS.flatMap((folder) => BUILDS.map((build) => [folder, build])))(
  'ROCm with the libraries of %s, in %s',
  (folder, build) => {
    test('records the ranges and marks of a ROCTx that is loaded late', async () => {
      const trace = await record(`${folder}/program ranges`, { build });
      const [, ...slices] = await timeline(trace);
      expect(slices.map(({ name, category }) => [name, category])).toEqual([
        ['outer', 'user_annotation'],
        ['mark', 'mark'],
        ['inner', 'user_annotation'],
        ['started', 'ranges'],
        ['last', 'mark'],
      ]);
      const [outer, mark, inner, started, last] = slices;
      const times = [mark.startNs, started.startNs, inner.endNs, outer.endNs, started.endNs, last.startNs];
      expect([times, trace.problems]).toEqual([times.toSorted((a, b) => a - b), {}]);
    });

    test('records a range that begins before HIP starts, in a program that starts with ROCTx', async () => {
      const environment = { LD_PRELOAD: programPath(`${folder}/libroctx64.so.4`, build) };
      const trace = await record(`${folder}/program early`, { build, environment });
      expect([countNames(trace), trace.problems]).toEqual([{ 'before HIP': 1, hipLaunchKernel: 1, early: 1 }, {}]);
    });

    test('attributes the kernels of two threads to the tops of both their stacks', async () => {
      const kernels = deviceOps(await timeline(await record(`${folder}/program attribution 30`, { build })));
      const attributions = (wanted) =>
        kernels
          .filter(({ name }) => name === wanted)
          .map(({ op, annotation, args }) => [op?.name, args['op id'], annotation?.name, args['annotation id']]);
      for (const [name, firstId] of [
        ['left', 1000],
        ['right', 2000],
      ]) {
        expect(attributions(name)).toEqual(
          Array.from({ length: 30 }, (_, round) => ['inner', `${firstId + round}`, name, `${firstId}`]),
        );
      }
      expect(attributions('bare')).toEqual([Array(4).fill(undefined), Array(4).fill(undefined)]);
      expect(new Set(kernels.map(({ slice }) => slice.track)).size).toBe(2);
    });

    test('at exit, waits for the work of every device, and takes that of later exit handlers', async () => {
      const trace = await record(`${folder}/program unfinished`, { build });
      expect([countNames(trace), trace.problems]).toEqual([
        { hipMalloc: 1, hipLaunchKernel: 201, hipDeviceSynchronize: 1, unfinished: 200, 'in a handler': 1 },
        {},
      ]);
    });

    test('loses nothing in a flood of launches', async () => {
      const trace = await record(`${folder}/program flood 12000`, { build });
      expect([countNames(trace).brief, trace.totals.linkedDeviceOps, trace.problems]).toEqual([12_000, 12_000, {}]);
    });
  },
);

describe.skipIf(!BUILDS.length).each(FOLDERS)('ROCm with the libraries of %s', (folder) => {
  test('each kind that is left out takes its own records and no others', async () => {
    // Waits, and the hipEventRecord that they refer to, are recorded only through rocprofiler-sdk.
    const whole = {
      ...(folder === 'rocm' ? { api: 11 } : { api: 12, markers: 2 }),
      kernels: 1,
      copies: 6,
      fills: 1,
      annotations: 1,
      correlation: 1,
    };
    for (const left of Object.keys(whole)) {
      const activities = ALL_UNSAMPLED.filter((activity) => activity !== left);
      const trace = await record(`${folder}/program everything`, { activities });
      const slices = await timeline(trace);
      expect([countKinds(slices), trace.problems], left).toEqual([{ ...whole, [left]: undefined }, {}]);
      expect(deviceOps(slices)[0].args['op id'], left).toBe(left === 'correlation' ? undefined : '11');
    }
  });

  test('device work is judged by the mask and the pause at its launch', async () => {
    const trace = await record(`${folder}/program switches`);
    expect([deviceOps(await timeline(trace)).map(({ name }) => name), trace.problems]).toEqual([
      ['before', 'after'],
      {},
    ]);
  });

  test.each([
    ['0', 1],
    ['9e17', 1],
    ['3e12', 1.01],
  ])('puts a clock that is %s ns ahead and runs at %s on the recording’s', async (offset, rate) => {
    const environment = { CLOCK_OFFSET_NS: offset, CLOCK_RATE: `${rate}` };
    const slices = await timeline(await record(`${folder}/program steps 60`, { environment }));
    const [ops, waits] = [deviceOps(slices), slices.filter(({ role }) => role === Role.BlockingCall)];
    expect([ops.length, waits.length]).toEqual([60, 60]);
    for (const [at, { launch, startNs, endNs }] of ops.entries()) {
      expect(startNs).toBeGreaterThanOrEqual(launch.startNs);
      // Until its rate is known, the fast clock can gain 0.1 ms between two comparisons. Left alone, it gains over 1 ms.
      expect(endNs).toBeLessThan(waits[at].endNs + 100_000);
      expect((endNs - startNs) / COMMAND_NS).toBeCloseTo(1, 1);
    }
    // A clock that was taken to be behind would have every kernel moved up to the very start of its call.
    expect(ops.some(({ launch, startNs }) => startNs > launch.startNs)).toBe(true);
  });

  test('delivers work while the program runs, and reports what a kill took', async () => {
    const { capture, path } = await start(`${folder}/program waiting`);
    const live = await LiveTrace.open(path);
    const followed = live.follow();
    try {
      await expect
        .poll(() => countNames(live), { timeout: 60_000 })
        .toMatchObject({ step: 1, hipLaunchKernel: 2, launched: 1 });
    } finally {
      await capture.terminate();
      await followed;
    }
    expect((await examine(live.loaded)).problems).toMatchObject({ 'untimed-commands': 1 });
  });

  test('a forked child records its calls and marks, and leaves the devices to its parent', async () => {
    const trace = await record(`${folder}/program forked`);
    expect([countNames(trace), trace.problems]).toEqual([
      { hipLaunchKernel: 1, parent: 1, around: 1, child: 1, hipMalloc: 1 },
      {},
    ]);
  });

  test('goes on after HSA is shut down and started again', async () => {
    expect(countNames(await record(`${folder}/program restarted`))).toEqual({ hipLaunchKernel: 1, restarted: 1 });
  });
});

describe.each(BUILDS)('the roctracer backend of %s', (build) => {
  test('records calls, each kind of copy, fills and kernels, and no barriers or noisy calls', async () => {
    const trace = await record('rocm/program everything', { build, activities: ALL_UNSAMPLED });
    expect([trace.output, trace.problems]).toEqual(['done\n', {}]);
    const slices = await timeline(trace);
    const ops = slices.filter(({ args }) => args.stream);
    expect(ops.map(({ name, track, launch, args }) => [name, track.name, launch.name, args.bytes])).toEqual([
      ['Memcpy DtoH (Device -> Host)', 'Stream 0', 'hipMemcpyAsync', '243'],
      ['Memcpy HtoD (Host -> Device)', 'Stream 0', 'hipMemcpyAsync', '244'],
      ['Memcpy DtoD (Device -> Device)', 'Stream 0', 'hipMemcpyAsync', '245'],
      ['Memcpy DtoH (Device -> Host, 2D)', 'Stream 0', 'hipMemcpyAsync', '1'],
      ['Memcpy HtoD (Host -> Device, 2D)', 'Stream 0', 'hipMemcpyAsync', '2'],
      ['Memcpy DtoD (Device -> Device, 2D)', 'Stream 0', 'hipMemcpyAsync', '3'],
      ['Memset (Device)', 'Stream 0', 'hipMemsetAsync', '64'],
      [SCALE, 'Stream 3', 'hipLaunchKernel', undefined],
    ]);
    expect(ops.at(-1).args).toMatchObject({
      grid: '[4, 2, 1]',
      block: '[64, 1, 1]',
      'shared memory': '512',
      stream: '3',
    });
    expect(slices.filter((slice) => !ops.includes(slice)).map(({ name }) => name)).toEqual([
      'hipMalloc',
      'everything',
      'the op',
      ...Array(6).fill('hipMemcpyAsync'),
      'hipMemsetAsync',
      'hipStreamWaitEvent',
      'hipLaunchKernel',
      'hipDeviceSynchronize',
    ]);
    // The program's and HIP's, but not that of roctracer's pool.
    expect(threadsOf(trace).map(({ sequence }) => sequence)).toEqual([0, 1]);
  });

  test('knows each way to launch, and reports only the work that ran without times', async () => {
    const trace = await record('rocm/program launches', { build });
    expect(
      deviceOps(await timeline(trace)).map(({ name, launch, args }) =>
        [name, launch?.name, args.grid, args.block, args['shared memory'], args.bytes].filter(Boolean).join(' '),
      ),
    ).toEqual([
      'cooperative hipLaunchCooperativeKernel [1, 2, 3] [4, 5, 6] 7',
      'module hipModuleLaunchKernel [2, 3, 4] [5, 6, 7] 8',
      'extended hipExtModuleLaunchKernel [4, 2, 1] [256, 4, 1] 9',
      'first() hipGraphLaunch',
      'second() hipGraphLaunch',
      'Memset (Device) hipGraphLaunch 8',
      'Kernel hipLaunchKernel [1, 1, 1] [1, 1, 1] 0',
      'Memcpy HtoD (Host -> Array) hipMemcpyAsync',
      'Memcpy HtoD (Host -> Device) 24',
    ]);
    expect(trace.problems).toEqual({ 'untimed-commands': 1 });
    expect((await kernelsOf(trace)).find(({ Name }) => Name === 'extended').Grid).toBe('4x2x1');
  });
});

describe.skipIf(!BUILDS.length)('the roctracer backend', () => {
  test('gives up on a kernel that does not end, and reports it', async () => {
    const trace = await record('rocm/program endless');
    expect([countNames(trace).step, trace.problems]).toEqual([1, { 'untimed-commands': 1 }]);
  });

  test('keeps a kernel that is polled for more often than calls are remembered', async () => {
    const trace = await record('rocm/program polled 300000', { activities: ['kernels'] });
    expect(countNames(trace)).toEqual({ polled: 1 });
  });

  test('finds the libraries of a wheel, which are loaded late and have no versions', async () => {
    const { file } = install('rocm');
    renameSync(file('libroctracer64.so.4'), file('libroctracer64.so'));
    const trace = await record([file('late'), file('program.so'), 'everything']);
    expect([countNames(trace).everything, trace.totals.linkedDeviceOps, trace.problems]).toEqual([1, 8, {}]);
  });

  test('takes a roctracer from elsewhere only if it is loaded, and otherwise says what is missing', async () => {
    const { file } = install('rocm');
    rmSync(file('libroctracer64.so.4'));
    const command = [file('program'), 'everything'];
    const without = await record(command, { environment: { ROCM_PATH: install('rocm').root } });
    expect([without.output, countNames(without)]).toEqual(['done\n', { 'the op': 1, everything: 1 }]);
    expect(lossesOf(without)).toEqual([expect.stringContaining('no usable rocprofiler-sdk or roctracer')]);
    const preloaded = await record(command, { environment: { LD_PRELOAD: programPath('rocm/libroctracer64.so.4') } });
    expect(preloaded.totals.linkedDeviceOps).toBe(8);
  });

  test('keeps the libraries that the user loads', async () => {
    const own = { LD_PRELOAD: 'own.so', HSA_TOOLS_LIB: 'one.so "t wo.so"' };
    expect(rocm.environment('/a"b/adapter.so', own)).toEqual({
      LD_PRELOAD: 'own.so:/a"b/libwarpline-rocm-preload.so',
      HSA_TOOLS_LIB: 'one.so "t wo.so" /a\\"b/adapter.so',
    });
    const trace = await record('rocm/program steps 1', { environment: { HSA_TOOLS_LIB: 'libmissing.so' } });
    expect(trace.totals.linkedDeviceOps).toBe(1);
  });

  test('says why if no launch leads to a kernel', async () => {
    expect(lossesOf(await record('rocm/program failed'))).toEqual([expect.stringContaining('roctracer reported none')]);
  });

  test('says when another tool takes roctracer over, and leaves it to that tool', async () => {
    const trace = await record('rocm/program takeover');
    expect([trace.output, lossesOf(trace)]).toEqual([
      expect.stringMatching(/^its own\nits own\n/),
      [expect.stringContaining('took roctracer over')],
    ]);
  });

  test('its declarations agree with ROCm’s headers', ({ skip }) => checkAbi('rocm', 'roctracer/roctracer_hip.h', skip));
});
