// Intel's unitrace, and the calls of Intel's runtimes in PyTorch's traces. Flows tie launches to their work.
import { Role } from '../../protocol/roles.ts';
import type { Process } from '../model/tracks.ts';
import { isCommunicationKernel } from './communication.ts';
import type { Classification, Roles } from './dialect.ts';

const CALL = /^(ze[stx]?|cl|ur)[A-Z]\w+$/;
const BLOCKING = /^(ze\w+Synchronize|clFinish|clWaitForEvents|ur(QueueFinish|EventWait))$/;

/** A command on a device has the name of the call that made it. */
const COMMANDS: [RegExp, Role][] = [
  [/^(zeCommandListAppend(Memory|Image)Copy|clEnqueue(Read|Write|Copy|Map|Unmap|SVMMemcpy|Memcpy))/, Role.Copy],
  [/^(zeCommandListAppendMemoryFill|clEnqueue(Fill|SVMMemFill|MemFill|Memset))/, Role.Fill],
  [
    /^(zeCommandListAppend(Barrier|MemoryRangesBarrier|EventReset|WaitOnEvents|SignalEvent)|clEnqueue(Barrier|Marker))/,
    Role.DeviceWait,
  ],
];

function classify(category: string, name: string): Classification | undefined {
  if (category === 'gpu_op') {
    const own = name.replace(/^Tile #\d+: /, '');
    return {
      role:
        COMMANDS.find(([pattern]) => pattern.test(own))?.[1] ??
        (isCommunicationKernel(own) ? Role.Communication : Role.Kernel),
    };
  }
  if (!/^(cpu_op|xpu_runtime|xpu_driver)$/.test(category) || !CALL.test(name)) return undefined;
  return { role: BLOCKING.test(name) ? Role.BlockingCall : Role.ApiCall, level: category === 'xpu_driver' ? -2 : -1 };
}

function relate(processes: Process[]): void {
  const [rank, ...others] = new Set(processes.flatMap(({ name }) => /^RANK (\d{1,9}) HOST</.exec(name)?.[1] ?? []));
  for (const process of processes) {
    if (rank && !others.length && !process.formerly) process.source.rank = Number(rank);
    process.deviceName ||= /DEVICE<.*?>\[(.*)\] /.exec(process.name)?.[1] ?? '';
  }
}

export const unitrace: Roles = { classify, relate };
