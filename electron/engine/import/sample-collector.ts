import { TraceError } from '../model/trace-error.ts';
import type { Thread } from '../model/tracks.ts';
import type { TraceBuilder } from './builder.ts';
import { remember } from './remember.ts';
import { type Sample, SampleWriter, usualGap } from './sample-writer.ts';

const BATCH = 4096;

/** A thread's samples as columns, since a million objects cost more than all else. */
class Columns {
  readonly startsNs: number[] = [];
  readonly weightsNs: number[] = [];
  readonly positions: number[] = [];
  readonly stacks: Sample['stack'][] = [];
  readonly states: Sample['state'][] = [];
  isSorted = true;
  lacksWeights = false;

  get sortedStartsNs(): ArrayLike<number> {
    return this.isSorted ? this.startsNs : Float64Array.from(this.startsNs).sort();
  }
}

/**
 * For files whose samples may be out of order. A sample with a weight of 0 gets the usual gap. A sampler of CPU time
 * skips a thread while it sleeps, so a thread's own gaps say little, and `gapsOf` must be "file".
 */
export class SampleCollector {
  readonly writer: SampleWriter;
  private readonly byThread = new Map<Thread, Columns>();

  constructor(
    private readonly builder: TraceBuilder,
    private readonly gapsOf: 'thread' | 'file' = 'thread',
  ) {
    this.writer = new SampleWriter(builder);
  }

  add(thread: Thread, { startNs, weightNs, position, stack, state }: Sample): void {
    const own = this.byThread.get(thread) ?? remember(this.byThread, thread, () => new Columns());
    own.isSorted &&= !own.startsNs.length || startNs >= (own.startsNs[own.startsNs.length - 1] ?? 0);
    own.lacksWeights ||= !weightNs;
    own.startsNs.push(startNs);
    own.weightsNs.push(weightNs);
    own.positions.push(position);
    own.stacks.push(stack);
    own.states.push(state);
  }

  /** Yields now and then, since the pipeline takes what is written in batches. */
  *write(): Generator<undefined> {
    const unweighed = [...this.byThread.values()].filter((own) => own.lacksWeights);
    const fileGapNs = this.gapsOf === 'file' ? usualGap(unweighed.map((own) => own.sortedStartsNs)) : undefined;
    for (const [thread, own] of this.byThread) {
      const { startsNs } = own;
      const order = new Int32Array(startsNs.length).map((_, row) => row);
      if (!own.isSorted) order.sort((a, b) => (startsNs[a] ?? 0) - (startsNs[b] ?? 0) || a - b);
      const gapNs = own.lacksWeights ? (fileGapNs ?? usualGap([own.sortedStartsNs])) : 0;
      for (let from = 0; from < order.length; from += BATCH)
        yield this.writeRows(thread, own, order.subarray(from, from + BATCH), gapNs);
      this.byThread.delete(thread);
    }
    this.writer.finish();
  }

  private writeRows(thread: Thread, own: Columns, rows: Int32Array, gapNs: number): undefined {
    for (const row of rows)
      this.writer.add(thread, {
        startNs: own.startsNs[row] ?? 0,
        weightNs: own.weightsNs[row] || gapNs,
        stack: own.stacks[row],
        state: own.states[row],
        position: own.positions[row] ?? 0,
      });
  }

  /** The same, for a file that is nothing without its samples. `what` is its kind, such as "the V8 profile". */
  *writeOrRefuse(what: string): Generator<undefined> {
    const { problems, source } = this.builder;
    if (this.byThread.size || source.eventCount) return yield* this.write();
    throw new TraceError(
      `${what} ${problems.list().length ? 'is cut off or damaged before its first whole sample' : 'holds no sample'}`,
    );
  }
}
