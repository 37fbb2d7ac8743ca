import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exportTrace } from '../../export/export-trace.ts';
import { saveRecording } from '../../export/save-recording.ts';
import { check } from '../../testing/arbitrary.ts';
import { expectSurvivesDamage } from '../../testing/formats.ts';
import { listed } from '../../testing/insights.ts';
import {
  argsOf,
  describeTrace,
  kernelsOf,
  memoryOf,
  open,
  openPath,
  tempPath,
  writeTemp,
} from '../../testing/traces.ts';

// One run of the test programs, as it was saved and as its programs wrote it.
const SAVED = readFileSync(new URL('fixtures/v1.warp', import.meta.url));
const UNSAVED = readFileSync('electron/session/fixtures/v1/recordings/1798000000000-1/opencl.warp');
// OpenCL, SYCL and stand-in CUDA programs, one after the other.
const SAVED_2 = readFileSync(new URL('fixtures/v2.warp', import.meta.url));
// Two stand-in CUDA programs: one has streams that wait for each other, and the other's own profiler takes CUPTI.
const SAVED_3 = readFileSync(new URL('fixtures/v3.warp', import.meta.url));
// A Python script that works, sleeps and collects its garbage.
const SAVED_4 = readFileSync(new URL('fixtures/v4.warp', import.meta.url));
const CLAMPED = { 'outside-lifetime': 4 };

test('version 1 opens whole: saved, unsaved or gzipped, and in batches of any size', async () => {
  const trace = await open(SAVED);
  expect([trace.totals, trace.problems, trace.overview.programExit]).toEqual([
    {
      events: 91,
      slices: 89,
      instants: 1,
      counterSamples: 1,
      flowEvents: 4,
      duplicates: 0,
      deviceOps: 12,
      linkedDeviceOps: 12,
      deviceTimeNs: 9152068,
      memoryObjects: 4,
      stackSamples: 0,
      otherPhases: {},
    },
    CLAMPED,
    { code: 0, signal: 0 },
  ]);
  const scale = await trace.slice('scale');
  expect([scale.launch.name, scale.flowsIn.slices[0].name, argsOf(scale)]).toEqual([
    'clEnqueueNDRangeKernel',
    'Marker',
    {
      'global size': '[4096]',
      'local size': '[64]',
      'waits for': '[17]',
      queued: '1798221335424982927',
      submitted: '1798221335425388777',
      device: '0',
      stream: '2',
      correlation: '20',
    },
  ]);
  const expected = await describeTrace(trace);
  for (const other of [open(UNSAVED), open(gzipSync(SAVED)), open(SAVED, { batchEvents: 1 })]) {
    expect(await describeTrace(await other)).toEqual(expected);
  }
});

test('version 2 opens whole, with its code, memory objects and their history', async () => {
  const trace = await open(SAVED_2);
  expect([trace.totals, trace.problems]).toMatchObject([
    {
      slices: 199,
      instants: 6,
      flowEvents: 4,
      deviceOps: 15,
      linkedDeviceOps: 15,
      deviceTimeNs: 66169,
      memoryObjects: 7,
    },
    {},
  ]);
  const kernels = await kernelsOf(trace);
  expect(kernels[1]).toMatchObject({ Name: 'blend', 'Global size': '4096', 'Private memory': 1024 });
  expect(String(await trace.queries.kernelCode(kernels[1].key, 'source'))).toContain('kernel void blend(');
  const objects = await memoryOf(trace);
  expect(objects[4]).toMatchObject({ Object: 'Sub-buffer 5, part of 1', 'Created at': './profiled.cc:63' });
  expect((await trace.queries.memoryLinks(objects[5].key)).history.total).toBeGreaterThan(0);
  expect(trace.names).toEqual(expect.arrayContaining(['SYCL queue 101 (GPU)', 'Stream Sync']));
});

test('version 3 opens whole, with its loss and what its waits are for', async () => {
  const trace = await open(SAVED_3);
  expect([SAVED_3[8], trace.totals, trace.problems]).toMatchObject([
    3,
    { slices: 29, instants: 1, deviceOps: 8, linkedDeviceOps: 8, deviceTimeNs: 1568000 },
    { 'reported-loss': 1 },
  ]);
  expect(trace.loaded.trace.sourcesInOrder).toMatchObject([
    {
      hasLostDeviceWork: true,
      reportedLosses: [
        expect.stringMatching(
          /^Kernels and copies are no longer .* \(Process 21736, 15\.875916 ms into the recording\.\)$/,
        ),
      ],
    },
  ]);
  const [wait, producer] = [await trace.slice('Stream Wait Event'), await trace.slice('producer')];
  expect(argsOf(wait).wait_on_stream).toBe(argsOf(producer).stream);
});

test('saving gives the same bytes as ever, and so does saving again', async () => {
  for (const content of [UNSAVED, SAVED]) {
    const { loaded } = await open(content);
    const path = tempPath();
    await saveRecording(loaded.inputs[0].file.bytes, loaded.paths[0], path);
    expect(readFileSync(path).equals(SAVED)).toBe(true);
  }
});

