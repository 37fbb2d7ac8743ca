import type { Selection } from '../../../protocol/analysis.ts';
import type { Breakdown, Step } from '../../../protocol/insights.ts';
import type { SliceId } from '../../../protocol/units.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { mirrorsOf } from '../../query/mirrors.ts';
import { clipName } from '../../query/names.ts';
import { boundsOf } from '../../query/outline.ts';
import { inRank } from '../../query/ranks.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { collectiveWaitsIn } from '../host/host-collectives.ts';
import { repetitionsIn } from '../loops/repetitions.ts';
import { sourceSummary } from '../source-summary.ts';
import { breakDown } from './breakdown.ts';
import { workBeforeSpan, workIn } from './device-work.ts';
import { deviceAt, placeInSource } from './devices.ts';
import { inWindow } from './host-window.ts';
import { finishedSteps, inferenceOf, NO_TIME, selectStep, stepsByProcess, titleOfStep } from './steps.ts';

/** A step without a device is its time on the host, with its waits for collectives as communication. */
export function hostFigures(trace: Trace, step: SliceId): Breakdown {
  const waits = collectiveWaitsIn(trace, trace.trackOf(step), selectStep(trace, step));
  const waitNs = waits.reduce((sum, { startNs, endNs }) => sum + endNs - startNs, 0);
  return { ...NO_TIME, spanNs: trace.slices.durNs.get(step), communicationNs: waitNs, exposedCommunicationNs: waitNs };
}

type StepFigures = Breakdown & Pick<Step, 'operations' | 'beforeSpanNs'> & { device?: number };

/** For each step, by its slice, the figures of each device that its process uses. */
const stepFiguresOf = sourceSummary(
  ({ hints }) => `steps ${hints.stepBy ?? ''}`,
  async (job, { trace }, source) => {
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
  },
);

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
      title: inRank(trace, process, titleOfStep(trace, slice)),
      ...inferenceOf(trace, slice),
      startNs: timeNs.get(slice) - (boundsOf(trace)?.startNs ?? 0),
      durationNs: durNs.get(slice),
    };
    const figures = await stepFiguresOf(job, loaded, source);
    for (const { device, ...own } of figures.get(slice - trace.rowsOf(source, 'slices').from) ?? [])
      rows.push({ ...step, ...(device !== undefined && { device: deviceAt(trace, source, device).name }), ...own });
  }
  if (!mirrorsOf(trace).steps.size) return repetitionsIn(job, trace, selection);
  return rows.sort((a, b) => a.startNs - b.startNs);
}
