import type { Role } from '../../protocol/roles.ts';
import type { Source } from '../model/source.ts';
import type { Trace } from '../model/trace.ts';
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

/** What a collective's record tells about its partners on other ranks. */
export interface CollectiveFacts {
  /** They have the same, and no other collective has. */
  key?: string;
  /** They are in this process group. */
  group?: string;
}

/** What one rank's part of a collective moves. */
export interface Message {
  /** The collective as the program called it, such as "all_to_all". */
  call?: string;
  type: string;
  /** Of this rank's input, and of its output if that is known. */
  bytes: number;
  outputBytes?: number;
  /** The size of the group. */
  ranks?: number;
}

/** What a call means for the device work around it. */
export type CallEffect =
  | 'begins-capture'
  | 'ends-capture'
  | 'replays-graph'
  | 'creates-context'
  | 'drains-device'
  | 'drains-stream'
  | 'ties-streams'
  | 'frees-memory';

export type ProcessClassifier = (
  category: string,
  name: string,
  thread: string,
  hasCorrelation: boolean,
) => Classification | undefined;

/** A stretch of host work that no slice names, but that users know by name. */
export interface Idiom {
  title: string;
  advice: string;
  /** It starts with a slice of this name, and lasts until the first op after the last `marker` that is no `trailer`. */
  within: string;
  marker: string;
  trailer: string;
}

/** The title of the number of ranks in a run's set-up. */
export const WORLD_SIZE = 'World size';

/** What one profiler means by its categories, names and args. It has only the parts that it needs. */
export interface Dialect extends Roles, IdKeys, ArgMeanings, NameMeanings, TopLevelKeys {}

/** For the builder: what each slice and each process is. */
export interface Roles {
  /** Nothing for a slice that this profiler would not have written. */
  classify?(category: string, name: string): Classification | undefined;
  /** For a profiler that tells work apart by the process that it files it under. Nothing for another's process. */
  classifierFor?(process: Process): ProcessClassifier | undefined;
  /** Given the processes of one run, says which are layers of another, and which belong to a rank of their own. */
  relate?(processes: Process[], trace: Trace): void;
}

/** For the scanner, which lifts ids out of args, and for an export, which renumbers them. */
export interface IdKeys {
  /** The args that tie an API call to its device work. */
  correlationKeys?: string[];
  /** The args that tie both to a framework op. */
  externalIdKeys?: string[];
  /** Other args that count up from event to event, for each of three columns. No event has two keys of one column. */
  serialKeys?: [string[], string[], string[]];
  /** The args of a counter's event that say which series its value belongs to. */
  seriesKeys?: string[];
  /** The args that mark a kernel as part of a collective. */
  collectiveKeys?: string[];
}

/** For queries and analyses that have read a slice's args. */
export interface ArgMeanings {
  dispatchKeys?: Partial<Record<DispatchFact, string>>;
  collectiveFacts?(name: string, args: Map<string, string>): CollectiveFacts | undefined;
  /** From the args of a collective, or of the op that issued it. */
  messageOf?(name: string, args: Map<string, string>): Message | undefined;
  /** Whether a kernel with these args, from a call of this name, has its grid in work-items. */
  hasGridInItems?(launch: string, args: Map<string, string>): boolean;
  /** Nothing if the record of a device wait does not tell. */
  awaitedBy?(name: string, args: Map<string, string>): Awaited | undefined;
  /** The arg of a device wait that names the stream which waits, or is waited for. */
  streamKey?: string;
  /** The name of the thread that is the stream with this id, for a profiler whose thread ids are not stream ids. */
  streamTitle?(id: string): string;
  /** The args that hold another call's correlation id. */
  correlationReferenceKeys?: string[];
  /** The args that hold an op's input shapes, a copy's size, and the rank that a part of a collective waits for. */
  shapeKey?: string;
  bytesKeys?: string[];
  /** The arg of a launch that names its kernel. */
  kernelKey?: string;
  awaitedRank?(name: string, args: Map<string, string>): string | undefined;
}

/** For the pipeline and for analyses that need only a slice's name. */
export interface NameMeanings {
  /** Whether a call of this name always leaves device work behind, unless it is captured into a graph. */
  isLaunch?(name: string): boolean;
  /** Whether a call of this name becomes a copy or a fill in a graph. */
  isCopyOrFill?(call: string): boolean;
  effectOf?(call: string): CallEffect | undefined;
  /** Whether the work of such a call may run beside earlier work of its queue. */
  mayOvertake?(call: string): boolean;
  /** Whether a copy, a fill or a wait of this name is dispatched as a kernel, and so has a grid and counters. */
  runsAsKernel?(name: string): boolean;
  /** Whether the driver starts a device operation of this name by itself, as it does a page migration. */
  needsNoLaunch?(name: string): boolean;
  /** The phase of a step that the work under an op belongs to, where its name tells. */
  phaseOf?(name: string): string | undefined;
  idioms?: Idiom[];
}

/** For the importer of Chrome JSON: what stands beside the events. */
export interface TopLevelKeys {
  /** For each top-level key that names devices: from its value, their pids and names. */
  deviceNames?: Map<string, (value: unknown) => [pid: string, name: string][]>;
  /** Reads the rank from a top-level key, such as distributedInfo. */
  ranks?: Map<string, (value: unknown) => unknown>;
  /** Reads the profiler's words on what it lost from a top-level key, such as its log. */
  losses?: Map<string, (value: unknown) => string[]>;
  /** For each top-level key that an export writes: gives the source back what the key holds. */
  restorers?: Map<string, (value: unknown, source: Source) => void>;
  /** Reads how the run was set up from top-level keys, as titles and values. */
  setUp?: Map<string, (value: unknown) => [title: string, value: unknown][]>;
}
