import { type Backing, type Numbers, PAGE_ROWS } from '../model/columns.ts';
import type { ShelfReader } from './shelf.ts';
import { bytesOf, type PageEntry, type PageTable, readPage } from './stored-pages.ts';

/** Turns a segment's values into the trace's, in place. */
export type Relocate = (values: Numbers) => void;

/** One segment's rows of a column. */
export interface Part {
  from: number;
  to: number;
  pages: PageTable;
  shelf: ShelfReader;
  relocate?: Relocate;
}

/** A trace's column, made of the same column of each segment. A page is put together when it is read. */
export class SplicedPages implements Backing {
  /** Unless a segment starts on a page of the trace, each stored page is needed for two of those. */
  private last: { entry: PageEntry; bytes: Uint8Array } | undefined;
  private spare: Uint8Array | undefined;

  /** They are in order, with no gap. */
  constructor(private readonly parts: Part[]) {}

  /** Gives the segment that starts at a row other pages. */
  replace(from: number, pages: PageTable, shelf: ShelfReader): void {
    Object.assign(this.parts.find((part) => part.from === from) ?? {}, { pages, shelf });
  }

  has(index: number): boolean {
    return this.partsOf(index).some(({ pages, relocate }) => relocate || pages.length);
  }

  read(index: number, page: Numbers): void {
    const first = index * PAGE_ROWS;
    for (const part of this.partsOf(index)) {
      const [from, to] = [Math.max(first, part.from), Math.min(first + PAGE_ROWS, part.to)];
      for (let row = from, next = 0; row < to; row = next) {
        const at = (row - part.from) % PAGE_ROWS;
        next = Math.min(to, row - at + PAGE_ROWS);
        const entry = part.pages[(row - part.from - at) / PAGE_ROWS];
        if (entry) this.copy(part.shelf, entry, at * page.BYTES_PER_ELEMENT, page.subarray(row - first, next - first));
      }
      part.relocate?.(page.subarray(from - first, to - first));
    }
  }

  private copy(shelf: ShelfReader, entry: PageEntry, fromByte: number, values: Numbers): void {
    const target = bytesOf(values);
    const [place, length] = entry;
    if (place >= 0 && !fromByte && target.length === length) return void readPage(shelf, entry, target);
    if (this.last?.entry !== entry) {
      this.last = undefined;
      this.spare ??= new Uint8Array(PAGE_ROWS * values.BYTES_PER_ELEMENT);
      this.last = { entry, bytes: readPage(shelf, entry, this.spare) };
    }
    target.set(this.last.bytes.subarray(fromByte, fromByte + target.length));
  }

  private partsOf(index: number): Part[] {
    const { parts } = this;
    let [low, high] = [0, parts.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((parts[middle]?.to ?? 0) <= index * PAGE_ROWS) low = middle + 1;
      else high = middle;
    }
    while ((parts[high]?.from ?? Number.POSITIVE_INFINITY) < (index + 1) * PAGE_ROWS) high++;
    return parts.slice(low, high);
  }
}
