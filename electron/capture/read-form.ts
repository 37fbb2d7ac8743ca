import { homedir } from 'node:os';
import { split } from 'shlex';
import { DEFAULT_MAX_KERNELS, LIMIT_HELP, parseLimit, type RecordOptions, splitNames } from '../protocol/recording.ts';
import { parseRate, RATE_HELP } from '../protocol/samples.ts';
import type { RecordForm } from '../protocol/stored.ts';
import { parseDuration, TIME_HELP } from '../protocol/units.ts';

const expandHome = (path: string) => path.trim().replace(/^~(?=\/|$)/, homedir);

/** Throws a sentence for the user if a field cannot be read. No shell sees any of it. */
export function readForm(form: RecordForm): RecordOptions {
  const limitBytes = parseLimit(form.limit);
  if (!form.program.trim()) throw new Error('Choose a program.');
  if (limitBytes === undefined) throw new Error(`The size limit must be ${LIMIT_HELP}.`);
  const durationNs = readTime('duration', form.duration);
  if (durationNs === 0) throw new Error('The duration must be longer than 0.');
  const [counters, kernels] = [splitNames(form.counters ?? ''), splitNames(form.kernels ?? '')];
  if (kernels.length && !counters.length) throw new Error('Name the counters to collect for those kernels.');
  const sampleRate = parseRate(form.sampleRate);
  if (form.sampleRate.trim() && !sampleRate) throw new Error(`The rate must be ${RATE_HELP}.`);
  return {
    sampleRate,
    program: expandHome(form.program),
    args: readArguments(form.arguments),
    folder: expandHome(form.folder) || undefined,
    environment: readEnvironment(form.environment),
    activities: form.activities,
    delayNs: readTime('delay', form.delay) ?? 0,
    durationNs,
    limitBytes,
    startsPaused: form.startsPaused,
    profiling: counters.length
      ? { counters, kernels, maxKernels: DEFAULT_MAX_KERNELS, isSinglePass: form.isSinglePass ?? false }
      : undefined,
  };
}

function readArguments(text: string): string[] {
  try {
    return split(text);
  } catch {
    throw new Error('The arguments end within a quotation, or after a backslash.');
  }
}

function readEnvironment(text: string): Record<string, string> {
  const lines = text.split(/\r?\n/).filter((line) => line.trim());
  return Object.fromEntries(
    lines.map((line) => {
      const [, name, value = ''] = /^\s*([^\s=]+)=(.*)$/.exec(line) ?? [];
      if (!name) throw new Error(`In the environment, “${line}” is not NAME=value.`);
      return [name, value];
    }),
  );
}

function readTime(field: string, text: string): number | undefined {
  if (!text.trim()) return undefined;
  const ns = parseDuration(text);
  if (ns === undefined) throw new Error(`The ${field} must be ${TIME_HELP}.`);
  return Number(ns);
}
