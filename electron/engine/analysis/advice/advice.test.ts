// Each rule on a trace that has its fault, and on a near miss.
import { expect, test } from 'vitest';
import { assess, listed, profileFor } from '../../testing/insights.ts';
import { annotation, frame, H100, kindsOf, launch, launched, onDevice, ran, step } from '../../testing/pytorch.ts';
import { call, kernel, op, open, openPath, writeTemp, X } from '../../testing/traces.ts';

const STEP_US = 10_000;
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).flat();

/** Five steps. `inside` gets a step's start, the first of its ids, and its number. */
const steps = (inside) =>
  onDevice(
    H100,
    times(5, (at) => [step(at, at * STEP_US, STEP_US), ...inside(at * STEP_US, 1000 * (at + 1), at)]),
  );

/** Steps in which the host does something, and then launches a kernel that ends with the step. */
const hostThen = (before) =>
  steps((ts, id, at) => [...before(ts, id + 1, at), ...launched('gemm', ts + 5000, 4900, id)]);

/** The same, with a device that has work queued throughout. */
const hidden = (before) =>
  steps((ts, id, at) => [
    ...before(ts, id + 1, at),
    launch(ts + 5000, id),
    kernel('gemm', 6000 + 5 * ts, 5 * STEP_US, id),
  ]);

const loader = (ts) => [annotation('enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__', ts, 4000)];
const collection = (us) => (ts) => [X('Python GC', ts + 1, us, { cat: 'gc' })];

const reading = (name) =>
  steps((ts, id) => [
    op('aten::mm', ts, 4000),
    ...launched('gemm', ts + 4001, 5000, id),
    op(name, ts + 4010, 5010),
    call('cudaStreamSynchronize', ts + 4011, 5000, id + 1),
  ]);

const uploading = (memory) =>
  hostThen((ts, id) => [
    op('aten::copy_', ts, 4000),
    call('cudaMemcpyAsync', ts + 1, 3990, id),
    kernel(`Memcpy HtoD (${memory} -> Device)`, ts + 3000, 900, id, { cat: 'gpu_memcpy' }),
  ]);

const launching = (kernelUs) =>
  steps((ts, id) =>
    times(100, (at) => [op('aten::add', ts + 100 * at, 90), ...launched('add', ts + 100 * at + 80, kernelUs, id + at)]),
  );

const compiled = (names) => hostThen((ts) => names.map((name, at) => op(name, ts + 10 * at, 5)));

const allocating = (name, isMeant) =>
  hostThen((ts, id, at) =>
    isMeant(at)
      ? [op(name, ts, 4000), call('cudaFree', ts + 1, 1000, id), call('cudaMalloc', ts + 1500, 2000, id + 1)]
      : [],
  );

const optimising = (name, kernels) =>
  hostThen((ts, id) => [
    annotation(`Optimizer.step#${name}.step`, ts, 4900),
    ...times(kernels, (at) => launched('add', ts + 1 + 60 * at, 10, id + at)),
  ]);

const product = (size) => [
  [4096, 4096],
  [4096, size],
];
const multiplying = (size) =>
  steps((ts, id) => [
    ...ran('aten::mm', product(4096), ts + 1, 300, id),
    ...ran('aten::mm', product(size), ts + 400, 9590, id + 1),
  ]);

function lasting(lengthsUs) {
  let ts = 0;
  return lengthsUs.flatMap((us, at) => {
    ts += us;
    return [step(at, ts - us, us), op('aten::mm', ts - us, 900), annotation('save', ts - us + 900, us - 900)];
  });
}

/** Steps with two calls of one op, of which the first takes as long as its step's entry in `firstsUs`. */
function starting(firstsUs) {
  let ts = 0;
  return firstsUs.flatMap((us, at) => {
    const start = ts;
    ts += us + 1000;
    return [
      step(at, start, us + 1000),
      op('aten::linear', start, us),
      ...launched('gemm', start + us - 10, 400, 2 * at + 1),
      op('aten::linear', start + us + 450, 50),
      ...launched('gemm', start + us + 490, 400, 2 * at + 2),
    ];
  });
}

/** Steps of which some stall for 4 ms on a kernel of their own. */
const tuning = (isNew) =>
  hostThen((ts, id, at) =>
    isNew(at) ? [call('cudaLaunchKernel', ts, 4000, id), kernel(`conv_${at}`, ts + 4000, 900, id)] : [],
  );

