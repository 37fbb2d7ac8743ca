import { Role } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { remember } from '../../import/remember.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { SliceTrack, Thread } from '../../model/tracks.ts';

/** A sample with more weight stands for many equal ones, and holds throughout. Any other holds only at its start. */
const MAX_INSTANT_NS = 20e6;

/** Fewer samples say nothing about where the time went. */
export const MIN_SAMPLES = 5;

/** Samples explain at most this many times their own weight, since sampling may have been off for a part of the time. */
const MAX_SCALE = 2;

/** Whether a slice leaves open what the thread did: it is none, or only a range that the program marked. */
export const explainsNothing = (trace: Trace, slice: SliceId): boolean =>
  slice === NONE || [Role.Step, Role.Annotation, Role.Other].includes(trace.labelOf(slice).role);

/**
 * Tells what threads did in many short gaps, from the samples that were taken in them. A gap can be far shorter than
 * the time between samples, so the gaps with one key are taken together.
 */
export class GapSamples<Key> {
  private readonly gaps = new Map<
    Key,
    { allNs: number; sampledNs: number; count: number; weights: Map<SliceId, number> }
  >();

  constructor(private readonly trace: Trace) {}

  add(key: Key, { owner }: SliceTrack, startNs: Nanoseconds, endNs: Nanoseconds): void {
    const { trace } = this;
    const track = (owner as Thread).tracks?.samples;
    if (!track) return;
    const { timeNs, weightNs } = trace.slices;
    const gaps = remember(this.gaps, key, () => ({ allNs: 0, sampledNs: 0, count: 0, weights: new Map() }));
    gaps.allNs += endNs - startNs;
    const { order } = track;
    const first = order.firstFrom(startNs);
    // The row before the first is the last of a stack, which is its sample.
    for (const sample of order.sorted.view(Math.max(0, first - 1), order.firstFrom(endNs))) {
      const [fromNs, ownNs] = [timeNs.get(sample), weightNs.get(sample)];
      const isLong = ownNs > MAX_INSTANT_NS;
      const ns = isLong ? Math.min(endNs, fromNs + ownNs) - Math.max(startNs, fromNs) : fromNs >= startNs ? ownNs : 0;
      if (ns <= 0) continue;
      gaps.weights.set(sample, (gaps.weights.get(sample) ?? 0) + ns);
      gaps.sampledNs += ns;
      gaps.count += isLong ? MIN_SAMPLES : 1;
    }
  }

  keys(): Iterable<Key> {
    return this.gaps.keys();
  }

  /** The samples of a key's gaps, each with its share of their time. The shares add up to no more than that time. */
  sharesOf(key: Key): [sample: SliceId, ns: Nanoseconds][] {
    const { allNs = 0, sampledNs = 0, count = 0, weights = [] } = this.gaps.get(key) ?? {};
    const scale = Math.min(MAX_SCALE, allNs / sampledNs);
    return count < MIN_SAMPLES ? [] : Array.from(weights, ([sample, ns]) => [sample, Math.floor(ns * scale)]);
  }
}
