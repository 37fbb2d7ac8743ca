// Arrays that are written before they are read, so that no time goes into zeroing them.

/** Below this, clearing costs less than asking for memory that is not cleared. */
const MIN_UNCLEARED_BYTES = 16 << 10;

export const unclearedBuffer = (bytes: number): ArrayBuffer =>
  bytes < MIN_UNCLEARED_BYTES ? new ArrayBuffer(bytes) : Buffer.allocUnsafeSlow(bytes).buffer;

export const unclearedInts = (length: number): Int32Array => new Int32Array(unclearedBuffer(4 * length));

export const unclearedFloats = (length: number): Float64Array => new Float64Array(unclearedBuffer(8 * length));
