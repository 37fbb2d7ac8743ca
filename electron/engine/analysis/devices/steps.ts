import type { Selection } from '../../../protocol/analysis.ts';
import type { Breakdown, Step } from '../../../protocol/insights.ts';
import type { SliceId } from '../../../protocol/units.ts';
import type { Trace } from '../../model/trace.ts';
import type { SliceTrack } from '../../model/tracks.ts';
import type { Job } from '../../query/job.ts';
import { mirrorsOf } from '../../query/mirrors.ts';
import { clipName } from '../../query/names.ts';
import { boundsOf } from '../../query/outline.ts';
import { inRank, rankOf } from '../../query/ranks.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { declareAnalysis, type Question } from '../analysis.ts';
import { collectiveWaitsIn } from '../host/host-collectives.ts';
import { sourceSummary } from '../source-summary.ts';
import { breakDown } from './breakdown.ts';
import { workBeforeSpan, workIn } from './device-work.ts';
import { deviceAt, placeInSource } from './devices.ts';
import { inWindow } from './host-window.ts';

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

const finishedSteps = ({ slices }: Trace, { order }: SliceTrack): SliceId[] =>
  [...order.sorted.view()].filter((step) => Number.isFinite(slices.endNs(step)));

/** The finished steps of each process that has any, by rank and then in time order. */
export function stepsByProcess(trace: Trace): SliceId[][] {
  const placeOf = ({ process }: SliceTrack) => rankOf(trace, process)?.index ?? 0;
  return [...mirrorsOf(trace).steps.values()]
    .sort((a, b) => placeOf(a) - placeOf(b))
    .map((track) => finishedSteps(trace, track))
    .filter(({ length }) => length > 0);
}

/** The number at the end of a step's name. */
export const numberOfStep = (trace: Trace, step: SliceId): number => Number(/\d+$/.exec(trace.labelOf(step).name)?.[0]);

export const selectStep = ({ slices }: Trace, step: SliceId): Selection => ({
  startNs: slices.timeNs.get(step),
  endNs: slices.endNs(step),
  step,
});

/** A step without a device is its time on the host, with its waits for collectives as communication. */
function hostFigures(trace: Trace, step: SliceId): Breakdown {
  const waits = collectiveWaitsIn(trace, trace.trackOf(step), selectStep(trace, step));
  const waitNs = waits.reduce((sum, { startNs, endNs }) => sum + endNs - startNs, 0);
  return { ...NO_TIME, spanNs: trace.slices.durNs.get(step), communicationNs: waitNs, exposedCommunicationNs: waitNs };
}

export const stepsInWindow = declareAnalysis({
  name: 'steps',
  title: 'Steps',
  noun: 'step',
  whenEmpty: 'This trace has no profiler steps. PyTorch writes them for each call of profiler.step().',
  columns: [
    ['name', 'Step', 'text'],
    ['device', 'Device', 'text'],
    ['durationNs', 'On the host', 'duration'],
    ['spanNs', 'Span', 'duration'],
    ['idleNs', 'Idle', 'duration'],
    ['computeNs', 'Compute', 'duration'],
    ['exposedCommunicationNs', 'Exposed comm.', 'duration'],
    ['exposedCopyNs', 'Copies', 'duration'],
    ['otherWorkNs', 'Other work', 'duration'],
    ['startNs', 'Start', 'time'],
    ['unrecordedNs', 'Unrecorded', 'duration'],
    ['beforeSpanNs', 'Before its span', 'duration'],
    ['operations', '', 'count'],
    ['communicationNs', '', 'duration'],
    ['waitingForHostNs', '', 'duration'],
    ['queuedNs', '', 'duration'],
    ['unexplainedIdleNs', '', 'duration'],
  ],
  sortedBy: 'startNs',
  rowsInReport: 'all in JSON',
  rows: async ({ shared }: Question) => (await shared(listSteps)).map(({ slice: _, ...fields }) => ({ fields })),
});

type StepFigures = Breakdown & Pick<Step, 'operations' | 'beforeSpanNs'> & { device?: number };

/** For each step, by its slice, the figures of each device that its process uses. */
const stepFiguresOf = sourceSummary('steps', async (job, { trace }, source) => {
  const figures = new Map<SliceId, StepFigures[]>();
  const own = [...mirrorsOf(trace).steps.values()].filter(({ process }) => process.source === source);
  for (const step of own.flatMap((track) => finishedSteps(trace, track))) {
    const rows: StepFigures[] = [];
    for (const work of await workIn(job, trace, selectStep(trace, step)))
      rows.push({
        device: placeInSource(work.device),
        operations: work.ops.length,
        beforeSpanNs: workBeforeSpan(trace, work).totalNs,
        ...(await breakDown(job, trace, work)),
      });
    if (!rows.length) rows.push({ operations: 0, beforeSpanNs: 0, ...hostFigures(trace, step) });
    figures.set(step - trace.rowsOf(source, 'slices').from, rows);
  }
  return figures;
});

/** A step has a row for each device that its process uses. */
export async function listSteps(job: Job, loaded: LoadedTrace, selection: Selection): Promise<Step[]> {
  const { trace } = loaded;
  const { timeNs, durNs } = trace.slices;
  const rows: Step[] = [];
  for (const slice of stepsByProcess(trace).flat().filter(inWindow(trace, selection))) {
    const { process } = trace.trackOf(slice);
    const { source } = process;
    const step = {
      slice,
      name: inRank(trace, process, clipName(trace.labelOf(slice).name)),
      startNs: timeNs.get(slice) - (boundsOf(trace)?.startNs ?? 0),
      durationNs: durNs.get(slice),
    };
    const figures = await stepFiguresOf(job, loaded, source);
    for (const { device, ...own } of figures.get(slice - trace.rowsOf(source, 'slices').from) ?? [])
      rows.push({ ...step, ...(device !== undefined && { device: deviceAt(trace, source, device).name }), ...own });
  }
  return rows.sort((a, b) => a.startNs - b.startNs);
}

/** The step before or after a time, in the process of `near` if that has steps. */
export function adjacentStep(trace: Trace, timeNs: number, direction: 1 | -1, near?: SliceId): SliceId | undefined {
  const all = stepsByProcess(trace);
  const isNear = ([first = 0]: SliceId[]) =>
    near !== undefined && trace.trackOf(first).process === trace.trackOf(near).process;
  const steps = all.find(isNear) ?? all[0] ?? [];
  const isBeyond = (step: SliceId) => (trace.slices.timeNs.get(step) - timeNs) * direction > 0;
  return direction > 0 ? steps.find(isBeyond) : steps.findLast(isBeyond);
}
