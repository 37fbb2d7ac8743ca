import type { ByteSource } from '../source/byte-source.ts';
import { ReadAhead } from '../source/read-ahead.ts';
import { RECORD_HEAD_BYTES, Records } from './format.ts';

/** Records that were open when they were read. The program closes them in place, so they are read again. */
export class OpenRecords<Owner> {
  readonly byPosition = new Map<number, Owner>();

  /** Calls `update` with each as it is now, and forgets those that have been closed. */
  async reread(source: ByteSource, update: (record: Records, owner: Owner) => void): Promise<void> {
    const bytes = new ReadAhead(source);
    for (const [position, owner] of [...this.byPosition].sort(([a], [b]) => a - b)) {
      const record = new Records(await bytes.read(position, RECORD_HEAD_BYTES), position);
      // A clear leaves zeros.
      if (!record.hasHead || !record.kind) continue;
      if (!record.isOpen) this.byPosition.delete(position);
      update(record, owner);
    }
  }
}
