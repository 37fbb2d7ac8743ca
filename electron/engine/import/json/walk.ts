// Goes through the pieces that the scanner cuts a file into, and holds only a chunk of the file.
import { PieceField, PieceKind } from '../../../protocol/native-constants.ts';
import { addon, type SplitKeys } from '../addon.ts';
import type { ByteReader, ByteSource } from '../source/byte-source.ts';
import { parseValue } from './values.ts';

const CHUNK_BYTES = 1 << 20;

export type WalkProblem = (kind: 'cut-off' | 'damaged-record', byte: number, excerpt?: string) => void;

/** See native/addon/json/splitter.h. One object stands for each piece in turn, so it cannot be kept. */
export class Piece {
  bytes = Buffer.alloc(0);
  /** Where `bytes` starts in the file. */
  bytesAt = 0;
  fields: Float64Array = new Float64Array();
  first = 0;

  constructor(private readonly onProblem?: WalkProblem) {}

  field(field: PieceField): number {
    return this.fields[this.first + field] ?? 0;
  }

  get kind(): PieceKind {
    return this.field(PieceField.Kind);
  }

  get position(): number {
    return this.bytesAt + this.field(PieceField.Begin);
  }

  get shape(): number {
    return this.field(PieceField.Shape);
  }

  /** Of the number with this index in the keys of the split. */
  billions(index: number): number {
    return this.field(PieceField.FirstNumber + 2 * index);
  }

  rest(index: number): number {
    return this.field(PieceField.FirstNumber + 2 * index + 1);
  }

  text(begin: PieceField, end: PieceField): string {
    return this.bytes.toString('utf8', this.field(begin), this.field(end));
  }

  /** Nothing if it is damaged, which is reported, or if the walk has entered it. */
  value(): unknown {
    if (this.kind !== PieceKind.Value) return undefined;
    const value = parseValue(this.text(PieceField.Begin, PieceField.End));
    if (value === undefined) this.onProblem?.('damaged-record', this.position);
    return value;
  }
}

export type TakeElement = (element: Piece) => void;

/** Takes an object, a list or another member, with the keys that lead to it. It may give what takes a list's elements. */
type TakeMember = (keys: string[], piece: Piece) => TakeElement | undefined;

export class Walk {
  readonly reader: ByteReader;
  private readonly piece: Piece;
  private readonly keys: string[] = [];
  private takeElement: TakeElement | undefined;

  /** It goes through the one value at `start`, or else the whole file, which people join from several with `cat`. */
  constructor(
    source: ByteSource,
    private readonly splitKeys: SplitKeys,
    private readonly start?: number,
    private readonly onProblem?: WalkProblem,
    private readonly chunkBytes = CHUNK_BYTES,
  ) {
    this.reader = source.readerAt(start ?? 0);
    this.piece = new Piece(onProblem);
    this.piece.bytesAt = start ?? 0;
  }

  get position(): number {
    return this.piece.bytesAt;
  }

  /** Yields after each chunk. */
  async *visit(takeMember: TakeMember): AsyncGenerator<void> {
    const { piece } = this;
    const splitter = new addon.Splitter(this.splitKeys, this.start !== undefined);
    for (let rest = Buffer.alloc(0); ; ) {
      // What is ahead at least doubles, so that a long value is not scanned too often.
      const room = rest.length + Math.max(rest.length, this.chunkBytes);
      if (piece.bytes.length < room + addon.padding) piece.bytes = Buffer.allocUnsafe(room + addon.padding);
      const { bytes } = piece;
      const length = rest.copy(bytes) + (await this.reader.read(bytes.subarray(rest.length, room)));
      const { pieces, next, isDone } = splitter.split({ bytes, length, endsFile: length < room });
      this.takeAll(pieces, takeMember);
      piece.bytesAt += next;
      rest = bytes.subarray(next, length);
      yield;
      if (isDone) return;
    }
  }

  private takeAll(fields: Float64Array, takeMember: TakeMember): void {
    const { piece, keys, onProblem } = this;
    const { pieceFields } = addon;
    piece.fields = fields;
    for (piece.first = 0; piece.first < fields.length; piece.first += pieceFields) {
      const { kind } = piece;
      const [depth, isMember] = [piece.field(PieceField.Depth), piece.field(PieceField.KeyBegin) > 0];
      if (kind === PieceKind.Value && !isMember && depth === keys.length) this.takeElement?.(piece);
      else if (kind === PieceKind.DamagedValue) onProblem?.('damaged-record', piece.position);
      else if (kind === PieceKind.Truncation) onProblem?.('cut-off', piece.position);
      else if (kind === PieceKind.Derailment)
        onProblem?.('damaged-record', piece.position, 'Nothing after this could be read.');
      else {
        keys.length = depth;
        if (isMember) keys[depth - 1] = piece.text(PieceField.KeyBegin, PieceField.KeyEnd);
        this.takeElement = takeMember(keys, piece);
      }
    }
  }
}
