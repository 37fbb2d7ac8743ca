import type { NameId, Selection } from '../../protocol/analysis.ts';
import type { Nanoseconds } from '../../protocol/units.ts';
import { NONE } from '../model/columns.ts';
import type { Trace } from '../model/trace.ts';
import type { Job } from '../query/job.ts';
import { visitSelected } from '../query/selected.ts';
import { SelfTimeWalk, timedNameIds } from './self-time-walk.ts';

export interface NameStatistics {
  name: NameId;
  /** Count, total, self, mean, median, p99 and maximum. */
  figures: number[];
}

export function statisticsOf(job: Job, trace: Trace, selection: Selection): Promise<NameStatistics[]> {
  return new StatisticsWalk(trace, selection).run(job);
}

/** Quantiles are exact, so all durations are laid out in one array, name by name. */
class StatisticsWalk extends SelfTimeWalk {
  protected readonly selfNs = new Float64Array(this.trace.labels.length);
  /** For each name, first how many slices it has at most, and then where its next duration goes. */
  private readonly next = new Int32Array(this.trace.labels.length);
  private durations = new Float64Array(0);

  async run(job: Job): Promise<NameStatistics[]> {
    await visitSelected(job, this.trace, this.selection, (rows) => this.count(rows, timedNameIds(this.trace)));
    let size = 0;
    const starts = this.next.map((count) => {
      size += count;
      return size - count;
    });
    this.next.set(starts);
    this.durations = new Float64Array(size);
    await this.walk(job);

    const rows = [];
    for (let name = 0; name < starts.length; name++) {
      if (starts[name] === this.next[name]) continue;
      rows.push({
        name,
        figures: describe(this.durations.subarray(starts[name], this.next[name]), this.selfNs[name] ?? 0),
      });
      if (rows.length < 1000 || rows.length % 1000 === 0) await job.takeTurns();
    }
    return rows;
  }

  protected add(name: NameId, _parentKey: number, durNs: Nanoseconds): number {
    const at = this.next[name] ?? 0;
    this.durations[at] = durNs;
    this.next[name] = at + 1;
    return name;
  }

  private count(rows: Int32Array, names: Int32Array): void {
    const { label } = this.trace.slices;
    const { next } = this;
    for (let i = 0; i < rows.length; i++) {
      const name = names[label.get(rows[i] ?? 0)] ?? NONE;
      if (name !== NONE) next[name] = (next[name] ?? 0) + 1;
    }
  }
}

function describe(durations: Float64Array, selfNs: Nanoseconds): number[] {
  const { length: count } = durations;
  const totalNs = sumOf(durations);
  const middle = count >> 1;
  const upperNs = select(durations, middle);
  const medianNs = count % 2 ? upperNs : (maxOf(durations.subarray(0, middle)) + upperNs) / 2;
  // The nearest rank: the shortest duration that 99 % of all do not exceed.
  const rank = Math.ceil((count * 99) / 100) - 1;
  const p99Ns = select(durations.subarray(middle), rank - middle);
  return [count, totalNs, selfNs, totalNs / count, medianNs, p99Ns, maxOf(durations.subarray(rank))];
}

function sumOf(values: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i] ?? 0;
  return sum;
}

function maxOf(values: Float64Array): number {
  let max = 0;
  for (let i = 0; i < values.length; i++) if ((values[i] ?? 0) > max) max = values[i] ?? 0;
  return max;
}

/** The value that sorting would put at `rank`. It ends up there, with nothing larger before it or smaller after. */
function select(values: Float64Array, rank: number): number {
  for (let low = 0, high = values.length - 1; low < high; ) {
    // A random pivot keeps this linear on durations that rise, fall or repeat.
    const pivot = values[low + Math.floor(Math.random() * (high - low + 1))] ?? 0;
    let left = low;
    let right = high;
    while (left <= right) {
      while ((values[left] ?? pivot) < pivot) left++;
      while ((values[right] ?? pivot) > pivot) right--;
      if (left > right) break;
      const value = values[left] ?? 0;
      values[left++] = values[right] ?? 0;
      values[right--] = value;
    }
    if (rank <= right) high = right;
    else if (rank >= left) low = left;
    else break;
  }
  return values[rank] ?? 0;
}
