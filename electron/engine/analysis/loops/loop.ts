// A loop that no annotation marks, found from the names that repeat among a device's kernels or a thread's ops.
import type { NameId } from '../../../protocol/analysis.ts';
import type { LoopFacts, StepChoice } from '../../../protocol/comparison.ts';
import { countOf, type Nanoseconds, type SliceId } from '../../../protocol/units.ts';
import { itemAt } from '../../model/columns.ts';
import { RowList } from '../../model/row-list.ts';
import type { Trace } from '../../model/trace.ts';
import { TraceError } from '../../model/trace-error.ts';
import type { Job } from '../../query/job.ts';
import { comparableName, comparableNameIds } from '../../query/names.ts';
import { isChosen, mean } from '../compare/measured.ts';
import { median } from '../median.ts';
import {
  alternate,
  countLike,
  evenStride,
  everyNth,
  gapsOf,
  isEvenInTime,
  isRoughlyEven,
  marksMorePasses,
} from './rhythm.ts';

const MAX_CANDIDATES = 64;

/** A repetition of this many slices is a pass of its own, and not a turn of a small inner loop, as over experts. */
const MIN_PASS_LENGTH = 20;

/** Work outside the loop that takes less than this share of the time is no reason to compare the whole. */
const MIN_OTHER_SHARE = 0.001;

/** A name is usual in a loop if it is in over this share of the passes, and otherwise rare. */
const USUAL_SHARE = 0.5;

export interface Loop extends LoopFacts {
  /** The start of each repetition, and the end of the last. */
  edgesNs: Nanoseconds[];
  /** The id of a label with the anchor's name. */
  anchorLabel: number;
}

/** `edges` are the places in the sequence at which the repetitions start. */
interface Anchor {
  name: NameId;
  stride: number;
  edges: Int32Array;
}

/** The outermost loop among some slices, which are in time order. `preferred` is the anchor of another rank. */
export async function findLoop(job: Job, trace: Trace, slices: Int32Array, preferred?: string) {
  const sequence = await new Sequence(job, trace, slices).count();
  const asked = sequence.present.filter((name) => preferred !== undefined && sequence.textOf(name) === preferred);
  const outermost = await sequence.outermostAnchor(asked);
  if (!outermost) return undefined;
  return sequence.loopOf(asked.includes(outermost.name) ? outermost : await sequence.widestLike(outermost));
}

class Sequence {
  /** In the order in which they first appear. */
  readonly present: NameId[] = [];
  private readonly names: Int32Array;
  private readonly counts: Int32Array;

  constructor(
    private readonly job: Job,
    private readonly trace: Trace,
    private readonly slices: Int32Array,
  ) {
    this.names = comparableNameIds(trace);
    this.counts = new Int32Array(this.names.length);
  }

  async count(): Promise<this> {
    await this.job.forEach(this.slices, (slice) => {
      const name = this.nameOf(slice);
      if (!this.countOf(name)) this.present.push(name);
      this.counts[name] = this.countOf(name) + 1;
    });
    return this;
  }

  textOf = (name: NameId) => comparableName(itemAt(this.trace.labels, name));

  /** The rarest name that comes back evenly. */
  async outermostAnchor(first: NameId[]): Promise<Anchor | undefined> {
    const { length } = this.slices;
    const repeating = this.present.filter((name) => this.countOf(name) > 2);
    repeating.sort((a, b) => this.countOf(a) - this.countOf(b));
    // A long set-up has many rare names, so a few of each count are tried.
    const varied = repeating.filter((name, at) => this.countOf(name) !== this.countOf(repeating[at - 4] ?? -1));
    const candidates = await this.placesOf([...first, ...varied]);
    let uneven: Anchor | undefined;
    for (const [name, places] of candidates) {
      const stride = evenStride(places, length);
      if (stride) {
        const edges = everyNth(places, stride);
        return uneven && median(gapsOf(edges)) < MIN_PASS_LENGTH ? uneven : { name, stride, edges };
      }
      // The passes of a mixture of experts differ in length, but each has the same first and last kernel.
      if ([...candidates.values()].some((other) => other !== places && alternate(places, other))) {
        const anchor = { name, stride: 1, edges: places };
        if (isEvenInTime(places, this.timesAt(places), length)) return anchor;
        if (isRoughlyEven(places, length)) uneven ??= anchor;
      }
      await this.job.takeTurns();
    }
    return uneven;
  }

