import { itemAt } from '../../model/columns.ts';
import { TraceError } from '../../model/trace-error.ts';
import type { ByteWindow } from '../addon.ts';
import { addon } from '../addon.ts';
import type { ArgsReader, NumbersReader } from '../args-reader.ts';
import type { ByteSource } from '../source/byte-source.ts';
import { ReadAhead } from '../source/read-ahead.ts';

const FIRST_TRY_BYTES = 2 << 10;

/** The events that start within this much of each other are decoded in one call. */
const BATCH_BYTES = 128 << 10;
const NUMBERS_BATCH_BYTES = 2 << 20;

/** A key, its value, the next key, and so on. */
type Listed = string[];

/** The args of an end event replace those of its begin event, as Chrome's format says. */
export function chromeArgs(text: ByteSource, upcoming: Float64Array = new Float64Array()): ArgsReader {
  const [beginText, endText] = [new ReadAhead(text), new ReadAhead(text)];
  let batch: Listed[] = [];
  let [batchFrom, next] = [0, 0];
  return async (position, endPosition) => {
    const at = upcoming[next] === position ? next++ : undefined;
    if (at !== undefined && at >= batchFrom + batch.length) {
      let end = at + 1;
      while ((upcoming[end] ?? Number.POSITIVE_INFINITY) < position + BATCH_BYTES) end++;
      [batch, batchFrom] = [await readArgs(beginText, upcoming.subarray(at, end)), at];
    }
    const own =
      at === undefined ? await readArgs(beginText, Float64Array.of(position)) : [itemAt(batch, at - batchFrom)];
    return toMap(
      endPosition === undefined ? own : [...own, ...(await readArgs(endText, Float64Array.of(endPosition)))],
    );
  };
}

/** The args of one event of whole, strict JSON. */
export const argsOfEvent = (json: string): Map<string, string> =>
  toMap(JSON.parse(addon.listArgs(windowOf(Buffer.from(json), true), Int32Array.of(0))));

export function chromeNumbers(text: ByteSource): NumbersReader {
  // Fresh memory for each batch would cost as much as a quarter of the decoding.
  const [source, scratch] = [new ReadAhead(text), Buffer.allocUnsafe(2 * NUMBERS_BATCH_BYTES)];
  return async (positions, keys, numbers) => {
    for (let at = 0, end = 0; at < positions.length; ) {
      const untilByte = itemAt(positions, at) + NUMBERS_BATCH_BYTES;
      while (end < positions.length && itemAt(positions, end) < untilByte) end++;
      const rows = numbers.subarray(at * keys.length);
      const decode = (window: ByteWindow, begins: Int32Array) => addon.readNumbers(window, begins, keys, rows);
      at += await decodeAt(source, positions.subarray(at, end), decode, scratch);
    }
  };
}

async function readArgs(source: ReadAhead, positions: Float64Array): Promise<Listed[]> {
  let lists: Listed[] = [];
  await decodeAt(source, positions, (window, begins) => {
    lists = JSON.parse(addon.listArgs(window, begins));
    return lists.length;
  });
  return lists;
}

/** Decodes the events that start at these positions, or as many of the first as one read holds, and gives how many. */
async function decodeAt(
  source: ReadAhead,
  positions: Float64Array,
  decode: (window: ByteWindow, begins: Int32Array) => number,
  scratch?: Buffer,
): Promise<number> {
  const first = itemAt(positions, 0);
  const begins = new Int32Array(positions.map((position) => position - first));
  for (let size = FIRST_TRY_BYTES + (begins.at(-1) ?? 0); size <= 4 * addon.maxRecordBytes; size *= 4) {
    const bytes = await source.read(first, size);
    const count = decode(windowOf(bytes, bytes.length < size, scratch), begins);
    if (count) return count;
    if (bytes.length < size) break;
  }
  throw new TraceError('the event is no longer where it was in the file');
}

function windowOf(bytes: Buffer, endsFile: boolean, scratch?: Buffer): ByteWindow {
  const size = bytes.length + addon.padding;
  const padded = scratch && scratch.length >= size ? scratch.subarray(0, size) : Buffer.allocUnsafe(size);
  return { bytes: padded.fill(0, bytes.copy(padded)), length: bytes.length, endsFile };
}

function toMap(lists: Listed[]): Map<string, string> {
  const args = new Map<string, string>();
  for (const list of lists) for (let at = 0; at < list.length; at += 2) args.set(list[at] ?? '', list[at + 1] ?? '');
  return args;
}
