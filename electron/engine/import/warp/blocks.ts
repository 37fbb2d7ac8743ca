import type { ByteSource } from '../source/byte-source.ts';
import { ReadAhead } from '../source/read-ahead.ts';
import {
  BLOCK_HEAD_BYTES,
  BLOCK_MAGIC,
  type BlockHead,
  BlockKind,
  HEADER_BYTES,
  Records,
  readBlockHead,
} from './format.ts';

const SEARCH_BYTES = 64 << 10;

export interface Block extends BlockHead {
  position: number;
  takenBytes: number;
}

/** A block's new records, and whether the file ends before they do. */
export interface Part {
  block: Block;
  records: Records;
  isCutOff: boolean;
}

/** Finds a recording's blocks, and hands out their records once each. The file may be growing. */
export class Blocks {
  /** Stretches that hold no block. In a running recording, one may be a block that is still being set up. */
  gaps: { from: number; to: number }[] = [];
  /** The end of the last block found. */
  end = HEADER_BYTES;
  private unfinished: Block[] = [];

  constructor(
    private readonly source: ByteSource,
    private readonly isSaved: boolean,
  ) {}

  /** What has been written since the last call. All that its events refer to is defined by then, and comes first. */
  async *take({ skipsEvents = false } = {}): AsyncGenerator<Part> {
    await this.find();
    const events = skipsEvents ? [] : await this.refresh(BlockKind.Events);
    const samples = await this.refresh(BlockKind.Samples);
    if (!this.isSaved) await this.find();
    const blocks = [...(await this.refresh(BlockKind.Definitions)), ...events, ...samples];

    const bytes = new ReadAhead(this.source);
    for (const block of blocks) {
      const position = block.position + BLOCK_HEAD_BYTES + block.takenBytes;
      const length = block.usedBytes - block.takenBytes;
      block.takenBytes = block.usedBytes;
      if (length <= 0) continue;
      const read = await bytes.read(position, length);
      yield { block, records: new Records(read, position), isCutOff: read.length < length };
    }
    this.unfinished = this.unfinished.filter((block) => !block.isSealed || block.takenBytes < block.usedBytes);
  }

  private async find(): Promise<void> {
    const bytes = new ReadAhead(this.source);
    for (const { from, to } of this.gaps.splice(0)) {
      const reached = await this.walk(bytes, from, to);
      if (reached < to) this.gaps.push({ from: reached, to });
    }
    this.end = await this.walk(bytes, this.end, Number.POSITIVE_INFINITY);
  }

  /** Gives the end of the last block that it found. */
  private async walk(bytes: ReadAhead, from: number, to: number): Promise<number> {
    let end = from;
    for (let position = from; position < to; ) {
      const head = readBlockHead(await bytes.read(position, BLOCK_HEAD_BYTES));
      if (head) {
        if (position > end) this.gaps.push({ from: end, to: position });
        if (head.kind in BlockKind) this.unfinished.push({ ...head, position, takenBytes: 0 });
        position += head.sizeBytes;
        end = position;
        continue;
      }
      const ahead = await bytes.read(position + 1, SEARCH_BYTES + BLOCK_MAGIC.length);
      const found = ahead.indexOf(BLOCK_MAGIC);
      if (found < 0 && ahead.length <= SEARCH_BYTES) break;
      position += found < 0 ? SEARCH_BYTES : 1 + found;
    }
    return end;
  }

  private async refresh(kind: BlockKind): Promise<Block[]> {
    const bytes = new ReadAhead(this.source);
    const blocks = this.unfinished.filter((block) => block.kind === kind).sort((a, b) => a.position - b.position);
    // Samples go on from block to block, so a block is looked at after all later ones, which show that it is whole.
    for (const block of kind === BlockKind.Samples ? blocks.toReversed() : blocks) {
      if (!block.isSealed) Object.assign(block, readBlockHead(await bytes.read(block.position, BLOCK_HEAD_BYTES)));
    }
    // One that was cleared meanwhile has become another kind.
    return blocks.filter((block) => block.kind === kind);
  }
}
