// The layout of a .warp file. docs/warp-format.md specifies it, and native/recorder/format.h writes it.
import { ArgType, BlockKind, RecordKind as Kind, Switch, WarpVersion } from '../../../protocol/native-constants.ts';
import { ACTIVITIES } from '../../../protocol/recording.ts';
import type { Nanoseconds } from '../../../protocol/units.ts';
import { TraceError } from '../../model/trace-error.ts';

const VERSION = WarpVersion.Latest;
export const FILE_MAGIC = Buffer.from('\x89WARP\r\n\x1a', 'latin1');
export const BLOCK_MAGIC = Buffer.from('\x89WPBLOCK', 'latin1');

export const HEADER_BYTES = 256;
export const BLOCK_HEAD_BYTES = 32;
export const RECORD_HEAD_BYTES = 32;
const CELL_BYTES = 16;
const MAX_BLOCK_BYTES = 256 << 10;
export const MAX_BLOCK_RECORDS = MAX_BLOCK_BYTES / CELL_BYTES;

export { ArgType, BlockKind, Kind };

export const isOnQueue = (kind: Kind): boolean =>
  (kind >= Kind.Kernel && kind <= Kind.DeviceMarker) || kind === Kind.DeviceSync;

export type Header = ReturnType<typeof readHeader>;

export function readHeader(bytes: Buffer) {
  if (bytes.length < HEADER_BYTES) throw new TraceError('the recording ends within its header');
  const version = bytes.readUInt32LE(8);
  if (version < 1 || version > VERSION)
    throw new TraceError(`the recording has format version ${version}, and this Warpline reads up to ${VERSION}`);
  const switches = bytes.readInt32LE(64);
  const exitedNs = Number(bytes.readBigInt64LE(24));
  return {
    programPid: bytes.readUInt32LE(12),
    originNs: bytes.readBigInt64LE(16),
    exit: exitedNs ? { timeNs: exitedNs, code: bytes.readInt32LE(32), signal: bytes.readInt32LE(36) } : undefined,
    /** What starts before this was cleared. */
    keptFromNs: Number(bytes.readBigInt64LE(48)) || Number.NEGATIVE_INFINITY,
    growthError: bytes.readUInt32LE(56),
    isAttached: bytes.readUInt16LE(62) !== 0,
    recordsKernels: (switches & ACTIVITIES.kernels.bit) !== 0,
    isSaved: (switches & Switch.Saved) !== 0,
    isStopped: (switches & Switch.Stopped) !== 0,
    rank: bytes.readUInt32LE(104) ? bytes.readUInt32LE(104) - 1 : undefined,
    worldSize: bytes.readUInt32LE(108),
    host: bytes.toString('utf8', 224, HEADER_BYTES).replace(/\0.*/s, '') || undefined,
    dropped: Number(bytes.readBigUInt64LE(128)),
    endOffset: Number(bytes.readBigUInt64LE(136)),
    untimedOps: Math.max(0, bytes.readInt32LE(192)),
  };
}

/** By Linux's errno values. */
const GROWTH_ERRORS: Record<number, string> = {
  12: 'the program is at its limit on memory',
  27: 'the size of files is limited',
  28: 'the disk is full',
  110: 'the program could no longer open the recording, and Warpline was stopped or killed',
  122: 'the disk quota is used up',
};

/** Nothing for 0. */
export const describeGrowthError = (errno: number): string | undefined =>
  errno ? (GROWTH_ERRORS[errno] ?? 'the file could not be written') : undefined;

export function markSaved(header: Buffer, fileBytes: number): void {
  header.writeInt32LE(header.readInt32LE(64) | Switch.Saved | Switch.Stopped, 64);
  header.writeBigUInt64LE(BigInt(fileBytes), 136);
}

export interface BlockHead {
  kind: BlockKind;
  sizeBytes: number;
  usedBytes: number;
  isSealed: boolean;
  thread: number;
}

/** Nothing if the bytes are not a block's head. */
export function readBlockHead(bytes: Buffer): BlockHead | undefined {
  if (bytes.length < BLOCK_HEAD_BYTES || BLOCK_MAGIC.compare(bytes, 0, BLOCK_MAGIC.length)) return undefined;
  const [sizeBytes, usedBytes] = [bytes.readUInt32LE(12), bytes.readUInt32LE(16)];
  if (sizeBytes > MAX_BLOCK_BYTES || BLOCK_HEAD_BYTES + usedBytes > sizeBytes) return undefined;
  const isSealed = bytes.readUInt32LE(20) !== 0;
  return { kind: bytes.readUInt32LE(8), sizeBytes, usedBytes, isSealed, thread: bytes.readUInt32LE(24) };
}

