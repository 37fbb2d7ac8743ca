import type { ArgValue } from '../args-reader.ts';
import type { Wire } from '../wire.ts';
import type { InternedStrings } from './interned.ts';

export type Args = Map<string, ArgValue>;

const MAX_DEPTH = 64;

/** The members of a dictionary, or a plain value. */
type Value = ArgValue | Value[] | Map<string, Value>;

/** Adds a DebugAnnotation. The members of a dictionary become args of their own, named `outer.inner`. */
export function addAnnotation(args: Args, wire: Wire, end: number, interned: InternedStrings): void {
  flatten(args, ...readAnnotation(wire, end, interned, 0));
}

/** Adds it only if it has one of these names, and otherwise reads no more of it than the name. */
export function addIfNamed(args: Args, wire: Wire, end: number, interned: InternedStrings, names: Set<string>): void {
  const start = wire.pos;
  let name: string | undefined;
  for (let field = wire.next(end); field; field = wire.next(end)) {
    if (field !== 1 && field !== 10) continue;
    name = field === 1 ? interned.argNames.get(wire.readVarint()) : wire.readString();
    break;
  }
  if (name !== undefined && names.has(name)) {
    wire.pos = start;
    addAnnotation(args, wire, end, interned);
  }
  wire.pos = end;
}

function readAnnotation(wire: Wire, end: number, interned: InternedStrings, depth: number): [string, Value] {
  if (depth > MAX_DEPTH) throw new SyntaxError('annotations nest too deeply');
  let name = '';
  let value: Value = '';
  let members: Map<string, Value> | undefined;
  let items: Value[] | undefined;
  for (let field = wire.next(end); field; field = wire.next(end)) {
    if (field === 1) name = lookUp(interned.argNames, wire.readVarint());
    else if (field === 10) name = wire.readString();
    else if (field === 2) value = String(wire.readBoolean());
    else if (field === 3) value = wire.readUint64();
    else if (field === 4) value = wire.readInt64();
    else if (field === 5) value = wire.readDouble();
    else if (field === 6 || field === 9) value = wire.readString();
    else if (field === 7) value = `0x${wire.readUint64().toString(16)}`;
    else if (field === 8) value = readNestedValue(wire, wire.enterWithin(end), depth + 1);
    else if (field === 14) value = `(a message of ${wire.readBytes().length} bytes)`;
    else if (field === 17) value = lookUp(interned.argTexts, wire.readVarint());
    else if (field === 11) {
      members ??= new Map();
      members.set(...readAnnotation(wire, wire.enterWithin(end), interned, depth + 1));
    } else if (field === 12) {
      items ??= [];
      items.push(readAnnotation(wire, wire.enterWithin(end), interned, depth + 1)[1]);
    }
  }
  return [name, members ?? items ?? value];
}

/** How older writers nest. */
function readNestedValue(wire: Wire, end: number, depth: number): Value {
  if (depth > MAX_DEPTH) throw new SyntaxError('annotations nest too deeply');
  const keys: string[] = [];
  const items: Value[] = [];
  let value: Value = items;
  for (let field = wire.next(end); field; field = wire.next(end)) {
    if (field === 2) keys.push(wire.readString());
    else if (field === 3 || field === 4) items.push(readNestedValue(wire, wire.enterWithin(end), depth + 1));
    else if (field === 5) value = wire.readInt64();
    else if (field === 6) value = wire.readDouble();
    else if (field === 7) value = String(wire.readBoolean());
    else if (field === 8) value = wire.readString();
  }
  return keys.length ? new Map(keys.map((key, index) => [key, items[index] ?? ''])) : value;
}

/** The number stands in for a string whose definition was lost. */
export const lookUp = (table: Map<number, string>, iid: number): string => table.get(iid) ?? `#${iid}`;

const isPlain = (value: Value): value is ArgValue =>
  Array.isArray(value) ? value.every(isPlain) : !(value instanceof Map);

function flatten(args: Args, name: string, value: Value): void {
  if (isPlain(value)) args.set(name, value);
  else if (value instanceof Map) for (const [key, member] of value) flatten(args, `${name}.${key}`, member);
  else for (const [index, item] of value.entries()) flatten(args, `${name}[${index}]`, item);
}
