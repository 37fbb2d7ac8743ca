// Task ids have 16 bits. A flip marks where they wrap, and a task's batch is how often they have.
import { itemAt } from '../../model/columns.ts';
import { RowList } from '../../model/row-list.ts';
import { remember } from '../remember.ts';

const STREAM_DESTROYED = 65535;

export interface Flip {
  stream: number;
  ticks: number;
  task: number;
  number: number;
}

/** Takes tasks in time order, each under a number of the caller's. */
export class Batches {
  private readonly streams = new Map<number, { flips: Flip[]; passed: number; tasks: RowList }>();
  private readonly batches: Uint16Array;

  constructor(
    flips: Flip[],
    count: number,
    private readonly taskIdOf: (task: number) => number,
  ) {
    this.batches = new Uint16Array(count);
    for (const flip of flips.toSorted((a, b) => a.ticks - b.ticks))
      remember(this.streams, flip.stream, () => ({ flips: [], passed: 0, tasks: new RowList() })).flips.push(flip);
  }

  add(task: number, streamKey: number, ticks: number): void {
    const stream = this.streams.get(streamKey);
    if (!stream) return;
    while (ticks > (stream.flips[stream.passed]?.ticks ?? Number.POSITIVE_INFINITY)) {
      const flip = itemAt(stream.flips, stream.passed++);
      // Threads race for ids, so the first tasks after a wrap can be recorded before the flip.
      for (let at = stream.tasks.length - 1; at >= 0 && flip.number !== STREAM_DESTROYED; at--) {
        if (this.taskIdOf(stream.tasks.at(at)) >= flip.task) break;
        this.batches[stream.tasks.at(at)] = stream.passed;
      }
    }
    stream.tasks.push(task);
    this.batches[task] = stream.passed;
  }

  /** Final once all tasks are added. */
  of(task: number): number {
    return this.batches[task] ?? 0;
  }
}
