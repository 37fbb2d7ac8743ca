// Columns grow by whole chunks, so nothing is copied and no one buffer nears Electron's 2 GiB limit. A row
// that was never set reads as 0, and a chunk that was never set costs nothing.
//
// There is a class for each element type because V8 compiles a shared method for every type it has seen.
// Optional chaining in `get` would box each number and triple its cost.

const CHUNK_BITS = 16;
export const CHUNK_ROWS = 1 << CHUNK_BITS;
const ROW_MASK = CHUNK_ROWS - 1;
const MAX_CHUNKS = 4096;
export const MAX_ROWS = MAX_CHUNKS * CHUNK_ROWS;

/** No such row, or no id. */
export const NONE = -1;

export const UNSET_FLOATS = new Float64Array(CHUNK_ROWS);
export const UNSET_INTS = new Int32Array(CHUNK_ROWS);

export class Float64Column {
  private readonly chunks: Float64Array[] = new Array(MAX_CHUNKS).fill(UNSET_FLOATS);

  get(row: number): number {
    return (this.chunks[row >> CHUNK_BITS] ?? UNSET_FLOATS)[row & ROW_MASK] ?? 0;
  }

  set(row: number, value: number): void {
    this.chunkOf(row)[row & ROW_MASK] = value;
  }

  /** Reads many rows in a loop that is compiled once, where `get` is compiled into each caller. */
  gather(rows: Int32Array, into: Float64Array): Float64Array {
    const { chunks } = this;
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i] ?? 0;
      into[i] = (chunks[row >> CHUNK_BITS] ?? UNSET_FLOATS)[row & ROW_MASK] ?? 0;
    }
    return into;
  }

  setAll(firstRow: number, values: Float64Array): void {
    copyInto(this, firstRow, values);
  }

  chunkOf(row: number): Float64Array {
    const chunk = this.chunks[row >> CHUNK_BITS] ?? UNSET_FLOATS;
    return chunk === UNSET_FLOATS ? addChunk(this.chunks, row, new Float64Array(CHUNK_ROWS)) : chunk;
  }
}

export class Int32Column {
  private readonly chunks: Int32Array[] = new Array(MAX_CHUNKS).fill(UNSET_INTS);

  get(row: number): number {
    return (this.chunks[row >> CHUNK_BITS] ?? UNSET_INTS)[row & ROW_MASK] ?? 0;
  }

  set(row: number, value: number): void {
    this.chunkOf(row)[row & ROW_MASK] = value;
  }

  /** Those of one chunk, to read. */
  view(from: number, to: number): Int32Array {
    return (this.chunks[from >> CHUNK_BITS] ?? UNSET_INTS).subarray(from & ROW_MASK, (from & ROW_MASK) + to - from);
  }

  scatter(rows: Int32Array, values: Int32Array): void {
    for (let done = 0; done < rows.length; ) {
      this.chunkOf(rows[done] ?? 0);
      done = scatterUntilUnset(this.chunks, rows, values, done);
    }
  }

  /** Sets a row and returns what it held. */
  exchange(row: number, value: number): number {
    const chunk = this.chunkOf(row);
    const old = chunk[row & ROW_MASK] ?? 0;
    chunk[row & ROW_MASK] = value;
    return old;
  }

  /** Reads many rows in a loop that is compiled once, where `get` is compiled into each caller. */
  gather(rows: Int32Array, into: Int32Array): Int32Array {
    const { chunks } = this;
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i] ?? 0;
      into[i] = (chunks[row >> CHUNK_BITS] ?? UNSET_INTS)[row & ROW_MASK] ?? 0;
    }
    return into;
  }

  setAll(firstRow: number, values: Int32Array): void {
    copyInto(this, firstRow, values);
  }

  chunkOf(row: number): Int32Array {
    const chunk = this.chunks[row >> CHUNK_BITS] ?? UNSET_INTS;
    return chunk === UNSET_INTS ? addChunk(this.chunks, row, new Int32Array(CHUNK_ROWS)) : chunk;
  }
}

function copyInto(column: Float64Column | Int32Column, firstRow: number, values: Float64Array | Int32Array): void {
  for (let done = 0; done < values.length; ) {
    const at = (firstRow + done) & ROW_MASK;
    const part = values.subarray(done, done + CHUNK_ROWS - at);
    column.chunkOf(firstRow + done).set(part, at);
    done += part.length;
  }
}

function scatterUntilUnset(chunks: Int32Array[], rows: Int32Array, values: Int32Array, from: number): number {
  for (let i = from; i < rows.length; i++) {
    const row = rows[i] ?? 0;
    const chunk = chunks[row >> CHUNK_BITS] ?? UNSET_INTS;
    if (chunk === UNSET_INTS) return i;
    chunk[row & ROW_MASK] = values[i] ?? 0;
  }
  return rows.length;
}

function addChunk<Chunk>(chunks: Chunk[], row: number, chunk: Chunk): Chunk {
  if (row >= MAX_ROWS) throw new RangeError(`over ${MAX_ROWS} events of one kind`);
  chunks[row >> CHUNK_BITS] = chunk;
  return chunk;
}

/** For an index that must be valid. */
export function itemAt<Item>(items: ArrayLike<Item>, index: number): Item {
  const item = items[index];
  if (item === undefined) throw new RangeError(`No item ${index} among ${items.length}`);
  return item;
}
