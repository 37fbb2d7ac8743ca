import { loadAddon } from '../engine/import/load-addon.ts';
import { Switch } from '../protocol/native-constants.ts';

export interface SpoolState {
  nowNs: number;
  switches: number;
  usedBytes: number;
  dropped: number;
  clearedNs: number;
  profiledKernels: number;
  /** Launched, and still without times. */
  untimedOps: number;
  /** Why a process could not grow the file, as an errno value, or 0. */
  growthError: number;
  /** Whether the recorder was loaded into any process. */
  isJoined: boolean;
  hasEvents: boolean;
  hasSamples: boolean;
}

/** The control block of a running recording, which all its processes share. See native/recorder/spool.h. */
export interface Spool {
  setProgram(pid: number): void;
  setSampler(pid: number): void;
  setSwitches(bits: number, areOn: boolean): void;
  setExit(code: number, signal: number): void;
  clear(): void;
  /** What lets a process join that cannot open the file. */
  key(): Buffer;
  read(): SpoolState;
  close(): void;
}

interface SpoolOptions {
  limitBytes: number;
  fromNs: number;
  untilNs: number;
  switches: number;
  flushesLines: boolean;
  isAttached: boolean;
  /** These are 0 or empty outside a launcher. */
  rankFromOne: number;
  worldSize: number;
  host: string;
}

/** It is loaded only when something is recorded. */
export const addon = loadAddon;

/** Whether the Warpline that created this file is alive, on any machine. True where the file system cannot tell. */
export const isBeingRecorded = (path: string): boolean => addon().isLocked(path);

/** With options it creates the file, or empties it. */
export function openSpool(path: string, options?: SpoolOptions): Spool {
  return new (addon().Spool)(path, options);
}

/** Makes the processes of a recording that has lost its Warpline write no more. */
export function stopSpool(path: string): void {
  const spool = openSpool(path);
  spool.setSwitches(Switch.Stopped, true);
  spool.close();
}
