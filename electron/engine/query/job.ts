import { setImmediate } from 'node:timers/promises';
import { PAGE_ROWS } from '../model/columns.ts';
import { assertRoomToAnalyse } from '../model/memory-room.ts';

/** How long tiles may have to wait behind long work. */
const TURN_MS = 8;

/** Work that fills memory is stopped before the system or V8 stops the process. */
const TURNS_A_MEMORY_CHECK = 4;

/** About a millisecond of work in a simple loop. */
const SLAB_ROWS = PAGE_ROWS;

/** About a millisecond of work that looks things up for each item. */
const ITEMS_A_LOOK = 256;

/** Long work that takes turns with other requests, and can be abandoned. */
export class Job {
  private turnEndsAt = performance.now() + TURN_MS;
  private turns = 0;

  constructor(
    readonly signal = new AbortController().signal,
    /** Told how far the present pass has come, at each turn. */
    private readonly onProgress?: (fraction: number) => void,
  ) {}

  async takeTurns(fraction?: number): Promise<void> {
    if (performance.now() > this.turnEndsAt) {
      if (fraction !== undefined) this.onProgress?.(fraction);
      if (++this.turns % TURNS_A_MEMORY_CHECK === 0) assertRoomToAnalyse();
      await setImmediate();
      this.turnEndsAt = performance.now() + TURN_MS;
    }
    this.signal.throwIfAborted();
  }

  /** Calls `work` for consecutive ranges that cover 0 to `count`, and start at multiples of a column's chunk. */
  async inSlabs(count: number, work: (from: number, to: number) => void): Promise<void> {
    for (let from = 0; from < count; from += SLAB_ROWS) {
      work(from, Math.min(count, from + SLAB_ROWS));
      await this.takeTurns();
    }
  }

  /** For work on each item that is too slow for slabs. */
  async forEach(items: Int32Array, work: (item: number, index: number) => void): Promise<void> {
    const slab = (from: number, to: number) => {
      for (let index = from; index < to; index++) work(items[index] ?? 0, index);
    };
    for (let from = 0; from < items.length; from += ITEMS_A_LOOK) {
      slab(from, Math.min(items.length, from + ITEMS_A_LOOK));
      if (performance.now() > this.turnEndsAt) await this.takeTurns(from / items.length);
    }
    this.signal.throwIfAborted();
  }
}

/** Runs one job at a time: a new one abandons the last, which then gives nothing. */
export class LatestJob {
  private running = new AbortController();

  /** A trace that grows must hold still for a job. */
  constructor(
    private readonly live?: { holdStill<Result>(work: () => Promise<Result>): Promise<Result> },
    private readonly onProgress?: (fraction: number) => void,
  ) {}

  async run<Result>(work: (job: Job) => Promise<Result>): Promise<Result | undefined> {
    this.cancel();
    const { signal } = this.running;
    try {
      const start = () => work(new Job(signal, this.onProgress));
      return await (this.live?.holdStill(start) ?? start());
    } catch (error) {
      if (!signal.aborted) throw error;
      return undefined;
    }
  }

  cancel(): void {
    this.running.abort();
    this.running = new AbortController();
  }
}

/** A result that several jobs may ask for at once. The first works it out, and if that job is abandoned, the next does. */
export class SharedResult<Value> {
  private result: Promise<Value> | undefined;

  async get(job: Job, compute: () => Promise<Value>): Promise<Value> {
    while (this.result) {
      try {
        return await this.result;
      } catch {
        job.signal.throwIfAborted();
      }
    }
    this.result = compute().catch((error) => {
      this.result = undefined;
      throw error;
    });
    return this.result;
  }
}
