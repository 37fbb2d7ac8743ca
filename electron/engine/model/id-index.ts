import { type Int32Column, NONE } from './columns.ts';
import type { LinkId } from './tables.ts';

/** Finds the rows of a table that carry an id. It is a hash table whose chains run through a column. */
export class IdIndex {
  private buckets = new Int32Array(64).fill(NONE);
  private count = 0;

  /** Indexes over one table can share `next`, as long as no row is in two of them. */
  constructor(
    private readonly ids: Int32Column,
    private readonly next: Int32Column,
  ) {}

  add(row: number): void {
    const size = this.buckets.length;
    if (++this.count > size * 2) this.rehash(size * (size < 1 << 12 ? 64 : size < 1 << 18 ? 8 : 4));
    this.link(row);
  }

  first(id: LinkId): number {
    return this.match(this.buckets[this.bucketOf(id)] ?? NONE, id);
  }

  /** The next row with the same id as `row`. */
  after(row: number): number {
    return this.match(this.next.get(row), this.ids.get(row));
  }

  rows(id: LinkId): number[] {
    const rows = [];
    for (let row = this.first(id); row !== NONE; row = this.after(row)) rows.push(row);
    return rows;
  }

  /** Puts `row` in the place of `old`, which has the same id. */
  swap(old: number, row: number): void {
    const bucket = this.bucketOf(this.ids.get(old));
    this.next.set(row, this.next.get(old));
    let previous = this.buckets[bucket] ?? NONE;
    if (previous === old) {
      this.buckets[bucket] = row;
      return;
    }
    while (this.next.get(previous) !== old) previous = this.next.get(previous);
    this.next.set(previous, row);
  }

  private match(from: number, id: LinkId): number {
    let row = from;
    while (row !== NONE && this.ids.get(row) !== id) row = this.next.get(row);
    return row;
  }

  // Profilers count ids upwards. Neighbours stay neighbours here, and so stay in the cache.
  private bucketOf(id: LinkId): number {
    const mixed = Math.imul(id >> 8, 0x9e3779b1);
    return ((mixed ^ (mixed >>> 15)) + (id & 255)) & (this.buckets.length - 1);
  }

  private link(row: number): void {
    const bucket = this.bucketOf(this.ids.get(row));
    this.next.set(row, this.buckets[bucket] ?? NONE);
    this.buckets[bucket] = row;
  }

  private rehash(size: number): void {
    const heads = this.buckets;
    this.buckets = new Int32Array(size).fill(NONE);
    for (const head of heads) {
      for (let row = head; row !== NONE; ) {
        const following = this.next.get(row);
        this.link(row);
        row = following;
      }
    }
  }
}
