import { posix } from 'node:path';
import type { ByteReader, ByteSource } from '../source/byte-source.ts';
import { fill, inTurn } from '../source/byte-source.ts';

/** A file in an archive. Its bytes are read in place, so nothing is ever written under its name. */
export interface Member {
  name: string;
  /** What it takes once unpacked. */
  size: number;
  open(): ByteSource;
}

/** A symbolic or hard link. */
export interface Link {
  name: string;
  /** From the top of the archive. */
  target: string;
}

export const symbolicLink = (name: string, target: string): Link => ({
  name,
  target: posix.isAbsolute(target) ? target : posix.join(posix.dirname(name), target),
});

/** Some bytes of a source, with other bytes before and after them. The source stays open when this is closed. */
export function partOf(
  whole: ByteSource,
  from: number,
  length: number,
  before = Buffer.alloc(0),
  after = before.subarray(0, 0),
): ByteSource {
  const size = before.length + length + after.length;
  const readerAt = (start: number): ByteReader => {
    const inner = whole.readerAt(from + Math.min(length, Math.max(0, start - before.length)));
    let [next, isShort] = [start, false];
    const readSome = async (target: Uint8Array) => {
      const left = before.length + length - next;
      if (next < before.length) return before.copy(target, 0, next);
      if (left <= 0) return after.copy(target, 0, Math.min(after.length, -left));
      const count = await inner.read(target.subarray(0, left));
      isShort ||= !count;
      return count;
    };
    const advance = async (target: Uint8Array) => {
      const count = await readSome(target);
      next += count;
      return count;
    };
    return {
      read: inTurn((target) => fill(target, advance)),
      fraction: (position = next) => position / Math.max(1, size),
      defect: () => (isShort ? inner.defect() : undefined),
    };
  };
  return { stats: whole.stats, readerAt, assertUnchanged: () => whole.assertUnchanged(), close: async () => {} };
}

/** For libraries that take a stream. */
export async function* chunksOf(source: ByteSource): AsyncGenerator<Buffer> {
  for (const reader = source.readerAt(0); ; ) {
    const chunk = Buffer.allocUnsafe(256 << 10);
    const length = await reader.read(chunk);
    if (!length) return;
    yield chunk.subarray(0, length);
  }
}
