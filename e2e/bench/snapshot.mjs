// Writes memory snapshots as torch.cuda.memory._dump_snapshot() does: a pickle of protocol 4 with memoized values.
import { closeSync, openSync, writeSync } from 'node:fs';

const [MARK, APPENDS, SET_ITEMS, MEMOIZE] = ['(', 'e', 'u', '\x94'];

/** Gives each piece as a Latin-1 string. A string or an object that comes again is a reference to its memo. */
export class Pickler {
  /** @type {Map<unknown, string>} */
  memos = new Map();
  count = 0;

  /**
   * @param {unknown} value
   * @param {boolean} [isShared] Whether the value may come again.
   * @returns {string}
   */
  write(value, isShared = true) {
    if (typeof value === 'number') return `\x8a\x08${bytesOf((bytes) => bytes.writeBigInt64LE(BigInt(value)), 8)}`;
    if (typeof value === 'boolean') return value ? '\x88' : '\x89';
    const known = this.memos.get(value);
    if (known) return known;
    const memo = this.count++;
    if (isShared) this.memos.set(value, `j${bytesOf((bytes) => bytes.writeUInt32LE(memo), 4)}`);
    if (typeof value === 'string') {
      const text = Buffer.from(value).toString('latin1');
      return `X${bytesOf((bytes) => bytes.writeUInt32LE(text.length), 4)}${text}${MEMOIZE}`;
    }
    if (Array.isArray(value)) return `]${MEMOIZE}${MARK}${value.map((item) => this.write(item)).join('')}${APPENDS}`;
    const items = Object.entries(value ?? {}).map(
      ([key, item]) => this.write(key) + this.write(item, isShared || !Array.isArray(item)),
    );
    return `}${MEMOIZE}${MARK}${items.join('')}${SET_ITEMS}`;
  }
}

/** @type {(fill: (bytes: Buffer) => void, length: number) => string} */
function bytesOf(fill, length) {
  const bytes = Buffer.alloc(length);
  fill(bytes);
  return bytes.toString('latin1');
}

/** @param {unknown} value */
export const pickle = (value) => Buffer.from(`\x80\x04${new Pickler().write(value)}.`, 'latin1');

const [STACKS, FRAMES, ALIVE] = [300, 60, 500];

/**
 * A history in which each allocation has a stack of 60 frames, and is freed 500 allocations later.
 * @param {string} path
 * @param {number} bytes About how large the file is to be.
 */
export function writeSnapshot(path, bytes) {
  const frames = Array.from({ length: 2000 }, (_, line) => ({
    filename: `model/part${line % 40}.py`,
    line,
    name: 'forward',
  }));
  const stackOf = (/** @type {number} */ index) =>
    Array.from({ length: FRAMES }, (_, depth) => frames[((index % STACKS) * 7 + depth * 31) % frames.length]);
  const [file, pickler] = [openSync(path, 'w'), new Pickler()];
  const opening = `\x80\x04}${pickler.write('segments')}]s${pickler.write('device_traces')}]]`;
  let written = writeSync(file, opening, null, 'latin1');
  for (let index = 0; written < bytes; ) {
    let text = MARK;
    for (const end = index + 250; index < end; index++) {
      for (const action of index < ALIVE ? ['alloc'] : ['alloc', 'free_requested', 'free_completed']) {
        const own = action === 'alloc' ? index : index - ALIVE;
        const entry = { action, addr: 2 ** 40 + own * 2 ** 20, size: 512 * (1 + (own % 999)), time_us: 1.7e15 + index };
        text += pickler.write({ ...entry, stream: 0, frames: stackOf(own) }, false);
      }
    }
    written += writeSync(file, text + APPENDS, null, 'latin1');
  }
  writeSync(file, 'as.');
  closeSync(file);
}
