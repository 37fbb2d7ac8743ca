import { itemAt } from '../../model/columns.ts';
import { TraceError } from '../../model/trace-error.ts';
import { addon } from '../addon.ts';
import type { ReadAhead } from '../source/read-ahead.ts';

const FIRST_TRY_BYTES = 2 << 10;

/** Decodes the args of the event that starts at `record`. */
export async function readArgs(source: ReadAhead, record: number): Promise<[key: string, value: string][]> {
  for (let size = FIRST_TRY_BYTES; size <= 4 * addon.maxRecordBytes; size *= 4) {
    const read = await source.read(record, size);
    const { length } = read;
    const json = addon.listArgs(
      { bytes: Buffer.concat([read], length + addon.padding), length, endsFile: length < size },
      0,
    );
    if (json !== undefined) {
      const pairs: string[] = JSON.parse(json);
      return Array.from({ length: pairs.length / 2 }, (_, index) => [
        itemAt(pairs, index * 2),
        itemAt(pairs, index * 2 + 1),
      ]);
    }
    if (length < size) break;
  }
  throw new TraceError('the event is no longer where it was in the file');
}
