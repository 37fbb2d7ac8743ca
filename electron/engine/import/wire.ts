import { PbfReader } from 'pbf';

export const VARINT = 0;
export const BYTES = 2;

/** The library throws plain errors. A RangeError is the machine's, such as a table that is full. */
export const isBadWire = (error: unknown): boolean =>
  error instanceof SyntaxError || (error instanceof Error && error.constructor === Error);

/** Protobuf's encoding, with exact 64-bit numbers. Every method throws on bytes that are not protobuf. */
export class Wire extends PbfReader {
  /** The number of the next field, or 0 at the end. It passes over a value that was not read. */
  next(end: number): number {
    const field = this.nextField(end);
    if (!field && this.pos !== end) throw new SyntaxError('a field does not fit its message');
    return field;
  }

  override readString(): string {
    this.expect(BYTES);
    return super.readString();
  }

  /** Goes into the message whose length is at `at`, and gives its end. */
  enter(at: number): number {
    this.pos = at;
    return this.readVarint() + this.pos;
  }

  /** The same within another message, which it may not outgrow. */
  enterWithin(outerEnd: number): number {
    this.expect(BYTES);
    const end = this.enter(this.pos);
    if (end > outerEnd) throw new SyntaxError('a message does not fit the one around it');
    return end;
  }

  readUint64(): bigint {
    const { buf, pos } = this;
    const rounded = this.readVarint();
    if (rounded <= Number.MAX_SAFE_INTEGER) return BigInt(rounded);
    // What follows the first four bytes is a varint too, and short enough to be exact.
    let low = 0;
    for (let index = 0; index < 4; index++) low |= ((buf[pos + index] ?? 0) & 0x7f) << (7 * index);
    this.pos = pos + 4;
    return BigInt.asUintN(64, (BigInt(this.readVarint()) << 28n) | BigInt(low));
  }

  readInt64(): bigint {
    return BigInt.asIntN(64, this.readUint64());
  }

  readFixedUint64(): bigint {
    this.expectRoom(8);
    this.pos += 8;
    return this.dataView.getBigUint64(this.pos - 8, true);
  }

  override readDouble(): number {
    this.expectRoom(8);
    return super.readDouble();
  }

  /** Adds the value of a repeated number, or all of them if they are packed. */
  readRepeated<Value>(values: Value[], outerEnd: number, read: (this: Wire) => Value): void {
    if (this.type !== BYTES) values.push(read.call(this));
    else for (const end = this.enterWithin(outerEnd); this.pos < end; ) values.push(read.call(this));
  }

  private expect(type: number): void {
    if (this.type !== type) throw new SyntaxError('a field has the wrong type');
  }

  private expectRoom(bytes: number): void {
    if (this.pos + bytes > this.length) throw new SyntaxError('a number is cut off');
  }
}
