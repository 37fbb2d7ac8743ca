import { Role } from '../../protocol/roles.ts';
import type { Classification, Dialect, DispatchFact } from './dialect.ts';
import { pytorch } from './pytorch.ts';
import { recording } from './recording.ts';

export const DIALECTS: Dialect[] = [recording, pytorch];

export function dispatchFact(args: Map<string, string>, fact: DispatchFact): string | undefined {
  for (const { dispatchKeys } of DIALECTS) {
    const key = dispatchKeys[fact];
    if (key && args.has(key)) return args.get(key);
  }
  return undefined;
}

/** The first dialect that knows a slice decides. */
export function classify(category: string, name: string): Classification {
  for (const dialect of DIALECTS) {
    const found = dialect.classify(category, name);
    if (found) return found;
  }
  return { role: Role.Other };
}
