import { Role } from '../../protocol/roles.ts';
import { isCommunicationKernel } from './communication.ts';
import type { Awaited, CallEffect, Classification, CollectiveFacts, Dialect, Message } from './dialect.ts';
import { WORLD_SIZE } from './dialect.ts';
import { elementType, OpInputs, sizeInBytes } from './work/inputs.ts';

const RUNTIME_CALL = { role: Role.ApiCall, level: -1 };
const DRIVER_CALL = { role: Role.ApiCall, level: -2 };

/** By lower-case category. ROCm builds use the CUDA names; the one-word names are from 2021. */
const CATEGORIES = new Map<string, Classification>([
  ['cpu_op', { role: Role.FrameworkOp }],
  ['operator', { role: Role.FrameworkOp }],
  ['user_annotation', { role: Role.Annotation }],
  ['python_function', { role: Role.PythonFunction }],
  ['cuda_runtime', RUNTIME_CALL],
  ['runtime', RUNTIME_CALL],
  ['cuda_driver', DRIVER_CALL],
  ['kernel', { role: Role.Kernel }],
  ['mtia_ccp_events', { role: Role.Kernel }],
  ['gpu_memcpy', { role: Role.Copy }],
  ['memcpy', { role: Role.Copy }],
  ['gpu_memset', { role: Role.Fill }],
  ['memset', { role: Role.Fill }],
  ['cuda_sync', { role: Role.DeviceWait }],
  ['gpu_user_annotation', { role: Role.Derived }],
]);

/** A back end outside PyTorch's tree may put its own name in place of "privateuse1". */
const BACK_END = /^(xpu|mtia|privateuse1|mlu|musa|npu|gcu|supa|hpu|maca|sdaa)_(runtime|driver)$/;

const STEP = /^ProfilerStep#\d+$/;
const BLOCKING = /^(cuda|cu|hip)((Device|Stream|Event|Ctx|Thread)Synchronize|Memcpy(?!.*Async))/;
const LAUNCH = /^(cuda|cu|hip)(Ext)?(Module)?(Launch(Cooperative)?Kernel|GraphLaunch)/;

const EFFECTS: [RegExp, CallEffect][] = [
  [/^(cuda|cu|hip)StreamBeginCapture/, 'begins-capture'],
  [/^(cuda|cu|hip)StreamEndCapture/, 'ends-capture'],
  [/^(cuda|cu|hip)GraphLaunch/, 'replays-graph'],
  [/^((cuda|hip)(Free|FreeHost|HostFree)|cuMemFree(Host)?(_v2)?)$/, 'frees-memory'],
  [/^(cuda|cu|hip)StreamWaitEvent/, 'ties-streams'],
  [/^cuCtxCreate/, 'creates-context'],
  [/^(cuda|cu|hip)(Device|Ctx|Thread)Synchronize/, 'drains-device'],
  [/^(cuda|cu|hip)StreamSynchronize/, 'drains-stream'],
];

/** ROCm's runtime does some of its own work with kernels. */
const RUNTIME_KERNELS: [RegExp, Role][] = [
  [/^__amd_rocclr_\w*copy/i, Role.Copy],
  [/^__amd_rocclr_fill/, Role.Fill],
  // These spin until a word in memory has some value.
  [/^__amd_rocclr_(streamOpsWait|batchMemOp)/, Role.DeviceWait],
];

/** These calls take the size of a grid in work-items. */
const TAKES_ITEMS = /^hip(Ext|Hcc)ModuleLaunchKernel/;

function classifyKernel(name: string): Classification {
  const role = RUNTIME_KERNELS.find(([pattern]) => pattern.test(name))?.[1];
  return { role: role ?? (isCommunicationKernel(name) ? Role.Communication : Role.Kernel) };
}

function classify(category: string, name: string): Classification | undefined {
  const layer = BACK_END.exec(category)?.[2];
  if (layer)
    return {
      ...(layer === 'driver' ? DRIVER_CALL : RUNTIME_CALL),
      role: /synchronize|Sync$/i.test(name) ? Role.BlockingCall : Role.ApiCall,
    };
  // MTIA's DMA requests have no launch, and nearly all lie inside its kernels.
  if (category === 'mtia_ccp_events' && name === 'dma_request') return { role: Role.Derived };
  const found = CATEGORIES.get(category.toLowerCase());
  switch (found?.role) {
    case Role.Annotation:
    case Role.FrameworkOp:
      return STEP.test(name) ? { role: Role.Step } : found;
    case Role.Kernel:
      return classifyKernel(name);
    case Role.ApiCall:
      return BLOCKING.test(name) ? { ...found, role: Role.BlockingCall } : found;
    default:
      return found;
  }
}