const migrating = (name) => hostThen((ts) => [kernel(name, ts + 5100, 2000, undefined, { cat: 'gpu_memcpy', tid: 9 })]);

const CASES = {
  'new-kernels': [tuning(() => true), tuning((at) => at === 3), /5 calls such as cudaLaunchKernel take 20 ms.*Pad/],
  'page-migrations': [
    migrating('Memcpy HtoD (Unified)'),
    migrating('Memcpy HtoD'),
    /5 migrations.*cudaMemPrefetchAsync/,
  ],
  'warm-up': [
    starting([90_000, 50, 50, 50]),
    starting([90_000, 90_000, 90_000, 90_000]),
    /idle for 90 ms in aten::linear, which launches a kernel for the first time.*from 91 ms.*run a few steps/,
  ],
  'slow-loader': [hostThen(loader), hidden(loader), /waits 20 ms for its DataLoader.*num_workers above 0/],
  sync: [reading('aten::item'), reading('aten::copy_'), /5 times for \.item\(\)/],
  'pageable-copies': [uploading('Pageable'), uploading('Pinned'), /pin_memory=True/],
  'launch-bound': [launching(10), launching(97), /faster than the host launches.*graphs/],
  recompilation: [
    hostThen((ts, _, at) =>
      at === 2 ? [annotation('dynamo', ts, 4000), op('Torch-Compiled Region: 0/1', ts + 4000, 9)] : [],
    ),
    compiled(['Torch-Compiled Region: 0/1']),
    /recompiles for 4 ms, most in ProfilerStep#2/,
  ],
  'graph-breaks': [
    hostThen((ts) => [frame('model.py(12): torch_dynamo_resume_in_forward_at_12', ts + 1, 50)]),
    compiled(['Torch-Compiled Region: 0/0', 'Torch-Compiled Region: 1/0']),
    /1 graph break, the first in forward at line 12/,
  ],
  'garbage-collection': [hostThen(collection(3000)), hostThen(collection(30)), /gc\.freeze/],
  allocations: [
    allocating('release', () => true),
    allocating('release', (at) => at === 0),
    /8 calls such as cudaMalloc/,
  ],
  'allocator-retries': [
    allocating('aten::empty', () => true),
    allocating('release', () => true),
    /expandable_segments/,
  ],
  'unfused-optimiser': [optimising('AdamW', 80), optimising('AdamW', 4), /80 kernels.*AdamW\(…, fused=True\)/],
  'plain-fp32': [
    steps((ts, id) => launched('Cijk_Ailk_Bljk_SB_MT128x128x16', ts + 1, 9990, id)),
    steps((ts, id) => launched('Cijk_Alik_Bljk_BBS_BH_Bias_S_MT128x256x32', ts + 1, 9990, id)),
    /plain FP32.*set_float32_matmul_precision/,
  ],
  'misaligned-shapes': [multiplying(4095), multiplying(4104), /size of 4095.*Pad that size to 4096/],
  'slow-step': [
    lasting([1000, 1000, 9000, 1000]),
    lasting([1000, 9000, 1000, 9000, 1000]),
    /#2 takes 9 ms.*save takes 8 ms more/,
  ],
  'late-start': [
    [step(1, 0, 1000), annotation('resize', 0, 600), ...launched('gemm', 600, 395, 1)],
    [step(1, 0, 1000), annotation('resize', 0, 100), ...launched('gemm', 100, 895, 1)],
    /first 605 µs of ProfilerStep#1.*600 µs of that in resize/,
  ],
  'exposed-communication': [
    steps((ts, id) => [
      ...launched('gemm', ts + 1, 5000, id),
      launch(ts + 9, id + 1),
      kernel('ncclKernel_AllReduce', ts + 5008, 4990, id + 1, { tid: 8 }),
    ]),
    steps((ts, id) => [
      ...launched('gemm', ts + 1, 9990, id),
      ...launched('ncclKernel_AllReduce', ts + 9, 4990, id + 1, { tid: 8 }),
    ]),
    /no compute to hide it.*Overlap/,
  ],
};

test.for(Object.entries(CASES))('%s', async ([kind, [faulty, nearMiss, words]]) => {
  const found = (await assess(await open(faulty))).findings.find((one) => one.kind === kind);
  expect(`${found?.text} ${found?.advice}`).toMatch(words);
  expect(kindsOf((await assess(await open(nearMiss))).findings)).not.toContain(kind);
});

