import { TraceError } from '../../../model/trace-error.ts';
import type { ArgsReader } from '../../args-reader.ts';
import type { TraceBuilder } from '../../builder.ts';
import type { Input } from '../../format.ts';
import type { ByteSource } from '../../source/byte-source.ts';
import { ReadAhead } from '../../source/read-ahead.ts';
import { isDigits } from '../activity.ts';
import { Run } from '../run.ts';
import { Cursor, Derailed } from './cursor.ts';
import { Definitions } from './definitions.ts';
import { JsonRecord } from './record.ts';
import { endOfValue, MAX_VALUE_BYTES, parseValue } from './values.ts';

/** rocprofv3 writes these before `buffer_records`. In any other order, that is read in a second pass. */
const NEEDED_FIRST = ['metadata', 'agents', 'strings', 'kernel_symbols', 'callback_records'];

/** The lists whose records all have a start and an end. */
const TIMED_LIST = /_api$|^(kernel_dispatch|memory_copy|memory_allocation|scratch_memory)$/;

const FIRST_TRY_BYTES = 2 << 10;

/** Each step only lets the caller report progress. */
type Steps = AsyncGenerator<unknown>;

export async function* readJson(
  input: Input,
  builder: TraceBuilder,
  chunkBytes?: number,
): AsyncGenerator<number | undefined> {
  const file = new JsonFile(input.file.bytes, builder, chunkBytes);
  builder.source.hasBytePositions = true;
  input.argsReader = () => file.argsReader();
  for await (const _ of file.read()) yield file.cursor.reader.fraction();
  if (builder.source.eventCount) return;
  const first = builder.problems.list()[0];
  throw new TraceError(
    first
      ? `it is rocprofv3’s JSON, but no record in it can be read. ${first.title}, at byte ${first.first?.byte}`
      : 'it is rocprofv3’s JSON, but holds no calls, kernels or copies. Trace with --kernel-trace or --sys-trace',
  );
}

class JsonFile {
  readonly cursor: Cursor;
  private readonly run: Run;
  private readonly processes: Definitions[] = [];
  /** A second pass meets the same damage again. */
  private readonly reported = new Set<number>();

  constructor(
    private readonly bytes: ByteSource,
    private readonly builder: TraceBuilder,
    private readonly chunkBytes?: number,
  ) {
    this.cursor = this.cursorAt(0);
    this.run = new Run(builder);
  }

  async *read(): Steps {
    const { cursor, builder } = this;
    yield* this.untilDerailed(this.readDocuments());
    this.run.finish();
    builder.source.bytes = cursor.position;
    const defect = cursor.reader.defect();
    if (defect) builder.problems.add(defect, { byte: cursor.position });
  }

  argsReader(): ArgsReader {
    const source = new ReadAhead(this.bytes);
    return async (position) => {
      const known = this.processes.findLast(({ start }) => start <= position) as Definitions;
      const record = new JsonRecord(await valueAt(source, position), known);
      const counters =
        record.kind === 'kernel' ? known.counters.argsOf(record, (id) => known.counterNames.get(id) ?? id) : [];
      return new Map([...this.run.argsOf(known, record, position), ...counters, ...record.parameters()]);
    };
  }

  /** People join the files of several processes with `cat`. */
  private async *readDocuments(): Steps {
    const { cursor } = this;
    await cursor.enter();
    do {
      for await (const key of cursor.members()) {
        if (key !== 'rocprofiler-sdk-tool') yield* cursor.skip();
        else if ((await cursor.peek()) === '{') yield* this.readProcess();
        else for await (const _ of cursor.objects()) yield* this.readProcess();
      }
    } while (await cursor.peek());
  }

  private async *readProcess(): Steps {
    const { cursor } = this;
    const known = new Definitions(cursor.position);
    this.processes.push(known);
    const missing = new Set(NEEDED_FIRST);
    let recordsAt: number | undefined;
    let countersAt: number | undefined;
    try {
      for await (const key of cursor.members()) {
        if (key === 'callback_records') countersAt = cursor.position;
        if (key !== 'buffer_records') yield* this.readDefinitions(key, known);
        else if (!missing.size) yield* this.readRecords(cursor, known);
        else {
          recordsAt = cursor.position;
          yield* cursor.skip();
        }
        missing.delete(key);
      }
    } finally {
      if (recordsAt) yield* this.untilDerailed(this.readRecords(this.cursorAt(recordsAt), known));
      if (countersAt && known.counters.unclaimed) yield* this.untilDerailed(this.readCountedKernels(countersAt, known));
    }
  }

