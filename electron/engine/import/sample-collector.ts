import { TraceError } from '../model/trace-error.ts';
import type { Thread } from '../model/tracks.ts';
import type { TraceBuilder } from './builder.ts';
import { type Sample, SampleWriter, usualGap } from './sample-writer.ts';

/** For files whose samples may be out of order. A sample with a weight of 0 gets its thread's usual gap. */
export class SampleCollector {
  readonly writer: SampleWriter;
  private readonly byThread = new Map<Thread, Sample[]>();

  constructor(private readonly builder: TraceBuilder) {
    this.writer = new SampleWriter(builder);
  }

  add(thread: Thread, sample: Sample): void {
    if (!this.byThread.get(thread)?.push(sample)) this.byThread.set(thread, [sample]);
  }

  /** Yields now and then, since the pipeline takes what is written in batches. */
  *write(): Generator<undefined> {
    for (const [thread, own] of this.byThread) {
      own.sort((a, b) => a.startNs - b.startNs);
      const gapNs = own.every(({ weightNs }) => weightNs) ? 0 : usualGap(own.map(({ startNs }) => startNs));
      for (const [at, sample] of own.entries()) {
        sample.weightNs ||= gapNs;
        this.writer.add(thread, sample);
        if (at % 4096 === 4095) yield;
      }
      this.byThread.delete(thread);
    }
    this.writer.finish();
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
