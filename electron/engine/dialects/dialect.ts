import type { Role } from '../../protocol/roles.ts';

export interface Classification {
  role: Role;
  /** Of two slices that start together, the one with the higher level comes first. The default is 0. */
  level?: number;
}

/** What a kernel's args can tell about its dispatch. */
export type DispatchFact =
  | 'globalSize'
  | 'localSize'
  | 'grid'
  | 'block'
  | 'localMemory'
  | 'privateMemory'
  | 'registers'
  | 'scalarRegisters'
  | 'occupancy';

/** What one profiler means by its categories, names and args. */
export interface Dialect {
  /** Nothing for a slice that this profiler would not have written. */
  classify(category: string, name: string): Classification | undefined;
  /** The args that tie an API call to its device work. */
  correlationKeys: string[];
  /** The args that tie both to a framework op. */
  externalIdKeys: string[];
  dispatchKeys: Partial<Record<DispatchFact, string>>;
  /** For each top-level key that names devices: from its value, their pids and names. */
  deviceNames: Map<string, (value: unknown) => [pid: string, name: string][]>;
}
