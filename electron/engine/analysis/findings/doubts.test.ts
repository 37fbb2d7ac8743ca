import { describe, expect, test } from 'vitest';
import { assess } from '../../testing/insights.ts';
import { annotation, frame, kindsOf, launch, launched, step } from '../../testing/pytorch.ts';
import { call, kernel, op, open } from '../../testing/traces.ts';
import { selectStep } from '../devices/steps.ts';

const assessed = async (events) => assess(await open(events));
const evenly = (count, from = 1) =>
  Array.from({ length: count }, (_, i) => launched('gemm', 1000 * (from + i), 100, from + i)).flat();

describe('work from before the capture', () => {
  const late = [launch(100, 1), kernel('first', 5102, 100, 1)];

  test('is no idle time in a span, a step, the strip or a path', async () => {
    const trace = await open([step(1, 10, 5300), ...launched('copy', 20, 5, 2, { tid: 8 }), ...late]);
    const { devices, warnings } = await assess(trace);
    expect([devices, kindsOf(warnings)]).toMatchObject([[{ unrecordedNs: 5e6, idleNs: 72e3 }], ['unrecorded-work']]);
    const [{ unrecordedNs, slice }] = await trace.queries.steps();
    expect(unrecordedNs).toBe(5e6);
    const { busyTrack } = trace.overview.groups.find(({ isDevice }) => isDevice);
    const { startNs } = selectStep(trace.loaded.trace, slice);
    expect(await trace.queries.probe(busyTrack, 0, startNs + 2e6, 0)).toMatchObject({ part: 'unrecordedNs' });
    const { partsNs } = await trace.queries.criticalPath({ startNs, endNs: startNs + 5.15e6 });
    expect(partsNs.unrecorded).toBe(5e6);
  });

  test('before the span gets only the warning', async () => {
    expect(await assessed(late)).toMatchObject({
      devices: [{ spanNs: 100e3, unrecordedNs: 0 }],
      warnings: [{ kind: 'unrecorded-work' }],
    });
  });

  test.each([
    ['another stream runs during the wait', [...late, ...launched('other', 3000, 5, 2, { tid: 8 })]],
    ['the wait is 1 ms', [launch(100, 1), kernel('first', 1102, 100, 1)]],
    ['the launch itself is slow', [call('cudaLaunchKernel', 100, 5000, 1), kernel('first', 5102, 100, 1)]],
    ['it is not the stream’s first', [...launched('earlier', 10, 5, 2), ...late]],
    ['the context was made in the capture', [call('clCreateContext', 1, 5, 9), ...late]],
  ])('is not assumed if %s', async (_, events) => {
    expect(await assessed(events)).toMatchObject({ devices: [{ unrecordedNs: 0 }], warnings: [] });
  });
});

describe('a duration that cannot be true', () => {
  const copy = { cat: 'gpu_memcpy' };
  const streamSync = call('cudaStreamSynchronize', 7010, 200, 98);
  const syncRecord = (stream) =>
    kernel('Stream Sync', 7011, 190, 98, { cat: 'cuda_sync', tid: 1e6 + stream, args: { stream, correlation: 98 } });
  const twoStreams = [...launched('side', 10, 5, 97, { tid: 8 }), ...launched('wild', 7000, 90_000, 99)];

  test.each([
    ['holds later kernels of its stream', [...launched('wild', 500, 90_000, 99), ...evenly(5)]],
    ['is a copy that does', [...launched('wild', 500, 90_000, 99, copy), ...evenly(5)]],
    [
      'outlasts a sync of its device',
      [...evenly(5), ...launched('wild', 7000, 90_000, 99), call('cudaDeviceSynchronize', 7010, 200, 98)],
    ],
    ['outlasts a sync of the only stream', [...evenly(5), ...launched('wild', 7000, 90_000, 99), streamSync]],
    ['outlasts a sync that names its stream', [...twoStreams, streamSync, syncRecord(7)]],
    ['holds one kernel, and goes on long after it', [...evenly(5), ...launched('wild', 4500, 90_000, 99)]],
    [
      'is one of many',
      [...evenly(60), ...[1, 2, 3, 4, 5].flatMap((at) => launched('wild', 5000 * at + 500, 30_000, 100 + at))],
    ],
    [
      'is one of five in 200 that each hold a few',
      [...evenly(195), ...[1, 2, 3, 4, 5].flatMap((at) => launched('wild', 30_000 * at + 500, 3200, 300 + at))],
    ],
    ['starts long before its launch', [...evenly(5, 100), launch(107_000, 99), kernel('wild', 5, 100, 99)]],
  ])('gets a warning in place of findings if it %s', async (_, events) => {
    const { findings, warnings } = await assessed(events);
    expect([findings, warnings[0].kind, warnings[0].text]).toEqual([
      [],
      'impossible-duration',
      expect.stringContaining('wild'),
    ]);
  });

  test.each([
    [
      'kernels that overlap at their ends',
      [...launched('a', 10, 100, 1), ...launched('b', 105, 3, 2), ...launched('c', 108, 50, 3)],
    ],
    ['kernels of no length at its start', [1, 2, 3].flatMap((id) => launched('a', 10, id > 2 ? 90_000 : 0, id))],
    ['a sync that may be of another stream', [...twoStreams, streamSync]],
    ['a sync that names another stream', [...twoStreams, streamSync, syncRecord(8)]],
    ['a dependent launch that ends first', [...launched('a', 10, 900, 1), ...launched('b', 105, 3, 2)]],
    [
      'the branches of a graph',
      [
        call('cudaGraphLaunch', 1, 2, 1),
        kernel('long', 10, 20_000, 1),
        ...[20, 40, 60].map((ts) => kernel('short', ts, 9, 1)),
      ],
    ],
    [
      'a row that stands for two streams',
      [...evenly(40), ...Array.from({ length: 10 }, (_, at) => launched('b', 4000 * at + 500, 3200, 100 + at)).flat()],
    ],
    ['a long kernel beside another stream', [...launched('nccl', 500, 90_000, 99, { tid: 8 }), ...evenly(5)]],
    [
      'copies in both directions',
      [...launched('HtoD', 10, 900, 1, copy), ...launched('DtoH', 50, 5, 2, copy), ...launched('DtoH', 90, 5, 3, copy)],
    ],
    [
      'a queue that runs out of order',
      [1, 2, 3].flatMap((id) => [call('clEnqueueTask', id * 10, 2, id), kernel('k', id * 10 + 5, id > 1 ? 2 : 99, id)]),
    ],
  ])('is not seen in %s', async (_, events) => expect((await assessed(events)).warnings).toEqual([]));
});

