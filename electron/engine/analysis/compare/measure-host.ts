// For a trace without device work: the threads that run the steps, with Python frames folded into what is around them.
import type { Selection } from '../../../protocol/analysis.ts';
import type { Measure, StepChoice } from '../../../protocol/comparison.ts';
import type { Nanoseconds, SliceId, TimeRange } from '../../../protocol/units.ts';
import { itemAt } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { comparableName } from '../../query/names.ts';
import { numberOfStep, selectStep } from '../devices/steps.ts';
import { Group } from '../groups.ts';
import { FoldedTime } from '../host/folded-time.ts';
import { leadThreadsByRun } from '../host/lead-threads.ts';
import { slicesNamed } from '../labelled.ts';
import { chosenStretches, describeLoop, type Loop } from '../loops/loop.ts';
import { loopsOf } from '../loops/repetitions.ts';
import { gapsOf } from '../loops/rhythm.ts';
import { type Measured, mean, NO_PHASE, spreadsOf } from './measured.ts';

/** Nothing without steps. */
export async function measureHostSteps(job: Job, trace: Trace, steps: SliceId[][]): Promise<Measured | undefined> {
  const selections = steps.flat().map((step) => ({ ...selectStep(trace, step), tracks: [trace.trackOf(step).id] }));
  const series = steps.map((own) => own.map((step) => trace.slices.durNs.get(step)));
  const [stepsNs, numbers = []] = [series[0], steps[0]?.map((step) => numberOfStep(trace, step))];
  return stepsNs && finish(job, trace, selections, series, { unit: 'step', stepsNs, numbers });
}

export function measureHostWhole(job: Job, trace: Trace, bounds: TimeRange): Promise<Measured> {
  const leads = [...leadThreadsByRun(trace).values()].flat().map(({ id }) => id);
  const selection = { ...bounds, tracks: leads.length ? leads : undefined };
  return finish(job, trace, [selection], [[bounds.endNs - bounds.startNs]], {
    unit: 'whole',
    stepsNs: [],
    numbers: [],
  });
}

/** Nothing without a loop. The busiest thread of each rank sets the repetitions for that rank's other threads. */
export async function measureHostLoop(job: Job, trace: Trace, choice?: StepChoice): Promise<Measured | undefined> {
  const [selections, series]: [Selection[], Nanoseconds[][]] = [[], []];
  let first: Loop | undefined;
  for (const { loop, threads } of await loopsOf(job, trace)) {
    first ??= loop;
    const [stretches, tracks] = [chosenStretches(loop, choice), threads.map(({ id }) => id)];
    for (const edgesNs of stretches)
      selections.push({ startNs: itemAt(edgesNs, 0), endNs: itemAt(edgesNs, edgesNs.length - 1), tracks });
    series.push(stretches.flatMap((edgesNs) => [...gapsOf(edgesNs)]));
  }
  return first && finish(job, trace, selections, series, describeLoop(first, choice));
}

/** `series` has the length of each unit that the selections hold, for each rank. */
async function finish(
  job: Job,
  trace: Trace,
  selections: Selection[],
  series: Nanoseconds[][],
  measure: Pick<Measure, 'unit' | 'stepsNs' | 'numbers' | 'loop'>,
): Promise<Measured> {
  const folded = new FoldedTime(trace);
  for (const selection of selections) await folded.addUp(job, selection);
  const [rows, units] = [folded.take(), series.flat()];
  const entries = rows.map(({ name, count, selfNs }) => ({
    phase: NO_PHASE,
    op: comparableName(itemAt(trace.labels, name)),
    shape: '',
    kernel: '',
    shortKernel: '',
    timeNs: selfNs / units.length,
    count: count / units.length,
  }));
  return {
    measure: { ...measure, stepNs: mean(units), spreadsNs: spreadsOf(series, series), entries },
    async slicesOf(later, entry) {
      const all = new Group();
      for (const selection of selections)
        all.merge(await slicesNamed(later, trace, selection, itemAt(rows, entry).name));
      return all;
    },
  };
}
