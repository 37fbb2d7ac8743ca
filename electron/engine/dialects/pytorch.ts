import { Role } from '../../protocol/roles.ts';
import type { Awaited, Classification, Dialect } from './dialect.ts';
import { WORLD_SIZE } from './dialect.ts';

const RUNTIME_CALL = { role: Role.ApiCall, level: -1 };
const DRIVER_CALL = { role: Role.ApiCall, level: -2 };

/** By lower-case category. ROCm builds use the CUDA names; the one-word names are from 2021. */
const CATEGORIES = new Map<string, Classification>([
  ['cpu_op', { role: Role.FrameworkOp }],
  ['operator', { role: Role.FrameworkOp }],
  ['user_annotation', { role: Role.Annotation }],
  ['python_function', { role: Role.PythonFunction }],
  ['cuda_runtime', RUNTIME_CALL],
  ['xpu_runtime', RUNTIME_CALL],
  ['mtia_runtime', RUNTIME_CALL],
  ['privateuse1_runtime', RUNTIME_CALL],
  ['runtime', RUNTIME_CALL],
  ['cuda_driver', DRIVER_CALL],
  ['xpu_driver', DRIVER_CALL],
  ['privateuse1_driver', DRIVER_CALL],
  ['kernel', { role: Role.Kernel }],
  ['gpu_memcpy', { role: Role.Copy }],
  ['memcpy', { role: Role.Copy }],
  ['gpu_memset', { role: Role.Fill }],
  ['memset', { role: Role.Fill }],
  ['cuda_sync', { role: Role.DeviceWait }],
  ['gpu_user_annotation', { role: Role.Derived }],
]);

const STEP = /^ProfilerStep#\d+$/;
const COLLECTIVE = /[nr]ccl/i;
const BLOCKING = /^(cuda|cu|hip)((Device|Stream|Event|Ctx|Thread)Synchronize|Memcpy(?!.*Async))/;
const LAUNCH = /^(cuda|cu|hip)(Ext)?(Module)?(Launch(Cooperative)?Kernel|GraphLaunch)/;

function classify(category: string, name: string): Classification | undefined {
  const found = CATEGORIES.get(category.toLowerCase());
  switch (found?.role) {
    case Role.Annotation:
    case Role.FrameworkOp:
      return STEP.test(name) ? { role: Role.Step } : found;
    case Role.Kernel:
      return COLLECTIVE.test(name) ? { role: Role.Communication } : found;
    case Role.ApiCall:
      return BLOCKING.test(name) ? { ...found, role: Role.BlockingCall } : found;
    default:
      return found;
  }
}

function awaitedBy(name: string, args: Map<string, string>): Awaited | undefined {
  if (name === 'Context Sync') return 'device';
  if (name === 'Stream Sync') return 'stream';
  const stream = args.get('wait_on_stream');
  const recordCorrelation = Number(args.get('wait_on_cuda_event_record_corr_id'));
  return stream && recordCorrelation >= 0 ? { stream, recordCorrelation } : undefined;
}

function readDeviceProperties(devices: unknown): [string, string][] {
  if (!Array.isArray(devices)) return [];
  return devices.flatMap((device) => (typeof device?.name === 'string' ? [[String(device.id), device.name]] : []));
}

function readJob(value: unknown): [string, unknown][] {
  const info = (value ?? {}) as Record<string, unknown>;
  return [
    [WORLD_SIZE, info.world_size],
    ['Backend', info.backend],
    ['NCCL version', info.nccl_version],
  ];
}

/** PyTorch's profiler, Kineto. */
export const pytorch: Dialect = {
  classify,
  correlationKeys: ['correlation'],
  externalIdKeys: ['External id', 'external id'],
  dispatchKeys: {
    grid: 'grid',
    block: 'block',
    sharedMemory: 'shared memory',
    registers: 'registers per thread',
    occupancy: 'est. achieved occupancy %',
  },
  collectiveKey: (_, args) =>
    args.has('Seq') && args.has('Process Group Name')
      ? `${args.get('Process Group Name')} ${args.get('Seq')}`
      : undefined,
  awaitedBy,
  isLaunch: (name) => LAUNCH.test(name),
  shapeKey: 'Input Dims',
  bytesKeys: ['bytes'],
  phaseOf: (name) => (name.startsWith('autograd::engine::') ? 'backward' : undefined),
  idioms: [
    {
      title: 'DistributedDataParallel’s buffer broadcast',
      advice: 'broadcast_buffers=False turns it off, if the buffers need not agree.',
      within: 'DistributedDataParallel.forward',
      marker: 'aten::unflatten_dense_tensors',
      trailer: 'aten::copy_',
    },
  ],
  setUp: new Map([
    ['distributedInfo', readJob],
    ['cuda_runtime_version', (version) => [['CUDA runtime', version]]],
    ['cuda_driver_version', (version) => [['CUDA driver', version]]],
  ]),
  deviceNames: new Map([['deviceProperties', readDeviceProperties]]),
  ranks: new Map([['distributedInfo', (info) => (info as { rank?: unknown } | null)?.rank]]),
};
