// The process that samples a recorded program's stacks. See native/sampler.
import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { DEFAULT_SAMPLE_RATE } from '../protocol/samples.ts';
import { attempt } from './attempt.ts';
import type { Diagnosis } from './runtimes/runtime.ts';
import type { Spool } from './spool.ts';

const PROGRAM = 'warpline-sampler';

/** It can still be reading the symbols of large libraries. */
const FINISH_MS = 20_000;

export class Sampler {
  /** A sentence, if it did not start or did not last. */
  failure: string | undefined;
  private readonly child: ChildProcess;
  private readonly ended: Promise<void>;

  /** It gets a session of its own, so that Ctrl-C does not reach it, and no variable that could send it to the network. */
  constructor(libraries: string, path: string, spool: Spool, rate = DEFAULT_SAMPLE_RATE) {
    const env = { WARPLINE_RECORDING: resolve(path), WARPLINE_RECORDING_KEY: spool.key().toString('hex') };
    this.child = spawn(join(libraries, PROGRAM), [String(rate)], { env, stdio: 'ignore', detached: true });
    spool.setSampler(this.child.pid ?? 0);
    this.ended = new Promise((onEnd) => {
      const end = (cause?: string) => {
        this.failure ??= cause && `the sampler ${cause}, so stacks are missing; \`warpline doctor\` may say why`;
        onEnd();
      };
      this.child.on('error', () => end('could not be started'));
      this.child.on('exit', (code, signal) =>
        end(code === 0 || signal === 'SIGTERM' ? undefined : `ended with ${signal ?? `status ${code}`}`),
      );
    });
  }

  /** Resolves once all that it has sampled is in the recording. */
  async finish(): Promise<void> {
    this.child.kill();
    const timer = setTimeout(() => this.child.kill('SIGKILL'), FINISH_MS);
    await this.ended;
    clearTimeout(timer);
  }
}

export function diagnoseSampler(libraries: string): Diagnosis {
  const path = join(libraries, PROGRAM);
  if (!existsSync(path))
    return process.arch === 'x64'
      ? {
          isReady: false,
          detail: `the sampler is missing from ${libraries}`,
          remedy: 'Install or build Warpline again.',
        }
      : { isReady: false, detail: 'stacks are sampled on x86-64 only' };
  const { status, stdout } = spawnSync(path, ['--probe'], { encoding: 'utf8' });
  if (status !== 0)
    return {
      isReady: false,
      detail: 'the sampler does not start',
      remedy: 'Install elfutils’ libdw, which Debian calls libdw1.',
    };
  const [lack = '', remedy] = stdout.split(/(?<=\.) /);
  if (lack)
    return {
      isReady: false,
      detail: `only Python’s stacks and those of sleeping threads. ${lack.slice(0, -1)}`,
      remedy,
    };
  const scope = Number(attempt(() => readFileSync('/proc/sys/kernel/yama/ptrace_scope', 'utf8')) ?? 0);
  const limit = process.getuid?.() === 0 && scope < 3 ? 0 : scope;
  return {
    isReady: limit < 2,
    detail: limit < 2 ? 'native and Python stacks, running and waiting' : 'only the native stacks of running threads',
    remedy: limit
      ? `Set kernel.yama.ptrace_scope to 0${limit < 2 ? ' to get all of them with --pid too' : ''}.`
      : undefined,
  };
}