test('an export has the same slices, links, lifetimes and totals, in PyTorch’s convention', async () => {
  const trace = await open(SAVED);
  const path = tempPath('.json');
  await exportTrace(trace.loaded, path);
  const exported = await openPath(path);
  const essence = async (one) => {
    const { totals, slices, problems: _, ...rest } = await describeTrace(one);
    const lives = [...one.tracks.values()].map(
      ({ life }) => life && { ...life, startNs: one.absolute(life.startNs), endNs: one.absolute(life.endNs) },
    );
    // JSON spells launches as flow events and names as metadata, and has its own category for calls.
    return {
      ...rest,
      lives,
      totals: { ...totals, events: 0, flowEvents: 0 },
      slices: slices.join().replaceAll('cuda_runtime', 'runtime').replaceAll(', ', ','),
    };
  };
  expect(await essence(exported)).toEqual(await essence(trace));

  const { traceEvents, sourceProblems } = JSON.parse(readFileSync(path, 'utf8'));
  expect([exported.problems, sourceProblems]).toEqual([{}, CLAMPED]);
  const kernel = traceEvents.find(({ name }) => name === 'add');
  const linked = traceEvents.filter(({ id, args }) => (args?.correlation ?? id) === kernel.args.correlation);
  expect(linked.map(({ ph, cat }) => `${ph} ${cat}`).sort()).toEqual([
    'X cuda_runtime',
    'X kernel',
    'f ac2g',
    's ac2g',
  ]);
});

test('an export of a selection has its tracks and time only', async () => {
  const trace = await open(SAVED);
  const { slice } = await trace.slice('scale');
  const path = tempPath('.json');
  await exportTrace(trace.loaded, path, {
    selection: { startNs: slice.startNs + 1, endNs: slice.startNs + 2, tracks: [slice.track] },
  });
  const exported = await openPath(path);
  expect([exported.names, exported.tracks.size, exported.problems]).toEqual([['scale'], 1, {}]);
});

test('args are searched', async () => {
  const { queries, statuses } = await open(SAVED);
  await queries.search({ text: 'result: CL_INVALID', isRegex: false, inArgs: true });
  expect(statuses.at(-1)).toMatchObject({ state: 'done', count: 2 });
});

test('a file that is cut off keeps every record before the cut', async () => {
  const { slices } = (await open(SAVED)).loaded.trace;
  const starts = Array.from({ length: slices.length }, (_, slice) => slices.record.get(slice)).sort((a, b) => a - b);
  await check(
    fc.asyncProperty(fc.integer({ min: 256, max: SAVED.length - 1 }), async (length) => {
      const trace = await open(SAVED.subarray(0, length));
      const begun = starts.filter((start) => start < length).length;
      expect([begun - 1, begun]).toContain(trace.names.length);
      expect(trace.problems['cut-off']).toBe(1);
    }),
  );
});

test('a damaged block costs that block only', async () => {
  const damaged = Buffer.from(SAVED);
  const { record, length } = (await open(SAVED)).loaded.trace.slices;
  const block = damaged.lastIndexOf('WPBLOCK', record.get(0)) - 1;
  const next = damaged.indexOf('WPBLOCK', record.get(0));
  damaged[block] = 0;
  const trace = await open(damaged);
  const lost = Array.from({ length }, (_, slice) => record.get(slice)).filter((at) => at > block && at < next);
  expect(lost.length).toBeGreaterThan(0);
  expect([trace.names.length, trace.problems]).toEqual([length - lost.length, { ...CLAMPED, 'damaged-record': 1 }]);
});

test.each([SAVED, SAVED_2, SAVED_3].map((file) => ({ version: file[8], file })))(
  'any damage after the header of version $version still opens, can be drawn, and exports as JSON',
  ({ file }) =>
    check(
      fc.asyncProperty(
        fc.array(fc.tuple(fc.integer({ min: 256, max: file.length - 1 }), fc.nat(255)), {
          minLength: 1,
          maxLength: 200,
          size: 'max',
        }),
        async (changes) => {
          const damaged = Buffer.from(file);
          for (const [at, byte] of changes) damaged[at] = byte;
          const trace = await open(damaged);
          await trace.all();
          trace.queries.minimap();
          await Promise.all([kernelsOf(trace), memoryOf(trace), trace.queries.memorySummary()]);
          const path = tempPath('.json');
          await exportTrace(trace.loaded, path);
          expect(JSON.parse(readFileSync(path, 'utf8')).traceEvents.length).toBeGreaterThanOrEqual(trace.names.length);
        },
      ),
    ),
);

test('a later version, and half a header, are refused', async () => {
  const later = Buffer.from(SAVED);
  later[8] = 5;
  await expect(open(later)).rejects.toThrow('format version 5, and this Warpline reads up to 4');
  await expect(open(SAVED.subarray(0, 100))).rejects.toThrow('ends within its header');
});

test('version 4 opens whole, with its samples, and damage to them does no harm', async () => {
  const trace = await open(SAVED_4);
  expect([trace.totals, trace.problems]).toMatchObject([{ slices: 1, stackSamples: 46 }, {}]);
  expect((await listed(trace, 'functions')).rows.filter(({ name }) => /^(work|rest)$/.test(name))).toMatchObject([
    { name: 'work', line: 3, cpuNs: 125_628_125 },
    { name: 'rest', line: 5, waitingNs: 50_251_250 },
  ]);
  await expectSurvivesDamage(SAVED_4, writeTemp, 60);
});
