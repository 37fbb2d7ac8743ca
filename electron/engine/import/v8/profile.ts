// V8's CPU profiles: a whole one, or one in chunks as a trace of DevTools has it.
import { STATES } from '../../../protocol/samples.ts';
import { frameName } from '../../dialects/frames.ts';
import type { Thread } from '../../model/tracks.ts';
import { ActivityWriter } from '../activity-writer.ts';
import type { TraceBuilder } from '../builder.ts';
import { listOf, memberOf, textOf } from '../json/values.ts';
import type { SampleCollector } from '../sample-collector.ts';

export class V8Profile {
  private readonly frames = new Map<unknown, unknown>();
  private readonly callers = new Map<unknown, unknown>();
  private readonly chunks: { samples: unknown[]; deltasUs: unknown[] }[] = [];
  thread: Thread | undefined;
  startUs = 0;

  /** A node lists its `children` in a whole profile, and has a `parent` in a chunk. */
  add(profile: unknown, deltasUs = memberOf(profile, 'timeDeltas')): void {
    for (const node of listOf(memberOf(profile, 'nodes'))) {
      const id = memberOf(node, 'id');
      this.frames.set(id, memberOf(node, 'callFrame'));
      if (memberOf(node, 'parent') !== undefined) this.callers.set(id, memberOf(node, 'parent'));
      for (const child of listOf(memberOf(node, 'children'))) this.callers.set(child, id);
    }
    this.chunks.push({ samples: listOf(memberOf(profile, 'samples')), deltasUs: listOf(deltasUs) });
  }

  collect(builder: TraceBuilder, collector: SampleCollector, position: number): void {
    const times = new ActivityWriter(builder);
    const functionOf = (id: unknown) => textOf(memberOf(this.frames.get(id), 'functionName'));
    const stackOf = collector.writer.stackFinder<unknown>((id) => {
      const [frame, func] = [this.frames.get(id), functionOf(id) || '(anonymous)'];
      const line = (Number(memberOf(frame, 'lineNumber')) || 0) + 1;
      const name = func === '(root)' ? '' : frameName({ func, file: textOf(memberOf(frame, 'url')), line });
      return frame ? { name, binary: 'javascript', caller: this.callers.get(id) } : undefined;
    });
    const idle = new Set([...this.frames.keys()].filter((id) => functionOf(id) === '(idle)'));
    let timeUs = this.startUs;
    for (const { samples, deltasUs } of this.thread ? this.chunks : []) {
      for (let at = 0; at < Math.min(samples.length, deltasUs.length); at++) {
        timeUs += Number(deltasUs[at]) || 0;
        const state = idle.has(samples[at]) ? STATES.asleep : STATES.running;
        const startNs = times.timeAt(Math.floor(timeUs / 1e6), Math.round(1000 * (timeUs % 1e6)) || Number(!timeUs));
        collector.add(this.thread as Thread, { startNs, weightNs: 0, stack: stackOf(samples[at]), state, position });
      }
    }
  }
}
