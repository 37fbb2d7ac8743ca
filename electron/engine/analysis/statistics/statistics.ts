import type { NameId } from '../../../protocol/analysis.ts';
import { ROLE_NAMES } from '../../../protocol/roles.ts';
import type { Nanoseconds } from '../../../protocol/units.ts';
import { itemAt, NONE, PAGE_ROWS } from '../../model/columns.ts';
import { derived } from '../../model/derived.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { groupName, sharedName } from '../../query/names.ts';
import { SelfTimeWalk, timedNameIds } from '../../query/self-time.ts';
import type { Question } from '../analysis.ts';
import { declareAnalysis } from '../analysis.ts';
import type { Row } from '../groups.ts';
import { distributionOf } from './distribution.ts';

export const statistics = declareAnalysis({
  name: 'statistics',
  title: 'Statistics',
  noun: 'name',
  whenEmpty: 'No slice with a duration is here.',
  columns: [
    ['name', 'Name', 'name'],
    ['role', 'Role', 'text'],
    ['count', 'Count', 'count'],
    ['totalNs', 'Total', 'duration'],
    ['selfNs', 'Self', 'duration'],
    ['meanNs', 'Mean', 'duration'],
    ['medianNs', 'Median', 'duration'],
    ['p99Ns', 'p99', 'duration'],
    ['maxNs', 'Max', 'duration'],
  ],
  sortedBy: 'totalNs',
  // It reads every slice, and says little that the other analyses do not.
  rowsInReport: 'none',
  rows: ({ job, trace, selection }: Question) => new StatisticsWalk(trace, selection).run(job),
});

type Figures = Record<'count' | 'totalNs' | 'selfNs' | 'meanNs' | 'medianNs' | 'p99Ns' | 'maxNs', number>;

/** A trace can have millions of names, and only those that are looked at are made readable. */
class NameRow {
  readonly fields: Figures & Record<'name' | 'role', string>;

  constructor(
    private readonly trace: Trace,
    readonly key: NameId,
    figures: Figures,
  ) {
    const label = itemAt(trace.labels, key);
    this.fields = { name: sharedName(label), role: ROLE_NAMES[label.role], ...figures };
  }

  get shortName(): string {
    return groupName(this.trace, itemAt(this.trace.labels, this.key));
  }
}

/** Where each name's stretch starts, in an array with room for every slice of the trace. */
const stretchStarts = derived((trace) => {
  const names = timedNameIds(trace);
  const counts = new Int32Array(names.length);
  for (let from = 0; from < trace.slices.length; from += PAGE_ROWS) {
    countNames(trace.slices.label.pageOf(from).subarray(0, trace.slices.length - from), names, counts);
  }
  let size = 0;
  return counts.map((count) => {
    size += count;
    return size - count;
  });
});

function countNames(labels: Int32Array, names: Int32Array, counts: Int32Array): void {
  for (let i = 0; i < labels.length; i++) {
    const name = names[labels[i] ?? 0] ?? NONE;
    if (name !== NONE) counts[name] = (counts[name] ?? 0) + 1;
  }
}

/** Quantiles are exact, so all durations are laid out in one array, name by name. What stays unused takes no memory. */
class StatisticsWalk extends SelfTimeWalk {
  protected readonly selfNs = new Float64Array(this.trace.labels.length);
  private readonly durations = new Uint32Array(this.trace.slices.length);
  /** The few that do not fit in 32 bits. */
  private readonly others = new Map<NameId, Nanoseconds[]>();
  /** Where each name's next duration goes. */
  private readonly next = stretchStarts(this.trace).slice();

  async run(job: Job): Promise<Row<NameRow['fields']>[]> {
    await this.walk(job);
    const starts = stretchStarts(this.trace);
    const most = starts.reduce((count, start, name) => Math.max(count, this.countOf(name, start)), 0);
    const space = new Float64Array(3 * most);
    const rows = [];
    for (const [name, start] of starts.entries()) {
      const count = this.countOf(name, start);
      if (!count) continue;
      const own = this.durations.subarray(start, this.next[name]);
      space.set(own);
      space.set(this.others.get(name) ?? [], own.length);
      const { sum, median, p99, max } = distributionOf(space.subarray(0, count), space.subarray(count));
      const times = { totalNs: sum, selfNs: this.selfNs[name] ?? 0, meanNs: sum / count };
      rows.push(new NameRow(this.trace, name, { count, ...times, medianNs: median, p99Ns: p99, maxNs: max }));
      if (rows.length < 1000 || rows.length % 1000 === 0) await job.takeTurns();
    }
    return rows.sort((a, b) => b.fields.totalNs - a.fields.totalNs);
  }

  protected add(name: NameId, _parentKey: number, durNs: Nanoseconds): number {
    if (durNs >>> 0 === durNs) {
      const at = this.next[name] ?? 0;
      this.durations[at] = durNs;
      this.next[name] = at + 1;
    } else if (!this.others.get(name)?.push(durNs)) {
      this.others.set(name, [durNs]);
    }
    return name;
  }

  private countOf(name: NameId, start: number): number {
    return (this.next[name] ?? 0) - start + (this.others.get(name)?.length ?? 0);
  }
}
