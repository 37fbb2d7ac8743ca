// JAX, XLA and TensorFlow: XProf's planes, their JSON, and TensorFlow 1's timelines.
import { Role } from '../../protocol/roles.ts';
import type { Process } from '../model/tracks.ts';
import type { Classification, Dialect, ProcessClassifier } from './dialect.ts';
import { pytorch } from './pytorch.ts';

const TPU_OP = 'xla_op';
const DERIVED = 'gpu_user_annotation';

/** These last for as long as the ops inside them. */
const CONTAINER = /^%?(while|conditional|call)\b/;
const COLLECTIVE =
  /^%?(all-(reduce|gather|to-all)|reduce-scatter|collective-(permute|broadcast)|ragged-all-to-all|send|recv)\b/;

/** The two halves of a transfer between memory spaces. In the second, the core only waits. A plain `copy` changes a layout. */
const ASYNC_COPY = /^%?(copy|(dynamic-(update-)?)?slice)-(start|done)\b/;

/** CUDA's copies are named like "MemcpyH2D", and ROCm's like "CopyHostToDevice". */
const COPY = /^(memcpy|Copy(Host|Device)To(Host|Device)$)/i;

/** Such as "/device:GPU:0". In JSON, the host's name may stand before that. */
export const deviceOfPlane = (plane: string): [type: string, number: string] | undefined =>
  /\/device:([A-Z]PU):(\d+)/.exec(plane)?.slice(1) as [string, string] | undefined;

/** A GPU's work is on the lines of its streams, and a TPU's on "XLA Ops". The other lines are derived from those. */
export function deviceCategory(type: string, line: string, name: string): string {
  if (type === 'TPU') return line === 'XLA Ops' && !CONTAINER.test(name) ? TPU_OP : DERIVED;
  if (!line.startsWith('Stream #')) return DERIVED;
  return COPY.test(name) ? 'gpu_memcpy' : /^memset/i.test(name) ? 'gpu_memset' : 'kernel';
}

/** TensorFlow names an op "node:Type". */
export const opTypeOf = (name: string): string | undefined => /^[\w./>-]+:(_?[A-Z]\w*)$/.exec(name)?.[1];

/** CUDA's launches have the name of their kernel, so only their id tells that they are calls. */
export function hostCategory(name: string, hasCorrelation: boolean): string {
  if (hasCorrelation || /^(cuda|cu|hip)[A-Z]\w+$/.test(name)) return 'cuda_runtime';
  return name.startsWith('$') ? 'python_function' : opTypeOf(name) ? 'cpu_op' : 'user_annotation';
}

function classify(category: string, name: string): Classification | undefined {
  if (category !== TPU_OP) return undefined;
  return { role: COLLECTIVE.test(name) ? Role.Communication : ASYNC_COPY.test(name) ? Role.Copy : Role.Kernel };
}

const classifyAs = (category: string, name: string) => classify(category, name) ?? pytorch.classify?.(category, name);

/** In a timeline, each stream is a process. "stream:all" and "memcpy" repeat the streams' work. */
const TIMELINE_PROCESS = /^\/(?:device:)?gpu:(\d+)\/(?:stream:(\d+)|stream:all|memcpy) Compute$/i;

function classifierFor({ name: plane }: Process): ProcessClassifier | undefined {
  const [, gpu, stream] = TIMELINE_PROCESS.exec(plane) ?? [];
  if (gpu) return (_, name) => classifyAs(deviceCategory('GPU', stream ? 'Stream #' : '', name), name);
  if (/^\/(job|host):.* Compute$/.test(plane)) return () => ({ role: Role.FrameworkOp });
  const [type] = deviceOfPlane(plane) ?? [];
  if (type)
    return (category, name, line) => (category ? undefined : classifyAs(deviceCategory(type, line, name), name));
  if (/\/host:CPU/.test(plane))
    return (category, name, _, hasId) => (category ? undefined : classifyAs(hostCategory(name, hasId), name));
  return undefined;
}

function relate(processes: Process[]): void {
  const wholes = new Map<string, Process>();
  for (const process of processes) {
    const [type, number] = deviceOfPlane(process.name) ?? [];
    const [, gpu, stream] = TIMELINE_PROCESS.exec(process.name) ?? [];
    if (gpu ?? type) process.labels.add(gpu ? `GPU ${gpu}` : `${type} ${number}`);
    if (!gpu) continue;
    for (const thread of process.threads.values()) thread.name ||= stream ? `Stream ${stream}` : process.name;
    process.whole = wholes.get(gpu);
    if (!process.whole) wholes.set(gpu, process);
  }
}

export const xla: Dialect = { classify, classifierFor, relate, correlationKeys: ['correlation_id'] };
