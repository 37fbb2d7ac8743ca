import type { Prediction } from '../../../protocol/prediction.ts';
import { Role } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { countOf, formatCount } from '../../../protocol/units.ts';
import { WORLD_SIZE } from '../../dialects/dialect.ts';
import { hasLoaderWorkers } from '../../dialects/symptoms.ts';
import { remember } from '../../import/remember.ts';
import { itemAt } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import { summarize } from '../../query/summary.ts';
import { percentOf } from '../groups.ts';
import { isCollective } from './dependencies.ts';
import type { Edit } from './edits.ts';
import { alterationOf } from './edits.ts';
import { limitOf } from './limit.ts';
import type { ReplayModel, Span } from './model.ts';
import { lengthOf, timeSpans } from './model.ts';
import type { Replayed } from './replay.ts';
import { replay } from './replay.ts';

const unchanged = new WeakMap<ReplayModel, Nanoseconds>();

/** Replays a model with some edits. `meant` tells for each whether it means any of the replayed time. */
export function predict(model: ReplayModel, edits: Edit[]) {
  const { graph, dependencies, spans } = model;
  const { alteration, meant, mended } = alterationOf(model, edits);
  const timedBy = ({ timesNs }: Replayed, some: Span[]) => timeSpans(some, (node) => itemAt(timesNs, node));
  const replayed = replay(dependencies, alteration);
  const timed = timedBy(
    replayed,
    spans.filter(({ process }) => !mended.has(process.run)),
  );
  if (edits.some(({ overlaps }) => overlaps))
    for (const one of timed) one.endNs = Math.max(one.endNs, one.startNs + transferIn(model, one.span));
  const [measuredNs, predictedNs] = [lengthOf(timeSpans(spans, (node) => graph.timeNs(node))), lengthOf(timed)];
  const replayedNs = remember(unchanged, model, () =>
    lengthOf(timedBy(replay(dependencies, alterationOf(model, []).alteration), spans)),
  );
  const gainPercent = percentOf(measuredNs - predictedNs, measuredNs) || 0;
  return { measuredNs, replayedNs, predictedNs, gainPercent, meant, replayed, timed, factors: alteration.factors };
}

export type Outcome = ReturnType<typeof predict>;

/** The time of a span's collectives after their last arrival. */
function transferIn(
  { loaded: { trace }, graph, dependencies: { pieces } }: ReplayModel,
  { process, start, end, ops }: Span,
) {
  const own = new Set(ops.map((op) => graph.members.slice.get(op)));
  const isOwn = (slice: SliceId) =>
    own.has(slice) ||
    (trace.trackOf(slice).kind === 'thread' &&
      trace.trackOf(slice).process === process &&
      start !== undefined &&
      end !== undefined &&
      trace.slices.timeNs.get(slice) >= graph.timeNs(start) &&
      trace.slices.timeNs.get(slice) < graph.timeNs(end));
  const collectives = remember(collectivePieces, pieces, () =>
    pieces.ns.map((_, piece) => piece).filter((piece) => isCollective(trace, pieces.slice.at(piece))),
  );
  return collectives.reduce((ns, piece) => (isOwn(pieces.slice.at(piece)) ? ns + itemAt(pieces.ns, piece) : ns), 0);
}

const collectivePieces = new WeakMap<object, number[]>();

export function describeOutcome(model: ReplayModel, outcome: Outcome): Prediction {
  const { measuredNs, replayedNs, predictedNs, gainPercent } = outcome;
  const steps = new Set(model.spans.flatMap(({ step }) => step ?? [])).size;
  const [unit, limit] = [steps ? ('step' as const) : ('span' as const), limitOf(model, outcome)];
  return {
    unit,
    steps,
    measuredNs,
    replayedNs,
    predictedNs,
    gainPercent,
    limit,
    assumptions: assumptionsOf(model, steps),
  };
}

export const hasPythonStacks = (trace: Trace): boolean => trace.labels.some(({ role }) => role === Role.PythonFunction);

export const STACK_OVERHEAD =
  'The profiler recorded every Python call, which inflates the host’s time, so a gain on the host may be smaller.';

function assumptionsOf({ loaded: { trace }, ranks, isPart, hasWarmUp, spans }: ReplayModel, steps: number): string[] {
  const { deviceOps, linkedDeviceOps } = summarize(trace).totals;
  const worldSize = Number(trace.sourcesInOrder[0]?.setUp.get(WORLD_SIZE));
  const notes: [unknown, string][] = [
    [
      true,
      'A replay does not see contention for cores, memory or links, and keeps each delay that nothing explains, such as a wait for another thread.',
    ],
    [
      isPart,
      `The trace is large, so only ${steps ? countOf(steps, 'step') : 'a part'} from its middle ${steps > 1 ? 'were' : 'was'} replayed.`,
    ],
    [hasWarmUp, 'The replayed time holds a warm-up, so the steps after it would gain another share.'],
    [spans.some(({ held }) => held !== undefined), 'The wait for work from before the capture is left out.'],
    [
      trace.labels.some(({ name }) => hasLoaderWorkers(name)),
      'A batch that was waited for comes no sooner. Otherwise the DataLoader’s workers are taken to keep up.',
    ],
    [
      !worldSize && trace.labels.some(({ role }) => role === Role.Communication),
      'Waiting for a rank that is not open counts as transfer.',
    ],
    [hasPythonStacks(trace), STACK_OVERHEAD],
    [
      ranks?.doubt ?? ranks?.skew,
      'The ranks’ clocks disagree, so each rank is replayed alone, with its waits as they were.',
    ],
    [
      worldSize > Math.max(1, ranks?.ranks.length ?? 1),
      `Not all ${formatCount(worldSize)} ranks are open. Waiting for the others counts as transfer, and they are taken to keep up.`,
    ],
    [
      linkedDeviceOps < deviceOps,
      `Gaps are kept before the ${countOf(deviceOps - linkedDeviceOps, 'device operation')} without a launch.`,
    ],
  ];
  return notes.flatMap(([applies, text]) => (applies ? text : []));
}
