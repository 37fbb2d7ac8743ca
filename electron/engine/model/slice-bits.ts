import type { SliceId } from '../../protocol/units.ts';
import { Int32Column } from './columns.ts';

/** A bit for each slice. Only the stretches with a bit that is set take memory. */
export class SliceBits {
  private readonly words = new Int32Column();

  has(slice: SliceId): boolean {
    return (this.words.get(slice >> 5) & (1 << (slice & 31))) !== 0;
  }

  /** Returns whether the slice is new. */
  add(slice: SliceId): boolean {
    const isNew = !this.has(slice);
    if (isNew) this.words.set(slice >> 5, this.words.get(slice >> 5) | (1 << (slice & 31)));
    return isNew;
  }
}
