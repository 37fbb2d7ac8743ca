import { BYTES, VARINT, type Wire } from '../wire.ts';

/** Far more than any writer puts in one. It bounds the search for a packet among damaged bytes. */
const MAX_FIELDS = 64;

const STATE_CLEARED = 1;

/** Fields that describe the tracing session and hold no events. */
const BOOKKEEPING = new Set([
  34, 36, 45, 46, 48, 51, 61, 64, 67, 69, 72, 82, 89, 90, 107, 109, 113, 124, 126, 128, 134,
]);

/** A TracePacket. A member whose name ends in `At` is where that field's value is in the wire, or 0. */
export class Packet {
  /** Where its first field is in the wire. */
  at = 0;
  sequenceId = 0;
  clockId = 0;
  clearsState = false;
  followsLoss = false;
  startsSequence = false;
  /** A session's configuration comes once, before its events. */
  startsSession = false;
  timestampAt = 0;
  eventAt = 0;
  descriptorAt = 0;
  snapshotAt = 0;
  defaultsAt = 0;
  statisticsAt = 0;
  /** Packets that are compressed with deflate or zstd. */
  deflatedAt = 0;
  ftraceAt = 0;
  processTreeAt = 0;
  sampleAt = 0;
  internedAt: number[] | undefined = undefined;
  /** The number of a field with data that is not read, or 0. */
  otherField = 0;

  /** Much else parses as protobuf. This is what tells a packet from that. */
  get isEvident(): boolean {
    return Boolean(
      this.sequenceId ||
        this.timestampAt ||
        this.descriptorAt ||
        this.snapshotAt ||
        this.deflatedAt ||
        this.startsSession,
    );
  }
}

/** From the wire's position to `end`. Nothing if that is no packet. */
export function readPacket(wire: Wire, end: number): Packet | undefined {
  const packet = new Packet();
  packet.at = wire.pos;
  try {
    for (let fields = 0; fields < MAX_FIELDS; fields++) {
      const field = wire.next(end);
      if (!field) return packet;
      if (wire.type === VARINT) readNumber(wire, field, packet);
      else if (wire.type === BYTES) noteMessage(wire.pos, field, packet);
    }
  } catch {}
  return undefined;
}

function readNumber(wire: Wire, field: number, packet: Packet): void {
  switch (field) {
    case 8:
      packet.timestampAt = wire.pos;
      break;
    case 10:
      packet.sequenceId = wire.readVarint();
      break;
    case 13:
      if (wire.readVarint() & STATE_CLEARED) packet.clearsState = true;
      break;
    case 41:
      if (wire.readBoolean()) packet.clearsState = true;
      break;
    case 42:
      packet.followsLoss = wire.readBoolean();
      break;
    case 58:
      packet.clockId = wire.readVarint();
      break;
    case 87:
      packet.startsSequence = wire.readBoolean();
      break;
  }
}

function noteMessage(at: number, field: number, packet: Packet): void {
  switch (field) {
    case 1:
      packet.ftraceAt = at;
      break;
    case 2:
      packet.processTreeAt = at;
      break;
    case 66:
      packet.sampleAt = at;
      break;
    case 6:
      packet.snapshotAt = at;
      break;
    case 11:
      packet.eventAt = at;
      break;
    case 12:
      packet.internedAt = [...(packet.internedAt ?? []), at];
      break;
    case 33:
      packet.startsSession = true;
      break;
    case 35:
      packet.statisticsAt = at;
      break;
    case 50:
    case 133:
      packet.deflatedAt = at;
      break;
    case 59:
      packet.defaultsAt = at;
      break;
    case 60:
      packet.descriptorAt = at;
      break;
    default:
      if (!BOOKKEEPING.has(field)) packet.otherField = field;
  }
}

/** The tag of a Trace's only field. */
export const PACKET_TAG = 0x0a;

/** Goes into the packet whose tag is at `at` and gives its end, which may be beyond the wire's. */
export function enterPacket(wire: Wire, at: number): number | undefined {
  if (wire.buf[at] !== PACKET_TAG) return undefined;
  try {
    return wire.enter(at + 1);
  } catch {
    return undefined;
  }
}
