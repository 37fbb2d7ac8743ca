import { mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { exportTrace } from '../engine/export/export-trace.ts';
import { kernelsOf, tempPath } from '../engine/testing/traces.ts';
import { profilingEnvironment } from './counters.ts';
import { rocm } from './runtimes/rocm.ts';
import {
  ALL_UNSAMPLED,
  BUILDS,
  canCount,
  countNames,
  lossesOf,
  programPath,
  record,
  threadsOf,
  timeline,
} from './testing/programs.ts';
import { checkAbi, deviceOps, install, SCALE } from './testing/rocm.ts';

const inFolder = (name) => programPath(`rocprofiler/${name}`);
const run = (scenario, options) => record(`rocprofiler/program ${scenario}`, options);
const saying = (text) => [expect.stringContaining(text)];

/** Only rocprofiler-sdk tells what a call returned. */
const backendOf = async (trace) =>
  (await timeline(trace)).find(({ name }) => name === 'hipLaunchKernel').args.result ? 'rocprofiler-sdk' : 'roctracer';

/** Gives a copy's rocprofiler-sdk the file name that it has in ROCm 6.3. */
function installBeta() {
  const installed = install('rocprofiler');
  renameSync(installed.file('librocprofiler-sdk.so.1'), installed.file('librocprofiler-sdk.so.0.5.0'));
  symlinkSync('librocprofiler-sdk.so.0.5.0', installed.file('librocprofiler-sdk.so.0'));
  return installed;
}

const profilingOf = (counters, more) => ({ counters, kernels: [], maxKernels: 1000, isSinglePass: false, ...more });

/** The scenario launches `scale` and `add` on a gfx942, and `add` on a gfx1100. */
async function profile(counters, { build, environment, folder = 'rocprofiler', ...more } = {}) {
  const trace = await record(`${folder}/program counted`, {
    build,
    environment: { ROCM_PATH: install('rocprofiler').root, ...environment },
    profiling: profilingOf(counters, more),
  });
  expect(trace.problems).toEqual({});
  const rows = (await kernelsOf(trace)).map((row) => [...counters.map((name) => row[name]), row['Not profiled']]);
  return { ...trace, rows, profiled: trace.capture.status().profiledKernels };
}

describe.each(BUILDS)('the rocprofiler-sdk backend of %s', (build) => {
  test.each(['400', '600', '10000'])('knows each way to launch, and each result, in version %s', async (version) => {
    const trace = await run('launches', { build, environment: { SDK_VERSION: version } });
    const slices = await timeline(trace);
    expect(
      deviceOps(slices).map(({ name, launch, track, args }) =>
        [name, launch?.name, track.name, args.grid, args.block, args['shared memory'], args.bytes]
          .filter(Boolean)
          .join(' '),
      ),
    ).toEqual([
      'cooperative hipLaunchCooperativeKernel Stream 0 [1, 2, 3] [4, 5, 6] 7',
      'module hipModuleLaunchKernel Stream 0 [2, 3, 4] [5, 6, 7] 8',
      'extended hipExtModuleLaunchKernel Stream 0 [4, 2, 1] [256, 4, 1] 9',
      'first() hipGraphLaunch Stream 0 [1, 1, 1] [1, 1, 1] 0',
      'second() hipGraphLaunch Hardware queue 102 [1, 1, 1] [1, 1, 1] 0',
      'Memset (Device) hipGraphLaunch Stream 0',
      'Kernel hipLaunchKernel Stream 0 [1, 1, 1] [1, 1, 1] 0',
      'Memcpy DtoD (Device -> Device) hipMemcpyAsync Stream 0',
      'Memcpy HtoD (Host -> Device) hipMemcpyToSymbol Stream 0 24',
    ]);
    expect(slices.filter(({ name }) => name === 'hipLaunchKernel').map(({ args }) => args.result)).toEqual([
      'hipSuccess',
      'hipErrorInvalidDeviceFunction',
      'hipSuccess',
    ]);
    expect((await kernelsOf(trace))[2]).toMatchObject({
      Grid: '4x2x1',
      Registers: 32,
      'Scalar registers': 32,
      'Private memory': 16,
    });
    expect(trace.problems).toEqual({ 'untimed-commands': 1 });
  });

  test('names copies and fills, also those that run as kernels, and gives no size that is not theirs', async () => {
    const ops = deviceOps(await timeline(await run('transfers', { build })));
    expect(ops.map(({ category, name, args }) => [category, name, args.bytes])).toEqual([
      ['gpu_memcpy', 'Memcpy DtoH (Device -> Host)', '243'],
      ['gpu_memcpy', 'Memcpy HtoD (Host -> Device)', '244'],
      ['gpu_memcpy', 'Memcpy DtoD (Device -> Device)', '245'],
      ['gpu_memcpy', 'Memcpy HtoD (Host -> Device, 2D)', '48'],
      ['gpu_memset', 'Memset (Device)', '64'],
      ['gpu_memset', 'Memset (Device)', '40'],
      ['gpu_memset', 'Memset (Device)', undefined],
      ['gpu_memset', 'Memset (Device)', undefined],
    ]);
  });

  test('tells apart the streams that share a hardware queue, and names the devices', async () => {
    const trace = await run('streams', { build });
    const ops = deviceOps(await timeline(trace));
    expect(ops.map(({ name, track }) => `${name}: ${track.name}`)).toEqual([
      'a: Stream 1',
      'b: Stream 2',
      'a again: Stream 1',
      'a reused: Stream 3',
      'legacy: Stream 0',
      'own: Stream 4',
      'own again: Stream 4',
      "another's: Stream 5",
      'unknown: Hardware queue 100',
      'other device: Stream 0',
    ]);
    const devices = trace.loaded.trace.processes.flatMap(({ deviceName }) => deviceName || []);
    expect(devices).toEqual(['AMD Instinct MI300X', 'AMD GPU gfx1100']);
    // The program's two, HIP's and HSA's, but not that of rocprofiler-sdk.
    expect(threadsOf(trace)).toHaveLength(4);
  });

  test('records which stream a wait is for, but not across devices or in a capture', async () => {
    const trace = await run('waits', { build, activities: ALL_UNSAMPLED });
    const slices = await timeline(trace);
    const mark = slices.find(({ name }) => name === 'hipEventRecord').args.correlation;
    expect([mark, trace.problems]).toEqual([expect.any(String), {}]);
    expect(
      slices
        .filter(({ category }) => category === 'cuda_sync')
        .map(({ name, launch, args }) => [
          name,
          launch.name,
          args.stream,
          args.wait_on_stream,
          args.wait_on_cuda_event_record_corr_id,
        ]),
    ).toEqual([
      ['Stream Wait Event', 'hipStreamWaitEvent', '2', '1', mark],
      ['Event Sync', 'hipEventSynchronize', '1', '1', mark],
      ['Stream Sync', 'hipStreamSynchronize', '2', undefined, undefined],
      ['Stream Wait Event', 'hipStreamWaitEvent', '3', undefined, undefined],
    ]);
  });

  test('records the ranges and marks of rocprofiler-sdk’s own ROCTx', async () => {
    const trace = await run('ranges', { build, environment: { ROCTX: 'librocprofiler-sdk-roctx.so.1' } });
    expect([countNames(trace), trace.problems]).toEqual([
      { hipMalloc: 1, outer: 1, mark: 1, inner: 1, started: 1, last: 1 },
      {},
    ]);
  });

  test.each(['600', '10000'])(
    'sums each kernel’s counters, and names those that its GPU lacks, in version %s',
    async (version) => {
      const { rows, profiled } = await profile(['SQ_WAVES', 'VALUBusy', 'TCC_HIT'], {
        build,
        environment: { SDK_VERSION: version },
      });
      expect([rows, profiled]).toEqual([
        [
          [4, 12.5, 0, ''],
          [2, 12.5, 0, ''],
          [6, 12.5, Number.NaN, 'gfx1100 has no counter TCC_HIT'],
        ],
        3,
      ]);
    },
  );
});

describe.skipIf(!BUILDS.length)('the counters of HIP kernels', () => {
  const reasonsOf = ({ rows }) => rows.map((row) => row.at(-1));

  test('follow --kernels and --max-kernels, and are in the .csv', async () => {
    const trace = await profile(['SQ_WAVES'], { kernels: ['add'], maxKernels: 1 });
    expect([reasonsOf(trace), trace.profiled]).toEqual([
      ['it is not among --kernels', '', 'the limit of --max-kernels was reached'],
      1,
    ]);
    expect((await profile(['SQ_WAVES'], { kernels: ['scale'] })).rows.map(([waves]) => waves)).toEqual([
      4,
      Number.NaN,
      Number.NaN,
    ]);
    const path = tempPath('.csv');
    await exportTrace(trace.loaded, path);
    const lines = readFileSync(path, 'utf8').trim().split(/\r?\n/);
    expect([lines[0], lines[2]]).toEqual([
      expect.stringMatching(/,SQ_WAVES,Not profiled$/),
      expect.stringMatching(/^add,.*,2,$/),
    ]);
  });

  test('are left out if they do not fit one pass, and no kernel runs twice', async () => {
    const trace = await profile(['TCC_HIT', 'TCC_MISS']);
    const tooMany = expect.stringContaining('do not fit one pass');
    expect([reasonsOf(trace), trace.profiled]).toEqual([
      [tooMany, tooMany, 'gfx1100 has no counter TCC_HIT, TCC_MISS'],
      0,
    ]);
    expect(countNames(trace)).toMatchObject({ [SCALE]: 1, add: 2 });
  });

  test.each([
    ['rocprofiler-sdk gave no value for LDSBankConflict', {}],
    ['counters need the rocprofiler-sdk of ROCm 6.4 or later', { environment: { SDK_VERSION: '500' } }],
    ['it was recorded through roctracer', { folder: 'rocm' }],
    [
      'rocprofiler-sdk refused the counters: Context conflict',
      { environment: { ROCP_TOOL_LIBRARIES: inFolder('tool.so'), TOOL_COUNTS: '1' } },
    ],
  ])('are missing because %s', async (reason, options) => {
    const trace = await profile(['LDSBankConflict'], options);
    expect([reasonsOf(trace), trace.profiled]).toEqual([Array(3).fill(expect.stringContaining(reason)), 0]);
  });

  test.skipIf(!canCount)('and those of a CPU each go to their own kernels', async () => {
    expect(reasonsOf(await profile(['task-clock']))[0]).toContain('counters of a CPU');
    expect((await profile(['task-clock', 'SQ_WAVES'])).rows[0]).toEqual([Number.NaN, 4, '']);
    const environment = { ROCM_PATH: install('rocprofiler').root };
    const [kernel] = await kernelsOf(
      await record('profiled in-place', { environment, profiling: profilingOf(['SQ_WAVES']) }),
    );
    expect(kernel['Not profiled']).toContain('for HIP kernels only');
  });

  test('are refused before the program starts if they cannot be had', () => {
    const { root } = install('rocprofiler');
    const plan = (counters, more) => () => profilingEnvironment(profilingOf(counters, more), { ROCM_PATH: root });
    expect(plan(['task-clok'])).toThrow('none of that name');
    expect(plan(['SQ_WAVES', 'TCC_HIT'], { countersPerPass: 1 })).toThrow('never run again');
    mkdirSync(join(root, 'share/rocprofiler-sdk'), { recursive: true });
    writeFileSync(join(root, 'share/rocprofiler-sdk/counter_defs.yaml'), '  - name: SQ_WAVES\n');
    expect(plan(['SQ_WAVE'])).toThrow('counter_defs.yaml');
    expect(plan(['SQ_WAVES'])()).toMatchObject({ WARPLINE_GPU_COUNTERS: 'SQ_WAVES', WARPLINE_CPU_PASSES: '' });
  });
});

describe.skipIf(!BUILDS.length)('the choice of a ROCm backend', () => {
  const recordSteps = ({ file }, environment) => record([file('program'), 'steps', '2'], { environment });
  const expectSteps = async (trace, backend) =>
    expect([await backendOf(trace), countNames(trace), trace.problems]).toEqual([
      backend,
      { hipLaunchKernel: 2, hipDeviceSynchronize: 2, step: 2 },
      {},
    ]);

  /** As Python loads PyTorch: HIP's libraries come first, and nothing is in the global scope. */
  const runLate = (environment) =>
    record([programPath('rocm/late'), inFolder('program.so'), 'steps', '2'], { environment });

  test('is rocprofiler-sdk where there are both, and roctracer where that is missing, a beta or switched off', async () => {
    const [both, beta] = [install('rocprofiler'), installBeta()];
    await expectSteps(await recordSteps(both), 'rocprofiler-sdk');
    await expectSteps(await recordSteps(both, { ROCPROFILER_REGISTER_ENABLED: '0' }), 'roctracer');
    await expectSteps(await recordSteps(beta), 'roctracer');
    rmSync(beta.file('libroctracer64.so.4'));
    await expectSteps(await recordSteps(beta), 'rocprofiler-sdk');
    rmSync(both.file('librocprofiler-sdk.so.1'));
    await expectSteps(await recordSteps(both), 'roctracer');
  });

  test.each([
    ['is loaded after HIP, as PyTorch’s profiler is', { LOAD_AFTER: inFolder('tool.so') }],
    ['starts rocprofiler-sdk before HIP is loaded', { LOAD_BEFORE: inFolder('tool.so'), TOOL_START: 'linked' }],
    ['is preloaded', { LD_PRELOAD: inFolder('tool.so') }],
    ['the user lists', { ROCP_TOOL_LIBRARIES: inFolder('tool.so') }],
  ])('shares rocprofiler-sdk with a tool that %s', async (_, environment) => {
    const trace = await runLate(environment);
    expect(trace.output).toBe('the tool saw 2\n');
    await expectSteps(trace, 'rocprofiler-sdk');
  });

  test('leaves the program’s variables, and HSA’s other tools, as they were', async () => {
    // The dynamic loader's log shows that HSA looked for the user's tool.
    const { output } = await run('environment', { environment: { HSA_TOOLS_LIB: 'libown.so', LD_DEBUG: 'libs' } });
    expect(output).toContain('find library=libown.so');
    expect(output).toContain('\nunset\nunset\n');
  });

  test('says why if nothing can be recorded, and the program runs on', async () => {
    const taken = await runLate({ LOAD_BEFORE: inFolder('tool.so'), TOOL_START: 'looked up' });
    expect([taken.output, lossesOf(taken)]).toEqual(['the tool saw 2\n', saying('before Warpline could join it')]);
    const installed = install('rocprofiler');
    expect(lossesOf(await recordSteps(installed, { SDK_VERSION: '20100' }))).toEqual(
      saying('does not know version 2.1'),
    );
    rmSync(installed.file('librocprofiler-sdk.so.1'));
    const cleared = await record(['env', '-u', 'HSA_TOOLS_LIB', installed.file('program'), 'steps', '1']);
    expect(lossesOf(cleared)).toEqual(saying("HSA never loaded Warpline's adapter"));
    rmSync(installed.file('libroctracer64.so.4'));
    expect(lossesOf(await recordSteps(installed))).toEqual(saying('no usable rocprofiler-sdk or roctracer'));
  });

  test.each([
    ['failed', {}, 'the launches failed, the last with hipErrorInvalidDeviceFunction'],
    ['captured', {}, 'a graph that was never launched'],
    ['steps 2', { SDK_MISSES_HSA: '1' }, 'rocprofiler-sdk saw none'],
  ])('says why the launches of "%s" led to no kernel', async (scenario, environment, text) => {
    expect(lossesOf(await run(scenario, { environment }))).toEqual(saying(text));
  });

  test('is told by doctor, with what will be recorded', () => {
    const diagnose = ({ root }, own) => {
      const { isReady, detail, remedy } = rocm.diagnose({ ROCM_PATH: root, ...own });
      expect([detail, Boolean(remedy)]).toEqual([expect.stringContaining('has not run on AMD hardware'), !isReady]);
      return `${isReady ? 'ready' : 'not ready'}: ${detail}`;
    };
    const both = install('rocprofiler');
    expect(diagnose(both)).toMatch(/^ready: .* and counters, through \S+librocprofiler-sdk.so.1;/);
    expect(diagnose(both, { ROCPROFILER_REGISTER_ENABLED: '0' })).toMatch(
      /^ready: .*libroctracer64.so.4, since ROCPROFILER_REG/,
    );
    expect(diagnose(installBeta())).toMatch(
      /^ready: .* no results, waits or counters, through \S+libroctracer64.*beta/,
    );
    renameSync(both.file('libamdhip64.so.6'), both.file('libamdhip64.so.7'));
    expect(diagnose(both)).toMatch(/^ready: .*librocprofiler-sdk/);
    writeFileSync(both.file('libamdhip64.so.7'), '');
    expect(diagnose(both)).toMatch(/^not ready: .*built without rocprofiler-register; that is untried with ROCm 7/);
    for (const name of ['librocprofiler-sdk.so.1', 'libroctracer64.so.4']) rmSync(both.file(name));
    expect(diagnose(both)).toMatch(/^not ready: only ROCTx ranges: there is no librocprofiler-sdk.so beside/);
  });
});

test('the declarations of rocprofiler-sdk agree with ROCm’s headers', ({ skip }) =>
  checkAbi('rocprofiler', 'rocprofiler-sdk/rocprofiler.h', skip));
