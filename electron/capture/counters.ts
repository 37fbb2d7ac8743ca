// The counters that OpenCL kernels can be profiled with, and what tells the layer to do so.
import { constants } from 'node:os';
import type { Profiling } from '../protocol/recording.ts';
import { addon } from './spool.ts';

/** Every x86 and Arm core has at least this many general counters. Software counters take none. */
const HARDWARE_PER_PASS = 4;

export interface Counter {
  name: string;
  description: string;
  isHardware: boolean;
  /** Why it cannot be used here, if so. */
  lack?: string;
}

export function listCounters(): Counter[] {
  if (process.platform !== 'linux') throw new Error('counters are for Linux only');
  return addon()
    .listCounters()
    .map(({ errno, ...counter }: Counter & { errno: number }) => ({ ...counter, lack: describeLack(errno) }));
}

function describeLack(errno: number): string | undefined {
  const { EACCES, EPERM, ENOSYS } = constants.errno;
  if (errno === EACCES || errno === EPERM)
    return 'it is forbidden by /proc/sys/kernel/perf_event_paranoid, or by this container';
  if (errno === ENOSYS) return 'this Linux has no perf_event_open';
  return errno ? 'this processor or virtual machine does not have it' : undefined;
}

function checkedCounters(names: string[]): Counter[] {
  const known = listCounters();
  return [...new Set(names)].map((name) => {
    const counter = known.find((one) => one.name === name);
    const lack = counter ? counter.lack : 'there is none of that name';
    if (counter && !lack) return counter;
    throw new Error(
      `the counter "${name}" is not available: ${lack}; \`warpline record --list-counters\` shows those that are`,
    );
  });
}

function planPasses({ counters, countersPerPass }: Profiling): string[][] {
  const passes: Counter[][] = [];
  for (const counter of checkedCounters(counters)) {
    const pass = passes.at(-1) ?? [];
    const isFull = countersPerPass
      ? pass.length >= countersPerPass
      : counter.isHardware && pass.filter(({ isHardware }) => isHardware).length >= HARDWARE_PER_PASS;
    if (isFull || !pass.length) passes.push([counter]);
    else pass.push(counter);
  }
  return passes.map((pass) => pass.map(({ name }) => name));
}

/** What native/opencl/profiling.cc reads. It throws a cause for users if the counters cannot be had. */
export function profilingEnvironment(profiling?: Profiling): NodeJS.ProcessEnv {
  if (!profiling) return { WARPLINE_COUNTERS: undefined };
  const passes = planPasses(profiling);
  if (profiling.isSinglePass && passes.length > 1)
    throw new Error(`these counters need ${passes.length} passes, and only a single pass was allowed`);
  return {
    WARPLINE_COUNTERS: passes.map((pass) => pass.join(',')).join(';'),
    WARPLINE_KERNELS: profiling.kernels.join('\n'),
    WARPLINE_MAX_KERNELS: String(profiling.maxKernels),
    WARPLINE_SINGLE_PASS: profiling.isSinglePass ? '1' : '0',
  };
}
