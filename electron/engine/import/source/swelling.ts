import { TraceError } from '../../model/trace-error.ts';

/** Traces shrink 10 to 50 times. */
const MAX_RATIO = 500;
const FREE_BYTES = 64 << 20;

/** Refuses a decompression bomb. */
export function assertPlausible(unpackedBytes: number, packedBytes: number): void {
  if (unpackedBytes > FREE_BYTES && unpackedBytes > MAX_RATIO * packedBytes)
    throw new TraceError(
      `it unpacks to more than the limit of ${MAX_RATIO} times its size; if it is a trace, unpack it by hand`,
    );
}
