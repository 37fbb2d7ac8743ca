import { basename, dirname, resolve, sep } from 'node:path';
import type { Input } from './format.ts';

/** A path without the endings that compression adds. */
export const plainName = (path: string): string => path.replace(/(\.(gz|zstd?))+$/, '');

/**
 * Profilers write one run in several forms, which would count its work twice. Each pattern gives the run's place, and
 * the fullest form comes first.
 */
const FORMS = [
  /^(.*)[/\\]ASCEND_PROFILER_OUTPUT[/\\]trace_view\.json$/,
  /^(.*)[/\\]ASCEND_PROFILER_OUTPUT[/\\]ascend_\w+\.db$/,
  /^(.*)[/\\]PROF_\w+(?:[/\\].*msprof_\w+\.json)?$/,
  /^(.*)\.xplane\.pb$/,
  /^(.*)\.trace\.json$/,
  /^(.*)\.sqlite$/,
  /^(.*)\.(?:nsys-rep|qdrep)$/,
  // rocprofv3 gives each run a prefix. Files that have lost it may be of any run.
  /^(.*_)results\.db$/,
  /^(.*_)results\.json$/,
  /^(.*_)results\.pftrace$/,
  /^(.*_)(?:(?:(?:hip|hsa|marker|rccl)_api|regions|kernel|memory_copy|memory_allocation)_trace|counter_collection)\.csv$/,
];

/** A set of CSV files has the path of its counters only if it has no trace. */
const COUNTERS = /counter_collection\.csv$/;
const KERNELS = /kernel_trace\.csv$/;

/** The inputs that only repeat another's work, each with the reason. */
export function findRepeats(inputs: Input[]): Map<Input, string> {
  const best = new Map<string, { form: RegExp; input: Input }>();
  const repeats = new Map<Input, string>();
  for (const form of FORMS) {
    for (const input of inputs) {
      const run = form.exec(plainName(resolve(input.path)))?.[1];
      if (run === undefined) continue;
      const earlier = best.get(run) ?? { form, input };
      best.set(run, earlier);
      if (earlier.form !== form) repeats.set(input, `it is the same run as ${basename(earlier.input.path)}`);
    }
  }
  // JAX writes this once for a folder, from one of the hosts' files.
  for (const input of inputs.filter(({ path }) => plainName(basename(path)) === 'perfetto_trace.json')) {
    const own = inputs.find(
      ({ path }) => dirname(path) === dirname(input.path) && /\.(xplane\.pb|trace\.json)$/.test(plainName(path)),
    );
    if (own) repeats.set(input, `it is the same run as ${basename(own.path)}`);
  }
  // Counting slows kernels down, so people run the program again for it, into the folder of its trace.
  const traces = inputs.filter(({ path }) => KERNELS.test(plainName(path)));
  for (const input of inputs.filter((input) => COUNTERS.test(plainName(input.path)) && !repeats.has(input))) {
    const trace = traces.find(({ path }) => (dirname(input.path) + sep).startsWith(dirname(path) + sep));
    if (trace)
      repeats.set(input, `it holds the counters of another run than ${basename(trace.path)}; open it by itself`);
  }
  return repeats;
}
