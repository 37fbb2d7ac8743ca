import { basename } from 'node:path';
import { demangle, isMangled } from '../../dialects/demangle.ts';
import { NONE } from '../../model/columns.ts';
import { NotATrace, TraceError } from '../../model/trace-error.ts';
import type { Thread } from '../../model/tracks.ts';
import { ActivityWriter } from '../activity-writer.ts';
import type { TraceBuilder } from '../builder.ts';
import type { Input } from '../format.ts';
import { remember } from '../remember.ts';
import { SampleCollector } from '../sample-collector.ts';
import { StackTree } from '../stack-tree.ts';
import { countsTime, intervalInHeader, isClock, TRACEPOINT, withoutCoreKind } from './events.ts';
import { RECORD_LINE, SAMPLE_LINE, UNTIMED_LINE } from './sample-line.ts';

const CHUNK_BYTES = 1 << 20;
const MAX_KNOWN_LINES = 1 << 18;

/** An address, a symbol with an offset, and a binary. Only an indented line may lack the binary. */
const FRAME = /^\s*[\da-f]+\s(.*?)(?:\+0x[\da-f]+)? \(([^()]*(?: \(deleted\))?)\)$/;
const BARE_FRAME = /^\s+[\da-f]+\s(.+?)(?:\+0x[\da-f]+)?$/;

const matchFrame = (line: string) => FRAME.exec(line) ?? BARE_FRAME.exec(line);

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
  /** The first event that counts time. Samples of a second event would count the same time again. */
  private timed: { event: string; isClock: boolean; intervalNs?: number } | undefined;
  private readonly otherEvents = new Set<string>();
  private readonly comments: string[] = [];

  constructor(private readonly builder: TraceBuilder) {
    this.collector = new SampleCollector(builder, 'file');
    this.times = new ActivityWriter(builder);
    this.tree = new StackTree(this.collector.writer, (frame) => frame);
  }

  add(line: string, position: number): void {
    if (!line) return;
    const known = this.byLine.get(line);
    if (known) return void this.frames.push(known);
    const isIndented = line.startsWith('\t');
    if (!isIndented && line.includes('PERF_RECORD_') && RECORD_LINE.test(line)) {
      if (line.includes('PERF_RECORD_LOST')) this.builder.problems.add('reported-loss', { byte: position });
      return;
    }
    const header = isIndented ? null : SAMPLE_LINE.exec(line);
    if (header) this.begin(header, position);
    else if (line.startsWith('#')) {
      if (!this.thread && /^# (event|cmdline) :/.test(line)) this.comments.push(line);
    } else if (!this.thread && UNTIMED_LINE.test(line))
      throw new TraceError(
        'the samples in this output of perf script have no timestamps; record with "perf record -T -g", and print with "perf script --header -F comm,pid,tid,time,period,event,ip,sym,dso"',
      );
    else if (matchFrame(line)) this.frames.push(this.frameOf(line));
    // With -F +srcline, a line of source follows each frame.
    else if (!/^ {2}\S+$/.test(line)) this.builder.problems.add('damaged-record', { byte: position });
  }

  /** A file of page faults or cache misses would open as instants without their stacks, which is of no use. */
  assertUseful(): void {
    const [first] = this.otherEvents;
    if (first && !this.timed && ![...this.otherEvents].some((event) => TRACEPOINT.test(event)))
      throw new NotATrace(
        `its samples count "${first}", which is no time; record with "perf record -g -e cycles" or "-e cpu-clock"`,
      );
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
    const isFirst = !this.thread;
    if (this.thread?.tid !== tid || this.thread.process.pid !== pid) this.thread = builder.thread(pid, tid);
    const { thread } = this;
    if (thread.name !== command) thread.name = Buffer.from(command).toString();
    const fractionNs = Number(fraction) * 10 ** (9 - fraction.length);
    // Elsewhere a time of 0 is a missing time, but --reltime gives it to the first sample.
    const startNs = isFirst
      ? this.times.timeAt(Number(seconds), fractionNs + 1) - 1
      : this.times.timeAt(Number(seconds), fractionNs);
    if (!this.timed && countsTime(event))
      this.timed = { event, isClock: isClock(event), intervalNs: intervalInHeader(this.comments, event) };
    const { timed } = this;
    if (timed && (event === timed.event || withoutCoreKind(event) === withoutCoreKind(timed.event))) {
      const weightNs = (timed.isClock && Number(period)) || timed.intervalNs || 0;
      if (!weightNs) builder.problems.setCount('guessed-interval', 1);
      this.open = { thread, startNs, weightNs, position };
      if (rest && matchFrame(` ${rest}`)) this.frames.push(this.byLine.get(` ${rest}`) ?? this.frameOf(` ${rest}`));
      return;
    }
    this.otherEvents.add(event);
    const label = builder.instantLabel('perf', event);
    builder.source.eventCount++;
    builder.addSlice(builder.trackFor(thread, label), label, startNs, 0, position, NONE, NONE);
  }

  private frameOf(line: string): Frame {
    // A part of a string would keep all of its chunk in memory.
    const own = Buffer.from(line).toString();
    const [, symbol = '', binary = ''] = matchFrame(own) ?? [];
    const name =
      symbol === '[unknown]'
        ? `(${basename(binary || symbol).replace(/^\[(.*)\]$/, '$1')})`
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
  script.assertUseful();
  yield* script.collector.writeOrRefuse('the output of perf script');
}
