// Records the programs of e2e/programs, which `npm test` builds plainly, and `npm run test:runtimes` under each sanitizer too.
import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect } from 'vitest';
import { argsOf, openPath, tempPath } from '../../engine/testing/traces.ts';
import { ALL_ACTIVITIES, DEFAULT_ACTIVITIES } from '../../protocol/recording.ts';
import { Capture } from '../capture.ts';
import { listCounters } from '../counters.ts';

export const PLAIN = 'native/build';
const SANITIZED = import.meta.env.MODE === 'test' ? [] : ['.cache/tsan', '.cache/asan'];
export const BUILDS = process.platform === 'linux' ? [PLAIN, ...SANITIZED] : [];

export const programPath = (name, build = PLAIN) => resolve(join(build, 'programs', name));

/** Whether this machine lets a test have its own mounts and process ids. */
export const canUnshare = spawnSync('unshare', ['-Urmpf', '--mount-proc', 'true']).status === 0;

/** Whether it lets a process read its own counters. */
export const canCount = BUILDS.length > 0 && !listCounters()[0].lack;

const SANITIZER_OPTIONS = {
  // The OpenCL runtime is not instrumented and frees little, and a thread that outlives main is meant to.
  // GCC 12's guesses the size of a loaded library's thread-local storage, and now and then dies of its guess.
  TSAN_OPTIONS: 'ignore_noninstrumented_modules=1:report_thread_leaks=0:atexit_sleep_ms=0:intercept_tls_get_addr=0',
  ASAN_OPTIONS: 'detect_leaks=0',
};

export const UNSAMPLED = DEFAULT_ACTIVITIES.filter((activity) => activity !== 'samples');
export const ALL_UNSAMPLED = ALL_ACTIVITIES.filter((activity) => activity !== 'samples');

/** Starts "program scenario number", or any command given as a list. */
export async function start(command, { build = PLAIN, environment, ...options } = {}) {
  const [name, ...rest] = Array.isArray(command) ? [] : command.split(' ');
  const [program, ...args] = name ? [programPath(name, build), ...rest] : command;
  const [path, outputPath] = [tempPath('.warp'), tempPath()];
  const outputFile = openSync(outputPath, 'a');
  const defaults = { activities: UNSAMPLED, delayNs: 0, limitBytes: 1e9, startsPaused: false };
  const capture = await Capture.start(
    { ...defaults, program, args, environment: { ...SANITIZER_OPTIONS, ...environment }, ...options },
    { path, outputFile, libraries: resolve(build) },
  ).finally(() => closeSync(outputFile));
  return { capture, path, output: () => readFileSync(outputPath, 'utf8') };
}

/** Records a program to its end, and opens the result. */
export async function record(command, { exit = { code: 0, signal: 0 }, ...options } = {}) {
  const { capture, path, output } = await start(command, options);
  expect(await capture.exited, output()).toEqual(exit);
  expect(output()).not.toMatch(/Sanitizer|runtime error/);
  return { ...(await openPath(path)), capture, path, output: output() };
}

/** What the adapters said that they could not record. */
export const lossesOf = ({ loaded: { trace } }) => trace.sourcesInOrder.flatMap(({ reportedLosses }) => reportedLosses);

/** How many slices have each name. */
export function countNames({ loaded: { trace } }) {
  const counts = {};
  for (let slice = 0; slice < trace.slices.length; slice++) {
    const { name } = trace.labelOf(slice);
    counts[name] = (counts[name] ?? 0) + 1;
  }
  return counts;
}

/** All slices in time order, with their args, their end and their track. */
export async function timeline(trace) {
  return (await trace.all())
    .map((details) => ({
      ...details,
      ...details.slice,
      name: details.fullName,
      endNs: details.slice.startNs + details.slice.durNs,
      args: argsOf(details),
      track: trace.tracks.get(details.slice.track),
    }))
    .sort((a, b) => a.startNs - b.startNs);
}

/** The recorded threads of the programs in e2e/programs. */
export const threadsOf = ({ loaded: { trace } }) =>
  trace.threads.flatMap(({ life, name, process }) => (life ? { ...life, name, pid: process.pid } : []));
