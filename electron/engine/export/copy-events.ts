import { addon } from '../import/addon.ts';
import { type Block, Flag, REPAIRED } from '../import/chrome/rows.ts';
import { TraceError } from '../model/trace-error.ts';
import type { Allocate } from './recycled-space.ts';

export const SEPARATOR = ',\n';
const SEPARATOR_BYTES = Buffer.from(SEPARATOR);
const COMMA = 0x2c;
const SPACE = 0x20;
const LINE_FEED = 0x0a;

/** The flags of an event that may have to be rewritten. */
const SUSPECT = REPAIRED | Flag.QuotedTime | Flag.NonAscii;

/** Each of these events, with a separator before it. Neighbours with one comma between them are copied in one go. */
export function copyEvents(block: Block, rows: Int32Array, allocate: Allocate): Buffer {
  const { bytes } = block.window;
  const { begin, end, flags } = block.columns;
  const isFaulty = (row: number) =>
    Boolean(block.flags(row) & (REPAIRED | Flag.QuotedTime)) || block.hasInvalidUtf8(row);
  const pieces: Buffer[] = [];
  for (let at = 0; at < rows.length; ) {
    const row = rows[at] ?? 0;
    const runEnd = isFaulty(row) ? at : endOfRun(bytes, rows, begin, end, flags, at + 1);
    pieces.push(
      SEPARATOR_BYTES,
      runEnd === at ? rewrite(block, row) : bytes.subarray(block.begin(row), block.end(rows[runEnd - 1] ?? 0)),
    );
    at = Math.max(runEnd, at + 1);
  }
  const copy = allocate(pieces.reduce((sum, { length }) => sum + length, 0));
  pieces.reduce((at, piece) => at + piece.copy(copy, at), 0);
  return copy;
}

function endOfRun(
  bytes: Uint8Array,
  rows: Int32Array,
  begins: Int32Array,
  ends: Int32Array,
  flags: Int32Array,
  from: number,
): number {
  for (let at = from; at < rows.length; at++) {
    const row = rows[at] ?? 0;
    const begin = begins[row] ?? 0;
    let byte = ends[rows[at - 1] ?? 0] ?? 0;
    if ((flags[row] ?? 0) & SUSPECT || bytes[byte++] !== COMMA) return at;
    while (bytes[byte] === SPACE || bytes[byte] === LINE_FEED) byte++;
    if (byte !== begin) return at;
  }
  return rows.length;
}

function rewrite(block: Block, row: number): Buffer {
  const json = addon.rewriteEvent(block.window, block.begin(row));
  if (json === undefined)
    throw new TraceError(`the event at byte ${block.position + block.begin(row)} cannot be rewritten`);
  return Buffer.from(json);
}
