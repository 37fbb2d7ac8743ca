import { ActivityWriter } from '../activity-writer.ts';
import type { TraceBuilder } from '../builder.ts';
import { remember } from '../remember.ts';
import { SampleCollector } from '../sample-collector.ts';
import { StackTree } from '../stack-tree.ts';
import type { Wire } from '../wire.ts';
import { frameIn, type Interned } from './interned.ts';
import type { Tasks } from './tasks.ts';

/** The call stacks that traced_perf samples. */
export class PerfSamples {
  readonly collector: SampleCollector;
  private readonly times: ActivityWriter;
  private readonly trees = new Map<Interned, StackTree<number>>();

  constructor(
    builder: TraceBuilder,
    private readonly tasks: Tasks,
  ) {
    this.collector = new SampleCollector(builder, 'file');
    this.times = new ActivityWriter(builder);
  }

  add(wire: Wire, at: number, interned: Interned, traceNs: bigint | undefined, position: number): void {
    const ids: number[] = [];
    for (let end = wire.enter(at), field = wire.next(end); field; field = wire.next(end))
      if (field <= 4) ids[field] = wire.readVarint();
    const [, , pid, tid, callstack = 0] = ids;
    const frames = interned.callstacks.get(callstack);
    if (!frames || tid === undefined) return;
    const tree = remember(
      this.trees,
      interned,
      () => new StackTree<number>(this.collector.writer, (frame) => frameIn(interned, frame)),
    );
    this.collector.add(this.tasks.thread(tid, pid), {
      startNs: this.times.timeOf(traceNs),
      weightNs: 0,
      stack: tree.find(frames),
      position,
    });
  }
}