const EVENT_RECORD_KEY = 'wait_on_cuda_event_record_corr_id';

function awaitedBy(name: string, args: Map<string, string>): Awaited | undefined {
  if (name === 'Context Sync') return 'device';
  if (name === 'Stream Sync') return 'stream';
  const stream = args.get('wait_on_stream');
  const recordCorrelation = Number(args.get(EVENT_RECORD_KEY));
  return stream && recordCorrelation >= 0 ? { stream, recordCorrelation } : undefined;
}

/** Sends and receives are counted by each rank for itself, so their numbers pair nothing. */
function collectiveFacts(_: string, args: Map<string, string>): CollectiveFacts | undefined {
  const group = args.get('Process Group Name');
  const isNumbered = args.has('Seq') && !/send|recv/i.test(args.get('Collective name') ?? '');
  return group === undefined ? undefined : { group, key: isNumbered ? `${group} ${args.get('Seq')}` : undefined };
}

/** gloo's collectives have only the shapes of their inputs. */
function messageOf(name: string, args: Map<string, string>): Message | undefined {
  const input = name.startsWith('gloo:') ? new OpInputs(args).tensors() : [];
  if (input[0]) return { type: input[0].type, bytes: input.reduce((sum, one) => sum + sizeInBytes(one), 0) };
  const element = elementType(args.get('dtype') ?? '');
  const [bytes = 0, outputBytes] = ['In', 'Out'].map(
    (side) => Number(args.get(`${side} msg nelems`)) * (element?.elementBytes ?? 0) || 0,
  );
  const ranks = Number(args.get('Group size')) || undefined;
  return element && (bytes || outputBytes)
    ? { call: args.get('Collective name'), type: element.type, bytes, outputBytes, ranks }
    : undefined;
}

function readDeviceProperties(devices: unknown): [string, string][] {
  if (!Array.isArray(devices)) return [];
  return devices.flatMap((device) => (typeof device?.name === 'string' ? [[String(device.id), device.name]] : []));
}

/** Lines of the log that some builds write into the trace. Records that are "out of range" are in every trace. */
const LOSS =
  /Exceeded max GPU buffer count.*|stopped by (CUPTI|GPU profiler)|Dropped [1-9]\d* activity records|(CUPTI|GPU) stopped early\? = 1/;

const readLosses = (lines: unknown): string[] =>
  Array.isArray(lines) ? lines.flatMap((line) => LOSS.exec(String(line))?.[0] ?? []) : [];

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
  serialKeys: [
    ['Ev Idx'],
    ['Sequence number', 'Python id', 'wait_on_cuda_event_record_corr_id'],
    ['Record function id', 'Python parent id', 'wait_on_cuda_event_id', 'Seq'],
  ],
  dispatchKeys: {
    grid: 'grid',
    block: 'block',
    sharedMemory: 'shared memory',
    registers: 'registers per thread',
    occupancy: 'est. achieved occupancy %',
  },
  collectiveKeys: ['Collective name'],
  collectiveFacts,
  messageOf,
  // Other importers give the grid in blocks, and none of them writes these two. A recording can, but with an op id.
  hasGridInItems: (launch, args) =>
    TAKES_ITEMS.test(launch) && !args.has('op id') && (args.has('External id') || args.has('kind')),
  awaitedBy,
  streamKey: 'stream',
  correlationReferenceKeys: [EVENT_RECORD_KEY],
  isLaunch: (name) => LAUNCH.test(name),
  effectOf: (call) => EFFECTS.find(([pattern]) => pattern.test(call))?.[1],
  runsAsKernel: (name) => RUNTIME_KERNELS.some(([pattern]) => pattern.test(name)),
  needsNoLaunch: (name) => /\(Unified\)$|page.?migrat/i.test(name),
  shapeKey: 'Input Dims',
  bytesKeys: ['bytes'],
  kernelKey: 'kernel',
  isCopyOrFill: (call) => /^(cuda|cu|hip)Mem(cpy|set)\w*Async/.test(call),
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
  losses: new Map(['INFO', 'WARNING', 'ERROR'].map((key) => [key, readLosses])),
  deviceNames: new Map([['deviceProperties', readDeviceProperties]]),
  ranks: new Map([['distributedInfo', (info) => (info as { rank?: unknown } | null)?.rank]]),
};
