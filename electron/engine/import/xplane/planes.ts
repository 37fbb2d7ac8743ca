// The messages of XLA's xplane.proto. A plane's names follow its lines, so lines are read in a second pass.

import { opTypeOf } from '../../dialects/xla.ts';
import type { ArgValue } from '../args-reader.ts';
import type { ByteSource } from '../source/byte-source.ts';
import { ReadAhead } from '../source/read-ahead.ts';
import type { Wire } from '../wire.ts';
import { type FieldVisitor, type Range, textUntil, visitFields } from './fields.ts';

/** A `reference` is the id of a stat's name that serves as the value. */
export interface Stat {
  id: number;
  value?: ArgValue;
  reference?: number;
}

export interface EventKind {
  name: string;
  stats: Stat[];
}

export class Plane {
  name = '';
  readonly lines: Range[] = [];
  readonly kinds = new Map<number, EventKind>();
  readonly statNames = new Map<number, string>();
  readonly stats: Stat[] = [];

  constructor(readonly range: Range) {}

  valueOf({ value, reference }: Stat): ArgValue | undefined {
    return reference === undefined ? value : this.statNames.get(reference);
  }

  named(stats: Stat[]): Map<string, ArgValue> {
    const named = new Map<string, ArgValue>();
    for (const stat of stats) {
      const value = this.valueOf(stat);
      if (value !== undefined) named.set(this.statNames.get(stat.id) ?? `stat ${stat.id}`, value);
    }
    return named;
  }

  readonly visit = (field: number, wire: Wire, end: number): void => {
    if (field === 2) this.name = textUntil(wire, end);
    else if (field === 6) this.stats.push(readStat(wire, end));
    else if (field === 4 || field === 5) {
      let [id, kind]: [number, EventKind] = [0, { name: '', stats: [] }];
      for (let part = wire.next(end); part; part = wire.next(end)) {
        if (part === 1) id = wire.readVarint(true);
        else if (part === 2) kind = readKind(wire, wire.enterWithin(end));
      }
      if (field === 4) this.kinds.set(id, kind);
      else this.statNames.set(id, kind.name);
    }
  };
}

/** The metadata of an event or of a stat. An op's full name is its whole HLO text, so the name for display goes first. */
function readKind(wire: Wire, end: number): EventKind {
  let [name, shown] = ['', ''];
  const stats = [];
  for (let field = wire.next(end); field; field = wire.next(end)) {
    if (field === 2) name = wire.readString();
    else if (field === 4) shown = wire.readString();
    else if (field === 5) stats.push(readStat(wire, wire.enterWithin(end)));
  }
  return { name: opTypeOf(name) ? name : shown || name, stats };
}

export function readStat(wire: Wire, end: number): Stat {
  const stat: Stat = { id: 0, value: undefined, reference: undefined };
  for (let field = wire.next(end); field; field = wire.next(end)) {
    if (field === 1) stat.id = wire.readVarint(true);
    else if (field === 2) stat.value = wire.readDouble();
    else if (field === 3) stat.value = wire.readUint64();
    else if (field === 4) stat.value = wire.readInt64();
    else if (field === 5) stat.value = wire.readString();
    else if (field === 7) stat.reference = wire.readVarint();
  }
  return stat;
}

export interface XEvent {
  kind: number;
  /** NaN for an event that only counts occurrences. */
  offsetPs: number;
  durationPs: number;
  stats: Stat[];
}

/** With only the stats that have these ids, if they are given. */
export function readEvent(wire: Wire, end: number, wanted?: Map<number, unknown>): XEvent {
  const event: XEvent = { kind: 0, offsetPs: 0, durationPs: 0, stats: [] };
  for (let field = wire.next(end); field; field = wire.next(end)) {
    if (field === 1) event.kind = wire.readVarint(true);
    else if (field === 2) event.offsetPs = wire.readVarint(true);
    else if (field === 3) event.durationPs = wire.readVarint(true);
    else if (field === 5) event.offsetPs = Number.NaN;
    else if (field === 4) {
      const statEnd = wire.enterWithin(end);
      const from = wire.pos;
      // A stat's id is its first field.
      const isSkipped = wanted && wire.readVarint() === 8 && !wanted.has(wire.readVarint());
      wire.pos = isSkipped ? statEnd : from;
      if (!isSkipped) event.stats.push(readStat(wire, statEnd));
    }
  }
  return event;
}

export async function readPlanes(bytes: ByteSource, report: FieldVisitor['report']) {
  const [file, ranges, errors] = [new ReadAhead(bytes), [] as Range[], [] as string[]];
  const visit = (field: number, wire: Wire, end: number) =>
    (field === 2 || field === 3) && errors.push(textUntil(wire, end));
  for await (const _ of visitFields(
    file,
    { from: 0, to: Number.POSITIVE_INFINITY },
    { large: [1, ranges], visit, report },
  ));
  const planes = ranges.map((range) => new Plane(range));
  for (const { range, lines, visit: own } of planes)
    for await (const _ of visitFields(file, range, { large: [3, lines], visit: own, report }));
  return { planes, errors };
}
