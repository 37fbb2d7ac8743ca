// Each table is an object of columns. Later versions of the format share some tables among all threads.
import { STATES } from '../../../protocol/samples.ts';
import { frameName } from '../../dialects/frames.ts';
import { NONE } from '../../model/columns.ts';
import { UNFINISHED } from '../../model/tables.ts';
import { NotATrace } from '../../model/trace-error.ts';
import type { Thread } from '../../model/tracks.ts';
import type { TraceBuilder } from '../builder.ts';
import type { Input } from '../format.ts';
import { type Members, readDocument } from '../json/document.ts';
import { listOf, memberOf, textOf } from '../json/values.ts';
import { remember } from '../remember.ts';
import { SampleCollector } from '../sample-collector.ts';
import { GECKO_ADVICE } from './gecko-advice.ts';

const [INSTANT, INTERVAL, START, END] = [0, 1, 2, 3];

const toNs = (milliseconds: unknown) => Math.round(Number(milliseconds) * 1e6);

class Tables {
  private readonly strings: unknown[];

  constructor(
    private readonly document: Members,
    private readonly thread: unknown,
  ) {
    this.strings = listOf(this.table('stringArray'));
  }

  column(table: string, name: string): unknown[] {
    return listOf(memberOf(this.table(table), name));
  }

  cell(table: string, name: string, row: unknown): unknown {
    return typeof row === 'number' ? this.column(table, name)[row] : undefined;
  }

  text(table: string, name: string, row: unknown): string {
    const index = this.cell(table, name, row);
    return typeof index === 'number' ? textOf(this.strings[index]) : '';
  }

  readonly frameOf = (stack: unknown) => {
    const frame = this.cell('stackTable', 'frame', stack);
    const func = this.cell('frameTable', 'func', frame);
    const lib = listOf(this.document.libs)[
      Number(this.cell('resourceTable', 'lib', this.cell('funcTable', 'resource', func)) ?? NONE)
    ];
    const name = this.text('funcTable', 'name', func);
    const place = {
      // Until a profile is symbolicated, a function's name is its address in its library.
      func: lib && name.startsWith('0x') ? `${textOf(memberOf(lib, 'name'))}+${name}` : name,
      file:
        this.text('funcTable', 'fileName', func) ||
        this.text('sources', 'filename', this.cell('funcTable', 'source', func)),
      line: Number(this.cell('frameTable', 'line', frame) ?? this.cell('funcTable', 'lineNumber', func)) || 0,
    };
    const offset = Number(this.cell('stackTable', 'prefixOffset', stack));
    const caller = offset ? Number(stack) - offset : (this.cell('stackTable', 'prefix', stack) ?? undefined);
    return frame === undefined ? undefined : { name: frameName(place), binary: textOf(memberOf(lib, 'path')), caller };
  };

  private table(name: string): unknown {
    return memberOf(this.thread, name) ?? memberOf(this.document.shared, name);
  }
}

export async function* readProfile({ file }: Input, builder: TraceBuilder): AsyncGenerator<number | undefined> {
  const [document, collector] = [{} as Members, new SampleCollector(builder)];
  yield* readDocument(file.bytes, 'threads', document, builder.problems);
  const threads = listOf(document.threads);
  if (threads.some((thread) => memberOf(memberOf(thread, 'samples'), 'schema')))
    throw new NotATrace(`it is a raw Gecko profile; ${GECKO_ADVICE}`);
  const startUs = Math.round(1000 * Number(memberOf(document.meta, 'startTime')));
  builder.source.clockOffsetNs = Number.isSafeInteger(startUs) ? 1000n * BigInt(startUs) : 0n;
  builder.source.isOriginGuessed = true;
  for (const [index, own] of threads.entries()) {
    const [pid, tid, name, processName] = ['pid', 'tid', 'name', 'processName'].map((key) =>
      textOf(memberOf(own, key)),
    );
    const [thread, tables] = [builder.thread(pid || '0', tid || `#${index}`), new Tables(document, own)];
    thread.name = name ?? '';
    thread.process.name = processName || thread.process.name;
    const weightType = memberOf(memberOf(own, 'samples'), 'weightType');
    if (weightType !== 'bytes')
      addSamples(collector, thread, tables, toNs(memberOf(document.meta, 'interval')), weightType === 'tracing-ms');
    addMarkers(builder, thread, tables);
  }
  yield* collector.writeOrRefuse('the Firefox profile');
}

