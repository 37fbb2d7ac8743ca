import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { constants } from 'node:os';
import { resolve } from 'node:path';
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
import { countProcesses, passedDescriptors, passedEnvironment, withholdDescriptors } from './inheritance.ts';
import { openSpool, PAUSED, type Spool, type SpoolState, STOPPED } from './spool.ts';

const KILL_AFTER_MS = 3000;

export interface CaptureSetting {
  /** The .warp file to create. It can be read while it grows. */
  path: string;
  /**
   * A file for the program's output. The program then gets a session of its own, and nothing ties it to Warpline.
   * Without one it shares Warpline's terminal.
   */
  outputFile?: number;
  /** As under nohup. */
  ignoresHangUp?: boolean;
  libraries?: string;
}

/** A program that is being recorded. */
export class Capture {
  /** Resolves once the program has exited and the recording is stopped. */
  readonly exited: Promise<ProgramExit>;
  private exit: ProgramExit | undefined;
  private wasStopped = false;
  private stillRunning = 0;
  /** As it was when it stopped. */
  private lastState: SpoolState | undefined;

  private constructor(
    private readonly options: RecordOptions,
    private readonly setting: CaptureSetting,
    private readonly spool: Spool,
    private readonly child: ChildProcess,
  ) {
    spool.setProgram(child.pid ?? 0);
    this.exited = once(child, 'exit').then(([code, name]) => {
      const exit = { code: code ?? 0, signal: constants.signals[name as NodeJS.Signals] ?? 0 };
      this.exit = exit;
      if (!this.lastState) spool.setExit(exit.code, exit.signal);
      this.stop();
      return exit;
    });
  }

  /** A failure's message is a cause for users, and leaves no file behind. */
  static async start(options: RecordOptions, setting: CaptureSetting): Promise<Capture> {
    if (process.platform !== 'linux') throw new Error('recording works on Linux only');
    const { libraries = findLibraries(), outputFile } = setting;
    const path = resolve(setting.path);
    withholdDescriptors();
    const stdio = outputFile === undefined ? passedDescriptors() : ['ignore' as const, outputFile, outputFile];
    const spool = createSpool(path, options, setting);
    try {
      const own = { ...passedEnvironment(), ...options.environment, ...profilingEnvironment(options.profiling) };
      const child = spawn(options.program, options.args, {
        cwd: options.folder,
        env: recordingEnvironment(own, path, libraries),
        stdio,
        detached: outputFile !== undefined,
      });
      await once(child, 'spawn');
      return new Capture(options, { ...setting, path }, spool, child);
    } catch (error) {
      spool.close();
      rmSync(path);
      throw new Error(whyNotStarted(options, error as Error));
    }
  }

  status(): RecordingStatus {
    const { nowNs, switches, usedBytes, dropped, isDiskFull, clearedNs, profiledKernels } = this.state();
    const { delayNs, durationNs = Number.POSITIVE_INFINITY, limitBytes } = this.options;
    const running = switches & PAUSED ? 'paused' : nowNs < delayNs ? 'delayed' : 'recording';
    return {
      phase: this.lastState ? 'ended' : nowNs >= delayNs + durationNs ? 'over' : running,
      activities: ALL_ACTIVITIES.filter((activity) => switches & ACTIVITIES[activity].bit),
      elapsedNs: nowNs,
      usedBytes,
      limitBytes,
      dropped,
      isDiskFull,
      profiledKernels,
      clearedNs,
      exit: this.exit,
      wasStopped: this.wasStopped,
      stillRunning: this.stillRunning,
    };
  }

  /** Nothing if something was recorded. */
  whyEmpty(): string | undefined {
    const state = this.state();
    if (!state.hasEvents && this.exit && this.stillRunning)
      return 'the program left its work to processes in the background, and a recording ends with the program itself';
    return state.hasEvents ? undefined : whyEmpty(this.options, state, this.wasStopped ? undefined : this.exit);
  }

  setPaused(isPaused: boolean): void {
    if (!this.lastState) this.spool.setSwitches(PAUSED, isPaused);
  }

  setActivity(activity: Activity, isOn: boolean): void {
    if (!this.lastState) this.spool.setSwitches(ACTIVITIES[activity].bit, isOn);
  }

  clear(): void {
    if (!this.lastState) this.spool.clear();
  }

  /** Ends the recording for good, and leaves the program running. */
  stop(): void {
    if (this.lastState) return;
    this.spool.setSwitches(STOPPED, true);
    this.lastState = this.spool.read();
    this.spool.close();
    // Those that were stopped along with the program are on their way out.
    if (!this.wasStopped) this.stillRunning = countProcesses(this.setting.path);
  }

  /** A program with a session of its own is signalled with all its children, as a terminal would do it. */
  signal(name: NodeJS.Signals): void {
    const { pid } = this.child;
    if (this.exit || !pid) return;
    try {
      process.kill(this.setting.outputFile === undefined ? pid : -pid, name);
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

function createSpool(
  path: string,
  options: RecordOptions,
  { outputFile, ignoresHangUp = false }: CaptureSetting,
): Spool {
  const flushesLines = outputFile !== undefined;
  const { activities, startsPaused, delayNs, durationNs = Number.POSITIVE_INFINITY, limitBytes } = options;
  const switches = activities.reduce((bits, activity) => bits | ACTIVITIES[activity].bit, startsPaused ? PAUSED : 0);
  const untilNs = Math.min(Number.MAX_SAFE_INTEGER, delayNs + durationNs);
  try {
    return openSpool(path, {
      limitBytes,
      fromNs: Math.min(delayNs, untilNs),
      untilNs,
      switches,
      flushesLines,
      ignoresHangUp,
    });
  } catch (error) {
    rmSync(path, { force: true });
    throw new Error(`${path} cannot be written: ${systemCause(error as Error)}`);
  }
}
