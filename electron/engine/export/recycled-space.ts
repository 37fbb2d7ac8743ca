/** The output stream takes no more once it holds this much that it has not written. */
export const MAX_UNWRITTEN_BYTES = 4 << 20;

const MAX_PART_BYTES = 4 << 20;

/** The part that filled the stream, the end that a part does not fit in, and the new part. */
const RING_BYTES = MAX_UNWRITTEN_BYTES + 3 * MAX_PART_BYTES;

export type Allocate = (bytes: number) => Buffer;

/**
 * Room for parts that all go to one output stream, in order. Each is used again once it must have been written. New
 * buffers for them would have the garbage collector go over the whole trace several times a second.
 */
export function recycledSpace(): Allocate {
  const ring = Buffer.allocUnsafeSlow(RING_BYTES);
  let used = 0;
  return (bytes) => {
    if (bytes > MAX_PART_BYTES) return Buffer.allocUnsafeSlow(bytes);
    used = (used + bytes > RING_BYTES ? 0 : used) + bytes;
    return ring.subarray(used - bytes, used);
  };
}

/** For parts that are each done with before the next. */
export function scratchSpace(): Allocate {
  let scratch = Buffer.alloc(0);
  return (bytes) => {
    if (bytes > scratch.length) scratch = Buffer.allocUnsafeSlow(2 * bytes);
    return scratch.subarray(0, bytes);
  };
}
