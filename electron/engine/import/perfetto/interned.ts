import type { Wire } from '../wire.ts';

/** The strings that a sequence has given numbers, from the packet at `position` until it clears its state. */
export class Interned {
  readonly categories = new Map<number, string>();
  readonly names = new Map<number, string>();
  readonly argNames = new Map<number, string>();
  readonly argTexts = new Map<number, string>();
  readonly sourceLocations = new Map<number, string>();
  readonly logMessages = new Map<number, string>();
  readonly functionNames = new Map<number, string>();
  readonly pathParts = new Map<number, string>();
  /** The ids of each mapping's parts of a path, and of each call stack's frames from the outermost. */
  readonly mappings = new Map<number, number[]>();
  readonly callstacks = new Map<number, number[]>();
  /** The ids of each frame's function name and mapping. */
  readonly frames = new Map<number, number[]>();

  constructor(readonly position: number) {}

  /** Reads an InternedData. */
  add(wire: Wire, at: number): void {
    for (let end = wire.enter(at), field = wire.next(end); field; field = wire.next(end)) {
      const table = this.tableOf(field);
      if (table) table.set(...readEntry(wire, wire.enterWithin(end), table === this.sourceLocations));
      else if (field === 19) this.mappings.set(...readIds(wire, wire.enterWithin(end), 7));
      else if (field === 7) this.callstacks.set(...readIds(wire, wire.enterWithin(end), 2));
      else if (field === 6) this.frames.set(...readIds(wire, wire.enterWithin(end)));
    }
  }

  private tableOf(field: number): Map<number, string> | undefined {
    switch (field) {
      case 1:
        return this.categories;
      case 2:
        return this.names;
      case 3:
        return this.argNames;
      case 4:
        return this.sourceLocations;
      case 5:
        return this.functionNames;
      case 17:
        return this.pathParts;
      case 20:
        return this.logMessages;
      case 29:
        return this.argTexts;
      default:
        return undefined;
    }
  }
}

/** A source location is an entry too: its text is the file, and it has a line. */
export function readEntry(wire: Wire, end: number, isLocation: boolean): [iid: number, text: string] {
  let [iid, text, line] = [0, '', 0];
  for (let field = wire.next(end); field; field = wire.next(end)) {
    if (field === 1) iid = wire.readVarint();
    else if (field === 2) text = wire.readString();
    else if (field === 4 && isLocation) line = wire.readVarint();
  }
  return [iid, line ? `${text}:${line}` : text];
}

/** The values of one repeated field or, without one, of the fields 2 and 3. */
function readIds(wire: Wire, end: number, repeated?: number): [iid: number, ids: number[]] {
  let iid = 0;
  const ids: number[] = [];
  for (let field = wire.next(end); field; field = wire.next(end)) {
    if (field === 1) iid = wire.readVarint();
    else if (field === repeated) wire.readRepeated(ids, end, wire.readVarint);
    else if (!repeated && field <= 3) ids[field - 2] = wire.readVarint();
  }
  return [iid, ids];
}

export function frameIn(
  { frames, functionNames, mappings, pathParts }: InternedStrings,
  frame: number,
): [name: string, binary: string] {
  const [name = 0, mapping = 0] = frames.get(frame) ?? [];
  const parts = (mappings.get(mapping) ?? []).map((part) => pathParts.get(part) ?? '');
  return [functionNames.get(name) || `(${parts.at(-1) ?? 'unknown'})`, parts.map((part) => `/${part}`).join('')];
}

/** The tables alone, as they come back from the store. */
export type InternedStrings = Omit<Interned, 'add'>;