  /**
   * Of the names that mark the same loop, the first of those that are in the most passes. The rarest name can be one
   * that a prefill lacks, and two runs would then keep different passes.
   */
  async widestLike(found: Anchor): Promise<Anchor> {
    const [{ stride }, count, usual] = [found, this.countOf(found.name), median(gapsOf(found.edges))];
    const peers = this.present.filter((name) => this.countOf(name) >= count && this.countOf(name) < 2 * count);
    const scoreOf = ({ edges }: Anchor) => 2 * countLike(edges, usual) - edges.length;
    let best = found;
    for (const [name, places] of await this.placesOf(peers)) {
      const peer = { name, stride, edges: everyNth(places, stride) };
      const isLike = alternate(found.edges, peer.edges) || marksMorePasses(found.edges, peer.edges);
      if (isLike && (scoreOf(peer) - scoreOf(best) || itemAt(best.edges, 0) - itemAt(peer.edges, 0)) > 0) best = peer;
    }
    return best;
  }

  loopOf({ name, stride, edges }: Anchor): Loop {
    const { slices } = this;
    const [from = 0, to = 0] = [edges[0], edges.at(-1)];
    const isInLoop = new Uint8Array(this.names.length);
    for (const slice of slices.subarray(from, to)) isInLoop[this.nameOf(slice)] = 1;
    const [before, after] = [slices.subarray(0, from), slices.subarray(to)].map((outside) =>
      outside.filter((slice) => !isInLoop[this.nameOf(slice)]),
    ) as [Int32Array, Int32Array];
    const timeOf = (some: Int32Array) => some.reduce((ns, slice) => ns + this.trace.slices.durNs.get(slice), 0);
    const isEnclosed = before.length > 0 && after.length > 0;
    const hasOtherWork = isEnclosed || timeOf(before) + timeOf(after) > MIN_OTHER_SHARE * timeOf(slices);
    const [edgesNs, oddPasses] = [this.timesAt(edges), this.oddPassesOf(edges)];
    return { anchor: this.textOf(name), anchorLabel: name, stride, edgesNs, hasOtherWork, isEnclosed, oddPasses };
  }

  /** A pass is of another kind if it has rare names in place of usual ones. A pass that only does more is not. */
  private oddPassesOf(edges: Int32Array): Loop['oddPasses'] {
    const lengthsNs = gapsOf(this.timesAt(edges));
    const namesIn = (pass: number) => new Set(this.slices.subarray(edges[pass], edges[pass + 1]).map(this.nameOf));
    const passesWith = new Int32Array(this.names.length);
    for (const pass of lengthsNs.keys())
      for (const name of namesIn(pass)) passesWith[name] = itemAt(passesWith, name) + 1;
    const isUsual = (name: NameId) => itemAt(passesWith, name) > USUAL_SHARE * lengthsNs.length;
    const usualCount = this.present.filter(isUsual).length;
    const [oddNs, restNs]: [Nanoseconds[], Nanoseconds[]] = [[], []];
    for (const [pass, ns] of lengthsNs.entries()) {
      const names = [...namesIn(pass)];
      const { length } = names.filter(isUsual);
      (length < usualCount && length < names.length ? oddNs : restNs).push(ns);
    }
    return { count: oddNs.length, extraNs: oddNs.length && restNs.length && mean(oddNs) - mean(restNs) };
  }

  private nameOf = (slice: SliceId) => this.names[this.trace.slices.label.get(slice)] ?? 0;

  private countOf = (name: NameId) => this.counts[name] ?? 0;

  private timesAt = (places: Int32Array) =>
    Array.from(places, (at) => this.trace.slices.timeNs.get(itemAt(this.slices, at)));

  private async placesOf(names: NameId[]): Promise<Map<NameId, Int32Array>> {
    const lists = new Map(names.slice(0, MAX_CANDIDATES).map((name) => [name, new RowList()]));
    await this.job.forEach(this.slices, (slice, at) => lists.get(this.nameOf(slice))?.push(at));
    return new Map(Array.from(lists, ([name, list]) => [name, list.view()]));
  }
}

/** The edges of each run of consecutive repetitions that are chosen. */
export function chosenStretches({ edgesNs }: Loop, choice?: StepChoice): Nanoseconds[][] {
  const stretches: Nanoseconds[][] = [];
  for (let number = 1; number < edgesNs.length; number++) {
    if (!isChosen(number, choice)) continue;
    if (number === 1 || !isChosen(number - 1, choice)) stretches.push([itemAt(edgesNs, number - 1)]);
    stretches.at(-1)?.push(itemAt(edgesNs, number));
  }
  return stretches;
}

/** What a measure tells of its first rank's loop. */
export function describeLoop({ edgesNs, ...loop }: Loop, choice?: StepChoice) {
  const all = edgesNs.slice(1).map((endNs, at) => ({ number: at + 1, ns: endNs - itemAt(edgesNs, at) }));
  const chosen = all.filter(({ number }) => isChosen(number, choice));
  if (!chosen.length)
    throw new TraceError(`it has none of the chosen steps; its loop has ${countOf(all.length, 'repetition')}`);
  const [stepsNs, numbers] = [chosen.map(({ ns }) => ns), chosen.map(({ number }) => number)];
  return { unit: 'repetition' as const, loop, stepsNs, numbers };
}
