// Each measure leaves out the work that was launched before the capture, and the wait for it.
import type { Measure, StepChoice } from '../../../protocol/comparison.ts';
import type { Breakdown } from '../../../protocol/insights.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { requestOf } from '../devices/attribution.ts';
import { breakDown } from '../devices/breakdown.ts';
import { type DeviceWork, visitOps, workDuring, workIn } from '../devices/device-work.ts';
import { earlierWorkOf } from '../devices/earlier-work.ts';
import { NO_TIME, numberOfStep, selectStep } from '../devices/steps.ts';
import { chosenStretches, describeLoop, type Loop } from '../loops/loop.ts';
import { loopsOf, ownWork } from '../loops/repetitions.ts';
import { type Measured, mean, spreadsOf, sum } from './measured.ts';
import { groupWork } from './work-groups.ts';

/** Nothing if no step has device work. */
export async function measureSteps(job: Job, loaded: LoadedTrace, steps: SliceId[][]): Promise<Measured | undefined> {
  const { trace } = loaded;
  const [works, parts]: [DeviceWork[], Breakdown[]] = [[], []];
  const [stepSeries, workSeries]: [Nanoseconds[][], Nanoseconds[][]] = [[], []];
  const numbers: number[] = [];
  for (const own of steps) {
    const [timesNs, worksNs]: [Nanoseconds[], Nanoseconds[]] = [[], []];
    for (const step of own) {
      const shares = (await workIn(job, trace, selectStep(trace, step))).map((work) => afterEarlierWork(trace, work));
      if (!shares.length) continue;
      const breakdowns = [];
      for (const work of shares) breakdowns.push(await recordedParts(job, trace, work));
      const counted = shares.flatMap((work) => [work, ...unlaunchedIn(trace, work)]);
      let workNs = 0;
      await visitOps(job, trace, counted, (_, ns) => {
        workNs += ns;
      });
      works.push(...counted);
      parts.push(...breakdowns);
      timesNs.push(Math.max(...breakdowns.map(({ spanNs }) => spanNs)));
      worksNs.push(workNs / shares.length);
      if (!stepSeries.length) numbers.push(numberOfStep(trace, step));
    }
    if (timesNs.length) stepSeries.push(timesNs);
    workSeries.push(worksNs);
  }
  if (!parts.length) return undefined;
  return finish(job, loaded, works, parts, parts.length, {
    unit: 'step',
    stepsNs: stepSeries[0] ?? [],
    numbers,
    stepNs: mean(stepSeries.flat()),
    spreadsNs: spreadsOf(stepSeries, workSeries),
  });
}

export async function measureWhole(job: Job, loaded: LoadedTrace): Promise<Measured> {
  const works = await ownWork(loaded.trace);
  const parts = [];
  for (const work of works) parts.push(await recordedParts(job, loaded.trace, work));
  const stepNs = mean(parts.map(({ spanNs }) => spanNs));
  return finish(job, loaded, works, parts, parts.length, { unit: 'whole', stepsNs: [], numbers: [], stepNs });
}

/** Nothing without a loop. The busiest device of each rank sets the repetitions for that rank's other devices. */
export async function measureLoop(job: Job, loaded: LoadedTrace, choice?: StepChoice): Promise<Measured | undefined> {
  const { trace } = loaded;
  const [works, parts]: [DeviceWork[], Breakdown[]] = [[], []];
  const [stepSeries, workSeries]: [Nanoseconds[][], Nanoseconds[][]] = [[], []];
  let first: Loop | undefined;
  let units = 0;
  for (const { loop, works: own } of await loopsOf(job, trace)) {
    first ??= loop;
    const [timesNs, worksNs]: [Nanoseconds[], Nanoseconds[]] = [[], []];
    for (const edgesNs of chosenStretches(loop, choice)) {
      const range = { startNs: itemAt(edgesNs, 0), endNs: itemAt(edgesNs, edgesNs.length - 1) };
      const during = own.flatMap(({ device, history }) => workDuring(device, history, range) ?? []);
      for (const work of during) parts.push(await recordedParts(job, trace, work));
      works.push(...during);
      units += during.length * (edgesNs.length - 1);
      for (const [at, ns] of (await workByRepetition(job, trace, during, edgesNs)).entries()) {
        timesNs.push(itemAt(edgesNs, at + 1) - itemAt(edgesNs, at));
        worksNs.push(ns / during.length);
      }
    }
    stepSeries.push(timesNs);
    workSeries.push(worksNs);
  }
  if (!first) return undefined;
  const described = describeLoop(first, choice);
  if (!units) return undefined;
  return finish(job, loaded, works, parts, units, {
    ...described,
    stepNs: mean(stepSeries.flat()),
    spreadsNs: spreadsOf(stepSeries, workSeries),
  });
}

async function workByRepetition(job: Job, trace: Trace, works: DeviceWork[], edgesNs: Nanoseconds[]) {
  const sumsNs = new Float64Array(edgesNs.length - 1);
  for (const work of works) {
    let at = 0;
    await visitOps(job, trace, [work], (op, ns) => {
      while (at < sumsNs.length - 1 && trace.slices.timeNs.get(op) >= itemAt(edgesNs, at + 1)) at++;
      sumsNs[at] = itemAt(sumsNs, at) + ns;
    });
  }
  return sumsNs;
}

function afterEarlierWork(trace: Trace, work: DeviceWork): DeviceWork {
  const { startNs, endNs } = work.span;
  const earlier = earlierWorkOf(trace, work.device);
  const span = { startNs: Math.min(endNs, Math.max(startNs, earlier.endNs)), endNs };
  return { ...work, span, ops: work.share ? work.ops : work.ops.filter((op) => !earlier.has(op)) };
}

/** Work without a launch counts for the step in whose span it runs. */
function unlaunchedIn(trace: Trace, { device, history, span, share }: DeviceWork): DeviceWork[] {
  const inSpan = share ? history.ops.view(history.firstFrom(span.startNs), history.firstFrom(span.endNs)) : undefined;
  const ops = inSpan?.filter((op) => requestOf(trace, op) === NONE);
  return ops?.length ? [{ device, history, span, ops }] : [];
}

async function recordedParts(job: Job, trace: Trace, work: DeviceWork): Promise<Breakdown> {
  const parts = await breakDown(job, trace, work);
  return { ...parts, spanNs: parts.spanNs - parts.unrecordedNs, unrecordedNs: 0 };
}

/** `units` is how many steps or repetitions the works hold, counted once for each device. */
async function finish(
  job: Job,
  loaded: LoadedTrace,
  works: DeviceWork[],
  parts: Breakdown[],
  units: number,
  measure: Omit<Measure, 'entries'>,
): Promise<Measured> {
  const breakdown = { ...NO_TIME };
  for (const key of Object.keys(NO_TIME) as (keyof Breakdown)[])
    breakdown[key] = Math.round(sum(parts.map((part) => part[key])) / (units || 1));
  const groups = await groupWork(job, loaded, works);
  const entries = groups.map(({ phase, op, shape, kernel, shortKernel, group }) => {
    return { phase, op, shape, kernel, shortKernel, timeNs: group.totalNs / units, count: group.count / units };
  });
  const range = {
    startNs: works.reduce((first, { span }) => Math.min(first, span.startNs), Number.POSITIVE_INFINITY),
    endNs: works.reduce((last, { span }) => Math.max(last, span.endNs), Number.NEGATIVE_INFINITY),
  };
  return { measure: { ...measure, breakdown, entries }, range, slicesOf: (_, entry) => itemAt(groups, entry).group };
}
