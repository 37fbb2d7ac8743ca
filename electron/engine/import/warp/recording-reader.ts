import { WORLD_SIZE } from '../../dialects/dialect.ts';
import { TraceError } from '../../model/trace-error.ts';
import type { ArgsReader, ArgValue } from '../args-reader.ts';
import { TraceBuilder } from '../builder.ts';
import type { Format, Input } from '../format.ts';
import type { ByteSource } from '../source/byte-source.ts';
import { ReadAhead } from '../source/read-ahead.ts';
import { Blocks, type Part } from './blocks.ts';
import { Definitions } from './definitions.ts';
import { EventDecoder } from './events.ts';
import {
  type Arg,
  ArgType,
  BlockKind,
  describeGrowthError,
  FILE_MAGIC,
  HEADER_BYTES,
  type Header,
  isOnQueue,
  Kind,
  RECORD_HEAD_BYTES,
  Records,
  readHeader,
} from './format.ts';
import { SampleDecoder } from './samples.ts';

export const warp: Format = {
  name: 'Warpline recording',
  recognises: ({ head }) => head.subarray(0, FILE_MAGIC.length).equals(FILE_MAGIC),
  holdsCode: true,
  reopen: (input) => RecordingReader.open(input, new TraceBuilder('', warp.name)).readDefinitions(),
  async *read(input, builder) {
    const reader = RecordingReader.open(input, builder);
    yield* reader.read();
    await reader.finish();
  },
};

function whyNoDeviceWork({ recordsKernels, dropped, exit, untimedOps }: Header, losses: string[]): string | undefined {
  if (!recordsKernels) return 'The activity "kernels" was switched off.';
  if (losses.length) return losses[0];
  if (dropped) return 'The recording had no room for it.';
  if (!exit || exit.signal) return 'The program or the recording was ended before the runtime handed the work over.';
  return untimedOps ? 'The work failed, or had not finished when the program ended.' : undefined;
}

/** Decodes a .warp file into the builder: once if it is saved, and again and again while it is being recorded. */
export class RecordingReader {
  private readonly blocks: Blocks;
  private readonly definitions: Definitions;
  private readonly events: EventDecoder;
  private readonly samples: SampleDecoder;
  private readonly keptFromNs: number;
  private readBytes = 0;

  private constructor(
    private readonly source: ByteSource,
    private readonly builder: TraceBuilder,
    private header: Header,
  ) {
    this.keptFromNs = header.keptFromNs;
    this.blocks = new Blocks(source, header.isSaved);
    this.definitions = new Definitions(builder, source);
    this.events = new EventDecoder(builder, this.definitions, header.keptFromNs);
    this.samples = new SampleDecoder(builder, this.definitions, header.keptFromNs);
    builder.source.clockOffsetNs = header.originNs;
    builder.source.hasBytePositions = true;
    builder.source.rank = header.rank ?? builder.source.rank;
    builder.source.host = header.host;
    if (header.worldSize) builder.source.setUp.set(WORLD_SIZE, String(header.worldSize));
  }

  /** Gives the input its args and code. */
  static open(input: Input, builder: TraceBuilder): RecordingReader {
    const reader = new RecordingReader(input.file.bytes, builder, readHeader(input.file.head));
    input.argsReader = () => reader.argsReader();
    input.code = reader.definitions.code;
    // Its program may be writing still, even if Warpline has gone.
    if (!reader.header.isSaved) input.file.bytes.expectGrowth?.();
    return reader;
  }

  /** Whether the last read began after the recording had stopped, and so missed nothing. */
  get isComplete(): boolean {
    return this.header.isStopped;
  }

  /** Whether the recording has been cleared since it was opened, which this reader cannot undo. */
  get isOutdated(): boolean {
    return this.header.keptFromNs !== this.keptFromNs;
  }

  /** Decodes what is new, and yields after each part with the share of the file that has been read. */
  async *read(): AsyncGenerator<number> {
    const { source, definitions, blocks } = this;
    this.header = readHeader(await new ReadAhead(source).read(0, HEADER_BYTES));
    if (this.isOutdated) return;
    await definitions.reread(source);
    let isSettled = false;
    for await (const part of blocks.take()) {
      if (part.block.kind !== BlockKind.Definitions && !isSettled) await this.settle();
      isSettled ||= part.block.kind !== BlockKind.Definitions;
      this.decode(part);
      yield Math.min(1, this.readBytes / blocks.end);
    }
    if (!isSettled) await this.settle();
    const { problems } = this.builder;
    problems.setCount('dropped-records', this.header.dropped);
    const whyNoGrowth = describeGrowthError(this.header.growthError);
    if (whyNoGrowth && !problems.has('disk-full'))
      problems.add('disk-full', { byte: blocks.end, excerpt: whyNoGrowth });
  }

