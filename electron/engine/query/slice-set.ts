import type { Nanoseconds, SliceId } from '../../protocol/units.ts';
import { NONE } from '../model/columns.ts';
import { RowList } from '../model/row-list.ts';
import type { Trace } from '../model/trace.ts';
import type { Job } from './job.ts';

export interface DurationFilter {
  minDurNs?: Nanoseconds;
  maxDurNs?: Nanoseconds;
}

/** Slices that are drawn and pass a duration filter, at a bit each. They are ordered by start, then by id. */
export class SliceSet {
  size = 0;
  private readonly words: Int32Array;
  private readonly isAside: Uint8Array;
  private readonly minDurNs: Nanoseconds;
  private readonly maxDurNs: Nanoseconds;

  constructor(
    private readonly trace: Trace,
    { minDurNs = 0, maxDurNs = Number.POSITIVE_INFINITY }: DurationFilter = {},
  ) {
    this.words = new Int32Array(Math.ceil(trace.slices.length / 32));
    this.isAside = Uint8Array.from(trace.tracks, ({ kind }) => Number(kind === 'duplicates'));
    this.minDurNs = minDurNs;
    this.maxDurNs = maxDurNs;
  }

  has(slice: SliceId): boolean {
    return ((this.words[slice >> 5] ?? 0) & (1 << slice)) !== 0;
  }

  add(slice: SliceId): void {
    const { timeNs, durNs, track } = this.trace.slices;
    if (!this.has(slice) && this.admits(timeNs.get(slice), durNs.get(slice), track.get(slice))) this.insert(slice);
  }

  /** Fills an empty set with the slices whose label has a 1 in `wanted`. */
  async addLabelled(job: Job, wanted: Uint8Array): Promise<void> {
    if (wanted.includes(1)) await job.inSlabs(this.trace.slices.length, (from, to) => this.addChunk(from, to, wanted));
  }

  /** Calls `visit` with the members among each slab of ids, in id order. The list is used again. */
  async inSlabs(job: Job, visit: (members: Int32Array) => void): Promise<void> {
    const members = new RowList();
    await job.inSlabs(this.trace.slices.length, (from, to) => {
      members.length = 0;
      this.list(from, to, members);
      visit(members.view());
    });
  }

  /** The member after or before a point in the order, wrapping around, and its place from 1. */
  async step(
    job: Job,
    timeNs: Nanoseconds,
    id: number,
    direction: 1 | -1,
  ): Promise<{ slice: SliceId; place: number } | undefined> {
    const times = this.trace.slices.timeNs;
    const nearest = { slice: NONE, key: Number.POSITIVE_INFINITY };
    const wrapped = { slice: NONE, key: Number.POSITIVE_INFINITY };
    let behind = 0;
    await this.inSlabs(job, (members) => {
      for (let i = 0; i < members.length; i++) {
        const slice = members[i] ?? 0;
        const key = (times.get(slice) - timeNs) * direction;
        const isAhead = key > 0 || (key === 0 && (slice - id) * direction > 0);
        const best = isAhead ? nearest : wrapped;
        if (!isAhead) behind++;
        if (key < best.key || (key === best.key && direction < 0)) {
          best.slice = slice;
          best.key = key;
        }
      }
    });
    if (!this.size) return undefined;
    const passed = nearest.slice === NONE ? 0 : behind;
    return {
      slice: nearest.slice === NONE ? wrapped.slice : nearest.slice,
      place: direction > 0 ? passed + 1 : this.size - passed,
    };
  }

  private addChunk(from: SliceId, to: SliceId, wanted: Uint8Array): void {
    const { slices } = this.trace;
    const [labels, times, durations, tracks] = [
      slices.label.chunkOf(from),
      slices.timeNs.chunkOf(from),
      slices.durNs.chunkOf(from),
      slices.track.chunkOf(from),
    ];
    for (let i = 0; i < to - from; i++) {
      if (wanted[labels[i] ?? 0] && this.admits(times[i] ?? 0, durations[i] ?? 0, tracks[i] ?? 0))
        this.insert(from + i);
    }
  }

  private admits(timeNs: Nanoseconds, durNs: Nanoseconds, track: number): boolean {
    return durNs >= this.minDurNs && durNs <= this.maxDurNs && !Number.isNaN(timeNs) && !this.isAside[track];
  }

  private insert(slice: SliceId): void {
    this.words[slice >> 5] = (this.words[slice >> 5] ?? 0) | (1 << slice);
    this.size++;
  }

  private list(from: SliceId, to: SliceId, into: RowList): void {
    for (let word = from >> 5; word << 5 < to; word++) {
      for (let bits = this.words[word] ?? 0; bits; bits &= bits - 1)
        into.push((word << 5) + 31 - Math.clz32(bits & -bits));
    }
  }
}
