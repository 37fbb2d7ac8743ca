import type { Histogram, NameId } from '../../../protocol/analysis.ts';
import type { SliceId } from '../../../protocol/units.ts';
import { itemAt } from '../../model/columns.ts';
import { UNFINISHED } from '../../model/tables.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { nameIds } from '../../query/names.ts';
import { SliceSet } from '../../query/slice-set.ts';

const BINS = 40;

/** All the slices with a slice's name. Users step through one name many times, so the last set is kept. */
export class Namesakes {
  private last: { name: NameId; generation: number; set: SliceSet } | undefined;

  constructor(private readonly trace: Trace) {}

  async of(job: Job, slice: SliceId): Promise<SliceSet> {
    const name = this.nameOf(slice);
    const { generation } = this.trace;
    if (this.last?.name === name && this.last.generation === generation) return this.last.set;
    const set = new SliceSet(this.trace);
    await set.addLabelled(
      job,
      Uint8Array.from(nameIds(this.trace), (other) => Number(other === name)),
    );
    this.last = { name, generation, set };
    return set;
  }

  async histogram(job: Job, slice: SliceId): Promise<Histogram> {
    const set = await this.of(job, slice);
    const { durNs } = this.trace.slices;
    const forEach = (visit: (member: SliceId) => void) =>
      set.inSlabs(job, (members) => {
        for (let i = 0; i < members.length; i++) if (durNs.get(members[i] ?? 0) !== UNFINISHED) visit(members[i] ?? 0);
      });

    const seen = { count: 0, minNs: Number.POSITIVE_INFINITY, maxNs: Number.NEGATIVE_INFINITY };
    await forEach((member) => {
      seen.count++;
      seen.minNs = Math.min(seen.minNs, durNs.get(member));
      seen.maxNs = Math.max(seen.maxNs, durNs.get(member));
    });
    const { count, minNs, maxNs } = seen;
    const edgesNs = count ? chooseEdges(minNs, maxNs) : [];
    const bins: Histogram['bins'] = edgesNs.map((fromNs) => ({ fromNs, count: 0, longest: undefined }));
    await forEach((member) => {
      const bin = itemAt(bins, binOf(edgesNs, durNs.get(member)));
      bin.count++;
      if (bin.longest === undefined || durNs.get(member) > durNs.get(bin.longest)) bin.longest = member;
    });
    return { nameId: this.nameOf(slice), count, bins, maxNs };
  }

  private nameOf(slice: SliceId): NameId {
    return itemAt(nameIds(this.trace), this.trace.slices.label.get(slice));
  }
}

/** Whole nanoseconds, so there are fewer where durations differ by only a few. */
function chooseEdges(minNs: number, maxNs: number): number[] {
  const lowNs = Math.max(1, minNs);
  const edges = Array.from({ length: BINS }, (_, bin) =>
    Math.round(lowNs * (Math.max(lowNs, maxNs) / lowNs) ** (bin / BINS)),
  );
  return [...new Set([minNs, ...edges.slice(1).filter((edge) => edge <= maxNs)])];
}

function binOf(edgesNs: number[], durNs: number): number {
  let bin = 0;
  for (let step = 32; step > 0; step >>= 1) {
    if (bin + step < edgesNs.length && (edgesNs[bin + step] ?? 0) <= durNs) bin += step;
  }
  return bin;
}
