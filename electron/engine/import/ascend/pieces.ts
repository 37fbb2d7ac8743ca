// Several JSON arrays as the text of one, so that ids link across them.
import { basename } from 'node:path';
import type { ProblemLog } from '../../model/problems.ts';
import type { InputFile } from '../format.ts';
import { type ByteReader, type ByteSource, fill, inTurn } from '../source/byte-source.ts';

const CHUNK_BYTES = 1 << 20;
const TAIL_BYTES = 64;

/** The bytes of a file that count, and where they start in the whole. */
interface Piece {
  bytes: ByteSource;
  from: number;
  length: number;
  at: number;
}

/** The brackets between the pieces are left out. A missing comma is no problem. */
export async function joinPieces(files: InputFile[], problems: ProblemLog): Promise<ByteSource> {
  const pieces: Piece[] = [];
  let total = 0;
  for (const { bytes, head, path } of files) {
    const from = total ? (/^\s*\[/.exec(head.toString('latin1'))?.[0].length ?? 0) : 0;
    const { size, tail, defect } = await measure(bytes);
    if (defect) problems.add(defect, { byte: total, excerpt: basename(path) });
    const length = size - from - (/\]\s*$/.exec(tail)?.[0].length ?? 0);
    pieces.push({ bytes, from, length, at: total });
    total += length;
  }
  return {
    readerAt: (position) => readerOf(pieces, position, total),
    assertUnchanged: async () => void (await Promise.all(files.map(({ bytes }) => bytes.assertUnchanged()))),
    // The files belong to the input.
    close: async () => {},
  };
}

async function measure(bytes: ByteSource) {
  const reader = bytes.readerAt(0);
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  let [size, tail] = [0, ''];
  for (let count = CHUNK_BYTES; count === CHUNK_BYTES; size += count) {
    count = await reader.read(chunk);
    tail = (tail + chunk.toString('latin1', Math.max(0, count - TAIL_BYTES), count)).slice(-TAIL_BYTES);
  }
  return { size, tail, defect: reader.defect() };
}

function readerOf(pieces: Piece[], start: number, total: number): ByteReader {
  let position = start;
  let current: { piece: Piece; reader: ByteReader } | undefined;
  const readSome = async (target: Uint8Array) => {
    const piece = pieces.find(({ at, length }) => position < at + length);
    if (!piece) return 0;
    if (current?.piece !== piece) current = { piece, reader: piece.bytes.readerAt(piece.from + position - piece.at) };
    const count = await current.reader.read(target.subarray(0, piece.at + piece.length - position));
    position += count;
    return count;
  };
  return {
    read: inTurn((target) => fill(target, readSome)),
    fraction: () => position / Math.max(1, total),
    defect: () => undefined,
  };
}
