import { Role } from '../../protocol/roles.ts';
import type { Process } from '../model/tracks.ts';
import type { IdKeys, ProcessClassifier, Roles } from './dialect.ts';
import { pytorch } from './pytorch.ts';

/** Each section has a fixed pid, which tells it from another program's process of the same name. */
const SECTIONS = new Map([
  ['0 Markers and Ranges', 'user_annotation'],
  ['1 COPY', 'gpu_memcpy'],
  ['2 CPU HIP API', 'cuda_runtime'],
  ['3 CPU HSA API', 'cuda_driver'],
]);

/** What is added to a GPU's number to give its pid. Early versions had fewer sections before them. */
const FIRST_GPU_PIDS = [4, 5, 6];
const FIRST_BARRIER_PID = 518;

/** What a GPU's section holds besides kernels. */
const COMMANDS = new Map([
  ['FillBuffer', 'gpu_memset'],
  ['FillImage', 'gpu_memset'],
  ['Marker', 'cuda_sync'],
  ['InternalMarker', 'cuda_sync'],
  ['<barrier packet>', 'cuda_sync'],
]);

const HSA_WAIT = /^hsa_(amd_)?signal_wait/;

/** PyTorch's category for what a process holds. */
function sectionOf({ name, ownPid }: Process): string | undefined {
  const [, barriers, gpu] = /^GPU( Barriers)?(\d+)$/.exec(name) ?? [];
  if (!gpu) return SECTIONS.get(`${ownPid} ${name}`);
  const firstPid = Number(ownPid) - Number(gpu);
  if (barriers) return firstPid === FIRST_BARRIER_PID ? 'cuda_sync' : undefined;
  return FIRST_GPU_PIDS.includes(firstPid) ? 'kernel' : undefined;
}

function classifierFor(process: Process): ProcessClassifier | undefined {
  const section = sectionOf(process);
  if (!section) return undefined;
  return (category, name) => {
    if (category) return undefined;
    const found = pytorch.classify?.((section === 'kernel' && COMMANDS.get(name)) || section, name);
    return section === 'cuda_driver' && HSA_WAIT.test(name) ? { ...found, role: Role.BlockingCall } : found;
  };
}

/** Copies have a section of their own, which does not say whose they are unless there is one GPU. */
function relate(processes: Process[]): void {
  const [gpu, ...others] = processes.filter(
    (process) => sectionOf(process) === 'kernel' && [...process.threads.values()].some(({ tracks }) => tracks.stream),
  );
  for (const process of processes) if (!others.length && sectionOf(process) === 'gpu_memcpy') process.whole = gpu;
}

/** The first rocprof. Its slices have no category and no id, and flows tie its launches to their work. */
export const rocprof: Roles = { classifierFor, relate };

/** rocprofv3 and rocpd, whose importers follow PyTorch in all else. */
export const rocprofv3: IdKeys = { serialKeys: [['dispatch'], [], []] };
