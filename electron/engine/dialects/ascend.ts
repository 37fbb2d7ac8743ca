import { Role } from '../../protocol/roles.ts';
import type { Process } from '../model/tracks.ts';
import { isCommunicationKernel } from './communication.ts';
import type { Classification, Dialect, Message, ProcessClassifier } from './dialect.ts';

/** For the APIs of a raw capture, and for those of them that are left out of their thread's tree. */
export const API_CATEGORY = 'cann_api';
export const REDUNDANT_CATEGORY = 'redundant_api';

const HARDWARE = 'Ascend Hardware';

/** By what stands before the @ in an API's name. */
const API_LEVELS = new Map([
  ['AscendCL', -1],
  ['Model', -2],
  ['Node', -3],
  ['Hccl', -4],
  ['Communication', -4],
  ['Runtime', -5],
]);

const OTHER_CALL = { role: Role.ApiCall, level: -1 };

const BLOCKING = /Synchronize|@(aclrtMemcpy(2d)?|MemCopySync)$/;

/** With the end of its group's hash, its number in that group, and the iteration. */
const NUMBERED_COLLECTIVE = /^hcom_.*_\d{1,3}_\d+_\d+$/;
const POINT_TO_POINT = /send|receive|recv/i;

/** A task that is no op has its type for a name. */
const TASK_TYPES: [RegExp, Role][] = [
  [/^(MEMCPY(_ASYNC)?|SDMA_SQE|PCIE_DMA_SQE)$/, Role.Copy],
  [/^MEMSET(_ASYNC)?$/, Role.Fill],
  [/^((KERNEL_)?(AI_?CORE|AI_?CPU|AIVEC|SIMT|MIX_AI[CV])|AI_VECTOR_CORE|AI[CV]|AIV_SQE|DSA(_SQE)?)$/, Role.Kernel],
];

const CONTROL_TASK =
  /^((EVENT|NOTIFY|CAPTURE|DAVID|PROFILING|PROFILER|DYNAMIC|MODEL|STREAM|LABEL|TASK|MEM|NPU|DEBUG|DATADUMP|RDMA|CMO|FLIP)_[A-Z\d_]+|[A-Z\d_]+_(SQE|TASK)|WRITE_VALUE|PLACE_HOLDER|MAINTENANCE|BARRIER|CMO|NOP)$/;

/** What a collective does on the streams, and what holds subtasks. The op or the subtasks account for the time. */
const PART =
  /^(hcom_|hcomAicpuInit)|(Aiv|Aicpu)Kernel$|^(Notify[ _](Wait|Record)|Write Value|SDMA|Memcpy|Reduce_Inline|RDMASend|REDUCE_ASYNC(_V2)?|FFTS_PLUS|(\w+ )*Context)$/;

/** Nothing for a type that is no work. */
export const taskRole = (type: string): Role | undefined => TASK_TYPES.find(([pattern]) => pattern.test(type))?.[1];

function classifyApi(name: string): Classification | undefined {
  const level = API_LEVELS.get(name.slice(0, Math.max(0, name.indexOf('@'))));
  return level ? { role: BLOCKING.test(name) ? Role.BlockingCall : Role.ApiCall, level } : undefined;
}

/** All but the queue's categories are those of a raw capture and its export. */
function classify(category: string, name: string): Classification | undefined {
  switch (category) {
    case 'enqueue':
    case 'dequeue':
      return /^(En|De)queue(@|$)/.test(name) ? { role: Role.Handoff, level: -1 } : undefined;
    case API_CATEGORY:
      return classifyApi(name) ?? OTHER_CALL;
    case 'cuda_runtime':
      return classifyApi(name);
    case REDUNDANT_CATEGORY:
      return { role: Role.ApiCall, ...classifyApi(name), isRedundant: true };
    case 'kernel':
      return name.startsWith('hcom_') ? { role: Role.Communication } : undefined;
    default:
      return undefined;
  }
}

