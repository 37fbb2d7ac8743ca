import { STEP_CATEGORY } from '../../dialects/marked-steps.ts';
import { NONE } from '../../model/columns.ts';
import { UNFINISHED } from '../../model/tables.ts';
import { TraceError } from '../../model/trace-error.ts';
import { ActivityWriter } from '../activity-writer.ts';
import type { TraceBuilder } from '../builder.ts';
import { type Block, NoteKind, pairIn } from '../chrome/rows.ts';
import { scanBlocks } from '../chrome/scan-blocks.ts';
import type { Input } from '../format.ts';
import { POSITIONS_PER_BYTE } from '../split-positions.ts';

const NODE = /_kernel_time$/;

/** The profiler writes these args as plain strings. The others can be long, so an event is not parsed again as a whole. */
const [OP, STREAM, PARENT] = ['op_name', 'stream', 'parent_name'].map(
  (key) => new RegExp(`"${key}"\\s*:\\s*"([^"]*)"`),
);

class Profile {
  private readonly streams: ActivityWriter;
  /** The id of each node's latest run. A run's kernels follow it in the file. */
  private readonly nodeRuns = new Map<string | undefined, number>();
  private steps = 0;

  constructor(private readonly builder: TraceBuilder) {
    this.streams = new ActivityWriter(builder);
  }

  add(block: Block, row: number): void {
    const { builder, streams } = this;
    const { seconds, nanoseconds, durNs, thread: threads } = block.columns;
    const [category, name] = pairIn(block.lexicons.labels, block.label(row));
    const arg = (pattern?: RegExp) =>
      pattern?.exec(block.window.bytes.toString('utf8', block.begin(row), block.end(row)))?.[1];
    const thread =
      category === 'Kernel'
        ? streams.stream(0, arg(STREAM) ?? 0)
        : builder.thread(...pairIn(block.lexicons.threads, threads[row] ?? 0));
    const add = (as: string, title: string, offset = 0, id = NONE) => {
      const label = builder.sliceLabel(as, title);
      const position = POSITIONS_PER_BYTE * (block.position + block.begin(row)) + offset;
      builder.addSlice(
        builder.trackFor(thread, label),
        label,
        1e9 * (seconds[row] ?? 0) + (nanoseconds[row] ?? 0),
        durNs[row] ?? UNFINISHED,
        position,
        NONE,
        id,
      );
    };
    const id = ++builder.source.eventCount;
    if (category === 'Kernel') {
      add(
        /^(Memcpy|Copy(Host|Device))/.test(name)
          ? 'gpu_memcpy'
          : /^(Memset|FillBuffer)/.test(name)
            ? 'gpu_memset'
            : 'kernel',
        name,
        0,
        this.nodeRuns.get(arg(PARENT)),
      );
    } else if (category === 'Node' && NODE.test(name)) {
      this.nodeRuns.set(name, id);
      add('user_annotation', name.replace(NODE, ''));
      add('cpu_op', arg(OP) ?? name, 8, id);
    } else if (name === 'model_run') add(STEP_CATEGORY, `${name}#${this.steps++}`);
    else add(category === 'Session' ? 'user_annotation' : category, name);
  }
}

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