test('a straggler comes with its cause and its gain, and even ranks have none', async () => {
  const job = async (loadsUs) => {
    const own = (us) => steps((ts) => [annotation('load', ts, us), op('MPI_Allreduce', ts + us, STEP_US - us)]);
    return (
      await assess(await openPath(loadsUs.map((us, rank) => writeTemp({ ...own(us), distributedInfo: { rank } }))))
    ).findings;
  };
  expect((await job([2000, 8000]))[0]).toMatchObject({
    kind: 'straggler',
    text: expect.stringContaining('load takes 30 ms more'),
    gainPercent: 60,
  });
  const even = await job([8000, 8000]);
  expect([kindsOf(even).includes('straggler'), even[0].gainPercent]).toEqual([false, 40]);
});

test('findings are ordered by gain, and a busy device without advice is healthy', async () => {
  const { findings, isHealthy } = await assess(
    await open(hostThen((ts) => [...collection(500)(ts + 4100), ...loader(ts)])),
  );
  const gains = findings.flatMap(({ gainPercent }) => gainPercent ?? []);
  expect([findings[0].kind, gains, isHealthy]).toEqual(['slow-loader', gains.toSorted((a, b) => b - a), false]);
  expect((await assess(await open(hidden(loader)))).isHealthy).toBe(true);
});

test('after a warm-up, findings, gains and a comparison are those of a run without it', async () => {
  const [cold, warm] = [await open(starting([90_000, 50, 50, 50])), await open(starting([50, 50, 50]))];
  const [{ findings, afterWarmUp }, expected] = [await assess(cold), await assess(warm)];
  expect(kindsOf(findings)).toEqual(['warm-up', ...kindsOf(expected.findings)]);
  expect(findings[1].gainPercent).toBe(expected.findings[0].gainPercent);
  const notesOf = async (range) => (await cold.queries.predict(range, [])).assumptions.join().includes('warm-up');
  expect([await notesOf(cold.overview.bounds), await notesOf(afterWarmUp)]).toEqual([true, false]);
  expect(afterWarmUp.startNs - cold.overview.bounds.startNs).toBe(91e6);
  const { totals, warnings } = await cold.queries.compare(await profileFor(warm), 'before');
  expect([totals[0].changeNs, warnings]).toEqual([
    0,
    [{ side: 'after', text: expect.stringMatching(/warm-up.*from 1 on/) }],
  ]);
});

test('a slow first launch in a single step is told once, as a warm-up', async () => {
  const { findings } = await assess(
    await open([
      step(1, 0, 10_000),
      ...launched('fill', 1, 100, 1),
      call('cudaLaunchKernel', 200, 9000, 2),
      kernel('gemm', 9200, 500, 2),
    ]),
  );
  expect(findings[0].text).toMatch(/warm-up: .* idle for 9 ms in cudaLaunchKernel.*a time that includes it/);
  expect(kindsOf(findings)).not.toContain('queued');
});

test('tiny uploads are no batches, and waits that add up over ranks say so', async () => {
  const own = hostThen((ts, id) => [
    op('aten::copy_', ts, 4000),
    call('cudaMemcpyAsync', ts + 1, 3990, id),
    kernel('Memcpy HtoD (Pageable -> Device)', ts + 3900, 1, id, { cat: 'gpu_memcpy' }),
  ]);
  const job = await openPath([0, 1].map((rank) => writeTemp({ ...own, distributedInfo: { rank } })));
  const { text, advice } = (await assess(job)).findings.find(({ kind }) => kind === 'pageable-copies');
  expect(text).toMatch(/only 10 µs on the device, but the host waits 40 ms.*sums over 2 processes/);
  expect(advice).not.toMatch(/DataLoader/);
});

