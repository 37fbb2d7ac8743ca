import type { Stats } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { TraceError } from '../../model/trace-error.ts';
import { type ByteReader, type ByteSource, fill } from './byte-source.ts';

/** Holds the file open, so it can be moved, deleted or replaced. Only writing into it spoils the source. */
export class FileSource implements ByteSource {
  private isGrowing = false;

  constructor(
    private readonly file: FileHandle,
    readonly stats: Stats,
  ) {}

  readerAt(start: number): ByteReader {
    const size = this.isGrowing ? Number.MAX_SAFE_INTEGER : this.stats.size;
    let next = start;
    // Each call claims its range at once, so that several can be under way.
    const read = (target: Uint8Array) => {
      const claimed = target.subarray(0, Math.max(0, size - next));
      const end = next + claimed.length;
      next = end;
      return fill(claimed, async (rest) => (await this.file.read(rest, 0, rest.length, end - rest.length)).bytesRead);
    };
    return {
      read,
      fraction: (position = next) => position / Math.max(1, size),
      defect: () => undefined,
    };
  }

  expectGrowth(): void {
    this.isGrowing = true;
  }

  async assertUnchanged(): Promise<void> {
    if (this.isGrowing) return;
    const { size, mtimeMs } = await this.file.stat();
    if (size !== this.stats.size || mtimeMs !== this.stats.mtimeMs) {
      throw new TraceError('the trace it comes from has changed on disk since it was opened');
    }
  }

  close(): Promise<void> {
    return this.file.close();
  }
}
