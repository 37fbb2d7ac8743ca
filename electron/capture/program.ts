import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { loadAddon } from '../engine/import/load-addon.ts';
import type { ProgramExit } from '../protocol/recording.ts';
import { attempt } from './attempt.ts';

export interface Launch {
  /** The program and its arguments. */
  words: Buffer[];
  /** Each as NAME=VALUE. */
  environment: Buffer[];
  folder?: string;
  /** Warpline's descriptor, and the program's number for it. The program gets no others. */
  descriptors: [own: number, its: number][];
  hasOwnSession: boolean;
  ignoresHangUp: boolean;
  /** The soft limit. Without it, the program has Warpline's. */
  openFiles?: number;
}

export interface Program {
  pid: number;
  exited: Promise<ProgramExit | undefined>;
}

/** Like `process.on`, but by number, and also for the signals that Node cannot listen for. It can be called once. */
export function catchSignals(signals: number[], listener: (signal: number) => void): void {
  const pipe = new Socket({ fd: loadAddon().catchSignals(Uint8Array.from(signals)), writable: false }).unref();
  pipe.on('data', (caught: Buffer) => {
    for (const signal of caught) listener(signal);
  });
}

const POLL_MS = 100;

/** A process that Warpline did not start, whose exit status is therefore not known. */
export function runningProgram(pid: number): Program {
  const read = (file: string) => attempt(() => readFileSync(`/proc/${pid}/${file}`, 'utf8'));
  const isRunning = () => /^State:\s+[^ZX\s]/m.test(read('status') ?? '');
  if (!isRunning()) throw new Error('there is no such process');
  if (!read('status')?.includes(`\nTgid:\t${pid}\n`)) throw new Error('that is a thread; give the id of its process');
  if (read('maps') === undefined) throw new Error('it belongs to another user, or may not be inspected');
  const wait = async () => {
    while (isRunning()) await setTimeout(POLL_MS, undefined, { ref: false });
    return undefined;
  };
  return { pid, exited: wait() };
}

const packed = (strings: Buffer[]) => Buffer.concat(strings.flatMap((bytes) => [bytes, Buffer.of(0)]));

/** Throws an error with an `errno` if the program cannot be started. */
export function startProgram({ words, environment, folder = '', openFiles = 0, ...launch }: Launch): Program {
  if ([...words, ...environment].some((bytes) => bytes.includes(0)))
    throw new Error('an argument or a variable holds a null character');
  const addon = loadAddon();
  // Electron leaves its files, sockets and databases open across an exec.
  for (const fd of readdirSync('/proc/self/fd').map(Number)) if (fd > 2) addon.closeOnExec(fd);
  const { pid, ended } = addon.startProgram({
    ...launch,
    words: packed(words),
    environment: packed(environment),
    folder,
    openFiles,
  });
  // The addon closes the other end of this pipe when the program has exited.
  const pipe = new Socket({ fd: ended, writable: false }).resume();
  return { pid, exited: once(pipe, 'close').then(() => addon.reapProgram(pid)) };
}
