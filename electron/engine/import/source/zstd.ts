import { Decompress } from 'fzstd';
import type { ProblemKind } from '../../model/problems.ts';
import { TraceError } from '../../model/trace-error.ts';
import type { ByteSource } from './byte-source.ts';
import { SpilledSource } from './spilled.ts';
import { assertPlausible } from './swelling.ts';

const INPUT_BYTES = 64 << 10;

/** The mark of a frame that holds no content, without its last four bits. */
const SKIPPABLE = 0x184d2a5;

/** zstd's own decoder has this limit too. */
const MAX_WINDOW_BYTES = 128 << 20;

/** The decoder takes a frame's window at once. A frame of one segment has a window as large as its content. */
function assertSmallWindow(frames: Uint8Array): void {
  const headAt = (at: number) => Buffer.concat([frames.subarray(at), Buffer.alloc(18)], 18);
  let head = headAt(0);
  for (let at = 0; head.readUInt32LE(0) >>> 4 === SKIPPABLE; head = headAt(at)) at += 8 + head.readUInt32LE(4);
  const flags = head.readUInt8(4);
  const sizeAt = 5 + ((2 ** (flags & 3)) >> 1);
  const contentBytes =
    flags >> 6 === 3 ? Number(head.readBigUInt64LE(sizeAt)) : flags >> 6 === 2 ? head.readUInt32LE(sizeAt) : 0;
  if ((flags & 0x20 ? contentBytes : 2 ** (10 + (head.readUInt8(5) >> 3))) > MAX_WINDOW_BYTES)
    throw new TraceError('its zstd window is over the limit of 128 MiB; unpack it with "zstd -d --long=31 FILE"');
}

export function unzstdSync(packed: Uint8Array, maxBytes: number): Buffer {
  assertSmallWindow(packed);
  const parts: Uint8Array[] = [];
  let length = 0;
  new Decompress((part) => {
    parts.push(part);
    length += part.length;
    if (length > maxBytes) throw new RangeError('too large');
  }).push(packed, true);
  return Buffer.concat(parts);
}

export function unzstd(origin: ByteSource): Promise<SpilledSource> {
  const reader = origin.readerAt(0);
  const parts: Uint8Array[] = [];
  let [packedBytes, unpackedBytes, hasEnded] = [0, 0, false];
  let defect: ProblemKind | undefined;
  const decoder = new Decompress((part) => {
    unpackedBytes += part.length;
    assertPlausible(unpackedBytes, packedBytes);
    if (part.length) parts.push(part);
  });
  const readSome = async (target: Uint8Array) => {
    while (!parts.length && !hasEnded) {
      const input = Buffer.allocUnsafe(INPUT_BYTES);
      const length = await reader.read(input);
      if (!packedBytes) assertSmallWindow(input.subarray(0, length));
      packedBytes += length;
      hasEnded = !length;
      try {
        decoder.push(input.subarray(0, length), hasEnded);
      } catch (error) {
        if (error instanceof TraceError) throw error;
        [defect, hasEnded] = ['zstd-damaged', true];
      }
    }
    const part = parts.shift() ?? new Uint8Array();
    target.set(part.subarray(0, target.length));
    if (part.length > target.length) parts.unshift(part.subarray(target.length));
    return Math.min(part.length, target.length);
  };
  return SpilledSource.of(
    { readSome, origin, close: () => origin.close(), defect: () => defect ?? reader.defect() },
    'a zstd file',
  );
}
