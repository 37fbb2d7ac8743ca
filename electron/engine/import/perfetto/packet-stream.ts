import { inflateSync } from 'node:zlib';
import type { ProblemKind } from '../../model/problems.ts';
import type { ByteSource } from '../source/byte-source.ts';
import { unzstdSync } from '../source/zstd.ts';
import { isBadWire, Wire } from '../wire.ts';
import { enterPacket, PACKET_TAG, type Packet, readPacket } from './packet.ts';

const CHUNK_BYTES = 1 << 20;

/** Also once inflated. Perfetto's service writes at most half a MiB of packets into one. */
const MAX_PACKET_BYTES = 64 << 20;

/** After damage, a larger length is taken for more of it. */
const MAX_RECOVERED_BYTES = 1 << 20;

/** A tag and a length. */
export const HEADER_BYTES = 11;

/** Positions count the file's bytes, with the content of each deflated packet put in after that packet. */
export interface DeflatedBlock {
  index: number;
  position: number;
  length: number;
  /** Where the deflated bytes are in the file. */
  from: number;
  to: number;
  /** How far the positions after it are ahead of the file. */
  shift: number;
}

export interface PacketSink {
  /** It throws if the packet is damaged inside. */
  add(packet: Packet, wire: Wire, position: number): void;
  report?(kind: ProblemKind, position: number): void;
}

export const inflate = (bytes: Uint8Array): Buffer =>
  bytes[0] === 0x28 && bytes[1] === 0xb5
    ? unzstdSync(bytes, MAX_PACKET_BYTES)
    : inflateSync(bytes, { maxOutputLength: MAX_PACKET_BYTES });

/** One pass over a file's packets, which finds its way again after damage. */
export class PacketStream {
  readonly blocks: DeflatedBlock[] = [];
  /** Where the file's current packet is, or the deflated one around it. */
  byte = 0;
  private shift = 0;
  /** The position of damage that no packet has followed yet. */
  private lost: { position: number; byte: number; isCut: boolean } | undefined;

  constructor(
    private readonly source: ByteSource,
    private readonly sink: PacketSink,
  ) {}

  /** Yields the share that is read. */
  async *read(chunkBytes = CHUNK_BYTES): AsyncGenerator<number | undefined> {
    const reader = this.source.readerAt(0);
    let rest = Buffer.alloc(0);
    for (let start = 0, isLast = false; !isLast; ) {
      const window = Buffer.allocUnsafe(rest.length + Math.max(chunkBytes, rest.length));
      const length = rest.copy(window) + (await reader.read(window.subarray(rest.length)));
      isLast = length < window.length;
      const wire = new Wire(window.subarray(0, length));
      let at = 0;
      for (
        let next = this.readSome(wire, start, at, isLast);
        next > at;
        next = this.readSome(wire, start, at, isLast)
      ) {
        at = next;
        yield reader.fraction();
      }
      rest = window.subarray(at, length);
      start += at;
    }
    this.reportLoss(this.lost?.isCut ? 'cut-off' : 'damaged-record');
    const defect = reader.defect();
    if (defect) this.sink.report?.(defect, this.byte + this.shift);
  }

  /** Stops at what needs more bytes, and after a deflated packet. Returns where. */
  private readSome(wire: Wire, start: number, from: number, isLast: boolean): number {
    const { buf, length } = wire;
    let at = from;
    while (at < length && (isLast || at + HEADER_BYTES < length)) {
      // rocprof-sys can leave a zero at the end of a file, and so between the files that it joins.
      if (!this.lost && buf[at] === 0 && (buf[at + 1] ?? PACKET_TAG) === PACKET_TAG) {
        at++;
        continue;
      }
      const end = enterPacket(wire, at) ?? Number.POSITIVE_INFINITY;
      const isPlausible = end - at <= (this.lost ? MAX_RECOVERED_BYTES : MAX_PACKET_BYTES);
      if (isPlausible && end >= length && !isLast) break;
      const packet = isPlausible && end <= length ? readPacket(wire, end) : undefined;
      if (!packet || (this.lost && !(packet.isEvident && (buf[end] || PACKET_TAG) === PACKET_TAG))) {
        const isCut = buf[at] === PACKET_TAG && (isPlausible ? end > length : at + HEADER_BYTES > length);
        this.lost ??= { position: start + at + this.shift, byte: start + at, isCut };
        const next = buf.indexOf(PACKET_TAG, at + 1);
        at = next < 0 ? length : next;
        continue;
      }
      this.reportLoss('damaged-record');
      this.byte = start + at;
      at = end;
      if (!packet.deflatedAt) {
        this.deliver(packet, wire, this.byte + this.shift);
        continue;
      }
      const to = wire.enter(packet.deflatedAt);
      this.readDeflated(buf.subarray(wire.pos, to), start + wire.pos, start + end);
      break;
    }
    return at;
  }

  private readDeflated(bytes: Uint8Array, from: number, packetEnd: number): void {
    let wire: Wire;
    try {
      wire = new Wire(inflate(bytes));
    } catch {
      this.sink.report?.('damaged-record', this.byte + this.shift);
      return;
    }
    const position = packetEnd + this.shift;
    this.shift += wire.length;
    this.blocks.push({
      index: this.blocks.length,
      position,
      length: wire.length,
      from,
      to: from + bytes.length,
      shift: this.shift,
    });
    for (let at = 0; at < wire.length; ) {
      const end = enterPacket(wire, at) ?? Number.POSITIVE_INFINITY;
      const packet = end <= wire.length ? readPacket(wire, end) : undefined;
      if (packet && !packet.deflatedAt) this.deliver(packet, wire, position + at);
      else this.sink.report?.('damaged-record', position + at);
      at = end;
    }
  }

  private deliver(packet: Packet, wire: Wire, position: number): void {
    try {
      this.sink.add(packet, wire, position);
    } catch (error) {
      if (!isBadWire(error)) throw error;
      this.sink.report?.('damaged-record', position);
    }
  }

  private reportLoss(kind: ProblemKind): void {
    if (!this.lost) return;
    this.byte = this.lost.byte;
    this.sink.report?.(kind, this.lost.position);
    this.lost = undefined;
  }
}
