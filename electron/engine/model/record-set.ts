/** No two records are closer than this. */
const BYTES_PER_BIT = 8;
const STRETCH_BITS = 1 << 20;

/** Records, by where they start. Only the stretches of a source that have one take memory. */
export class RecordSet {
  constructor(readonly stretches = new Map<number, Uint8Array>()) {}

  add(record: number): void {
    const [stretch, bit] = placeOf(record);
    const bits = this.stretches.get(stretch) ?? new Uint8Array(STRETCH_BITS / 8);
    this.stretches.set(stretch, bits);
    bits[bit >> 3] = (bits[bit >> 3] ?? 0) | (1 << (bit & 7));
  }

  has(record: number): boolean {
    const [stretch, bit] = placeOf(record);
    return ((this.stretches.get(stretch)?.[bit >> 3] ?? 0) & (1 << (bit & 7))) !== 0;
  }
}

function placeOf(record: number): [stretch: number, bit: number] {
  const bit = Math.floor(record / BYTES_PER_BIT);
  const stretch = Math.floor(bit / STRETCH_BITS);
  return [stretch, bit - stretch * STRETCH_BITS];
}
