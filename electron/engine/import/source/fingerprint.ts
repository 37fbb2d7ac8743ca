import { createHash } from 'node:crypto';
import type { ByteSource } from './byte-source.ts';

const HEAD_BYTES = 1 << 20;

/**
 * Tells traces apart by their text, so that notes follow one that is moved, copied or gzipped. Stored notes are
 * found by it, so it must never change.
 */
export async function fingerprintOf(source: ByteSource, length: number): Promise<string> {
  const head = Buffer.alloc(Math.min(HEAD_BYTES, length));
  await source.readerAt(0).read(head);
  return createHash('sha256').update(`${length}\n`).update(head).digest('hex').slice(0, 32);
}

/** That of a trace of several files. */
export const joinFingerprints = (prints: string[]): string =>
  prints.length === 1 && prints[0]
    ? prints[0]
    : createHash('sha256').update(prints.join('\n')).digest('hex').slice(0, 32);
