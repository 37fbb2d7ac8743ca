import type { NameId, Selection } from '../../../protocol/analysis.ts';
import { Role } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import { assertRoomToAnalyse } from '../../model/memory-room.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { comparableNameIds } from '../../query/names.ts';
import { SelfTimeWalk } from '../../query/self-time.ts';
import { ROW_BYTES } from '../groups.ts';
import { sleepLabels } from './lead-threads.ts';

export interface FoldedRow {
  /** One of `comparableNameIds`. */
  name: NameId;
  count: number;
  selfNs: Nanoseconds;
}

/** The Python frames that keep their own time: those with only a step around them, and those that sleep. */
interface Kept {
  underSteps?: boolean;
  sleeps?: boolean;
}

/** Self time by name, where a Python frame's time goes to the op or annotation around it. */
export class FoldedTime extends SelfTimeWalk {
  protected readonly selfNs: Float64Array;
  private readonly counts: Int32Array;
  private readonly names: Int32Array;
  private readonly seen: NameId[] = [];

  constructor(
    trace: Trace,
    private kept: Kept = {},
  ) {
    super(trace, { startNs: 0, endNs: 0 });
    this.selfNs = new Float64Array(trace.labels.length);
    this.counts = new Int32Array(trace.labels.length);
    this.names = comparableNameIds(trace);
  }

  async addUp(job: Job, selection: Selection, kept: Kept = {}): Promise<void> {
    this.kept = kept;
    this.selection = selection;
    await this.walk(job);
  }

  /** Takes back time in which a slice was the innermost, because it is told under another name. */
  takeBack(slice: SliceId, ns: Nanoseconds): void {
    const { parent, label } = this.trace.slices;
    const stack = [];
    for (let outer = slice; outer !== NONE; outer = parent.get(outer)) stack.push(label.get(outer));
    const key = stack.reduceRight((outerKey, name) => this.keyOf(name, outerKey), NONE);
    if (key !== NONE) this.selfNs[key] = Math.max(0, (this.selfNs[key] ?? 0) - ns);
  }

  /** Gives what has been added up, largest first, and starts from nothing again. */
  take(): FoldedRow[] {
    const { selfNs, counts } = this;
    assertRoomToAnalyse((this.seen.length * ROW_BYTES) / 2);
    const rows = this.seen.splice(0).map((name) => ({ name, count: counts[name] ?? 0, selfNs: selfNs[name] ?? 0 }));
    for (const { name } of rows) selfNs[name] = counts[name] = 0;
    return rows.sort((a, b) => b.selfNs - a.selfNs);
  }

  protected add(name: NameId, parentKey: number): number {
    const key = this.keyOf(name, parentKey);
    if (key !== this.names[name]) return key;
    if (!this.counts[key]) this.seen.push(key);
    this.counts[key] = (this.counts[key] ?? 0) + 1;
    return key;
  }

  /** The name that a label's time goes to, inside a slice whose time goes to `parentKey`. */
  keyOf(name: NameId, parentKey: number): number {
    const { labels } = this.trace;
    const outer = labels[name]?.role === Role.PythonFunction ? labels[parentKey]?.role : undefined;
    const folds =
      outer !== undefined &&
      outer !== Role.PythonFunction &&
      !(outer === Role.Step && this.kept.underSteps) &&
      !(this.kept.sleeps && sleepLabels(this.trace)[name]);
    return folds ? parentKey : (this.names[name] ?? 0);
  }
}
