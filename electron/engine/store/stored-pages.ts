import { crc32 } from 'node:zlib';
import type { Backing, Numbers } from '../model/columns.ts';
import type { DraftShelf } from './draft-shelf.ts';
import type { Place, ShelfReader } from './shelf.ts';

/** A last page is stored without its unused rows. A page in memory needs no checksum. */
export type PageEntry = [place: Place, bytes: number, checksum: number];

/** A column's pages. A hole is a page of zeros. */
export type PageTable = (PageEntry | undefined)[];

export const bytesOf = (page: Numbers): Uint8Array => new Uint8Array(page.buffer, page.byteOffset, page.byteLength);

/** Gives the shelf's own bytes, or the start of `spare`. */
export function readPage(shelf: ShelfReader, [place, length, checksum]: PageEntry, spare: Uint8Array): Uint8Array {
  const bytes = shelf.read(place, spare.subarray(0, length));
  if (place >= 0 && (bytes.length !== length || crc32(bytes) !== checksum)) throw shelf.damaged();
  return bytes;
}

/** `earlier` is where as many bytes or more were, which these replace. Nothing if there is no room. */
export function writePage(shelf: DraftShelf, bytes: Uint8Array, earlier?: PageEntry): PageEntry | undefined {
  const place = shelf.write(bytes, earlier?.[0]);
  return place === undefined ? undefined : [place, bytes.length, crc32(bytes)];
}

/** Lets the pages of a draft's column leave memory, and come back to be changed. */
export class DraftPages implements Backing {
  readonly table: PageTable = [];

  constructor(private readonly shelf: DraftShelf) {}

  has(index: number): boolean {
    return this.table[index] !== undefined;
  }

  read(index: number, page: Numbers): void {
    const entry = this.table[index];
    if (entry) readPage(this.shelf, entry, bytesOf(page));
  }

  write(index: number, page: Numbers): boolean {
    const entry = writePage(this.shelf, bytesOf(page), this.table[index]);
    if (entry) this.table[index] = entry;
    return entry !== undefined;
  }
}

/** The entry of bytes that are put on a shelf: in its file, or in memory if they are to stay there or find no room. */
export const putPage = (shelf: DraftShelf, bytes: Uint8Array, staysInMemory: boolean, earlier?: PageEntry): PageEntry =>
  (staysInMemory ? undefined : writePage(shelf, bytes, earlier)) ?? [shelf.hold(bytes), bytes.length, 0];

/** Texts in which no character is 0, as one page. */
export const joinTexts = (texts: string[]): Uint8Array => Buffer.from(texts.join('\0'));

export const readTexts = (shelf: ShelfReader, entry: PageEntry): string[] =>
  Buffer.from(readPage(shelf, entry, new Uint8Array(entry[1])))
    .toString()
    .split('\0');
