// Samples become a flame chart: a function is one slice for as long as consecutive samples have it in their stacks,
// and each sample is a slice below its innermost function.
import { Role } from '../../protocol/roles.ts';
import type { StateName } from '../../protocol/samples.ts';
import { SAMPLE_CATEGORY, STATE_CATEGORY, STATES } from '../../protocol/samples.ts';
import type { Nanoseconds, SliceId } from '../../protocol/units.ts';
import { startsWorker } from '../dialects/frames.ts';
import { itemAt, NONE } from '../model/columns.ts';
import { isNear } from '../model/distant-times.ts';
import { ArgSetId, UNFINISHED } from '../model/tables.ts';
import type { Label } from '../model/trace.ts';
import type { SliceTrack, Thread } from '../model/tracks.ts';
import type { TraceBuilder } from './builder.ts';
import { remember } from './remember.ts';

/** A frame, with all its callers. */
export interface Stack {
  label: Label;
  caller?: Stack;
  depth: number;
}

export interface Sample {
  startNs: Nanoseconds;
  weightNs: Nanoseconds;
  stack?: Stack;
  /** One of `STATES`, perhaps with `WITH_GIL`. The default is running. */
  state?: string;
  position: number;
}

interface Chart {
  track: SliceTrack;
  /** Outermost first. */
  open: { stack: Stack; slice: SliceId }[];
  /** It is drawn once the next sample tells where it ends. */
  last?: Sample;
}

/** Of a deeper stack, only the outer frames are kept. */
const MAX_DEPTH = 1000;

/** Samples are taken to follow each other if up to three are missing between them, or 30 ms. */
const follows = ({ startNs, weightNs }: Sample, nextNs: Nanoseconds) =>
  nextNs - startNs <= weightNs + 3 * Math.min(weightNs, 10e6);

export class SampleWriter {
  private readonly charts = new Map<Thread, Chart>();
  private readonly states = new Map<string, Label>();

  constructor(private readonly builder: TraceBuilder) {}

  /** `name` and `binary` are as `dialects/frames.ts` describes them. */
  stack(outer: Stack | undefined, name: string, binary = ''): Stack {
    const caller = startsWorker(name) ? undefined : outer;
    if (caller && caller.depth >= MAX_DEPTH) return caller;
    return {
      label: this.builder.labelAs(binary, name, { role: Role.Frame }),
      caller,
      depth: (caller?.depth ?? -1) + 1,
    };
  }

  /** Makes a function from a frame's id to its stack. A frame that is its own caller ends the stack. */
  stackFinder<Id>(
    frameOf: (id: Id) => { name: string; binary?: string; caller?: Id } | undefined,
  ): (id: Id | undefined) => Stack | undefined {
    const known = new Map<Id | undefined, Stack | undefined>([[undefined, undefined]]);
    return (innermost) => {
      const missing = [];
      let id = innermost;
      for (; !known.has(id); id = missing.at(-1)?.frame?.caller) {
        known.set(id, undefined);
        missing.push({ id, frame: frameOf(id as Id) });
      }
      let stack = known.get(id);
      for (const { id: own, frame } of missing.reverse()) {
        // A frame without a name is left out.
        if (frame?.name) stack = this.stack(stack, frame.name, frame.binary);
        known.set(own, stack);
      }
      return stack;
    };
  }

  /** A thread's samples come in time order. A sample that is not later than the last is moved to just after it. */
  add(thread: Thread, sample: Sample): void {
    const { builder } = this;
    if (!isNear(sample.startNs) || !isNear(sample.weightNs) || sample.weightNs < 0) {
      builder.problems.add('damaged-record', { byte: sample.position });
      return;
    }
    const chart = remember(this.charts, thread, () => ({
      track: builder.trace.threadTrack(thread, 'samples'),
      open: [],
    }));
    const { last } = chart;
    const startNs = Math.max(sample.startNs, last ? last.startNs + 1 : sample.startNs);
    if (last && follows(last, startNs)) this.draw(chart, last, startNs);
    else this.end(thread);
    const { stack, state, position } = sample;
    chart.last = { startNs, weightNs: Math.max(1, sample.weightNs), stack, state, position };
  }

  /** For a thread that gets no more samples for now. */
  end(thread: Thread): void {
    const chart = this.charts.get(thread);
    if (!chart?.last) return;
    const endNs = chart.last.startNs + chart.last.weightNs;
    this.draw(chart, chart.last, endNs);
    this.closeFrom(chart, 0, endNs);
    chart.last = undefined;
  }

  finish(): void {
    for (const thread of this.charts.keys()) this.end(thread);
  }

  addState(thread: Thread, state: StateName, startNs: Nanoseconds, endNs: Nanoseconds, position: number): void {
    const label = this.builder.sliceLabel(STATE_CATEGORY, state);
    if (endNs > startNs) this.addSlice(this.builder.trackFor(thread, label), label, startNs, endNs - startNs, position);
  }

  private draw(
    chart: Chart,
    { startNs, weightNs, stack, state = STATES.running, position }: Sample,
    endNs: number,
  ): void {
    const { track, open } = chart;
    const changed: Stack[] = [];
    for (let at = stack; at && open[at.depth]?.stack !== at; at = at.caller) changed.push(at);
    let depth = (stack?.depth ?? -1) + 1 - changed.length;
    for (; changed.length && open[depth]?.stack.label === changed.at(-1)?.label; depth++)
      itemAt(open, depth).stack = changed.pop() as Stack;
    this.closeFrom(chart, depth, startNs);
    for (const frame of changed.reverse())
      open.push({ stack: frame, slice: this.addSlice(track, frame.label, startNs, UNFINISHED, position) });
    const label = remember(this.states, state, () =>
      this.builder.labelAs(SAMPLE_CATEGORY, state, { role: Role.Sample }),
    );
    this.builder.trace.slices.weightNs.set(this.addSlice(track, label, startNs, endNs - startNs, position), weightNs);
  }

  private closeFrom({ open }: Chart, depth: number, endNs: Nanoseconds): void {
    const { builder } = this;
    for (const { slice } of open.splice(depth)) builder.moveSlice(slice, builder.trace.slices.timeNs.get(slice), endNs);
  }

  private addSlice(track: SliceTrack, label: Label, startNs: number, durNs: number, position: number): SliceId {
    const slice = this.builder.addSlice(track, label, startNs, durNs, position, NONE, NONE);
    this.builder.trace.slices.argSet.set(slice, ArgSetId.Empty);
    return slice;
  }
}

/** Of more gaps, an even spread gives the median. */
const MAX_GAPS = 10_001;

/** The usual time between a thread's samples: the median of all threads' gaps, or a millisecond if there is none. */
export function usualGap(threadsTimesNs: ArrayLike<Nanoseconds>[]): Nanoseconds {
  const stride = Math.ceil(threadsTimesNs.reduce((sum, { length }) => sum + length, 0) / MAX_GAPS);
  const gaps: Nanoseconds[] = [];
  let seen = 0;
  for (const timesNs of threadsTimesNs)
    for (let at = 1; at < timesNs.length; at++)
      if (seen++ % stride === 0) gaps.push(itemAt(timesNs, at) - itemAt(timesNs, at - 1));
  const sorted = Float64Array.from(gaps.filter((gap) => gap > 0)).sort();
  return sorted[sorted.length >> 1] ?? 1e6;
}
