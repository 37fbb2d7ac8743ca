// A change, in the terms of the replay's pieces.
import { isDeviceOp } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { SliceBits } from '../../model/slice-bits.ts';
import type { Trace } from '../../model/trace.ts';
import type { Process } from '../../model/tracks.ts';
import { nameIds } from '../../query/names.ts';
import { originOf } from '../../query/ranks.ts';
import { memberOf, type Node } from '../critical-path/graph.ts';
import { alongStack } from '../devices/along-stack.ts';
import { devicesOf } from '../devices/devices.ts';
import { anchorOf, backwardLabels, forwardOpOf } from '../work/context.ts';
import type { ReplayModel } from './model.ts';
import type { Alteration } from './replay.ts';

/** The new time over the old of a piece in this slice, with this mark. Either may be NONE. Nothing if it is not meant. */
export type FactorOf = (slice: SliceId, mark: SliceId, ns: Nanoseconds) => number | undefined;

export interface Edit {
  /** Serves one model and one rank. */
  factorOf: FactorOf;
  /** Multiplies each of those factors. */
  times?: number;
  /** Whether the blocking calls that it means stop waiting. */
  dropsWaits?: boolean;
  rank?: number;
  /** The runs that the others no longer wait for, and that are taken to become like the others. */
  mendedRuns?: Set<string>;
  /** Whether communication runs beside all else, so that a step only cannot be shorter than its transfers. */
  overlaps?: boolean;
}

/** Scales the wanted slices, and on the host all that runs inside them. */
export function scaling(trace: Trace, isWanted: (slice: SliceId) => boolean, factor: number): FactorOf {
  const [isIn, isMarked] = [0, 1].map(() =>
    alongStack(trace, (outer, slice) => (outer === 1 || isWanted(slice) ? 1 : 0)),
  );
  return (slice, mark) => (isIn?.(slice) === 1 || isMarked?.(mark) === 1 ? factor : undefined);
}

export function scalingThese(trace: Trace, slices: Iterable<SliceId>, factor: number): FactorOf {
  const wanted = new SliceBits();
  for (const slice of slices) wanted.add(slice);
  return scaling(trace, (slice) => wanted.has(slice), factor);
}

/** Scales the device work that is launched inside the wanted slices. Without a device, scales those slices. */
export function scalingWorkOf(
  trace: Trace,
  isWanted: (slice: SliceId) => boolean,
  factor: number,
  withBackward = false,
): FactorOf {
  const isBackward = backwardLabels(trace);
  const forward = scaling(trace, isWanted, factor);
  const isMeant = (slice: SliceId) =>
    isWanted(slice) ||
    (withBackward &&
      isBackward[trace.slices.label.get(slice)] === 1 &&
      forward(forwardOpOf(trace, slice), NONE, 0) !== undefined);
  const inside = scaling(trace, isMeant, factor);
  if (!devicesOf(trace).length) return inside;
  return (slice) =>
    slice !== NONE && isDeviceOp(trace.labelOf(slice).role) ? inside(anchorOf(trace, slice), NONE, 0) : undefined;
}

/** For each piece, or NaN. A slider changes only an edit's `times`, so these are worked out once. */
const knownFactors = new WeakMap<FactorOf, Float64Array>();

/** `meant` tells for each edit whether it means some piece. */
export function alterationOf({ graph: { members }, dependencies }: ReplayModel, edits: Edit[]) {
  const { pieces, nodes, pieceEnds } = dependencies;
  const factors = new Float64Array(pieces.ns.length).fill(1);
  const processOf = (node: Node) => members.track(memberOf(node)).process;
  const isOn = ({ rank }: Edit, node: Node) => rank === undefined || originOf(processOf(node)).rank === rank;
  const factorsOf = (edit: Edit) => {
    const own = new Float64Array(factors.length).fill(Number.NaN);
    for (let at = 0, piece = 0; at < nodes.length; piece = pieceEnds.at(at++))
      for (const end = isOn(edit, nodes.at(at)) ? pieceEnds.at(at) : 0; piece < end; piece++)
        own[piece] = edit.factorOf(pieces.slice.at(piece), pieces.mark.at(piece), pieces.ns[piece] ?? 0) ?? Number.NaN;
    return own;
  };
  const meant = edits.map((edit) => {
    const [own, { times = 1 }] = [remember(knownFactors, edit.factorOf, () => factorsOf(edit)), edit];
    let isMeant = false;
    for (let piece = 0; piece < own.length; piece++) {
      const factor = own[piece] ?? Number.NaN;
      if (Number.isNaN(factor)) continue;
      factors[piece] = (factors[piece] ?? 1) * factor * times;
      isMeant = true;
    }
    return isMeant;
  });
  const removals = edits.filter(({ dropsWaits }) => dropsWaits);
  const mended = new Set(edits.flatMap(({ mendedRuns = [] }) => [...mendedRuns]));
  const alteration: Alteration = {
    factors,
    stopsWaiting: (node) =>
      members.blocks.get(memberOf(node)) === 1 &&
      removals.some(
        (edit) => isOn(edit, node) && edit.factorOf(members.slice.get(memberOf(node)), NONE, 0) !== undefined,
      ),
    isNotAwaited: mended.size ? (start) => mended.has(processOf(start).run) : undefined,
  };
  return { alteration, meant, mended };
}

/** Knows some slices and their namesakes on the other ranks and devices, since a change of the code holds there too. */
export function withTwins(trace: Trace, slices: Iterable<SliceId>): (slice: SliceId) => boolean {
  const [wanted, names, processes, nameOf] = [new SliceBits(), new Set<number>(), new Set<Process>(), nameIds(trace)];
  const nameAt = (slice: SliceId) => itemAt(nameOf, trace.slices.label.get(slice));
  for (const slice of slices) {
    wanted.add(slice);
    processes.add(trace.trackOf(slice).process);
    names.add(nameAt(slice));
  }
  const isTwin = (slice: SliceId) => names.has(nameAt(slice)) && !processes.has(trace.trackOf(slice).process);
  return (slice) => slice !== NONE && (wanted.has(slice) || isTwin(slice));
}