test('a rank that waits in its collectives is not told to send less, and a late start makes no culprit', async () => {
  const rankOf = (lateUs, rank) => {
    const events = steps((ts, id, at) => {
      const computeUs = at ? 9880 : 1880 + lateUs;
      return [
        ...launched('gemm', ts + 1, computeUs, id),
        launch(ts + 9, id + 1),
        kernel('ncclKernel_AllReduce', ts + 6 + computeUs, 9980 - computeUs, id + 1),
      ];
    });
    return writeTemp({ ...events, distributedInfo: { rank } });
  };
  const { findings } = await assess(await openPath([0, 8000].map(rankOf)));
  const told = Object.fromEntries(findings.map(({ kind, text, advice }) => [kind, `${text} ${advice}`]));
  expect(told.straggler).toMatch(/capture’s first collective, 8 ms.*Record more steps/);
  expect(told['exposed-communication']).toMatch(
    /wait 8 ms for other ranks, and transfer for only 500 µs.*would not shorten/,
  );
});

test('a wait in no slice names what a busy thread beside it did', async () => {
  const beside = (us) =>
    hostThen((ts) => [X('compile', ts, us, { cat: 'user_annotation', pid: op('', 0, 0).pid, tid: 99 })]);
  const textOf = async ({ traceEvents }) => {
    const { findings } = await assess(await open(traceEvents.filter(({ name }) => !name.startsWith('ProfilerStep'))));
    return findings.find(({ kind }) => kind === 'waiting-for-host').text;
  };
  expect(await textOf(beside(4800))).toMatch(/in no recorded slice\. .* the thread 99 is in compile/);
  expect(await textOf(beside(300))).toMatch(/in no recorded slice\.$/);
});

test('slow reads of a value without any device work get a warning, and no gain', async () => {
  const reads = (us) =>
    times(3, (at) => [op('aten::mm', at * STEP_US, 900), op('aten::_local_scalar_dense', at * STEP_US + 1000, us)]);
  const { findings, warnings } = await assess(await open(reads(8000)));
  expect([kindsOf(warnings), findings[0].gainPercent]).toEqual([['unrecorded-device'], undefined]);
  expect((await assess(await open(reads(5)))).warnings).toEqual([]);
});

test('without steps, the allocations of a loop’s last pass count too', async () => {
  const pass = (at) => [
    call('cudaMalloc', at * STEP_US, 4000, 10 * at + 1),
    ...['a', 'b', 'c'].flatMap((name, place) =>
      launched(name, at * STEP_US + 5000 + 1000 * place, 900, 10 * at + 2 + place),
    ),
  ];
  const { findings } = await assess(await open([...times(5, pass), ...pass(5).slice(0, 3)]));
  expect(findings.find(({ kind }) => kind === 'allocations').text).toMatch(/^4 calls/);
});

test('a warm-up is at the start, is found under autocast, and is no allocation', async () => {
  const hasWarmUp = async (events) => kindsOf((await assess(await open(events))).findings).includes('warm-up');
  const cold = starting([90_000, 50, 50, 50]);
  const traces = [
    [...cold, op('aten::linear', 1, 89_998)],
    [...cold, call('cudaMalloc', 1, 80_000, 99)],
    tuning(() => true),
    tuning((at) => at === 2),
  ];
  expect(await Promise.all(traces.map(hasWarmUp))).toEqual([true, false, false, false]);
});

test('a kernel’s name shows faster units on a device whose peaks are unknown', async () => {
  const adviceOn = async (name) => {
    const { traceEvents } = steps((ts, id) => launched(name, ts + 1, 9990, id));
    const { findings } = await assess(await open(onDevice('Some GPU', traceEvents)));
    return findings.find(({ kind }) => kind === 'plain-fp32')?.advice;
  };
  expect(
    await Promise.all(['ampere', 'volta', 'maxwell'].map((family) => adviceOn(`${family}_sgemm_128x64_tn`))),
  ).toEqual([
    expect.stringContaining('set_float32_matmul_precision'),
    expect.stringContaining('with float16'),
    undefined,
  ]);
});

test('launches without any device work give no advice, no gain and no rate', async () => {
  const trace = await open(
    steps((ts, id) => [
      ...ran('aten::mm', product(4096), ts + 1, 0, id).slice(0, 2),
      call('cudaDeviceSynchronize', ts + 10, 9000, id + 1),
    ]),
  );
  const { findings } = await assess(trace);
  expect(findings.map(({ advice, gainPercent }) => [advice.startsWith('Record the device'), gainPercent])).toEqual(
    findings.map(() => [true, undefined]),
  );
  expect([findings.length > 0, (await listed(trace, 'roofline')).rows]).toEqual([true, []]);
  await expect(trace.queries.predict(trace.overview.bounds, [])).rejects.toThrow('did not record the device');
});
