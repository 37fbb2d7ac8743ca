// SYCL's device work through the real Unified Runtime: on its Level Zero adapters over a stand-in driver, and on
// Intel's CPU device.
import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tempPath } from '../engine/testing/traces.ts';
import { isDeviceOp, Role } from '../protocol/roles.ts';
import { disagreements } from './testing/headers.ts';
import { ALL_UNSAMPLED, lossesOf, programPath, record, timeline } from './testing/programs.ts';
import { DPCPP, SYCL_ENVIRONMENT, SYCL_PROGRAM, sanitized } from './testing/sycl.ts';

const LEVEL_ZERO = {
  LD_LIBRARY_PATH: join(DPCPP, 'lib'),
  ZE_ENABLE_ALT_DRIVERS: programPath('level-zero-driver.so'),
  ONEAPI_DEVICE_SELECTOR: 'level_zero:gpu',
};

const ADAPTERS = {
  'the first adapter, in batches': { SYCL_UR_USE_LEVEL_ZERO_V2: '0', UR_L0_USE_IMMEDIATE_COMMANDLISTS: '0' },
  'the first adapter, with immediate lists': { SYCL_UR_USE_LEVEL_ZERO_V2: '0', UR_L0_USE_IMMEDIATE_COMMANDLISTS: '1' },
  'the second adapter': { SYCL_UR_USE_LEVEL_ZERO_V2: '1' },
};

async function run(command, environment, options = {}) {
  const trace = await record(command, { ...options, environment: { ...environment, ...options.environment } });
  const slices = await timeline(trace);
  const of = (category) => slices.filter((slice) => slice.category === category);
  return { ...trace, slices, of, ops: slices.filter(({ role }) => isDeviceOp(role)) };
}

const sycl = (scenario) => [SYCL_PROGRAM, ...scenario.split(' ')];
const without = (variable, command) => ['env', '-u', variable, ...command];

/** All but the times and the launching call, which is the back end's own. */
const outline = ({ name, op, args, flowsIn }) => ({
  name,
  group: op?.name,
  args: ['global size', 'local size', 'bytes', 'memory objects'].map((key) => args[key]),
  waitsFor: flowsIn.slices
    .filter(({ role }) => isDeviceOp(role))
    .map(({ name }) => name)
    .sort(),
});

function expectTimes({ ops, of, slices }) {
  const lastWait = slices.findLast(({ role }) => role === Role.BlockingCall);
  for (const op of ops) expect(op.startNs).toBeGreaterThanOrEqual(op.launch.startNs);
  for (const { durNs, endNs } of of('kernel')) {
    expect(Math.abs(durNs - 2e6)).toBeLessThan(50_000);
    expect(endNs).toBeLessThan(lastWait.endNs + 50_000);
  }
}

describe.each(Object.entries(ADAPTERS))('on Level Zero with %s', (_, adapter) => {
  const environment = { ...LEVEL_ZERO, ...adapter };

  test.each(['buffers', 'usm 0', 'usm 1'])(
    'the kernels of %s are as on OpenCL, and have their times',
    async (scenario) => {
      const [trace, reference] = [await run(sycl(scenario), environment), await run(sycl(scenario), SYCL_ENVIRONMENT)];
      expect(trace.problems).toEqual({});
      expect(trace.of('kernel').map(outline)).toEqual(reference.of('kernel').map(outline));
      expect(new Set(trace.of('kernel').map(({ launch }) => launch.name))).toEqual(new Set(['urEnqueueKernelLaunch']));
      expect(trace.of('memory_object').map(({ name }) => name)).toEqual(
        reference.of('memory_object').map(({ name }) => name),
      );
      if (scenario !== 'buffers') expect(trace.ops.map(outline)).toEqual(reference.ops.map(outline));
      expectTimes(trace);
    },
  );

  test.each(['', 'asan', 'tsan'])(
    'the program sees what it does alone, and its last kernels are kept %s',
    async (name) => {
      const alone = spawnSync(SYCL_PROGRAM, ['observes'], { env: environment, encoding: 'utf8' });
      const trace = await run(
        sycl('observes'),
        { ...environment, ASAN_OPTIONS: 'detect_leaks=0:alloc_dealloc_mismatch=0' },
        {
          activities: ALL_UNSAMPLED,
          ...(name && sanitized(name)),
        },
      );
      expect(alone.stdout).toMatch(/^profiled 0.*unavailable.*\nprofiled 1.*timed 1\ntagged 1\n$/);
      expect([trace.output, trace.problems]).toEqual([alone.stdout, {}]);
      expect(trace.of('kernel').map(({ name }) => name)).toEqual(['Count', 'Count', 'Silent', 'Silent', 'Silent']);
    },
  );

  test('a graph runs, and its work is reported as missing', async () => {
    const trace = await run(sycl('graph'), environment);
    expect([trace.ops.length, lossesOf(trace)]).toEqual([1, [expect.stringContaining('SYCL graph')]]);
  });
});

