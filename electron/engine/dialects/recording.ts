import { Role } from '../../protocol/roles.ts';
import { STATE_CATEGORY } from '../../protocol/samples.ts';
import type { Classification, Dialect } from './dialect.ts';

const BLOCKING = /^(cl(Finish|WaitForEvents)$|ur(QueueFinish|EventWait)$|sycl::.*wait)/;

function classify(category: string, name: string): Classification | undefined {
  if (category === 'device_marker') return { role: Role.DeviceWait };
  if (category === STATE_CATEGORY) return { role: Role.ThreadState };
  if (category === 'command_group') return { role: Role.FrameworkOp };
  return category.endsWith('runtime') && BLOCKING.test(name) ? { role: Role.BlockingCall, level: -1 } : undefined;
}

/** Warpline's own recordings and their exports. In all else they follow PyTorch. */
export const recording: Dialect = {
  classify,
  isLaunch: (name) => /^(clEnqueue(NDRangeKernel|Task)$|urEnqueue\w*KernelLaunch)/.test(name),
  effectOf: (call) => (/^(clCreateContext|(ur|pi)ContextCreate$)/.test(call) ? 'creates-context' : undefined),
  mayOvertake: (call) => /^(clEnqueue|sycl::|(ur|pi)Enqueue)/.test(call),
  streamTitle: (id) => `Stream ${id}`,
  dispatchKeys: {
    globalSize: 'global size',
    localSize: 'local size',
    localMemory: 'local memory',
    privateMemory: 'private memory',
    registers: 'VGPRs',
    scalarRegisters: 'SGPRs',
  },
};
