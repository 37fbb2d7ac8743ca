import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { brotliCompress, brotliDecompress, constants } from 'node:zlib';
import { describeError, TraceError } from '../../model/trace-error.ts';
import { type ByteReader, type ByteSource, fill, inTurn } from './byte-source.ts';

const BLOCK_BYTES = 4 << 20;
const FASTEST = { params: { [constants.BROTLI_PARAM_QUALITY]: 0 }, chunkSize: 1 << 20 };

/** Bytes that come once, in order. */
export interface Flow {
  /** Gives 0 only at the end. */
  readSome(target: Uint8Array): Promise<number>;
  close(): Promise<void>;
  defect?: ByteReader['defect'];
  /** The source that it unpacks. */
  origin?: ByteSource;
}

export async function openPipe(name: string): Promise<SpilledSource> {
  const pipe = await open(name);
  return SpilledSource.of(
    { readSome: async (rest) => (await pipe.read(rest, 0, rest.length)).bytesRead, close: () => pipe.close() },
    'a pipe',
  );
}

/** A pipe or a zstd stream can be read once, so what passes is kept in compressed blocks in a nameless temporary file. */
export class SpilledSource implements ByteSource {
  private readonly blocks: { position: number; length: number }[] = [];
  private spillBytes = 0;
  private ended = false;
  private next: Promise<Buffer> | undefined;

  private constructor(
    private readonly flow: Flow,
    private readonly spill: FileHandle,
  ) {}

  static async of(flow: Flow, what: string): Promise<SpilledSource> {
    const path = join(tmpdir(), `warpline-${randomUUID()}`);
    const spill = await open(path, 'wx+', 0o600).catch(async (error) => {
      await flow.close();
      throw new TraceError(`${what} needs a temporary file in ${tmpdir()}: ${describeError(error)}`);
    });
    await unlink(path);
    return new SpilledSource(flow, spill);
  }

  get stats(): ByteSource['stats'] {
    return this.flow.origin?.stats;
  }

  readerAt(start: number): ByteReader {
    let index = Math.floor(start / BLOCK_BYTES);
    let skip = start % BLOCK_BYTES;
    let unread: Buffer = Buffer.alloc(0);
    const readSome = async (rest: Uint8Array) => {
      if (!unread.length) {
        unread = (await this.block(index++)).subarray(skip);
        skip = 0;
      }
      const count = unread.copy(rest);
      unread = unread.subarray(count);
      return count;
    };
    return {
      read: inTurn((target) => fill(target, readSome)),
      fraction: () => undefined,
      defect: () => this.flow.defect?.(),
    };
  }

  async assertUnchanged(): Promise<void> {
    await this.flow.origin?.assertUnchanged();
  }

  async close(): Promise<void> {
    await Promise.all([this.flow.close(), this.spill.close()]);
  }

  private async block(index: number): Promise<Buffer> {
    while (index >= this.blocks.length && !this.ended) {
      const isWanted = index === this.blocks.length && !this.next;
      this.next ??= this.readNextBlock().finally(() => {
        this.next = undefined;
      });
      const fresh = await this.next;
      if (isWanted) return fresh;
    }
    const stored = this.blocks[index];
    if (!stored) return Buffer.alloc(0);
    const { buffer } = await this.spill.read(Buffer.alloc(stored.length), 0, stored.length, stored.position);
    return promisify(brotliDecompress)(buffer, FASTEST);
  }

  private async readNextBlock(): Promise<Buffer> {
    const buffer = Buffer.allocUnsafe(BLOCK_BYTES);
    const length = await fill(buffer, (rest) => this.flow.readSome(rest));
    const block = buffer.subarray(0, length);
    const compressed = await promisify(brotliCompress)(block, FASTEST);
    await this.spill.writeFile(compressed);
    this.blocks.push({ position: this.spillBytes, length: compressed.length });
    this.spillBytes += compressed.length;
    this.ended = length < BLOCK_BYTES;
    return block;
  }
}
