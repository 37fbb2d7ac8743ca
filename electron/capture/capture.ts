import { closeSync, openSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { placeInJob } from '../engine/import/launcher.ts';
import { describeGrowthError } from '../engine/import/warp/format.ts';
import { Switch } from '../protocol/native-constants.ts';
import {
  ACTIVITIES,
  type Activity,
  ALL_ACTIVITIES,
  type ProgramExit,
  type RecordingStatus,
  type RecordOptions,
} from '../protocol/recording.ts';
import { systemCause, whyEmpty, whyNotStarted } from './causes.ts';
import { profilingEnvironment } from './counters.ts';
import { findLibraries, recordingEnvironment } from './environment.ts';
import { countProcesses, environmentBytes, groupOf, openFilesAtStart, passedEnvironment } from './inheritance.ts';
import { type Program, runningProgram, startProgram } from './program.ts';
import { hostName } from './recording-name.ts';
import { Sampler } from './sampler.ts';
import { openSpool, type Spool, type SpoolState } from './spool.ts';

const KILL_AFTER_MS = 3000;
const MIN_SAMPLED_NS = 200e6;

export interface CaptureSetting {
  /** The .warp file to create. It can be read while it grows. */
  path: string;
  /** Where Warpline itself opens the file, if the caller has made it and holds it open. */
  heldPath?: string;
  /** A file for the program's output. The program then gets a session of its own, and nothing ties it to Warpline. */
  outputFile?: number;
  /** Without that file, the program shares Warpline's terminal, and has these descriptors of Warpline's. */
  descriptors?: number[];
  /** The bytes of the program and its arguments, where those are known. */
  words?: Buffer[];
  /** As under nohup. */
  ignoresHangUp?: boolean;
  libraries?: string;
}

/** A program that is being recorded. */
export class Capture {
  /** Resolves once the program has exited and the recording is stopped. */
  readonly exited: Promise<ProgramExit | undefined>;
  private exit: ProgramExit | undefined;
  private wasStopped = false;
  private stillRunning = 0;
  /** As it was when it stopped. */
  private lastState: SpoolState | undefined;

  private constructor(
    private readonly options: RecordOptions,
    private readonly setting: CaptureSetting,
    private readonly spool: Spool,
    private readonly program: Program,
    private readonly sampler?: Sampler,
  ) {
    spool.setProgram(program.pid);
    this.exited = program.exited.then(async (exit) => {
      this.exit = exit;
      if (exit && !this.lastState) spool.setExit(exit.code, exit.signal);
      await this.stop();
      return exit;
    });
  }

  /** A failure's message is a cause for users, and leaves no file behind. */
  static async start(options: RecordOptions, setting: CaptureSetting): Promise<Capture> {
    if (process.platform !== 'linux') throw new Error('recording works on Linux only');
    const spool = createSpool(options, setting);
    const { path, libraries = findLibraries() } = setting;
    const isSampled = options.activities.includes('samples') && process.arch === 'x64';
    const sampler = isSampled ? new Sampler(libraries, path, spool, options.sampleRate) : undefined;
    try {
      const program = options.pid ? runningProgram(options.pid) : launch(options, setting, spool);
      return new Capture(options, { ...setting, path: resolve(path) }, spool, program, sampler);
    } catch (error) {
      await sampler?.finish();
      spool.close();
      rmSync(path, { force: true });
      throw options.pid ? error : new Error(whyNotStarted(options, error as Error));
    }
  }

  status(): RecordingStatus {
    const { nowNs, switches, usedBytes, dropped, growthError, clearedNs, profiledKernels } = this.state();
    const { delayNs, durationNs = Number.POSITIVE_INFINITY, limitBytes } = this.options;
    const running = switches & Switch.Paused ? 'paused' : nowNs < delayNs ? 'delayed' : 'recording';
    return {
      phase: this.lastState ? 'ended' : nowNs >= delayNs + durationNs ? 'over' : running,
      activities: ALL_ACTIVITIES.filter((activity) => switches & ACTIVITIES[activity].bit),
      elapsedNs: nowNs,
      usedBytes,
      limitBytes,
      dropped,
      whyNoGrowth: describeGrowthError(growthError),
      profiledKernels,
      clearedNs,
      exit: this.exit,
      wasStopped: this.wasStopped,
      stillRunning: this.stillRunning,
    };
  }

  get untimedOps(): number {
    return this.state().untimedOps;
  }

  /** A sentence, if stacks are missing for a cause that the recording does not hold. */
  get samplerFailure(): string | undefined {
    return this.sampler?.failure;
  }

  /** Nothing if something was recorded. A few samples of a program that failed, or ended at once, count as nothing. */
  whyEmpty(): string | undefined {
    const state = this.state();
    if (state.hasSamples && (this.options.pid || state.nowNs > MIN_SAMPLED_NS)) return undefined;
    if (this.options.pid) return 'no sample was taken in the chosen time';
    if (!state.hasEvents && this.exit && this.stillRunning)
      return 'the program left its work to processes in the background, and a recording ends with the program itself';
    return state.hasEvents ? undefined : whyEmpty(this.options, state, this.wasStopped ? undefined : this.exit);
  }

  setPaused(isPaused: boolean): void {
    if (!this.lastState) this.spool.setSwitches(Switch.Paused, isPaused);
  }

  setActivity(activity: Activity, isOn: boolean): void {
    if (!this.lastState) this.spool.setSwitches(ACTIVITIES[activity].bit, isOn);
  }

  clear(): void {
    if (!this.lastState) this.spool.clear();
  }

  /** Ends the recording for good, and leaves the program running. */
  async stop(): Promise<void> {
    if (this.sampler) await this.sampler.finish();
    if (this.lastState) return;
    this.spool.setSwitches(Switch.Stopped, true);
    this.lastState = this.spool.read();
    this.spool.close();
    // Those that were stopped along with the program are on their way out.
    if (!this.wasStopped) this.stillRunning = countProcesses(this.setting.path);
  }

  /** False once the program has made a group of its own, which a signal to Warpline's group misses. */
  get sharesProcessGroup(): boolean {
    return groupOf(this.program.pid) === groupOf(process.pid);
  }

  /** A program with a session of its own is signalled with all its children, as a terminal would do it. */
  signal(signal: NodeJS.Signals | number): void {
    const { pid } = this.program;
    if (this.exit) return;
    try {
      process.kill(this.setting.outputFile === undefined ? pid : -pid, signal);
    } catch {
      // It has just exited, or has become another user's.
    }
  }

  /** Asks the program to end, and kills it if it does not. */
  async terminate(): Promise<void> {
    this.wasStopped ||= !this.exit;
    this.signal('SIGTERM');
    const timer = setTimeout(() => this.signal('SIGKILL'), KILL_AFTER_MS);
    await this.exited;
    clearTimeout(timer);
  }

  private state(): SpoolState {
    return this.lastState ?? this.spool.read();
  }
}

function launch(options: RecordOptions, setting: CaptureSetting, spool: Spool): Program {
  const { libraries = findLibraries(), outputFile, descriptors = [], ignoresHangUp = false } = setting;
  const own = {
    ...passedEnvironment(),
    ...options.environment,
    ...profilingEnvironment(options.profiling, options.environment),
  };
  const noInput = openSync('/dev/null', 'r');
  try {
    return startProgram({
      words: setting.words ?? [options.program, ...options.args].map((word) => Buffer.from(word)),
      environment: environmentBytes({
        ...recordingEnvironment(own, resolve(setting.path), libraries),
        WARPLINE_RECORDING_KEY: spool.key().toString('hex'),
      }),
      folder: options.folder,
      descriptors:
        outputFile === undefined
          ? descriptors.map((fd) => [fd, fd])
          : [noInput, outputFile, outputFile].map((fd, its) => [fd, its]),
      hasOwnSession: outputFile !== undefined,
      ignoresHangUp,
      openFiles: openFilesAtStart(),
    });
  } finally {
    closeSync(noInput);
  }
}

function createSpool(options: RecordOptions, { path, heldPath = path, outputFile }: CaptureSetting): Spool {
  const flushesLines = outputFile !== undefined;
  const { activities, startsPaused, delayNs, durationNs = Number.POSITIVE_INFINITY, limitBytes } = options;
  const switches = activities.reduce(
    (bits, activity) => bits | ACTIVITIES[activity].bit,
    startsPaused ? Switch.Paused : 0,
  );
  const untilNs = Math.min(Number.MAX_SAFE_INTEGER, delayNs + durationNs);
  const place = placeInJob();
  try {
    return openSpool(heldPath, {
      limitBytes,
      fromNs: Math.min(delayNs, untilNs),
      untilNs,
      switches,
      flushesLines,
      isAttached: options.pid !== undefined,
      rankFromOne: place ? place.rank + 1 : 0,
      worldSize: place?.worldSize ?? 0,
      host: place ? hostName() : '',
    });
  } catch (error) {
    rmSync(path, { force: true });
    throw new Error(`${path} cannot be written: ${systemCause(error as Error)}`);
  }
}
