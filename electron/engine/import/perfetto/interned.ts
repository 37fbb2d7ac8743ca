import type { Wire } from './wire.ts';

/** The strings that a sequence has given numbers, from the packet at `position` until it clears its state. */
export class Interned {
  readonly categories = new Map<number, string>();
  readonly names = new Map<number, string>();
  readonly argNames = new Map<number, string>();
  readonly argTexts = new Map<number, string>();
  readonly sourceLocations = new Map<number, string>();
  readonly logMessages = new Map<number, string>();

  constructor(readonly position: number) {}

  /** Reads an InternedData. */
  add(wire: Wire, at: number): void {
    for (let end = wire.enter(at), field = wire.next(end); field; field = wire.next(end)) {
      const table = this.tableOf(field);
      if (table) table.set(...readEntry(wire, wire.enterWithin(end), table === this.sourceLocations));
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

/** The tables alone, as they come back from the store. */
export type InternedStrings = Omit<Interned, 'add'>;
