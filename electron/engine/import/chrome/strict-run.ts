import type { ByteRange } from '../../model/source.ts';
import { type Block, Flag, NoteKind, REPAIRED } from './rows.ts';

/** Finds out whether all of a file's events are one stretch of strict JSON, which an export can copy as it is. */
export class StrictRun {
  private range: ByteRange | undefined;
  private isStrict = true;
  /** Since the last event. */
  private commas = 0;
  /** Where the first thing after the first event is that is no event. */
  private interruptedAt = Number.POSITIVE_INFINITY;

  get found(): ByteRange | undefined {
    return this.isStrict && this.range && this.interruptedAt >= this.range.to ? this.range : undefined;
  }

  add(block: Block): void {
    if (!this.isStrict) return;
    const { scan, position, columns } = block;
    const rows = columns.inFileOrder;
    this.isStrict =
      !scan.hasOddGap &&
      // An export scans what precedes the events by itself, and a log line alone is no JSON.
      !block.notes.some(({ kind }) => kind === NoteKind.Damaged) &&
      !(scan.anyFlags & (REPAIRED | Flag.QuotedTime)) &&
      !(scan.anyFlags & Flag.NonAscii && rows.some((row) => block.hasInvalidUtf8(row)));
    if (rows.length) {
      this.isStrict &&= !this.range || this.commas + scan.commasBefore === 1;
      const from = this.range?.from ?? position + block.begin(rows[0] ?? 0);
      this.range = { from, to: position + block.end(rows.at(-1) ?? 0) };
      this.commas = 0;
    }
    this.commas += scan.commasAfter;
    for (const { begin } of block.notes)
      if (this.range && position + begin > this.range.from)
        this.interruptedAt = Math.min(this.interruptedAt, position + begin);
  }
}