describe('launches without work', () => {
  const bare = (count, ts, more) => Array.from({ length: count }, (_, i) => launch(ts + 3 * i, 100 + i, more));
  const mark = (name, ts) => call(name, ts, 1, ts);

  test.each([
    [
      'on another thread',
      [mark('cuStreamBeginCapture_v2', 1500), ...bare(9, 1510, { tid: 2 }), mark('cuStreamEndCapture', 1600)],
    ],
    ['that began before the trace', [...bare(9, 510), mark('hipStreamEndCapture', 600)]],
    ['that outlasts the trace', [mark('cudaStreamBeginCaptureToGraph', 3500), ...bare(9, 3510)]],
  ])('are no loss in a graph capture %s', async (_, events) => {
    expect((await assessed([...evenly(3), ...events])).warnings).toEqual([]);
  });

  test('withhold the findings on idle time if they are many, but not if they were queued at the end', async () => {
    const lost = await assessed([
      ...evenly(3),
      mark('cudaStreamBeginCapture', 1400),
      mark('cudaStreamEndCapture', 1410),
      ...bare(9, 1510),
    ]);
    expect([kindsOf(lost.findings), lost.warnings[0].text]).toEqual([
      ['largest-kernel'],
      expect.stringMatching(/^9 of 12 .*No finding/),
    ]);
    const cut = await assessed([...evenly(3), ...bare(9, 3010)]);
    expect([cut.findings[0].kind, cut.warnings[0].text]).toEqual([
      'waiting-for-host',
      expect.stringContaining('still queued'),
    ]);
  });
});

test('page migrations need no launch, and the gaps between them wait for the host', async () => {
  const migration = (ts) => kernel('Memcpy DtoH (Unified)', ts, 5, undefined, { cat: 'gpu_memcpy', tid: 0 });
  expect(await assessed([...evenly(2), migration(1500), migration(2500), migration(2600)])).toMatchObject({
    devices: [{ unexplainedIdleNs: 0, queuedNs: 5e3 }],
    warnings: [],
  });
});

test('a loss in Kineto’s log withholds the findings on idle time, and its usual lines do not', async () => {
  const counts = (stopped) =>
    `Record counts: Out-of-range = 4181, Blocklisted runtime = 9, CUPTI stopped early? = ${stopped}`;
  expect((await assessed({ traceEvents: evenly(3), INFO: [counts(0)] })).warnings).toEqual([]);
  for (const log of [
    { INFO: [counts(1)] },
    { WARNING: ['Exceeded max GPU buffer count (33 >= 33) - terminating tracing'] },
  ]) {
    const { findings, warnings } = await assessed({ traceEvents: evenly(3), ...log });
    expect([kindsOf(findings), warnings[0].text]).toEqual([
      ['largest-kernel'],
      expect.stringContaining('the profiler says'),
    ]);
  }
});

test('annotations cross Python frames and ops without a problem, but two ops or two frames do not', async () => {
  const usual = [
    frame('__enter__', 1, 9),
    annotation('forward', 5, 50),
    frame('__exit__', 50, 10),
    op('dispatch', 70, 10),
    step(1, 75, 20),
  ];
  expect((await open(usual)).problems).toEqual({});
  for (const make of [op, frame])
    expect((await open([make('a', 1, 10), make('b', 5, 10)])).problems).toEqual({ 'partial-overlap': 1 });
});

test('a step that is over before earlier steps’ work still tells of its own', async () => {
  const trace = await open([
    ...[1, 2, 3].map((number) => step(number, 1000 * number, 1000)),
    ...launched('save', 1010, 10_000, 1, { cat: 'gpu_memcpy', tid: 9 }),
    ...launched('gemm', 2010, 500, 2),
  ]);
  const steps = await trace.queries.steps();
  expect(steps.map(({ spanNs, beforeSpanNs }) => [spanNs, beforeSpanNs])).toEqual([
    [10_015e3, 0],
    [0, 500e3],
    [0, 0],
  ]);
  const findingsOf = async ({ slice }) => (await assess(trace, selectStep(trace.loaded.trace, slice))).findings;
  expect(await findingsOf(steps[1])).toMatchObject([
    { kind: 'before-span', timeNs: 500e3, text: expect.stringMatching(/save.*gemm/) },
  ]);
  expect(await findingsOf(steps[2])).toMatchObject([{ kind: 'before-span', timeNs: 1e6 }]);
});

test('sleep is busy time for the thread that runs the steps, and for no other', async () => {
  const asleep = (tid) => [frame('run', 10, 100, { tid }), frame('threading.py(1): wait', 20, 60, { tid })];
  const { threads } = await assessed([step(1, 10, 100), ...asleep(1), ...asleep(2)]);
  expect(threads.map(({ busyNs }) => busyNs)).toEqual([100e3, 40e3]);
});
