import { TraceError } from '../../model/trace-error.ts';
import type { ByteSource } from '../source/byte-source.ts';
import { ReadAhead } from '../source/read-ahead.ts';
import { RECORD_HEAD_BYTES, type Records } from './format.ts';

interface Piece {
  offset: number;
  position: number;
  length: number;
}

/** Where the sources and binaries of a recording's kernels lie. They are read only when they are looked at. */
export class KernelCode {
  private readonly blobs = new Map<number, { bytes: number; pieces: Piece[] }>();
  private readonly codes = new Map<number, { name: number; blob: number }[]>();

  constructor(
    private readonly source: ByteSource,
    private readonly nameOf: (id: number) => string,
  ) {}

  addPiece({ id, startNs: offset, endNs: bytes, position, detail, sizeBytes }: Records): void {
    const blob = this.blobs.get(id) ?? { bytes, pieces: [] };
    blob.pieces.push({ offset, position: position + RECORD_HEAD_BYTES, length: Math.min(detail, sizeBytes) });
    this.blobs.set(id, blob);
  }

  addCode(record: Records): void {
    const parts = record.args().map(({ key, value }) => ({ name: key, blob: Number(value) }));
    this.codes.set(record.id, [...(this.codes.get(record.id) ?? []), ...parts]);
  }

  partsOf(id: number): { part: string; bytes: number }[] | undefined {
    return this.codes
      .get(id)
      ?.map(({ name, blob }) => ({ part: this.nameOf(name), bytes: this.blobs.get(blob)?.bytes ?? 0 }));
  }

  async read(id: number, part: string): Promise<Buffer> {
    const blob = this.blobs.get(this.codes.get(id)?.find(({ name }) => this.nameOf(name) === part)?.blob ?? 0);
    const file = new ReadAhead(this.source);
    const pieces = [];
    for (const { position, length } of blob?.pieces.toSorted((a, b) => a.offset - b.offset) ?? [])
      pieces.push(await file.read(position, length));
    const whole = Buffer.concat(pieces);
    if (whole.length !== blob?.bytes) throw new TraceError(`the recording has lost some of this ${part}`);
    return whole;
  }
}