  private async *readDefinitions(key: string, known: Definitions): Steps {
    const { cursor } = this;
    switch (key) {
      case 'metadata':
        return known.setMetadata(await cursor.value());
      case 'agents':
        return yield* cursor.elements((agent) => known.addAgent(agent));
      case 'counters':
        return yield* cursor.elements((counter) => known.addCounter(counter));
      case 'kernel_symbols':
        return yield* cursor.elements((symbol) => known.addSymbol(symbol));
      case 'callback_records':
        return yield* visitCounted(cursor, known, (record, byte) => {
          for (const [id, value] of record.counterValues()) {
            if (!Number.isFinite(value)) this.builder.problems.add('bad-counter-value', { byte });
            known.counters.add(record, id, value);
          }
        });
      case 'strings':
        for await (const table of cursor.members()) {
          if (table === 'buffer_records') known.setKinds(await cursor.value());
          else if (table === 'marker_api') yield* cursor.elements((entry) => known.addMarkerText(entry));
          else yield* cursor.skip();
        }
        return;
      default:
        yield* cursor.skip();
    }
  }

  private async *readRecords(cursor: Cursor, known: Definitions): Steps {
    for await (const list of cursor.members()) {
      if ((await cursor.peek()) !== '[') yield* cursor.skip();
      else yield* cursor.elements((value, byte) => this.addRecord(new JsonRecord(value, known), known, list, byte));
    }
  }

  private addRecord(record: JsonRecord, known: Definitions, list: string, byte: number): void {
    if (isDigits(record.get('start_timestamp'))) {
      this.run.add(known, record, byte);
      if (record.kind === 'kernel') known.counters.claim(record);
    } else if (TIMED_LIST.test(list)) this.reportDamage(byte);
    else this.builder.problems.add('undrawn-record', { byte, excerpt: list });
  }

  /** Without a kernel trace, a dispatch's counter record stands for its kernel. */
  private readCountedKernels(position: number, known: Definitions): Steps {
    return visitCounted(this.cursorAt(position), known, (record, byte) => {
      if (!known.counters.claim(record)) return;
      if (record.kind === 'kernel' && Number(record.get('start_timestamp'))) this.run.add(known, record, byte);
      else this.builder.problems.add('stray-counters', { byte });
    });
  }

  private async *untilDerailed(steps: Steps): Steps {
    try {
      yield* steps;
    } catch (error) {
      if (!(error instanceof Derailed)) throw error;
      if (error.kind === 'damaged-record') this.reportDamage(error.byte, 'Nothing after this could be read.');
      else if (!this.builder.problems.has(error.kind)) this.builder.problems.add(error.kind, { byte: error.byte });
    }
  }

  private cursorAt(position: number): Cursor {
    return new Cursor(this.bytes, position, (byte) => this.reportDamage(byte), this.chunkBytes);
  }

  private reportDamage(byte: number, excerpt?: string): void {
    if (!this.reported.has(byte)) this.builder.problems.add('damaged-record', { byte, excerpt });
    this.reported.add(byte);
  }
}

async function* visitCounted(
  cursor: Cursor,
  known: Definitions,
  visit: (record: JsonRecord, byte: number) => void,
): Steps {
  for await (const list of cursor.members()) {
    if (list !== 'counter_collection') yield* cursor.skip();
    else yield* cursor.elements((value, byte) => visit(new JsonRecord(value, known), byte));
  }
}

async function valueAt(source: ReadAhead, position: number): Promise<unknown> {
  for (let size = FIRST_TRY_BYTES; size <= 8 * MAX_VALUE_BYTES; size *= 4) {
    const window = await source.read(position, size);
    const end = endOfValue(window, 0);
    if (end > 0) return parseValue(window, 0, end);
    if (window.length < size) break;
  }
  throw new TraceError('the record is no longer where it was in the file');
}
