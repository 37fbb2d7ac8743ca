import { existsSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { Capture } from '../capture/capture.ts';
import { recordingName } from '../capture/recording-name.ts';
import { saveRecording } from '../engine/export/save-recording.ts';
import { openSource } from '../engine/import/source/open-source.ts';
import type { Activity } from '../protocol/recording.ts';
import { countOf, formatBytes } from '../protocol/units.ts';
import { blaming } from './failure.ts';
import { printable } from './terminal.ts';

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
}

const say = (line: string) => process.stderr.write(`warpline: ${printable(line)}\n`);

export async function record([program = '', ...args]: string[], options: Options): Promise<void> {
  const { output = recordingName(program), enable = [], disable = [] } = options;
  if (statSync(output, { throwIfNoEntry: false })?.isFile() === false)
    throw new Error(`${output}: it exists and is not a regular file`);
  const path = spoolPath(output);
  const starting = Capture.start(
    {
      program,
      args,
      activities: [...options.activities, ...enable].filter((activity) => !disable.includes(activity)),
      delayNs: Number(options.delay ?? 0),
      durationNs: options.duration === undefined ? undefined : Number(options.duration),
      limitBytes: options.limit,
      startsPaused: options.paused ?? false,
    },
    { path },
  );
  const interrupted = followSignals(starting);
  const capture = await blaming(`cannot record ${program}`, starting);
  if (options.paused) say(`paused; \`kill -USR2 ${process.pid}\` resumes, and pauses again`);

  await Promise.race([capture.exited, interrupted.then(() => setTimeout(GRACE_MS, undefined, { ref: false }))]);
  capture.stop();
  await blaming(output, save(path, output));
  report(capture, output);
  const { code, signal } = await capture.exited;
  process.exitCode = signal ? 128 + signal : code;
}

/** Where the recording grows. One that a killed Warpline left is kept. */
function spoolPath(output: string): string {
  for (let attempt = 1; ; attempt++) {
    const path = output.replace(/\.warp$/i, `.partial${attempt > 1 ? `-${attempt}` : ''}.warp`);
    if (!existsSync(path)) return path;
    say(`${path} is a recording that was interrupted or is still running; it opens as it is`);
  }
}

/** Passes signals on to the program, and resolves at the first that asks it to end. */
function followSignals(starting: Promise<Capture>): Promise<void> {
  const withCapture = (act: (capture: Capture) => void) => starting.then(act, () => {});
  process.on('SIGUSR2', () => withCapture((capture) => capture.setPaused(capture.status().phase !== 'paused')));
  return new Promise((resolve) => {
    for (const name of ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP'] as const) {
      process.on(name, () => {
        // A terminal sends its keys' signals to the program too, which must not get them twice.
        const isFromKeys = (name === 'SIGINT' || name === 'SIGQUIT') && isInForeground();
        if (!isFromKeys) withCapture((capture) => capture.signal(name));
        resolve();
      });
    }
  });
}

function isInForeground(): boolean {
  const [, , group, , , terminalGroup] = readFileSync('/proc/self/stat', 'latin1')
    .replace(/^.*\) /s, '')
    .split(' ');
  return group === terminalGroup;
}

/** Where there is no room for a compact copy, the file that the program wrote does as well. */
async function save(path: string, output: string): Promise<void> {
  const source = await openSource(path);
  try {
    await saveRecording(source, path, output);
    rmSync(path);
  } catch {
    renameSync(path, output);
  } finally {
    await source.close();
  }
}

function report(capture: Capture, output: string): void {
  const { dropped, isDiskFull, limitBytes, exit } = capture.status();
  const cause = capture.whyEmpty();
  say(`saved ${output}, ${formatBytes(statSync(output).size)}${exit ? '' : '; the program is still running'}`);
  if (cause) say(`nothing was recorded: ${cause}`);
  const reason = isDiskFull ? 'the disk is full' : `the limit is ${formatBytes(limitBytes)}; --limit raises it`;
  if (dropped) say(`${countOf(dropped, 'record')} had no room, since ${reason}`);
}
