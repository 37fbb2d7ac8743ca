import { PieceKind } from '../../../../protocol/native-constants.ts';
import { TraceError } from '../../../model/trace-error.ts';
import type { TraceBuilder } from '../../builder.ts';
import type { Input } from '../../format.ts';
import { type Piece, type TakeElement, Walk, type WalkProblem } from '../../json/walk.ts';
import type { ByteSource } from '../../source/byte-source.ts';
import { isDigits } from '../activity.ts';
import { type Repeat, Run } from '../run.ts';
import { COUNTED_DISPATCHES, DEFINING_KEYS, Definitions } from './definitions.ts';
import { type JsonNotes, jsonArgs } from './read-args.ts';
import { JsonRecord, SPLIT_KEYS } from './record.ts';

/** rocprofv3 writes these before `buffer_records`. In any other order, that is read in a second pass. */
const NEEDED_FIRST = ['metadata', 'agents', 'strings', 'kernel_symbols', 'callback_records'];

/** The lists whose records all have a start and an end. */
const TIMED_LIST = /_api$|^(kernel_dispatch|memory_copy|memory_allocation|scratch_memory)$/;

/** Below this, a double holds a correlation id exactly. */
const MAX_ID_BILLIONS = 1e6;

interface TracedProcess {
  known: Definitions;
  /** Where its definitions and its records start, by key. */
  members: Map<string, number>;
  needsSecondPass: boolean;
}

export async function* readJson(
  input: Input,
  builder: TraceBuilder,
  chunkBytes?: number,
): AsyncGenerator<number | undefined> {
  const file = new JsonFile(input.file.bytes, builder, chunkBytes);
  builder.source.hasBytePositions = true;
  input.argsReader = () =>
    jsonArgs(
      input.file.bytes,
      file.processes.map(({ known }) => known),
      file.run.allocations.unfreed,
    );
  yield* file.read();
  if (builder.source.eventCount) return;
  const first = builder.problems.list()[0];
  throw new TraceError(
    first
      ? `it is rocprofv3’s JSON, but no record in it can be read. ${first.title}, at byte ${first.first?.byte}`
      : 'it is rocprofv3’s JSON, but holds no calls, kernels or copies. Trace with --kernel-trace or --sys-trace',
  );
}

class JsonFile {
  readonly run: Run;
  readonly processes: TracedProcess[] = [];
  private readonly notes: JsonNotes;
  /** A second pass meets the same damage again. */
  private readonly reported = new Set<number>();

  constructor(
    private readonly bytes: ByteSource,
    private readonly builder: TraceBuilder,
    private readonly chunkBytes?: number,
  ) {
    this.run = new Run(builder);
    this.notes = { processes: [], unfreed: this.run.allocations.unfreed };
    builder.source.importerNotes = this.notes;
  }

  async *read(): AsyncGenerator<number | undefined> {
    const { builder } = this;
    const walk = this.walkFrom();
    for await (const _ of walk.visit((keys, piece) => this.take(keys, piece))) yield walk.reader.fraction();
    for (const process of this.processes) for await (const _ of this.readAgain(process)) yield walk.reader.fraction();
    this.run.finish();
    builder.source.bytes = walk.position;
    const defect = walk.reader.defect();
    if (defect) builder.problems.add(defect, { byte: walk.position });
  }

  private take([top, ...keys]: string[], piece: Piece): TakeElement | undefined {
    if (top !== SPLIT_KEYS.enteredList) return undefined;
    const [member, ...inner] = keys;
    if (member === undefined && piece.kind === PieceKind.Object) this.addProcess(piece.position);
    const process = this.processes.at(-1);
    if (member === undefined || !process) return undefined;
    const { known, members } = process;
    if (!inner.length && (member === 'buffer_records' || DEFINING_KEYS.includes(member)))
      members.set(member, piece.position);
    if (member !== 'buffer_records')
      return known.take(keys, piece, (byte) => this.builder.problems.add('bad-counter-value', { byte }));
    process.needsSecondPass = !NEEDED_FIRST.every((key) => members.has(key));
    return process.needsSecondPass ? undefined : this.takeRecords(known, inner);
  }

  private addProcess(start: number): void {
    const members = new Map<string, number>();
    this.processes.push({ known: new Definitions(start), members, needsSecondPass: false });
    this.notes.processes.push({ start, members });
  }

  private async *readAgain({ known, members, needsSecondPass }: TracedProcess): AsyncGenerator<void> {
    if (needsSecondPass)
      yield* this.walkFrom(members.get('buffer_records')).visit((keys) => this.takeRecords(known, keys));
    if (known.counters.unclaimed)
      yield* this.walkFrom(members.get('callback_records')).visit((keys) =>
        ['callback_records', ...keys].join('.') === COUNTED_DISPATCHES
          ? (element) => this.addCountedKernel(element, known)
          : undefined,
      );
  }

  /** Only the first record of each shape is parsed. For the others, the scanner has found all that differs. */
  private takeRecords(known: Definitions, [list, ...deeper]: string[]): TakeElement | undefined {
    if (list === undefined || deeper.length) return undefined;
    const { writer } = this.run;
    const repeats = new Map<number, Repeat>();
    return (element) => {
      const repeat = repeats.get(element.shape);
      if (repeat && element.billions(2) < MAX_ID_BILLIONS) {
        const startNs = writer.timeAt(element.billions(0), element.rest(0));
        const endNs = writer.timeAt(element.billions(1), element.rest(1));
        repeat(startNs, endNs, element.billions(2) * 1e9 + element.rest(2), element.position);
      } else {
        const added = this.addRecord(element, known, list);
        if (added && element.shape >= 0) repeats.set(element.shape, added);
      }
    };
  }

  private addRecord(element: Piece, known: Definitions, list: string): Repeat | undefined {
    const [value, byte] = [element.value(), element.position];
    if (value === undefined) return undefined;
    const record = new JsonRecord(value, known);
    if (isDigits(record.get('start_timestamp'))) {
      const repeat = this.run.add(known, record, byte);
      if (record.kind !== 'kernel' || known.counters.isEmpty) return repeat;
      known.counters.claim(record);
    } else if (TIMED_LIST.test(list)) this.report('damaged-record', byte);
    else this.builder.problems.add('undrawn-record', { byte, excerpt: list });
    return undefined;
  }

  /** Without a kernel trace, a dispatch's counter record stands for its kernel. */
  private addCountedKernel(element: Piece, known: Definitions): void {
    const [value, byte] = [element.value(), element.position];
    const record = new JsonRecord(value, known);
    if (value === undefined || !known.counters.claim(record)) return;
    if (record.kind === 'kernel' && Number(record.get('start_timestamp'))) this.run.add(known, record, byte);
    else this.builder.problems.add('stray-counters', { byte });
  }

  private walkFrom(position?: number): Walk {
    return new Walk(this.bytes, SPLIT_KEYS, position, this.report, this.chunkBytes);
  }

  private readonly report: WalkProblem = (kind, byte, excerpt) => {
    const { problems } = this.builder;
    if (kind === 'cut-off' ? !problems.has(kind) : !this.reported.has(byte)) problems.add(kind, { byte, excerpt });
    this.reported.add(byte);
  };
}
