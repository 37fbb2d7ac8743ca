import type { ByteReader, ByteSource } from '../../source/byte-source.ts';
import { endOfValue, INCOMPLETE, INVALID, isBlank, MAX_DEPTH, MAX_VALUE_BYTES, parseValue } from './values.ts';

const CHUNK_BYTES = 1 << 20;

/** How far after a damaged record the next one is looked for. */
const RECOVERY_BYTES = 64 << 10;

const COMMA = 0x2c;
const ARRAY_END = 0x5d;

/** The JSON cannot be followed past this byte. */
export class Derailed extends Error {
  constructor(
    readonly kind: 'cut-off' | 'damaged-record',
    readonly byte: number,
  ) {
    super(kind);
  }
}

/** Walks through JSON of any size, and holds only a chunk of it. */
export class Cursor {
  readonly reader: ByteReader;
  private window: Buffer = Buffer.alloc(0);
  private at = 0;
  private hasEnded = false;

  constructor(
    source: ByteSource,
    private windowAt: number,
    private readonly onDamage: (byte: number) => void,
    private readonly chunkBytes = CHUNK_BYTES,
  ) {
    this.reader = source.readerAt(windowAt);
  }

  get position(): number {
    return this.windowAt + this.at;
  }

  /** The next character that is not blank or a comma, or none at the end. */
  async peek(): Promise<string> {
    do this.skipBlanks();
    while (this.at === this.window.length && (await this.readMore()));
    return this.window.toString('latin1', this.at, this.at + 1);
  }

  /** Passes over all that comes before the first brace. */
  async enter(): Promise<void> {
    while (!['{', ''].includes(await this.peek())) this.at++;
  }

  /** The keys of an object. The caller takes each one's value. */
  async *members(): AsyncGenerator<string> {
    await this.expect('{');
    while ((await this.peek()) === '"') {
      const key = String(await this.value());
      await this.expect(':');
      await this.peek();
      yield key;
    }
    await this.expect('}');
  }

  /** Stops at each object of an array, for the caller to take. */
  async *objects(): AsyncGenerator<void> {
    await this.expect('[');
    while ((await this.peek()) === '{') yield;
    await this.expect(']');
  }

  /** A value that is small enough to hold. */
  async value(): Promise<unknown> {
    const end = await this.findEnd();
    if (end < 0) throw this.derailed(end);
    const value = parseValue(this.window, this.at, end);
    if (value === undefined) this.onDamage(this.position);
    this.at = end;
    return value;
  }

  /** Gives each element of an array to `visit`, or passes over it. It yields after each chunk. */
  async *elements(visit?: (value: unknown, position: number) => void): AsyncGenerator<void> {
    await this.expect('[');
    while ((await this.peek()) !== ']') {
      let count = 0;
      let end = await this.findEnd();
      for (; end >= 0 && this.take(end, visit); count++) {
        this.skipBlanks();
        end = this.window[this.at] === ARRAY_END ? INCOMPLETE : endOfValue(this.window, this.at);
      }
      if (!count) await this.recover(end);
      yield;
    }
    this.at++;
  }

  /** Passes over a value of any size. */
  async *skip(depth = 0): AsyncGenerator<unknown> {
    const first = await this.peek();
    if (depth > MAX_DEPTH) throw this.derailed(INVALID);
    if (first === '[') yield* this.elements();
    else if (first === '{') for await (const _ of this.members()) yield* this.skip(depth + 1);
    else await this.value();
  }

  private take(end: number, visit?: (value: unknown, position: number) => void): boolean {
    if (visit) {
      const value = parseValue(this.window, this.at, end);
      if (value === undefined) return false;
      visit(value, this.position);
    }
    this.at = end;
    return true;
  }

  /** Goes on at the next record that starts as this one does, or after this one if its brackets are whole. */
  private async recover(end: number): Promise<void> {
    const length = end - this.at;
    while (this.window.length - this.at < Math.max(RECOVERY_BYTES, length + 64) && (await this.readMore()));
    const text = this.window.toString('latin1', this.at, this.at + RECOVERY_BYTES);
    const key = /^\{\s*("\w+")/.exec(text)?.[1] ?? '"size"';
    const next = text.search(new RegExp(`(?<=[^:\\s]\\s{0,64})\\{\\s*${key}(?<!\\[\\s{0,64}\\{\\s*${key})`));
    const isWhole =
      end >= 0 && /^\s*(?:,\s*\{|\])/.test(this.window.toString('latin1', this.at + length, this.at + length + 64));
    const skipped = isWhole && (next < 0 || length < next) ? length : next;
    if (skipped <= 0) throw this.derailed(end);
    this.onDamage(this.position);
    this.at += skipped;
  }

  private async findEnd(): Promise<number> {
    for (;;) {
      const end = endOfValue(this.window, this.at);
      if (end !== INCOMPLETE) return end;
      if (this.window.length - this.at > MAX_VALUE_BYTES) return INVALID;
      if (!(await this.readMore())) return INCOMPLETE;
    }
  }

  private async expect(mark: string): Promise<void> {
    const found = await this.peek();
    if (found !== mark) throw this.derailed(found ? INVALID : INCOMPLETE);
    this.at++;
  }

  private derailed(end: number): Derailed {
    return new Derailed(end === INCOMPLETE ? 'cut-off' : 'damaged-record', this.position);
  }

  private skipBlanks(): void {
    const { window } = this;
    while (this.at < window.length && (isBlank(window[this.at] as number) || window[this.at] === COMMA)) this.at++;
  }

  /** Drops what is behind. What is ahead at least doubles, so that a long value is not searched too often. */
  private async readMore(): Promise<boolean> {
    if (this.hasEnded) return false;
    const rest = this.window.subarray(this.at);
    const room = Buffer.allocUnsafe(rest.length + Math.max(rest.length, this.chunkBytes));
    const length = rest.copy(room) + (await this.reader.read(room.subarray(rest.length)));
    this.hasEnded = length < room.length;
    this.windowAt += this.at;
    this.window = room.subarray(0, length);
    this.at = 0;
    return length > rest.length;
  }
}
