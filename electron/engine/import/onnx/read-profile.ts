import { STEP_CATEGORY } from '../../dialects/marked-steps.ts';
import { NONE } from '../../model/columns.ts';
import { UNFINISHED } from '../../model/tables.ts';
import type { Label } from '../../model/trace.ts';
import { TraceError } from '../../model/trace-error.ts';
import type { Thread } from '../../model/tracks.ts';
import { ActivityWriter } from '../activity-writer.ts';
import type { TraceBuilder } from '../builder.ts';
import { type Block, NoteKind, pairIn } from '../chrome/rows.ts';
import { scanBlocks } from '../chrome/scan-blocks.ts';
import type { Input } from '../format.ts';
import { remember } from '../remember.ts';
import { POSITIONS_PER_BYTE } from '../split-positions.ts';

const NODE = /_kernel_time$/;

/** The profiler writes these args as plain strings. The others can be long, so an event is not parsed again as a whole. */
const [OP, STREAM, PARENT] = ['op_name', 'stream', 'parent_name'].map(
  (key) => new RegExp(`"${key}"\\s*:\\s*"([^"]*)"`),
);

/** What all events with one category and name have in common. */
interface Kind {
  name: string;
  label: Label;
  is: 'kernel' | 'node' | 'run' | 'other';
  /** For a node: its op, and the id of its latest run. A run's kernels follow it in the file. */
  op?: Label;
  runId: number;
}

class Profile {
  private readonly streams: ActivityWriter;
  private readonly kinds: Kind[] = [];
  private readonly nodes = new Map<string | undefined, Kind>();
  private readonly threads = new Map<string | number, Thread>();
  private steps = 0;

  constructor(private readonly builder: TraceBuilder) {
    this.streams = new ActivityWriter(builder);
  }

  add(block: Block, row: number): void {
    const { builder } = this;
    const kind = this.kinds[block.label(row)] ?? this.addKind(block, row);
    const id = ++builder.source.eventCount;
    if (kind.is === 'kernel') {
      const text = textOf(block, row);
      const stream = STREAM?.exec(text)?.[1] ?? '0';
      const thread = remember(this.threads, stream, () => this.streams.stream(0, stream));
      this.addSlice(block, row, thread, kind.label, 0, this.nodes.get(PARENT?.exec(text)?.[1])?.runId ?? NONE);
      return;
    }
    const number = block.columns.thread[row] ?? 0;
    const thread = remember(this.threads, number, () => builder.thread(...pairIn(block.lexicons.threads, number)));
    const label = kind.is === 'run' ? builder.newSliceLabel(STEP_CATEGORY, `${kind.name}#${this.steps++}`) : kind.label;
    this.addSlice(block, row, thread, label, 0, NONE);
    kind.runId = id;
    if (kind.op) this.addSlice(block, row, thread, kind.op, 8, id);
  }

  private addKind(block: Block, row: number): Kind {
    const { builder } = this;
    const [category, name] = pairIn(block.lexicons.labels, block.label(row));
    const is =
      category === 'Kernel'
        ? 'kernel'
        : category === 'Node' && NODE.test(name)
          ? 'node'
          : name === 'model_run'
            ? 'run'
            : 'other';
    const work = /^(Memcpy|Copy(Host|Device))/.test(name)
      ? 'gpu_memcpy'
      : /^(Memset|FillBuffer)/.test(name)
        ? 'gpu_memset'
        : 'kernel';
    const own = is === 'kernel' ? work : is === 'node' || category === 'Session' ? 'user_annotation' : category;
    const op = is === 'node' ? builder.sliceLabel('cpu_op', OP?.exec(textOf(block, row))?.[1] ?? name) : undefined;
    const kind: Kind = {
      name,
      is,
      label: builder.sliceLabel(own, op ? name.replace(NODE, '') : name),
      op,
      runId: NONE,
    };
    if (op) this.nodes.set(name, kind);
    this.kinds[block.label(row)] = kind;
    return kind;
  }

  private addSlice(block: Block, row: number, thread: Thread, label: Label, offset: number, id: number): void {
    const { seconds, nanoseconds, durNs } = block.columns;
    const [startNs, position] = [
      1e9 * (seconds[row] ?? 0) + (nanoseconds[row] ?? 0),
      POSITIONS_PER_BYTE * (block.position + block.begin(row)) + offset,
    ];
    this.builder.addSlice(
      this.builder.trackFor(thread, label),
      label,
      startNs,
      durNs[row] ?? UNFINISHED,
      position,
      NONE,
      id,
    );
  }
}

const textOf = (block: Block, row: number) => block.window.bytes.toString('utf8', block.begin(row), block.end(row));

export async function* readProfile(
  { file }: Input,
  builder: TraceBuilder,
  chunkBytes?: number,
): AsyncGenerator<number | undefined> {
  const [profile, reader, { source, problems }] = [new Profile(builder), file.bytes.readerAt(0), builder];
  // Times count from the start of profiling.
  source.isOriginGuessed = true;
  for await (const block of scanBlocks(reader, { chunkBytes, wantsArgSets: () => false })) {
    for (const { kind, begin } of block.notes)
      if (kind === NoteKind.Damaged || kind === NoteKind.CutOff)
        problems.add(kind === NoteKind.CutOff ? 'cut-off' : 'damaged-record', {
          byte: 0,
          excerpt: `at byte ${block.position + begin}`,
        });
    for (const row of block.columns.inFileOrder) if (block.phase(row) === 'X') profile.add(block, row);
    yield reader.fraction(block.position + block.scan.next);
  }
  const defect = reader.defect();
  if (defect) problems.setCount(defect, 1);
  if (!source.eventCount) throw new TraceError('the profile of ONNX Runtime ends before its first whole event');
}