function addSamples(
  collector: SampleCollector,
  thread: Thread,
  tables: Tables,
  intervalNs: number,
  weighsTime: boolean,
): void {
  const [stacks = [], times = [], deltas = [], weights = [], cpuDeltas = []] = [
    'stack',
    'time',
    'timeDeltas',
    'weight',
    'threadCPUDelta',
  ].map((name) => tables.column('samples', name));
  const stackOf = collector.writer.stackFinder(tables.frameOf);
  // An imported profile has no CPU time at all.
  const hasCpu = cpuDeltas.some(Boolean);
  for (
    let at = 0, timeMs = 0, lastNs = Number.NEGATIVE_INFINITY;
    at < Math.min(stacks.length, times.length || deltas.length);
    at++
  ) {
    timeMs = Number(times[at] ?? timeMs + Number(deltas[at]));
    const weightNs = weighsTime ? toNs(weights[at]) : Number(weights[at] ?? 1) * intervalNs;
    // samply joins the samples of a sleeping thread into one, which has the time of the last.
    const earlierNs = weighsTime ? 0 : Math.max(0, weightNs - intervalNs);
    const startNs = Math.max(toNs(timeMs) - earlierNs, Math.min(toNs(timeMs), lastNs + intervalNs));
    const state = hasCpu && at && cpuDeltas[at] === 0 ? STATES.asleep : STATES.running;
    collector.add(thread, {
      startNs,
      weightNs: Math.round(weightNs),
      stack: stackOf(stacks[at] ?? undefined),
      state,
      position: 0,
    });
    lastNs = toNs(timeMs);
  }
}

/** Old versions have one time for a marker, and keep the rest in its data. */
function markerAt(tables: Tables, at: number): { phase: unknown; startNs: number; endNs: number } {
  const [phase, start, end, time, data] = ['phase', 'startTime', 'endTime', 'time', 'data'].map((column) =>
    tables.cell('markers', column, at),
  );
  if (phase !== undefined) return { phase, startNs: toNs(start), endNs: toNs(end) };
  const [interval, from, to] = ['interval', 'startTime', 'endTime'].map((key) => memberOf(data, key));
  if (interval !== 'start' && interval !== 'end' && typeof from === 'number' && typeof to === 'number')
    return { phase: INTERVAL, startNs: toNs(from), endNs: toNs(to) };
  return {
    phase: interval === 'start' ? START : interval === 'end' ? END : INSTANT,
    startNs: toNs(time),
    endNs: toNs(time),
  };
}

function addMarkers(builder: TraceBuilder, thread: Thread, tables: Tables): void {
  const add = (name: string, startNs: number, durNs?: number) => {
    const label = durNs === undefined ? builder.instantLabel('Markers', name) : builder.plainLabel('Markers', name);
    const track =
      durNs === undefined ? builder.trackFor(thread, label) : builder.processTrack(thread.process, 'async', 'Markers');
    builder.addSlice(track, label, startNs, durNs ?? 0, 8 * builder.source.eventCount++, NONE, NONE);
  };
  // An end closes the latest start of its name.
  const openStartsNs = new Map<string, number[]>();
  for (const at of tables.column('markers', 'name').keys()) {
    const name = tables.text('markers', 'name', at);
    const { phase, startNs, endNs } = markerAt(tables, at);
    if (phase === INSTANT) add(name, startNs);
    else if (phase === INTERVAL) add(name, startNs, Math.max(0, endNs - startNs));
    else if (phase === START) remember(openStartsNs, name, () => []).push(startNs);
    else {
      const openedNs = phase === END ? openStartsNs.get(name)?.pop() : undefined;
      if (openedNs === undefined) builder.problems.add(phase === END ? 'stray-end' : 'damaged-record', { byte: 0 });
      else add(name, openedNs, Math.max(0, endNs - openedNs));
    }
  }
  for (const [name, startsNs] of openStartsNs) for (const startNs of startsNs) add(name, startNs, UNFINISHED);
}
