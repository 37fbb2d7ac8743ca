import type { Role } from '../../protocol/roles.ts';
import type { Process } from '../model/tracks.ts';

export interface Classification {
  role: Role;
  /** Of two slices that start together, the one with the higher level comes first. The default is 0. */
  level?: number;
  /** It is drawn and counted, but owns no children and no device work. */
  isRedundant?: boolean;
}

/** What a kernel's args can tell about its dispatch. */
export type DispatchFact =
  | 'globalSize'
  | 'localSize'
  | 'grid'
  | 'block'
  | 'localMemory'
  | 'sharedMemory'
  | 'privateMemory'
  | 'registers'
  | 'scalarRegisters'
  | 'occupancy';

/** What a device wait is for: all of its device, its own stream, or what a stream had been given before some call. */
export type Awaited = 'device' | 'stream' | { stream: string; recordCorrelation: number };

export type ProcessClassifier = (category: string, name: string, thread: string) => Classification | undefined;

/** What one profiler means by its categories, names and args. */
export interface Dialect {
  /** Nothing for a slice that this profiler would not have written. */
  classify?(category: string, name: string): Classification | undefined;
  /** For a profiler that tells work apart by the process that it files it under. Nothing for another's process. */
  classifierFor?(process: Process): ProcessClassifier | undefined;
  /** Given the processes of one run, sets the `whole` of those that are layers of another. */
  relate?(processes: Process[]): void;
  /** The args that tie an API call to its device work. */
  correlationKeys?: string[];
  /** The args that tie both to a framework op. */
  externalIdKeys?: string[];
  dispatchKeys?: Partial<Record<DispatchFact, string>>;
  /** What a collective has in common with its like on other ranks, and with nothing else. */
  collectiveKey?(name: string, args: Map<string, string>): string | undefined;
  /** Nothing if the record of a device wait does not tell. */
  awaitedBy?(name: string, args: Map<string, string>): Awaited | undefined;
  /** For each top-level key that names devices: from its value, their pids and names. */
  deviceNames?: Map<string, (value: unknown) => [pid: string, name: string][]>;
  /** The same for a key that gives the rank. */
  ranks?: Map<string, (value: unknown) => unknown>;
}