test.each([
  ['dpcpp-2025.1', 'level_zero'],
  ['dpcpp-2025.2', 'level_zero'],
  ['dpcpp-2025.2', 'level_zero_v2'],
  ['dpcpp', 'level_zero'],
  ['dpcpp', 'level_zero_v2'],
])('the loader of %s tells where its parameters are, with %s', async (toolchain, adapter) => {
  const folder = join(DPCPP, '..', toolchain, 'lib');
  // One release looks for Level Zero's loader under the name that only its development package has.
  const links = tempPath();
  mkdirSync(links);
  symlinkSync(join(DPCPP, 'lib/libze_loader.so.1'), join(links, 'libze_loader.so'));
  const trace = await run([programPath(`ur/${toolchain}`)], {
    ...LEVEL_ZERO,
    LD_LIBRARY_PATH: `${folder}:${links}:${LEVEL_ZERO.LD_LIBRARY_PATH}`,
    // The user's own layer names the kernel that the program leaks, and would name an event that the adapter did.
    UR_ENABLE_LAYERS: 'UR_LAYER_LEAK_CHECKING',
    UR_LOG_VALIDATION: 'level:error;output:stdout',
    UR_ADAPTERS_FORCE_LOAD: join(folder, `libur_adapter_${adapter}.so.0`),
  });
  expect(trace.output).toContain('Retained 1 reference');
  expect(trace.output).not.toContain('urEnqueue');
  const none = undefined;
  expect([trace.problems, trace.ops.map(outline)]).toEqual([
    {},
    [
      { name: 'Memset (USM)', args: [none, none, '1024', none], waitsFor: [] },
      { name: 'Scale', args: ['[256]', '[16]', none, none], waitsFor: ['Memset (USM)'] },
      { name: 'Memcpy (USM)', args: [none, none, '1024', none], waitsFor: [] },
    ],
  ]);
  expect(Math.abs(trace.ops[1].durNs - 2e6)).toBeLessThan(50_000);
});

test.each(['buffers', 'usm 1', 'observes'])(
  'on a real device, %s is the same with the OpenCL layer and without',
  async (scenario) => {
    const layered = await run(sycl(scenario), SYCL_ENVIRONMENT);
    const bare = await run(without('OPENCL_LAYERS', sycl(scenario)), SYCL_ENVIRONMENT);
    const callers = ({ ops }) => new Set(ops.map(({ launch }) => launch.name.slice(0, 2)));
    expect([callers(layered), callers(bare)]).toEqual([new Set(['cl']), new Set(['ur'])]);
    expect([bare.output, bare.problems, bare.ops.map(outline)]).toEqual([layered.output, {}, layered.ops.map(outline)]);
  },
);

test.each([ALL_UNSAMPLED, ['kernels']].map((one) => [one]))(
  'without the tracing layer, only a run that loses kernels says so, with %j',
  async (activities) => {
    const command = without('UR_ENABLE_LAYERS', sycl('usm 1'));
    const [lost, kept] = [
      await run(command, LEVEL_ZERO, { activities }),
      await run(command, SYCL_ENVIRONMENT, { activities }),
    ];
    expect([lost.ops, lossesOf(lost)]).toEqual([[], [expect.stringContaining('UR_LAYER_TRACING')]]);
    expect([kept.of('kernel').length, kept.problems]).toEqual([2, {}]);
  },
);

test.each([
  ['AddressSanitizer', sanitized('asan'), [/alloc_dealloc_mismatch=0/]],
  [
    'an operator new of its own',
    { environment: { LD_PRELOAD: programPath('own-new.so'), HEADER_BYTES: '16' } },
    [/operator new/],
  ],
  ['an operator new that is malloc', { environment: { LD_PRELOAD: programPath('own-new.so') } }, []],
])('a program with %s runs, and loses its kernels only where tracing would kill it', async (_, options, reasons) => {
  const trace = await run(sycl('usm 1'), LEVEL_ZERO, options);
  expect([trace.of('kernel').length, lossesOf(trace)]).toEqual([
    reasons.length ? 0 : 2,
    reasons.map((reason) => expect.stringMatching(reason)),
  ]);
});

test.each([
  ['dpcpp-2025.1', ['UR_PLATFORM_BACKENDS']],
  ['dpcpp-2025.2', ['UR_PLATFORM_BACKENDS']],
  ['dpcpp', []],
])("the adapter's declarations agree with the headers of %s", (toolchain, macros) => {
  expect(disagreements('sycl/ur_abi_check.cc', join(DPCPP, '..', toolchain, 'include'), macros)).toBe('');
});

test.runIf(process.env.UR_HEADERS)("the adapter's declarations agree with the newer headers in UR_HEADERS", () => {
  expect(disagreements('sycl/ur_abi_check.cc', process.env.UR_HEADERS, ['UR_LAUNCHES_WITH_ARGS'])).toBe('');
});
