import { lastWhere } from '../../model/bisect.ts';
import { RecordSet } from '../../model/record-set.ts';
import { TraceError } from '../../model/trace-error.ts';
import type { ArgsReader } from '../args-reader.ts';
import type { ByteSource } from '../source/byte-source.ts';
import { ReadAhead } from '../source/read-ahead.ts';
import { isBadWire, Wire } from '../wire.ts';
import type { Args } from './annotations.ts';
import type { InternedStrings } from './interned.ts';
import { enterPacket, readPacket } from './packet.ts';
import { type DeflatedBlock, HEADER_BYTES, inflate } from './packet-stream.ts';
import { Activities, renameArgs } from './rocm.ts';
import { TrackEvent } from './track-event.ts';

/** Enough for many packets, so that reading all in order seldom waits. */
const WINDOW_BYTES = 4 << 10;

/** What the first reading has learnt that is needed to decode any one packet. */
export interface PerfettoNotes {
  blocks: DeflatedBlock[];
  /** For each sequence, every table of strings that it has had. */
  histories: Map<number, InternedStrings[]>;
  endsWithArgs: RecordSet['stretches'];
}

/** Reads packets again from the file, each with the strings that its sequence had defined by then. */
export function argsReader(source: ByteSource, { blocks, histories, ...notes }: PerfettoNotes): ArgsReader {
  const endsWithArgs = new RecordSet(notes.endsWithArgs);
  const [begins, ends] = [new EventFinder(source, blocks, histories), new EventFinder(source, blocks, histories)];
  const activities = new Activities();
  return async (position, endPosition) => {
    const event = await begins.eventAt(position);
    const args: Args = event.args ?? new Map();
    if (endPosition !== undefined && endsWithArgs.has(endPosition))
      for (const [name, value] of (await ends.eventAt(endPosition)).args ?? []) args.set(name, value);
    const activity = activities.of(event);
    return activity ? renameArgs(activity, args) : args;
  };
}

class EventFinder {
  private readonly file: ReadAhead;
  private wire = new Wire(new Uint8Array());
  private wirePosition = 0;

  constructor(
    source: ByteSource,
    private readonly blocks: DeflatedBlock[],
    private readonly histories: PerfettoNotes['histories'],
  ) {
    this.file = new ReadAhead(source);
  }

  async eventAt(position: number): Promise<TrackEvent> {
    if (!(this.enter(position) <= this.wire.length)) await this.load(position);
    const { wire } = this;
    const packet = readPacket(wire, this.enter(position));
    const history = packet && this.histories.get(packet.sequenceId);
    const interned = history && lastWhere(history, (table) => table.position <= position);
    if (!packet?.eventAt || !interned) throw new TraceError('the event is no longer where it was in the file');
    const event = new TrackEvent();
    try {
      event.read(wire, packet.eventAt, interned);
    } catch (error) {
      if (!isBadWire(error)) throw error;
      event.args?.set('damaged', `Further args cannot be read: ${(error as Error).message}`);
    }
    return event;
  }

  private enter(position: number): number {
    return enterPacket(this.wire, position - this.wirePosition) ?? Number.NaN;
  }

  private async load(position: number): Promise<void> {
    const block = lastWhere(this.blocks, (one) => one.position <= position);
    if (block && position < block.position + block.length) {
      this.wire = new Wire(inflate(await this.file.read(block.from, block.to - block.from)));
      this.wirePosition = block.position;
      return;
    }
    const byte = position - (block?.shift ?? 0);
    const length = enterPacket(new Wire(await this.file.read(byte, HEADER_BYTES)), 0) ?? 0;
    // Beyond the next deflated packet, positions are no longer those of these bytes.
    const next = this.blocks[block ? block.index + 1 : 0];
    const room = next ? next.position - position : WINDOW_BYTES;
    this.wire = new Wire(await this.file.read(byte, Math.max(length, Math.min(room, WINDOW_BYTES))));
    this.wirePosition = position;
  }
}
