import type { Progress } from '../../protocol/engine.ts';
import { addon } from '../import/addon.ts';
import { type Block, Flag, NoteKind, REPAIRED, splitMember } from '../import/chrome/rows.ts';
import { scanBlocks } from '../import/chrome/scan-blocks.ts';
import type { ByteSource } from '../import/source/byte-source.ts';
import { TraceError } from '../model/trace-error.ts';
import type { RowFilter } from './subset.ts';

const SEPARATOR = ',\n';
const SEPARATOR_BYTES = Buffer.from(SEPARATOR);
const COMMA = 0x2c;
const SPACE = 0x20;
const LINE_FEED = 0x0a;

/** The flags of an event that may have to be rewritten. */
const SUSPECT = REPAIRED | Flag.QuotedTime | Flag.NonAscii;

/**
 * Streams a Chrome JSON source as strict JSON in object form. Events are scanned again and copied byte for
 * byte, so digits, ids and members that the engine has no use for all survive. Only repaired ones are rewritten.
 */
export async function* chromeJson(
  source: ByteSource,
  filter: RowFilter = (block) => block.columns.inFileOrder,
  onProgress?: (progress: Progress) => void,
): AsyncGenerator<Buffer | string> {
  const reader = source.readerAt(0);
  const keys = new Set(['traceEvents']);
  const members: { position: number; json: string }[] = [];
  let events = 0;
  // Members keep their side of the events, since streaming readers want the base time first if they can get it.
  const opening = (before: number) => {
    const leading = members.splice(0, members.findLastIndex(({ position }) => position < before) + 1);
    return `{\n${leading.map(({ json }) => json + SEPARATOR).join('')}"traceEvents":[`;
  };

  for await (const block of scanBlocks(reader)) {
    for (const note of block.notes) {
      if (note.kind !== NoteKind.Member) continue;
      const { key } = splitMember(note);
      if (!keys.has(key)) members.push({ position: block.position + note.begin, json: note.json });
      keys.add(key);
    }
    const rows = filter(block);
    if (rows.length && !events) yield opening(block.position + block.begin(rows[0] ?? 0));
    yield copyEvents(block, rows).subarray(events ? 0 : ','.length);
    events += rows.length;
    onProgress?.({ stage: 'exporting', fraction: reader.fraction(), events });
  }
  if (!events) yield opening(Number.POSITIVE_INFINITY);
  yield `\n]${members.map(({ json }) => SEPARATOR + json).join('')}\n}\n`;
}

/** Each of these events, with a separator before it. Neighbours with one comma between them are copied in one go. */
function copyEvents(block: Block, rows: Int32Array): Buffer {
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
  return Buffer.concat(pieces);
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
