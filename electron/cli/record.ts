import { once } from 'node:events';
import { closeSync, openSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { Capture } from '../capture/capture.ts';
import { inheritedDescriptors, lastArguments } from '../capture/inheritance.ts';
import { expandName, recordingName } from '../capture/recording-name.ts';
import { openSource } from '../engine/import/source/open-source.ts';
import { readLosses } from '../engine/import/warp/losses.ts';
import { type Activity, DEFAULT_MAX_KERNELS, describeExit, describeStragglers } from '../protocol/recording.ts';
import { countOf, formatBytes } from '../protocol/units.ts';
import { blaming } from './failure.ts';
import { followSignals } from './record-signals.ts';
import { RecordingFiles } from './recording-files.ts';
import { say } from './terminal.ts';

/** How long an interrupted program has to end before the recording is saved without its end. */
const GRACE_MS = 3000;

interface Options {
  output?: string;
  activities: Activity[];
  enable?: Activity[];
  disable?: Activity[];
  paused?: boolean;
  delay?: bigint;
  duration?: bigint;
  limit: number;
  counters?: string[];
  countersPerPass?: number;
  kernels?: string[];
  maxKernels?: number;
  singlePass?: boolean;
  sampleRate?: number;
  pid?: number;
}

export async function record([word = '', ...args]: string[], options: Options): Promise<void> {
  const program = options.pid ? `process-${options.pid}` : word;
  const {
    pid,
    sampleRate,
    enable = [],
    disable = [],
    counters,
    countersPerPass,
    kernels = [],
    maxKernels = DEFAULT_MAX_KERNELS,
  } = options;
  if (process.platform !== 'linux') throw new Error(`cannot record ${program}: recording works on Linux only`);
  const descriptors = inheritedDescriptors();
  const files = new RecordingFiles(options.output ? expandName(options.output) : recordingName(program));
  const { path, heldPath } = files;
  const source = await blaming(path, openSource(heldPath));
  source.expectGrowth?.();
  // Node undoes what nohup did before any of this runs, but nohup also leaves no stream on the terminal.
  const ignoresHangUp = ![0, 1, 2].some(isatty);
  const starting = Capture.start(
    {
      program,
      args,
      pid,
      sampleRate,
      activities: [...options.activities, ...enable].filter((activity) => !disable.includes(activity)),
      delayNs: Number(options.delay ?? 0),
      durationNs: options.duration === undefined ? undefined : Number(options.duration),
      limitBytes: options.limit,
      startsPaused: options.paused ?? false,
      profiling: counters && {
        counters,
        countersPerPass,
        kernels,
        maxKernels,
        isSinglePass: options.singlePass ?? false,
      },
    },
    { path, heldPath, descriptors, words: lastArguments(1 + args.length), ignoresHangUp },
  );
  const interrupted = pid ? undefined : followSignals(starting, ignoresHangUp);
  const capture = await blaming(`cannot record ${pid ? `process ${pid}` : program}`, starting);
  release(descriptors);
  if (options.paused) say(`paused; \`kill -USR2 ${process.pid}\` resumes, and pauses again`);

  if (pid) say(`sampling process ${pid}; Ctrl-C ends the recording, and leaves the process running`);

  const graceIsOver = interrupted?.then(() => setTimeout(GRACE_MS, undefined, { ref: false }));
  await Promise.race([capture.exited, graceIsOver ?? untilDetached(capture, options)]);
  await capture.stop();
  const output = await blaming(path, files.save(source));
  say(`saved ${output}, ${formatBytes(statSync(output).size)}`);
  report(capture, await blaming(path, readLosses(source)));
  await source.close();
  if (counters) say(describeProfiled(capture.status().profiledKernels));
  const { code = 0, signal = 0 } = (pid ? undefined : await capture.exited) ?? {};
  process.exitCode = signal ? 128 + signal : code;
}

/** A process that Warpline did not start gets no signal from it, and is not waited for. */
function untilDetached(capture: Capture, { delay = 0n, duration }: Options): Promise<unknown> {
  process.on('SIGUSR2', () => capture.setPaused(capture.status().phase !== 'paused'));
  const ends = ['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal));
  const lengthMs = Math.min(2 ** 31 - 1, Number(delay + (duration ?? 0n)) / 1e6);
  return Promise.race(duration ? [...ends, setTimeout(lengthMs, undefined, { ref: false })] : ends);
}

/** Whoever is at the other end of a pipe that the program closes must see that. Warpline needs only standard error. */
function release(descriptors: number[]): void {
  for (const fd of descriptors) {
    if (fd !== 2) closeSync(fd);
    // No other file may get the number of a standard stream.
    if (fd < 2) openSync('/dev/null', 'r+');
  }
}

function describeProfiled(count: number): string {
  const table = 'the Kernels tab or a .csv export';
  return count
    ? `${countOf(count, 'kernel')} got counters, which ${table} shows`
    : `no kernel got counters; ${table} says why, for each kernel`;
}

function report(capture: Capture, losses: string[]): void {
  const { dropped, whyNoGrowth, limitBytes, exit, stillRunning } = capture.status();
  // An adapter knows the cause, which Warpline could only guess.
  const cause = losses.length ? undefined : capture.whyEmpty();
  if (exit?.signal) say(`the program ${describeExit(exit)}`);
  if (stillRunning) say(describeStragglers(stillRunning));
  if (cause) say(`nothing was recorded: ${cause}`);
  if (capture.untimedOps > 0) {
    const causes = 'failed, had not finished, or had not been handed over by the runtime when the program ended';
    say(`no times for ${countOf(capture.untimedOps, 'device command')}, which ${causes}`);
  }
  const reason = whyNoGrowth ?? `the limit is ${formatBytes(limitBytes)}; --limit raises it`;
  if (dropped) say(`${countOf(dropped, 'record')} had no room, since ${reason}`);
  for (const loss of [...losses, capture.samplerFailure ?? []].flat()) say(loss);
}
