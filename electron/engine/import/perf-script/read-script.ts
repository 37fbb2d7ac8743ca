import { basename } from 'node:path';
import { demangle, isMangled } from '../../dialects/demangle.ts';
import { NONE } from '../../model/columns.ts';
import type { Thread } from '../../model/tracks.ts';
import { ActivityWriter } from '../activity-writer.ts';
import type { TraceBuilder } from '../builder.ts';
import type { Input } from '../format.ts';
import { remember } from '../remember.ts';
import { SampleCollector } from '../sample-collector.ts';
import { StackTree } from '../stack-tree.ts';
import { SAMPLE_LINE } from './sample-line.ts';

const CHUNK_BYTES = 1 << 20;
const MAX_KNOWN_LINES = 1 << 18;

/** An address, a symbol with an offset, and a binary. */
const FRAME = /^\s*[\da-f]+ (.*?)(?:\+0x[\da-f]+)? \(([^()]*(?: \(deleted\))?)\)$/;

/** Their periods are nanoseconds. */
const CLOCK = /^(cpu|task)-clock/;

/** Such as sched:sched_switch. After the colon of a counter, only its modifiers follow. */
const TRACEPOINT = /^\w+:(?![ukhpPGHSDIWe]+$)\w+$/;

type Frame = [name: string, binary: string];

class Script {
  readonly collector: SampleCollector;
  private readonly times: ActivityWriter;
  private readonly tree: StackTree<Frame>;
  private readonly byLine = new Map<string, Frame>();
  private readonly byName = new Map<string, Frame>();
  /** Innermost first. */
  private frames: Frame[] = [];
  private open: { thread: Thread; startNs: number; weightNs: number; position: number } | undefined;
  private thread: Thread | undefined;
  /** Samples of a second event would count the same time again. */
  private event: string | undefined;

  constructor(private readonly builder: TraceBuilder) {
    this.collector = new SampleCollector(builder);
    this.times = new ActivityWriter(builder);
    this.tree = new StackTree(this.collector.writer, (frame) => frame);
  }

  add(line: string, position: number): void {
    const isFrame = line.startsWith('\t');
    const known = isFrame ? this.byLine.get(line) : undefined;
    const header = isFrame || !line ? null : SAMPLE_LINE.exec(line);
    if (header) this.begin(header, position);
    else if (known ?? FRAME.test(line)) this.frames.push(known ?? this.frameOf(line));
    // With -F +srcline, a line of source follows each frame.
    else if (line && !/^(#| {2}\S+$)/.test(line)) this.builder.problems.add('damaged-record', { byte: position });
  }

  end(): void {
    if (this.open) {
      const { thread, startNs, weightNs, position } = this.open;
      this.collector.add(thread, { startNs, weightNs, position, stack: this.tree.find(this.frames.reverse()) });
    }
    this.open = undefined;
    this.frames = [];
  }

  private begin(header: string[], position: number): void {
    const { builder } = this;
    const {
      1: command = '',
      2: pid = '0',
      3: tid = '',
      4: seconds,
      5: fraction = '',
      6: period,
      7: event = '',
      8: rest = '',
    } = header;
    this.end();
    if (this.thread?.tid !== tid || this.thread.process.pid !== pid) this.thread = builder.thread(pid, tid);
    const { thread } = this;
    if (thread.name !== command) thread.name = Buffer.from(command).toString();
    const startNs = this.times.timeAt(Number(seconds), Number(fraction) * 10 ** (9 - fraction.length));
    if (this.event === undefined && !TRACEPOINT.test(event)) this.event = event;
    if (event === this.event) {
      this.open = { thread, startNs, weightNs: CLOCK.test(event) ? Number(period ?? 0) : 0, position };
      if (rest && FRAME.test(rest)) this.frames.push(this.byLine.get(rest) ?? this.frameOf(rest));
      return;
    }
    const label = builder.instantLabel('perf', event);
    builder.source.eventCount++;
    builder.addSlice(builder.trackFor(thread, label), label, startNs, 0, position, NONE, NONE);
  }

  private frameOf(line: string): Frame {
    // A part of a string would keep all of its chunk in memory.
    const own = Buffer.from(line).toString();
    const [, symbol = '', binary = ''] = FRAME.exec(own) ?? [];
    const name =
      symbol === '[unknown]'
        ? `(${basename(binary).replace(/^\[(.*)\]$/, '$1')})`
        : isMangled(symbol)
          ? demangle(symbol)
          : symbol;
    const frame = remember(this.byName, `${name} ${binary}`, (): Frame => [name, binary]);
    if (this.byLine.size === MAX_KNOWN_LINES) this.byLine.clear();
    this.byLine.set(own, frame);
    return frame;
  }
}

export async function* readScript({ file }: Input, builder: TraceBuilder): AsyncGenerator<number | undefined> {
  const [script, reader, decoder] = [new Script(builder), file.bytes.readerAt(0), new TextDecoder()];
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  let [rest, position] = ['', 0];
  for (let length = await reader.read(chunk); length; length = await reader.read(chunk)) {
    const lines = (rest + decoder.decode(chunk.subarray(0, length), { stream: true })).split('\n');
    rest = (lines.pop() ?? '').slice(-CHUNK_BYTES);
    for (const line of lines) {
      script.add(line.trimEnd(), position);
      position += line.length + 1;
    }
    yield reader.fraction();
  }
  const isWhole = !rest.trim() || rest.trimEnd().endsWith(')');
  if (isWhole) script.add(rest.trimEnd(), position);
  if (isWhole) script.end();
  else builder.problems.add('cut-off', { byte: position });
  const defect = reader.defect();
  if (defect) builder.problems.add(defect, { byte: position });
  yield* script.collector.writeOrRefuse('the output of perf script');
}
