import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Role } from '../../protocol/roles.ts';
import { deviceTotals, expectRoundTrip, expectSurvivesDamage, PUBLIC, writeFolder } from '../testing/formats.ts';
import { describeTrace, open, openPath, writeTemp } from '../testing/traces.ts';

const section = (pid, name) => ({ ph: 'M', pid, name: 'process_name', args: { name } });
const slice = (name, pid, tid, ts, dur) => ({
  ph: 'X',
  name,
  pid: `${pid}`,
  tid: `${tid}`,
  ts: `${ts}`,
  dur: `${dur}`,
});
const flow = (id, ...points) =>
  points.map(([pid, tid, ts], at) => ({ ts, ph: at ? 't' : 's', cat: 'DataFlow', id, pid, tid, name: 'dep' }));

const SECTIONS = [
  section(0, 'Markers and Ranges'),
  section(1, 'COPY'),
  section(2, 'CPU HIP API'),
  section(3, 'CPU HSA API'),
  section(7, 'GPU1'),
  section(519, 'GPU Barriers1'),
];
const WORK = [
  slice('solve', 0, 50, 90, 200),
  slice('hipMemcpy', 2, 50, 100, 20),
  slice('hipLaunchKernel', 2, 50, 130, 10),
  slice('hsa_dispatch', 3, 50, 150, 1),
  slice('hsa_signal_wait_scacquire', 3, 50, 160, 50),
  slice('CopyHostToDevice', 1, 0, 112, 5),
  slice('axpy(float*)', 7, 1, 145, 30),
  slice('ncclKernel_AllReduce', 7, 50, 180, 7),
  slice('FillBuffer', 7, 1, 190, 2),
  slice('<barrier packet>', 519, 1, 200, 9),
  ...flow(0, [2, 50, 110], [1, 0, 112]),
  ...flow(1, [2, 50, 135], [7, 1, 145]),
  ...flow(2, [3, 50, 150], [7, 50, 180]),
];
const FILE = { traceEvents: [{}, ...SECTIONS, ...WORK] };

const rolesOf = async (trace) =>
  (await trace.all()).map(({ slice, launch }) => [slice.name, Role[slice.role], launch?.name].join(' ').trim()).sort();
const ROLES = [
  '<barrier packet> DeviceWait',
  'CopyHostToDevice Copy hipMemcpy',
  'FillBuffer Fill',
  'axpy Kernel hipLaunchKernel',
  'hipLaunchKernel ApiCall',
  'hipMemcpy BlockingCall',
  'hsa_dispatch ApiCall',
  'hsa_signal_wait_scacquire BlockingCall',
  'ncclKernel_AllReduce Communication hsa_dispatch',
  'solve Annotation',
];

test('sections give roles and flows give launches, in the export too', async () => {
  const trace = await open(FILE);
  expect(await rolesOf(trace)).toEqual(ROLES);
  expect([deviceTotals(trace), trace.problems]).toEqual([[4, 44_000, 3], {}]);
  expect(await rolesOf(await expectRoundTrip(trace))).toEqual(ROLES);
});

test('names that come batches after the slices give the same trace', async () => {
  const late = await open({ traceEvents: [...WORK, ...SECTIONS] }, { chunkBytes: 256, batchEvents: 1 });
  expect(await describeTrace(late)).toEqual(await describeTrace(await open(FILE)));
});

test('roles survive a merged export, and an export of that with another file', async () => {
  const merged = await expectRoundTrip(await openPath(writeFolder({ 'a.json': FILE, 'b.json': FILE })));
  expect(await rolesOf(merged)).toEqual([...ROLES, ...ROLES].sort());
  const again = await expectRoundTrip(await openPath([merged.loaded.inputs[0].path, writeTemp(FILE)]));
  expect(deviceTotals(again)).toEqual([12, 132_000, 9]);
});

test('another program’s GPU0 is left alone', async () => {
  const events = [
    section(1, 'GPU0'),
    slice('a', 1, 1, 5, 5),
    section(6, 'GPU0'),
    { ...slice('b', 6, 1, 5, 5), cat: 'x' },
  ];
  expect(await rolesOf(await open(events))).toEqual(['a Other', 'b Other']);
});

test('damage is survived', () => expectSurvivesDamage(Buffer.from(JSON.stringify(FILE)), writeTemp, 10));

const REAL = `${PUBLIC}rocm/rocprof-v1-hip-trace_results.json`;
test.skipIf(!existsSync(REAL))('a real --hip-trace', async () => {
  const trace = await openPath(REAL);
  expect([deviceTotals(trace), trace.problems]).toEqual([[7, 690_000, 7], {}]);
  expect((await trace.slice('elementwise_kernel')).launch.name).toBe('hipLaunchKernel');
});
