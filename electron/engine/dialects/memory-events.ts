// PyTorch's instants for allocations. The importers of snapshots, Nsight Systems and rocpd write theirs the same way.
export const MEMORY_EVENT = {
  category: 'cpu_instant_event',
  /** `Bytes` is negative for a free, or 0 for a free whose size is not recorded. */
  change: '[memory]',
  /** `Bytes` is what was asked for. */
  failure: '[OutOfMemory]',
  /** The state of a caching allocator's segments at the end of a snapshot. */
  segments: '[memory segments]',
} as const;

export const MEMORY_KEYS = {
  address: 'Addr',
  bytes: 'Bytes',
  allocated: 'Total Allocated',
  reserved: 'Total Reserved',
  deviceType: 'Device Type',
  device: 'Device Id',
} as const;

/** The args that only a snapshot has. */
export const SNAPSHOT_KEYS = {
  op: 'Op',
  /** Python frames as PyTorch's profiler names them, innermost first, a line each. */
  stack: 'Stack',
  deviceFree: 'Device Free',
  /** What is free in segments that also hold tensors, and so cannot be given back to the device. */
  freeBetween: 'Free Between Tensors',
  largestFree: 'Largest Free Block',
} as const;

/** The numbers of c10::DeviceType. */
export const DEVICE_TYPES = { cpu: 0, gpu: 1 } as const;

const TYPE_NAMES: Record<number, string> = { 1: 'GPU', 6: 'GPU', 12: 'XPU', 13: 'MPS', 19: 'MTIA' };

export const memoryName = (type: number, device: number): string =>
  type ? `${TYPE_NAMES[type] ?? 'Device'} ${device || 0}` : 'CPU';

export const HOW_TO_RECORD_MEMORY =
  'Profile with profile_memory=True in PyTorch, --cuda-memory-usage=true in nsys, or --memory-allocation-trace in rocprofv3.';

export const BEFORE_THE_CAPTURE = '(before the capture)';
