// A segment on disk: its pages, its manifest in V8's format, and a trailer with the manifest's length and checksum.
// Nothing is synced. A file gets its name only when it is whole, and what a crash tears fails its checksum.
import { rmSync, statSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { crc32 } from 'node:zlib';
import { HeldFile } from '../model/held-file.ts';
import { DamagedStore } from '../model/trace-error.ts';
import type { Segment } from './manifest.ts';
import { readAt, type ShelfFile, type ShelfReader } from './shelf.ts';

const TRAILER_BYTES = 8;

/** `key` says what the segment was built from. False if there is no room. */
export function finishSegment(file: ShelfFile, key: string, manifest: unknown): boolean {
  const bytes = serialize([key, manifest]);
  const trailer = new Uint8Array(Uint32Array.of(bytes.length, crc32(bytes)).buffer);
  return file.write(bytes) !== undefined && file.write(trailer) !== undefined;
}

/** Nothing if there is none. A file that is no whole segment of this key is removed. */
export function openSegment<Content>(path: string, key: string): Segment<Content> | undefined {
  let shelf: SegmentFile | undefined;
  try {
    shelf = new SegmentFile(new HeldFile(path));
    return { manifest: shelf.readManifest(key) as Content, shelf };
  } catch {
    shelf?.damaged();
    shelf?.close();
    return undefined;
  }
}

class SegmentFile implements ShelfReader {
  constructor(private readonly file: HeldFile) {}

  readManifest(key: string): unknown {
    const end = this.file.stats.size - TRAILER_BYTES;
    const [length = 0, checksum] = new Uint32Array(this.read(end, new Uint8Array(TRAILER_BYTES)).buffer);
    const bytes = length <= end ? this.read(end - length, new Uint8Array(length)) : undefined;
    const [ownKey, manifest] = bytes && crc32(bytes) === checksum ? deserialize(bytes) : [];
    if (ownKey !== key) throw this.damaged();
    return manifest;
  }

  read(place: number, spare: Uint8Array): Uint8Array {
    return this.file.use((descriptor) => readAt(descriptor, place, spare));
  }

  /** Another process may have put a sound segment in its place already. */
  damaged(): Error {
    const { path, stats } = this.file;
    try {
      if (statSync(path).ino === stats.ino) rmSync(path);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT')
        return new DamagedStore(`its stored copy ${path} is damaged, and cannot be removed`);
    }
    return new DamagedStore(`its stored copy ${path} was damaged, and has been removed; open the trace again`);
  }

  close(): void {
    this.file.close();
  }
}
