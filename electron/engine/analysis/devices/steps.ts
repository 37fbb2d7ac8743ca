import type { Selection } from '../../../protocol/analysis.ts';
import type { Breakdown, Step } from '../../../protocol/insights.ts';
import { Role } from '../../../protocol/roles.ts';
import type { SliceId } from '../../../protocol/units.ts';
import { inferenceStepOf } from '../../dialects/inference.ts';
import { lastingName, readableName } from '../../dialects/names.ts';
import { derived, labelTable } from '../../model/derived.ts';
import type { Trace } from '../../model/trace.ts';
import type { SliceTrack } from '../../model/tracks.ts';
import { mirrorsOf } from '../../query/mirrors.ts';
import { clipName } from '../../query/names.ts';
import { rankOf } from '../../query/ranks.ts';

export const NO_TIME: Breakdown = {
  spanNs: 0,
  computeNs: 0,
  communicationNs: 0,
  exposedCommunicationNs: 0,
  exposedCopyNs: 0,
  otherWorkNs: 0,
  unrecordedNs: 0,
  idleNs: 0,
  waitingForHostNs: 0,
  queuedNs: 0,
  unexplainedIdleNs: 0,
};

export const finishedSteps = ({ slices }: Trace, { order }: SliceTrack): SliceId[] =>
  [...order.sorted.view()].filter((step) => Number.isFinite(slices.endNs(step)));

/** The finished steps of each process that has any, by rank and then in time order. */
export function stepsByProcess(trace: Trace): SliceId[][] {
  const placeOf = ({ process }: SliceTrack) => rankOf(trace, process)?.index ?? 0;
  return [...mirrorsOf(trace).steps.values()]
    .sort((a, b) => placeOf(a) - placeOf(b))
    .map((track) => finishedSteps(trace, track))
    .filter(({ length }) => length > 0);
}

/** The number at the end of the name of a profiler's own step. Any other step has its place in its process, from 1. */
export function numberOfStep(trace: Trace, step: SliceId): number {
  const { role, name } = trace.labelOf(step);
  if (role === Role.Step) return Number(/\d+$/.exec(name)?.[0]);
  const order = mirrorsOf(trace).steps.get(trace.trackOf(step).process)?.order;
  return 1 + (order?.firstFrom(trace.slices.timeNs.get(step)) ?? 0);
}

/** What the steps of a profiler are called, and otherwise a number and the annotation. */
export function titleOfStep(trace: Trace, step: SliceId): string {
  const { role, name } = trace.labelOf(step);
  return role === Role.Step
    ? clipName(name)
    : `Step ${numberOfStep(trace, step)}: ${clipName(readableName(lastingName(name)))}`;
}

export const selectStep = ({ slices }: Trace, step: SliceId): Selection => ({
  startNs: slices.timeNs.get(step),
  endNs: slices.endNs(step),
  step,
});

const inferenceLabels = labelTable(({ role, name }) =>
  Number(role === Role.Annotation && Boolean(inferenceStepOf(name))),
);

/** What an inference engine says of a step: in the step's own name, or in the first annotation inside it. */
export function inferenceOf(trace: Trace, step: SliceId): Pick<Step, 'phase' | 'tokens' | 'requests'> {
  const { slices } = trace;
  const wanted = inferenceLabels(trace);
  if (!hasInference(trace)) return {};
  const { order } = trace.trackOf(step);
  const marks = order.sorted
    .view(
      order.firstFrom(slices.timeNs.get(step)),
      wanted[slices.label.get(step)] ? order.firstAfter(slices.timeNs.get(step)) : order.firstFrom(slices.endNs(step)),
    )
    .filter((slice) => wanted[slices.label.get(slice)]);
  const [first, ...others] = Array.from(marks, (mark) => inferenceStepOf(trace.labelOf(mark).name));
  if (!first || others.some((other) => other?.level === first.level)) return {};
  return { phase: first.phase, tokens: first.tokens, requests: first.requests };
}

export const hasInference = derived((trace) => inferenceLabels(trace).includes(1));

/** The step before or after a time, in the process of `near` if that has steps. */
export function adjacentStep(trace: Trace, timeNs: number, direction: 1 | -1, near?: SliceId): SliceId | undefined {
  const all = stepsByProcess(trace);
  const isNear = ([first = 0]: SliceId[]) =>
    near !== undefined && trace.trackOf(first).process === trace.trackOf(near).process;
  const steps = all.find(isNear) ?? all[0] ?? [];
  const isBeyond = (step: SliceId) => (trace.slices.timeNs.get(step) - timeNs) * direction > 0;
  return direction > 0 ? steps.find(isBeyond) : steps.findLast(isBeyond);
}
