// What rocprofv3, rocpd's converter and rocprof-sys (formerly Omnitrace) mean by their track events.
import type { Process, Thread } from '../../model/tracks.ts';
import type { ActivityWriter, Category } from '../activity-writer.ts';
import type { ArgValue } from '../args-reader.ts';
import { remember } from '../remember.ts';
import type { Args } from './annotations.ts';
import type { TrackEvent } from './track-event.ts';
import type { TrackPlace } from './tracks.ts';

/** The annotations that decide where a slice goes and what it is linked to. */
export const PLACING_ARGS = [
  ...['corr_id', 'end_ns', 'op', 'queue', 'device', 'agent'],
  ...['src_agent', 'dst_agent', 'src_agent_id', 'dst_agent_id'],
];

const HOST_CATEGORIES: [RegExp, Category][] = [
  [/^(rocm_(hip|rccl)|(rocm_)?(hip|rccl|rocdecode|rocjpeg|hipfile)_api)$/, 'cuda_runtime'],
  [/^(rocm_hsa|(rocm_)?hsa_api)$/, 'cuda_driver'],
  [/^(rocm_roctx|(rocm_)?marker_api)$/, 'user_annotation'],
];

const DEVICE_CATEGORY = /^((rocm_)?(kernel_dispatch|memory_copy)|device_hip|rocm_hip_stream)$/;

/** As rocprofiler-sdk and roctracer name them. */
const COPY = /^(?:MEMORY_COPY_|Copy)(H|D)(?:ost|evice)_?To_?(H|D)(?:ost|evice)/i;

const ARG_NAMES = new Map([
  ['corr_id', 'correlation'],
  ['copy_bytes', 'bytes'],
  ['stream_ID', 'stream'],
  ['stream_id', 'stream'],
  ['group_segment_size', 'shared memory'],
  ['LDS_Block_Size', 'shared memory'],
  ['private_segment_size', 'private memory'],
  ['Scratch_Size', 'private memory'],
  ['VGPR_Count', 'registers per thread'],
  ['SGPR_Count', 'SGPRs'],
]);

export interface Activity {
  category: Category;
  name: string;
  isOnDevice: boolean;
  /** For a copy, whether its device is the source. */
  isToHost?: boolean;
}

/** Tells the ROCm tools' slices by their categories, and remembers the answers. */
export class Activities {
  private readonly known = new Map<string, Map<string, Activity> | null>();

  of({ category, name, args, extras }: TrackEvent): Activity | undefined {
    const byName = remember(this.known, category, () => (describe(category, name) ? new Map() : null));
    const activity = byName && remember(byName, name, () => describe(category, name, args?.get('op')));
    // Any program may have a category of such a name, but these tools give all device work an id.
    return activity && (!activity.isOnDevice || args?.has('corr_id') || extras?.flowIds.length) ? activity : undefined;
  }
}

function describe(category: string, name: string, operation?: ArgValue): Activity | undefined {
  const host = HOST_CATEGORIES.find(([pattern]) => pattern.test(category));
  if (host) return { category: host[1], name, isOnDevice: false };
  if (!DEVICE_CATEGORY.test(category)) return undefined;
  const kernel: Activity = { category: 'kernel', name: name.replace(/\.kd$| \[clone \.kd]$/, ''), isOnDevice: true };
  if (category.endsWith('kernel_dispatch')) return kernel;
  const [, from, to] = COPY.exec(name) ?? [];
  if (from) return { category: 'gpu_memcpy', name: `Memcpy ${from}to${to}`, isOnDevice: true, isToHost: to === 'H' };
  if (name === 'FillBuffer') return { category: 'gpu_memset', name: 'Memset', isOnDevice: true };
  if (name === 'Marker' || operation === 'BARRIER') return { category: 'cuda_sync', name, isOnDevice: true };
  const isCopy = category.endsWith('memory_copy') || operation === 'COPY';
  return isCopy ? { category: 'gpu_memcpy', name: `Memcpy (${name})`, isOnDevice: true } : kernel;
}

/** Without annotations, it is still in the id of the flow. */
export function correlationOf({ args, extras }: TrackEvent, { processUuid }: TrackPlace): bigint | undefined {
  const id = args?.get('corr_id');
  const flowId = extras?.flowIds[0];
  return typeof id === 'bigint' ? id : flowId && flowId ^ processUuid;
}

/** A number, or a label with one at its end such as "Agent-2". */
const numberIn = (value: ArgValue | undefined) => (value === undefined ? undefined : /\d+$/.exec(String(value))?.[0]);

const agentOf = (activity: Activity, args?: Args) =>
  args?.get('agent') ?? args?.get('device') ?? args?.get(activity.isToHost ? 'src_agent' : 'dst_agent');

/** The devices and streams that the work of each track ran on. */
export class Streams {
  private readonly known = new Map<TrackPlace, Map<string, Thread>>();
  private readonly owners = new Map<string, Process>();

  constructor(private readonly writer: ActivityWriter) {}

  of(activity: Activity, { args }: TrackEvent, place: TrackPlace): Thread {
    const agent = agentOf(activity, args) ?? args?.get(activity.isToHost ? 'src_agent_id' : 'dst_agent_id');
    const queue = args?.get('queue');
    const byAgent = remember(this.known, place, () => new Map<string, Thread>());
    return remember(byAgent, `${agent} ${queue}`, () => this.add(activity, place, numberIn(agent), numberIn(queue)));
  }

  private add(activity: Activity, { title, process }: TrackPlace, agent?: string, queue?: string): Thread {
    const stream = /stream \[?"? ?(\d+)/i.exec(title)?.[1];
    const number = agent ?? (stream ? undefined : /(?:\[|Device )(\d+)/.exec(title)?.[1]);
    // rocprof-sys numbers the device of a kernel among the GPUs, but that of a copy among all agents.
    const isAgent = /^(GPU Memory Copy|HIP Activity Stream)/.test(title) && activity.category === 'gpu_memcpy';
    const device = number === undefined ? 'GPU' : isAgent ? `Agent ${number}` : number;
    const queueNumber = queue ?? /queue \[?(\d+)/i.exec(title)?.[1];
    const other = activity.category === 'gpu_memcpy' ? 'Copies' : 'Queue';
    const name = stream ? `Stream ${stream}` : queueNumber ? `Queue ${queueNumber}` : other;
    // Processes that share a device each have their own streams.
    const isFirst = remember(this.owners, `${device} ${name}`, () => process) === process;
    const own = isFirst ? name : `${name} · pid ${process.pid}`;
    if (device === number) return this.writer.stream(device, isFirst && stream ? stream : own, own);
    const thread = this.writer.builder.thread(device, own);
    thread.process.name = device;
    return thread;
  }
}

/** Gives args PyTorch's names. ROCm counts a grid in work-items, and rocprofv3 multiplies its dimensions. */
export function renameArgs(activity: Activity, args: Args): Args {
  const renamed: Args = new Map();
  for (const [name, value] of args) renamed.set(ARG_NAMES.get(name) ?? name, value);
  if (!activity.isOnDevice) return renamed;
  const device = numberIn(agentOf(activity, args));
  if (device) renamed.set('device', BigInt(device));
  const sizeOf = (name: string) => (String(args.get(name)).match(/\d+/g) ?? []).map(Number);
  const [block, items] = [sizeOf('workgroup_size'), sizeOf('grid_size')];
  if (block.length && block.length === items.length && block.every(Boolean)) {
    const grid = items.map((count, axis) => Math.ceil(count / (block[axis] ?? 1)));
    renamed.set('grid', grid).set('block', block);
  }
  return renamed;
}
