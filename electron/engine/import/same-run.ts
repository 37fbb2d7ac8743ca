import { basename } from 'node:path';
import type { Input } from './format.ts';

/**
 * Profilers write one run in several forms, which would count its work twice. Each pattern gives the run's place, and
 * the fullest form comes first.
 */
const FORMS = [
  /^(.*)[/\\]ASCEND_PROFILER_OUTPUT[/\\]trace_view\.json$/,
  /^(.*_ascend_\w+)[/\\]PROF_\w+$/,
  /^(.*?)results\.db$/,
  /^(.*?)results\.json(?:\.gz)?$/,
  /^(.*?)results\.pftrace$/,
  /^(.*?)(?:(?:hip|hsa|marker|rccl)_api|kernel|memory_copy|memory_allocation)_trace\.csv$/,
];

/** The inputs that only repeat another, each with that one's name. */
export function findRepeats(inputs: Input[]): Map<Input, string> {
  const best = new Map<string, { form: RegExp; input: Input }>();
  const repeats = new Map<Input, string>();
  for (const form of FORMS) {
    for (const input of inputs) {
      const run = form.exec(input.path)?.[1];
      if (run === undefined) continue;
      const earlier = best.get(run) ?? { form, input };
      best.set(run, earlier);
      if (earlier.form !== form) repeats.set(input, basename(earlier.input.path));
    }
  }
  return repeats;
}
