// SYCL's device work on Level Zero, against a stand-in for the Unified Runtime.
import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { isDeviceOp, Role } from '../protocol/roles.ts';
import {
  ALL_UNSAMPLED,
  BUILDS,
  countNames,
  lossesOf,
  programPath,
  record,
  threadsOf,
  timeline,
} from './testing/programs.ts';

async function run(scenario, options) {
  const trace = await record(`ur/shared ${scenario}`, options);
  const slices = await timeline(trace);
  return { ...trace, slices, ops: slices.filter(({ role }) => isDeviceOp(role)) };
}

/** The stand-in's clock is 0.16% slow, and a short run cannot tell that. */
const expectDuration = ({ durNs }, trueNs) => expect(Math.abs(durNs - trueNs)).toBeLessThan(50_000 + trueNs / 100);

const saying = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

describe.each(BUILDS)('in %s', (build) => {
  test('kernels, copies and fills have their times, sizes, queues, calls and waits', async () => {
    const { ops, slices, problems } = await run('work', { build });
    const memory = `[${slices.find(({ category }) => category === 'memory_object').args['memory id']}]`;
    expect(problems).toEqual({});
    expect(ops.map(({ name, launch, args }) => [name, launch.name, args.bytes, args['memory objects']])).toEqual([
      ['Fill', 'urEnqueueKernelLaunch', undefined, undefined],
      ['Sum', 'urEnqueueKernelLaunchWithArgsExp', undefined, memory],
      ['Memcpy (USM)', 'urEnqueueUSMMemcpy', '4096', memory],
      ['Memset (USM rectangle)', 'urEnqueueUSMFill2D', '128', memory],
      ['Memcpy DtoD (copy image)', 'urEnqueueMemImageCopy', '384', undefined],
    ]);
    const [fill, sum, copy] = ops;
    expect(fill.args).toMatchObject({ 'global size': '[64, 8]', 'local size': '[16, 2]', 'global offset': '[0, 4]' });
    expect([sum.args['global size'], sum.args['local size']]).toEqual(['[512]', undefined]);
    for (const [at, op] of ops.entries()) expectDuration(op, [4e6, 2e6][at] ?? 1e6);
    // The device was idle, so the first kernel started during its call.
    expect(fill.startNs).toBeGreaterThanOrEqual(fill.launch.startNs);
    expect(fill.startNs).toBeLessThan(fill.launch.startNs + fill.launch.durNs + 50_000);
    expect(sum.flowsIn.slices.map(({ name }) => name)).toEqual(['Fill']);
    expect([fill.track === sum.track, sum.track === copy.track]).toEqual([false, true]);
    expect(slices.filter(({ name }) => name === 'urEnqueueUSMMemcpy').map(({ args }) => args.result)).toEqual([
      'UR_RESULT_SUCCESS',
      'UR_RESULT_ERROR_INVALID_VALUE',
    ]);
  });

  test('the program gets the flags, times and events that it would get alone', async () => {
    expect(spawnSync(programPath('ur/shared'), ['observes']).status).toBe(0);
    const { ops, problems } = await run('observes', { build });
    expect([ops.length, problems]).toEqual([3, {}]);
  });

  test('threads share a queue while they make and destroy their own', async () => {
    const { totals, problems } = await record('ur/shared threads 50', { build });
    expect([totals.linkedDeviceOps, problems]).toEqual([400, {}]);
  });

  test('the exit keeps what has finished, and waits for nothing', async () => {
    const { ops, problems } = await run('leaves', { build });
    expect([ops.map(({ name }) => name), problems]).toEqual([['brief'], { 'untimed-commands': 1 }]);
  });

  test.each([{}, { RAW_ENDS: '1' }])('work keeps its times over a wrap of the timer, with %j', async (more) => {
    const { ops, slices, problems } = await run('steps 4', { build, environment: { WRAP_MS: '2', ...more } });
    const waits = slices.filter(({ role }) => role === Role.BlockingCall);
    expect([ops.length, problems]).toEqual([12, {}]);
    for (const op of ops) {
      expectDuration(op, op.name === 'brief' ? 0 : 4e6);
      expect(op.startNs).toBeGreaterThanOrEqual(op.launch.startNs);
      expect(op.endNs).toBeLessThan(waits.find(({ startNs }) => startNs > op.launch.startNs).endNs + 50_000);
    }
  });
});

describe.runIf(BUILDS.length)('the SYCL adapter', () => {
  test('names the device', async () => {
    const { loaded } = await record('ur/shared steps 1');
    expect(loaded.trace.processes.map(({ deviceName }) => deviceName)).toContain('Stand-in GPU');
  });

  test.each([0, 1, 2])('keeps a kernel that the program saw finish in way %i before it was killed', async (how) => {
    // With no thread of the recorder's to race with.
    const environment = { UR_L0_SINGLE_THREAD_MODE: '1' };
    const trace = await record(`ur/shared killed ${how}`, { environment, exit: { code: 0, signal: 9 } });
    expect([countNames(trace).Sum, threadsOf(trace).length]).toEqual([1, 1]);
  });

  test('records barriers on request, and kernels once they are switched on', async () => {
    expect(countNames(await record('ur/shared work', { activities: ALL_UNSAMPLED })).Barrier).toBe(1);
    for (const options of [{ startsPaused: true }, { activities: ['copies'] }])
      expect((await run('resumes', options)).ops.map(({ name }) => name)).toEqual(['Sum']);
  });

  test('places a backlog that outlasts a turn of the timer, but no kernel that does', async () => {
    const backlog = await run('backlog 700', { environment: { PERIOD_MS: '500' } });
    expect([backlog.ops.length, backlog.problems]).toEqual([70, {}]);
    expect(backlog.ops.at(-1).endNs - backlog.ops[0].startNs).toBeGreaterThan(0.699e9);
    const single = await run('long 700', { environment: { PERIOD_MS: '500' } });
    expect([single.ops, lossesOf(single)]).toEqual([[], saying(/longer than the device's timer takes to wrap/)]);
  });

  test.each([
    ['shared steps 1', { BACKEND: '3' }, /on CUDA are not recorded/],
    ['shared steps 1', { BACKEND: '4' }, /on HIP are not recorded/],
    ['shared steps 1', { BACKEND: '5' }, /Native CPU/],
    ['shared steps 1', { BACKEND: '9' }, /back end is not understood/],
    ['shared steps 1', { BACKEND: '2' }, /past Warpline's OpenCL layer/],
    ['shared steps 1', { NO_TIMER: '1' }, /does not read that timer/],
    ['shared steps 1', { TIMER_AHEAD: '1' }, /do not agree with the device's timer/],
    ['shared unprofiled', {}, /gives no times/],
    ['built-in steps 1', {}, /loader built in/],
  ])('says why %s with %j has no device work', async (command, environment, reason) => {
    const trace = await record(`ur/${command}`, { environment });
    expect([trace.totals.deviceOps, lossesOf(trace)]).toEqual([0, saying(reason)]);
  });

  test('leaves a capture alone, and names the work that it cannot time', async () => {
    const trace = await record('ur/shared opaque');
    expect(lossesOf(trace)).toEqual(saying(/SYCL graph/, /native command/, /urEnqueueNovelty.*not understood/));
    expect([trace.totals.deviceOps, countNames(trace).urEnqueueKernelLaunch]).toEqual([0, undefined]);
  });
});
