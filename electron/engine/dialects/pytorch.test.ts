import { expect, test } from 'vitest';
import { ROLE_NAMES } from '../../protocol/roles.ts';
import { kernel, op, open, X } from '../testing/traces.ts';

test.each([
  ['cpu_op', 'aten::add', 'Op'],
  ['Operator', 'aten::add', 'Op'],
  ['Operator', 'ProfilerStep#6', 'Step'],
  ['user_annotation', 'ProfilerStep#6', 'Step'],
  ['user_annotation', 'nccl:all_reduce', 'Annotation'],
  ['python_function', 'train.py(3): main', 'Python function'],
  ['cuda_runtime', 'hipLaunchKernel', 'API call'],
  ['Runtime', 'cudaMemcpyAsync', 'API call'],
  ['cuda_driver', 'cuMemcpyHtoDAsync_v2', 'API call'],
  ['cuda_runtime', 'cudaStreamSynchronize', 'Blocking call'],
  ['cuda_runtime', 'hipMemcpyWithStream', 'Blocking call'],
  ['kernel', 'gemm', 'Kernel'],
  ['Kernel', 'ncclKernel_AllReduce', 'Communication'],
  ['kernel', 'rccl_main_kernel', 'Communication'],
  ['gpu_memcpy', 'Memcpy HtoD', 'Copy'],
  ['Memcpy', 'Memcpy HtoD', 'Copy'],
  ['gpu_memset', 'Memset', 'Fill'],
  ['Memset', 'Memset', 'Fill'],
  ['cuda_sync', 'Stream Sync', 'Device wait'],
  ['gpu_user_annotation', 'ProfilerStep#6', 'Device annotation'],
  ['constructor', 'a', 'Slice'],
])('%s %s has the role %s', async (cat, name, role) => {
  const trace = await open([X(name, 1, 1, { cat })]);
  expect(ROLE_NAMES[(await trace.slice(name)).slice.role]).toBe(role);
});

test('a device is its own group with its real name, even if the program has the same pid', async () => {
  const labels = (text) => ({ ph: 'M', name: 'process_labels', pid: 1, args: { labels: text } });
  const onDevice = (cat) => kernel('k', 2, 1, 1, { cat, pid: 1 });
  const trace = await open({
    deviceProperties: [{ id: 1, name: 'NVIDIA H100' }, null],
    traceEvents: [
      op('a', 1, 1),
      ...['cuda_sync', 'gpu_user_annotation', 'kernel'].map(onDevice),
      labels('CPU'),
      labels('GPU 1'),
    ],
  });
  expect(
    trace.overview.groups.map(({ name, detail, tracks }) => [name, detail, tracks.map((track) => track.name)]),
  ).toEqual([
    ['Process 1', 'CPU', ['Thread 1']],
    ['GPU 1', 'NVIDIA H100', ['Stream 7', 'Stream 7 · annotations', 'Stream 7 · waits']],
  ]);
  expect(trace.totals.deviceOps).toBe(1);
});
