// Arrays that are written before they are read, so that no time goes into zeroing them.

/** Below this, clearing costs less than asking for memory that is not cleared. */
const MIN_UNCLEARED_BYTES = 16 << 10;

export const unclearedBuffer = (bytes: number): ArrayBuffer =>
  bytes < MIN_UNCLEARED_BYTES ? new ArrayBuffer(bytes) : Buffer.allocUnsafeSlow(bytes).buffer;

/** A buffer of its own costs a short list a microsecond, and 10,000 threads have a hundred thousand such lists. */
const MAX_POOLED_INTS = 256;
const POOL_INTS = 4096;

let pool = new Int32Array(POOL_INTS);
let pooled = 0;

export function unclearedInts(length: number): Int32Array {
  if (length > MAX_POOLED_INTS) return new Int32Array(unclearedBuffer(4 * length));
  if (pooled + length > POOL_INTS) [pool, pooled] = [new Int32Array(POOL_INTS), 0];
  pooled += length;
  return pool.subarray(pooled - length, pooled);
}

export const unclearedFloats = (length: number): Float64Array => new Float64Array(unclearedBuffer(8 * length));
