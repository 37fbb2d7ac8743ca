import { setTimeout } from 'node:timers/promises';
import { TraceBuilder } from './import/builder.ts';
import { openSource } from './import/source/open-source.ts';
import { RecordingReader } from './import/warp/recording-reader.ts';
import type { LoadedTrace } from './load-trace.ts';
import { TraceError } from './model/trace-error.ts';
import { type BatchResult, runBatch } from './pipeline/run-batch.ts';

const POLL_MS = 60;

/** A recording that is still being written, read in batches as it grows. */
export class LiveTrace {
  /** Runs after each batch, before the next. */
  onBatch: (result: BatchResult) => Promise<void> = async () => {};
  private readonly readers = new Set<Promise<unknown>>();
  private batch: Promise<unknown> | undefined;

  private constructor(
    readonly loaded: LoadedTrace,
    private readonly recording: RecordingReader,
  ) {}

  static async open(path: string): Promise<LiveTrace> {
    const source = await openSource(path);
    source.expectGrowth?.();
    const builder = new TraceBuilder();
    const recording = await RecordingReader.open(source, builder);
    if (!recording) throw new TraceError('it is not a recording');
    builder.trace.isLive = true;
    return new LiveTrace(
      { path, source, trace: builder.trace, argsReader: () => recording.argsReader(), code: recording.code },
      recording,
    );
  }

  /** Resolves once the recording has stopped and all of it is read, or once it is cleared and must be opened anew. */
  async follow(): Promise<void> {
    while (this.loaded.trace.isLive && !this.recording.isOutdated) {
      while (this.readers.size) await Promise.allSettled(this.readers);
      const batch = this.readBatch();
      this.batch = batch;
      const result = await batch;
      this.batch = undefined;
      const toldAt = performance.now();
      await this.onBatch(result);
      // What is done for each batch grows with the trace, and must leave time for reading and for the program.
      await setTimeout(Math.max(POLL_MS, 2 * (performance.now() - toldAt)));
    }
  }

  /** Runs work that takes turns with other requests, and that a batch in between would confuse. */
  async holdStill<Result>(work: () => Promise<Result>): Promise<Result> {
    while (this.batch) await this.batch;
    const reading = work();
    this.readers.add(reading);
    return reading.finally(() => this.readers.delete(reading));
  }

  private async readBatch(): Promise<BatchResult> {
    const { recording } = this;
    const { trace } = this.loaded;
    for await (const _ of recording.read());
    if (recording.isComplete && !recording.isOutdated) {
      await recording.finish();
      trace.isLive = false;
    }
    return runBatch(trace, { isLast: !trace.isLive });
  }
}
