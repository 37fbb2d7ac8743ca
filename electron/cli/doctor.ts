import { systemCause } from '../capture/causes.ts';
import { type Counter, listCounters } from '../capture/counters.ts';
import { findLibraries } from '../capture/environment.ts';
import { adapterOf, RUNTIMES } from '../capture/runtimes/registry.ts';
import { findRocm } from '../capture/runtimes/rocm-installation.ts';
import type { Diagnosis, Runtime } from '../capture/runtimes/runtime.ts';
import { diagnoseSampler } from '../capture/sampler.ts';
import { printable } from './terminal.ts';

const print = (lines: string[]) => process.stdout.write(lines.map((line) => `${printable(line)}\n`).join(''));

/** A runtime that is missing is no failure, since no machine has them all. */
export function doctor({ json }: { json?: boolean }): void {
  if (process.platform !== 'linux') throw new Error('recording works on Linux only');
  const libraries = findLibraries();
  const runtimes = RUNTIMES.map((runtime) => ({ id: runtime.id, name: runtime.name, ...diagnose(runtime, libraries) }));
  const [counters, sampling] = [listCounters(), diagnoseSampler(libraries)];
  if (json) {
    const names = counters.flatMap(({ name, lack }) => (lack ? [] : name));
    process.stdout.write(`${JSON.stringify({ runtimes, sampling, counters: names }, undefined, 2)}\n`);
    return;
  }
  print(
    [...runtimes, { name: 'Stacks', ...sampling }, { name: 'Counters', ...diagnoseCounters(counters) }].flatMap(
      ({ name, isReady, detail, remedy }) => [
        `${name.padEnd(10)}${(isReady ? 'ready' : 'not ready').padEnd(11)}${detail}`,
        ...(remedy ? [`${''.padEnd(21)}${remedy}`] : []),
      ],
    ),
  );
}

function diagnose(runtime: Runtime, libraries: string): Diagnosis {
  if (!adapterOf(runtime, libraries))
    return {
      isReady: false,
      detail: `its adapter is missing from ${libraries}`,
      remedy: 'Install or build Warpline again.',
    };
  try {
    return runtime.diagnose(process.env, libraries);
  } catch (error) {
    const { path = 'one of its libraries' } = error as NodeJS.ErrnoException;
    return {
      isReady: false,
      detail: `${path} cannot be read: ${systemCause(error as Error)}`,
      remedy: "Check the runtime's installation, and the variables that name it.",
    };
  }
}

function diagnoseCounters(counters: Counter[]): Diagnosis {
  const available = counters.filter(({ lack }) => !lack);
  const hardware = available.filter(({ isHardware }) => isHardware).length;
  return available.length
    ? {
        isReady: true,
        detail: `${available.length - hardware} software and ${hardware} hardware counters, for OpenCL on a CPU`,
      }
    : {
        isReady: false,
        detail: counters[0]?.lack ?? '',
        remedy: 'Set kernel.perf_event_paranoid to 2 or less; a container also needs CAP_PERFMON.',
      };
}

/** Those that this machine has go to standard output, and the others to standard error. */
export function printCounters(): void {
  const counters = listCounters();
  print(counters.flatMap(({ name, description, lack }) => (lack ? [] : `${name.padEnd(25)}${description}`)));
  for (const lack of new Set(counters.flatMap((counter) => counter.lack ?? []))) {
    const names = counters.filter((counter) => counter.lack === lack).map(({ name }) => name);
    process.stderr.write(`\nNot available: ${names.join(', ')}.\nFor each, ${lack}.\n`);
  }
  if (findRocm(process.env)?.rocprofiler)
    process.stderr.write(
      "\nFor HIP kernels, `rocprofv3 --list-avail` shows the counters of this machine's AMD GPUs.\n",
    );
}
