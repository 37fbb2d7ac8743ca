// Goes through the fields of a message that is too large to hold.
import type { ReadAhead } from '../source/read-ahead.ts';
import { BYTES, isBadWire, Wire } from '../wire.ts';

const WINDOW_BYTES = 256 << 10;
const MAX_FIELD_BYTES = 512 << 20;

/** A tag and a number. */
const HEADER_BYTES = 20;

export interface Range {
  from: number;
  to: number;
}

export interface FieldVisitor {
  /** The number of a field that is only given by its range, and the list that takes those. */
  large?: [field: number, ranges: Range[]];
  /** The wire is at the value of a number, or inside a message or a text that ends at `end`. */
  visit(field: number, wire: Wire, end: number, byte: number): void;
  report(kind: 'cut-off' | 'damaged-record', byte: number): void;
}

/** Yields how far it has come. A damaged value is passed over, and a damaged tag or length ends the message. */
export async function* visitFields(
  file: ReadAhead,
  { from, to }: Range,
  visitor: FieldVisitor,
): AsyncGenerator<number> {
  for (let at = from, wanted = WINDOW_BYTES; at < to; ) {
    const length = Math.min(wanted, to - at);
    const wire = new Wire(await file.read(at, length));
    const isLast = wire.length < length || at + length === to;
    let next = 0;
    wanted = WINDOW_BYTES;
    while (next < wire.length - (isLast ? 0 : HEADER_BYTES)) {
      const [field, end] = enterField(wire, next);
      const isLarge = field === visitor.large?.[0];
      const fits = field > 0 && at + end <= to && (isLarge || end - next <= MAX_FIELD_BYTES);
      if (!fits || (isLast && !isLarge && end > wire.length))
        return visitor.report(
          wire.length < length && (fits || next + HEADER_BYTES > wire.length) ? 'cut-off' : 'damaged-record',
          at + next,
        );
      if (isLarge) visitor.large?.[1].push({ from: at + wire.pos, to: at + end });
      else if (end > wire.length) {
        wanted = end - next + WINDOW_BYTES;
        break;
      } else visitOne(visitor, field, wire, end, at + next);
      next = end;
    }
    if (wire.length < length) return Number.isFinite(to) ? visitor.report('cut-off', at + wire.length) : undefined;
    at += next;
    yield at;
  }
}

/** The field's number, or 0 if it is damaged, and its end. */
function enterField(wire: Wire, at: number): [field: number, end: number] {
  try {
    wire.pos = at;
    const tag = wire.readVarint();
    if ((tag & 7) === BYTES) return [tag >>> 3, wire.enter(wire.pos)];
    const valueAt = wire.pos;
    wire.skip(tag);
    const end = wire.pos;
    wire.pos = valueAt;
    return [tag >>> 3, end];
  } catch {
    return [0, at];
  }
}

function visitOne(visitor: FieldVisitor, field: number, wire: Wire, end: number, byte: number): void {
  try {
    visitor.visit(field, wire, end, byte);
  } catch (error) {
    if (!isBadWire(error)) throw error;
    visitor.report('damaged-record', byte);
  }
}

export const textUntil = ({ buf, pos }: Wire, end: number): string => Buffer.from(buf.subarray(pos, end)).toString();