  /** All that args and code refer to. */
  async readDefinitions(): Promise<void> {
    for await (const part of this.blocks.take()) {
      if (part.block.kind !== BlockKind.Definitions) return;
      this.decode(part);
    }
  }

  /** After the last read. */
  async finish(): Promise<void> {
    const { source, problems } = this.builder;
    const { isSaved, endOffset, exit, untimedOps, isAttached } = this.header;
    const { gaps, end } = this.blocks;
    this.definitions.finish();
    this.samples.finish();
    this.builder.source.bytes = end;
    source.programExit = exit && { code: exit.code, signal: exit.signal };
    this.builder.source.whyNoDeviceWork = whyNoDeviceWork(this.header, this.builder.source.reportedLosses);
    problems.setCount('untimed-commands', untimedOps);
    problems.setCount('interrupted', Number(!exit && !(isAttached && isSaved)));
    for (const { from } of isSaved ? gaps : []) problems.add('damaged-record', { byte: from });
    if (!isSaved || end >= endOffset || problems.has('cut-off')) return;
    const isWhole = (await new ReadAhead(this.source).read(endOffset - 1, 1)).length > 0;
    problems.add(isWhole ? 'damaged-record' : 'cut-off', { byte: end });
  }

  private argsReader(): ArgsReader {
    const bytes = new ReadAhead(this.source);
    return async (position) => {
      let record = new Records(await bytes.read(position, RECORD_HEAD_BYTES), position);
      if (record.hasHead && record.cells) record = new Records(await bytes.read(position, record.sizeBytes), position);
      if (!record.next()) throw new TraceError('the record is no longer where it was in the file');
      return this.argsOf(record);
    };
  }

  private async settle(): Promise<void> {
    this.definitions.settle(this.header);
    await this.events.closeEnded(this.source);
  }

  private decode({ block, records, isCutOff }: Part): void {
    const thread = this.definitions.threads.get(block.thread);
    const from = records.position;
    if (block.kind === BlockKind.Definitions) while (records.next()) this.definitions.add(records);
    else if (block.kind === BlockKind.Samples) while (records.next()) this.samples.add(records);
    else if (thread) this.events.addAll(records, thread);
    this.readBytes += records.position - from;
    if (isCutOff || !records.isDone)
      this.builder.problems.add(isCutOff ? 'cut-off' : 'damaged-record', { byte: records.position });
  }

  private argsOf(record: Records): Map<string, ArgValue> {
    const args = new Map<string, ArgValue>();
    if (record.kind === Kind.Range && !record.cells) return args;
    const { kind, id, detail } = record;
    if (kind === Kind.Call && detail) args.set('result', this.definitions.name(detail));
    for (const arg of record.args()) {
      const key = this.definitions.name(arg.key);
      const earlier = args.get(key);
      if (arg.isListed && Array.isArray(earlier)) earlier.push(this.valueOf(arg));
      else args.set(key, arg.isListed ? [this.valueOf(arg)] : this.valueOf(arg));
    }
    const queue = isOnQueue(kind) && this.definitions.queues.get(detail);
    if (queue) args.set('device', BigInt(queue.process.pid)).set('stream', args.get('stream') ?? BigInt(detail));
    if ((queue && id) || kind === Kind.Call) args.set('correlation', BigInt(id));
    if (kind === Kind.Op || kind === Kind.Annotation || kind === Kind.CommandGroup) args.set('External id', BigInt(id));
    if (kind === Kind.MemoryObject && id) args.set('memory id', BigInt(id));
    if (kind === Kind.MemoryObject) args.set('released', record.isOpen ? 'no' : 'yes');
    return args;
  }

  private valueOf({ type, value }: Arg): ArgValue {
    if (type === ArgType.Text) return this.definitions.name(Number(value));
    if (type === ArgType.Real) return new Float64Array(BigUint64Array.of(value).buffer)[0] ?? 0;
    if (type === ArgType.Address) return `0x${value.toString(16)}`;
    return type === ArgType.Time ? String(this.header.originNs + value) : value;
  }
}
