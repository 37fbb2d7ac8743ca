import type { ByteReader, ByteSource } from './byte-source.ts';

const MIN_WINDOW_BYTES = 4 << 10;
const MAX_WINDOW_BYTES = 1 << 20;

/**
 * Small reads at any position, of which most follow the one before. The window grows while they do, and one reader
 * carries on, so gzip is not inflated twice. It remembers what it read, so a growing file needs a new one each time.
 */
export class ReadAhead {
  private window = Buffer.alloc(0);
  private windowAt = 0;
  private reader: ByteReader | undefined;

  constructor(private readonly source: ByteSource) {}

  /** Fewer bytes at the end of the source. They stay valid. */
  async read(position: number, length: number): Promise<Buffer> {
    const from = position - this.windowAt;
    if (from >= 0 && from + length <= this.window.length) return this.window.subarray(from, from + length);

    const skipped = from - this.window.length;
    const reader = from >= 0 && skipped <= this.window.length ? this.reader : undefined;
    const kept = reader ? this.window.subarray(from) : Buffer.alloc(0);
    const lead = reader ? Math.max(0, skipped) : 0;
    const ahead = reader ? Math.min(MAX_WINDOW_BYTES, 2 * this.window.length) : MIN_WINDOW_BYTES;
    const window = Buffer.allocUnsafe(lead + Math.max(length, ahead));
    kept.copy(window);
    this.reader = reader ?? this.source.readerAt(position);
    const filled = kept.length + (await this.reader.read(window.subarray(kept.length)));
    this.window = window.subarray(0, filled);
    this.windowAt = position - lead;
    if (filled < window.length) this.reader = undefined;
    return this.window.subarray(lead, lead + length);
  }
}