/** The head of a sealed block with no room to spare. */
export function writeBlockHead({ kind, thread }: BlockHead, usedBytes: number): Buffer {
  const head = Buffer.alloc(BLOCK_HEAD_BYTES);
  BLOCK_MAGIC.copy(head);
  [kind, BLOCK_HEAD_BYTES + usedBytes, usedBytes, 1, thread].forEach((value, field) => {
    head.writeUInt32LE(value, BLOCK_MAGIC.length + 4 * field);
  });
  return head;
}

export interface Arg {
  key: number;
  type: ArgType;
  isListed: boolean;
  value: bigint;
}

/** Steps through the records in some bytes of the file, with no object for each. */
export class Records {
  private readonly view: DataView;
  private at = 0;
  private nextAt = 0;
  private isShort = false;

  constructor(
    readonly bytes: Buffer,
    private readonly bytesPosition: number,
  ) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.moveTo(0);
  }

  /** Moves to the next record. It stops at one that is not whole or has no kind. */
  next(): boolean {
    this.moveTo(this.nextAt);
    if (!this.hasHead || !this.kind || this.at + this.sizeBytes > this.bytes.length) return false;
    this.nextAt += this.sizeBytes;
    return true;
  }

  /** Whether all but its args is there, which is all that changes while a record is open. */
  get hasHead(): boolean {
    return this.at + (this.isShort ? CELL_BYTES : RECORD_HEAD_BYTES) <= this.bytes.length;
  }

  /** Whether stepping has reached the end of the bytes. */
  get isDone(): boolean {
    return this.at === this.bytes.length;
  }

  get position(): number {
    return this.bytesPosition + this.at;
  }

  get kind(): Kind {
    return this.isShort ? Kind.Range : this.view.getUint8(this.at);
  }

  get isOpen(): boolean {
    return this.isShort ? this.view.getUint8(this.at) === Kind.OpenShortRange : this.view.getUint8(this.at + 1) !== 0;
  }

  get cells(): number {
    return this.isShort ? 0 : this.view.getUint16(this.at + 2, true);
  }

  get sizeBytes(): number {
    return this.isShort ? CELL_BYTES : RECORD_HEAD_BYTES + this.cells * CELL_BYTES;
  }

  get name(): number {
    return this.isShort ? this.view.getUint32(this.at, true) >>> 8 : this.view.getUint32(this.at + 4, true);
  }

  get startNs(): Nanoseconds {
    return this.isShort ? this.uint48(4, 8) : this.int64(8);
  }

  get endNs(): Nanoseconds {
    if (this.isOpen) return Number.POSITIVE_INFINITY;
    return this.isShort ? this.uint48(4, 8) + this.uint48(6, 12) : this.int64(16);
  }

  /** A counter's. */
  get value(): number {
    return this.view.getFloat64(this.at + 16, true);
  }

  get id(): number {
    return this.view.getUint32(this.at + 24, true) & 0x7fffffff;
  }

  get detail(): number {
    return this.view.getUint32(this.at + 28, true);
  }

  /** A name's. */
  get text(): string {
    const from = this.at + RECORD_HEAD_BYTES;
    return this.bytes.toString('utf8', from, Math.min(this.nextAt, from + this.detail));
  }

  get raw(): Buffer {
    return this.bytes.subarray(this.at, this.nextAt);
  }

  argType(cell: number): ArgType {
    return this.view.getUint16(this.cellAt(cell) + 4, true);
  }

  /** For args that hold the id of another record. */
  argId(cell: number): number {
    return this.view.getUint32(this.cellAt(cell) + 8, true) & 0x7fffffff;
  }

  args(): Arg[] {
    return Array.from({ length: this.cells }, (_, cell) => {
      const at = this.cellAt(cell);
      const type = this.argType(cell);
      const isSigned = type === ArgType.Int || type === ArgType.Time;
      return {
        key: this.view.getUint32(at, true),
        type,
        isListed: this.view.getUint16(at + 6, true) !== 0,
        value: isSigned ? this.view.getBigInt64(at + 8, true) : this.view.getBigUint64(at + 8, true),
      };
    });
  }

  private moveTo(at: number): void {
    const first = this.bytes[at];
    this.at = at;
    this.isShort = first === Kind.ShortRange || first === Kind.OpenShortRange;
  }

  private uint48(high: number, low: number): number {
    return this.view.getUint16(this.at + high, true) * 2 ** 32 + this.view.getUint32(this.at + low, true);
  }

  private cellAt(cell: number): number {
    return this.at + RECORD_HEAD_BYTES + cell * CELL_BYTES;
  }

  private int64(offset: number): number {
    return this.view.getInt32(this.at + offset + 4, true) * 2 ** 32 + this.view.getUint32(this.at + offset, true);
  }
}
