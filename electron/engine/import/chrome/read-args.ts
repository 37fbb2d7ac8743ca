import type { SliceDetails } from '../../../protocol/engine.ts';
import { itemAt } from '../../model/columns.ts';
import { TraceError } from '../../model/trace-error.ts';
import { addon } from '../addon.ts';
import type { ByteSource } from '../source/byte-source.ts';

const FIRST_TRY_BYTES = 16 << 10;

/** Decodes the args of the event that starts at `record`. */
export async function readArgs(source: ByteSource, record: number): Promise<SliceDetails['args']> {
  for (let size = FIRST_TRY_BYTES; size <= 4 * addon.maxRecordBytes; size *= 4) {
    const bytes = Buffer.allocUnsafe(size + addon.padding);
    const length = await source.readerAt(record).read(bytes.subarray(0, size));
    await source.assertUnchanged();
    const json = addon.listArgs({ bytes, length, endsFile: length < size }, 0);
    if (json !== undefined) {
      const pairs: string[] = JSON.parse(json);
      return Array.from({ length: pairs.length / 2 }, (_, index) => ({
        key: itemAt(pairs, index * 2),
        value: itemAt(pairs, index * 2 + 1),
      }));
    }
    if (length < size) break;
  }
  throw new TraceError('the event is no longer where it was in the file');
}
