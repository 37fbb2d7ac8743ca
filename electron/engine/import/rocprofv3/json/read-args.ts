import { TraceError } from '../../../model/trace-error.ts';
import { addon } from '../../addon.ts';
import type { ArgsReader } from '../../args-reader.ts';
import type { Input } from '../../format.ts';
import { parseValue } from '../../json/values.ts';
import { Walk } from '../../json/walk.ts';
import type { ByteSource } from '../../source/byte-source.ts';
import { ReadAhead } from '../../source/read-ahead.ts';
import { argsOf } from '../run.ts';
import { DEFINING_KEYS, Definitions } from './definitions.ts';
import { JsonRecord, SPLIT_KEYS } from './record.ts';

const FIRST_TRY_BYTES = 2 << 10;

export interface JsonNotes {
  /** Where each process starts, and where its definitions and its records do, by key. */
  processes: { start: number; members: Map<string, number> }[];
  /** The positions of the allocations that the run did not free. */
  unfreed: Set<number>;
}

/** Reads the definitions again, and none of the records between them. */
export async function reopenJson(input: Input, notes: JsonNotes): Promise<void> {
  const { bytes } = input.file;
  const processes: Definitions[] = [];
  for (const { start, members } of notes.processes) {
    const known = new Definitions(start);
    processes.push(known);
    for (const [key, position] of members) {
      if (!DEFINING_KEYS.includes(key)) continue;
      for await (const _ of new Walk(bytes, SPLIT_KEYS, position).visit((keys, piece) =>
        known.take([key, ...keys], piece),
      ));
    }
  }
  input.argsReader = () => jsonArgs(bytes, processes, notes.unfreed);
}

export function jsonArgs(bytes: ByteSource, processes: Definitions[], unfreed: Set<number>): ArgsReader {
  const source = new ReadAhead(bytes);
  return async (position) => {
    const known = processes.findLast(({ start }) => start <= position) as Definitions;
    const record = new JsonRecord(await recordAt(source, position), known);
    const counters =
      record.kind === 'kernel' ? known.counters.argsOf(record, (id) => known.counterNames.get(id) ?? id) : [];
    return new Map([...argsOf(known, record, unfreed.has(position)), ...counters, ...record.parameters()]);
  };
}

async function recordAt(source: ReadAhead, position: number): Promise<unknown> {
  for (let size = FIRST_TRY_BYTES; size <= 8 * addon.maxPieceBytes; size *= 4) {
    const read = await source.read(position, size);
    const { length } = read;
    const bytes = Buffer.concat([read], length + addon.padding);
    const json = addon.rewriteEvent({ bytes, length, endsFile: length < size }, 0);
    if (json) return parseValue(json);
    if (length < size) break;
  }
  throw new TraceError('the record is no longer where it was in the file');
}
