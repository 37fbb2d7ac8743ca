import { expect, test } from 'vitest';
import { Role } from '../../protocol/roles.ts';
import { deviceTotals } from '../testing/formats.ts';
import { assess } from '../testing/insights.ts';
import { kindsOf } from '../testing/pytorch.ts';
import { open, X } from '../testing/traces.ts';
import { classify } from './registry.ts';

const named = (kind, pid, name, tid = 1) => ({ ph: 'M', name: `${kind}_name`, pid, tid, args: { name } });

test('unitrace’s flows tie its calls to its commands', async () => {
  const flow = (ph, ts, pid) => ({ ph, ts, pid, tid: 1, name: 'dep', cat: 'Flow_H2D_1_3', id: 1 });
  const trace = await open([
    ...[
      named('process', 1, 'RANK 3 HOST<box>'),
      named('process', 9, 'RANK 3 DEVICE<box>[Intel(R) Data Center GPU Max 1550] 0:3a:0:0 #0'),
    ],
    ...[X('zeCommandListAppendLaunchKernel', 10, 5, { cat: 'cpu_op' }), flow('s', 10, 1)],
    ...[X('gemm[SIMD16 {8; 1; 1} {32; 1; 1}]', 20, 30, { cat: 'gpu_op', pid: 9 }), flow('t', 20, 9)],
    X('zeCommandListAppendMemoryCopy(D2M)[4096]', 50, 10, { cat: 'gpu_op', pid: 9 }),
  ]);
  expect(deviceTotals(trace)).toEqual([2, 40_000, 1]);
  expect((await assess(trace)).devices).toMatchObject([
    { rank: 3, model: 'Intel(R) Data Center GPU Max 1550', exposedCopyNs: 10_000 },
  ]);
});

test.each([
  ['xpu_runtime', 'urEventWait', Role.BlockingCall],
  ['xpu_runtime', 'urEnqueueKernelLaunch', Role.ApiCall],
  ['privateuse1_runtime', 'fooStreamSynchronize', Role.BlockingCall],
  ['mlu_runtime', 'cnInvokeKernel', Role.ApiCall],
  ['mtia_ccp_events', 'dma_request', Role.Derived],
  ['os_runtime', 'poll', Role.Other],
  ['cpu_op', 'clamp', Role.FrameworkOp],
])('%s %s', (category, name, role) => expect(classify(category, name).role).toBe(role));

test('what looks like device work but has no dialect is named, and a browser’s GPU process is not', async () => {
  const warningsOf = async (...events) => kindsOf((await assess(await open([X('work', 1, 5), ...events]))).warnings);
  expect(await warningsOf(named('thread', 1, 'Stream 7'))).toEqual(['unknown-device-work']);
  expect(await warningsOf(X('gemm', 9, 5, { cat: 'acme_kernel' }))).toEqual(['unknown-device-work']);
  expect(await warningsOf(named('process', 1, 'GPU Process'))).toEqual([]);
});