const classifyCall: ProcessClassifier = (_, name) => classifyApi(name) ?? OTHER_CALL;

const kernelRole = (name: string) => (isCommunicationKernel(name) ? Role.Communication : Role.Kernel);

const classifyTask: ProcessClassifier = (_, name) => ({
  role:
    taskRole(name) ?? (PART.test(name) ? Role.Derived : CONTROL_TASK.test(name) ? Role.DeviceWait : kernelRole(name)),
});

/** Under each group's ops, its planes repeat the tasks of the streams. */
const classifyCommunication: ProcessClassifier = (_, name, thread) => {
  const isOp = thread ? thread.endsWith('Communication') && !name.includes('AicpuKernel') : name.startsWith('hcom_');
  return { role: isOp ? Role.Communication : Role.Derived };
};

const npuLabel = ({ labels }: Process) => [...labels].findLast((label) => /^NPU( \d+)?$/.test(label));

function classifierFor(process: Process): ProcessClassifier | undefined {
  switch (process.name) {
    case 'CANN':
      return classifyCall;
    case HARDWARE:
      return classifyTask;
    case 'HCCL':
      return classifyCommunication;
    case 'Communication':
      return npuLabel(process) ? classifyCommunication : undefined;
    case 'Overlap Analysis':
      return () => ({ role: Role.Derived });
    default:
      return undefined;
  }
}

/** A pid packs the program's pid, the sort index and the device in 22, 5 and 5 bits. Early versions have other pids. */
function unpack({ ownPid, sortIndex }: Process): { pid: string; device: number } | undefined {
  const packed = Number(ownPid);
  return ((packed >>> 5) & 31) === sortIndex ? { pid: String(packed >>> 10), device: packed & 31 } : undefined;
}

function deviceOf(process: Process): string {
  const label = npuLabel(process);
  const device = unpack(process)?.device;
  return label && label !== 'NPU' ? label : device === undefined ? 'NPU' : `NPU ${device}`;
}

function relate(processes: Process[]): void {
  const only = (found: Process[]) => (found.length === 1 ? found[0] : undefined);
  const hardware = processes.filter(({ name }) => name === HARDWARE);
  const programs = processes.filter(({ name }) => name === 'Python');
  for (const process of processes) {
    if (process.name === 'CANN') {
      process.whole = programs.find(({ ownPid }) => ownPid === unpack(process)?.pid) ?? only(programs);
    } else if (process.name === HARDWARE) {
      process.labels.add(deviceOf(process));
    } else if (hardware.length && (npuLabel(process) || classifierFor(process))) {
      const device = deviceOf(process);
      process.whole = only(hardware.filter((one) => device === 'NPU' || deviceOf(one) === device));
    }
  }
}

/** In the other collectives, HCCL's count is that of one rank's share, and the size of the group is not recorded. */
function messageOf(name: string, args: Map<string, string>): Message | undefined {
  const type = (args.get('data_type') ?? '').toLowerCase().replace('bfp', 'bf');
  const bytes = (Number(args.get('count')) * Number(/^(?:fp|bf|u?int)(\d+)$/.exec(type)?.[1])) / 8;
  return bytes > 0 && /^hcom_(allReduce|broadcast|send|receive)/i.test(name) ? { type, bytes } : undefined;
}

/** Huawei's msprof, and torch_npu, which adds PyTorch's events to msprof's. */
export const ascend: Dialect = {
  classify,
  classifierFor,
  relate,
  correlationKeys: ['connection_id'],
  seriesKeys: ['acc_id'],
  bytesKeys: ['size(B)', 'size(Byte)', 'data size(Byte)'],
  awaitedRank: (name, args) => (name === 'Notify_Wait' ? args.get('dst rank') : undefined),
  dispatchKeys: { grid: 'Block Dim' },
  messageOf,
  collectiveFacts: (name) => (NUMBERED_COLLECTIVE.test(name) && !POINT_TO_POINT.test(name) ? { key: name } : undefined),
};
