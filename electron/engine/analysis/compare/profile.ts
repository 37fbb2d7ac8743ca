import type { Profile } from '../../../protocol/comparison.ts';
import type { Breakdown } from '../../../protocol/insights.ts';
import type { SliceId } from '../../../protocol/units.ts';
import { phaseOf } from '../../dialects/registry.ts';
import type { LoadedTrace } from '../../load/loaded-trace.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { callersOf } from '../../query/links.ts';
import { clipName, groupName, nameIds, sharedName } from '../../query/names.ts';
import { boundsOf } from '../../query/summary.ts';
import { annotationsFinder, requestOf, stepFinder } from '../devices/attribution.ts';
import { breakDown } from '../devices/breakdown.ts';
import { type OpAndShape, visitOpsAndShapes } from '../devices/device-time.ts';
import { type DeviceWork, workIn } from '../devices/device-work.ts';
import { devicesOf } from '../devices/devices.ts';
import { listSteps, NO_TIME, stepsByProcess } from '../devices/steps.ts';
import { type Group, Groups } from '../groups.ts';
import { slicesNamed } from '../labelled.ts';
import { statisticsOf } from '../statistics/statistics.ts';

const NO_PHASE = '(no phase)';

export interface Profiled {
  profile: Profile;
  /** By an entry's place. */
  slicesOf(job: Job, entry: number): Group | Promise<Group>;
}

const mean = (values: number[]) => Math.round(values.reduce((sum, value) => sum + value, 0) / (values.length || 1));

export async function profileOf(job: Job, loaded: LoadedTrace): Promise<Profiled> {
  const { trace } = loaded;
  const bounds = boundsOf(trace) ?? { startNs: 0, endNs: 0 };
  const stepsNs = stepsByProcess(trace).map((steps) => steps.map((step) => trace.slices.durNs.get(step)));
  const works = await workIn(job, trace, bounds);
  const steps = stepsNs.flat();
  const common = { setUp: setUpOf(trace, stepsNs[0]?.length), stepsNs: stepsNs[0] ?? [] };

  if (!works.length) {
    const rows = await statisticsOf(job, trace, bounds);
    const entries = rows.map(({ name, figures: [count = 0, , selfNs = 0] }) => ({
      ...{ phase: NO_PHASE, op: sharedName(itemAt(trace.labels, name)), shape: '', kernel: '', shortKernel: '' },
      timeNs: selfNs / (steps.length || 1),
      count: count / (steps.length || 1),
    }));
    const stepNs = steps.length ? mean(steps) : bounds.endNs - bounds.startNs;
    return {
      profile: { ...common, stepNs, entries },
      slicesOf: (later, entry) => slicesNamed(later, trace, bounds, itemAt(rows, entry).name),
    };
  }

  const inSteps: Breakdown[] = (await listSteps(job, trace)).rows.flatMap(({ fields }) =>
    fields.operations ? fields : [],
  );
  const parts = [...inSteps];
  for (const work of inSteps.length ? [] : works) parts.push(await breakDown(job, trace, work));
  const breakdown = { ...NO_TIME };
  for (const key of Object.keys(NO_TIME) as (keyof Breakdown)[]) breakdown[key] = mean(parts.map((part) => part[key]));
  const groups = await groupWork(job, loaded, works, inSteps.length > 0);
  const entries = groups.map(({ group, ...names }) => ({
    ...names,
    timeNs: group.totalNs / parts.length,
    count: group.count / parts.length,
  }));
  return {
    profile: { ...common, stepNs: steps.length ? mean(steps) : breakdown.spanNs, breakdown, entries },
    slicesOf: (_, entry) => itemAt(groups, entry).group,
  };
}

/** Where there are steps, what was launched outside them is left out. What has no launch stays, as unattributed. */
async function groupWork(job: Job, loaded: LoadedTrace, works: DeviceWork[], hasSteps: boolean) {
  const { trace } = loaded;
  const [stepOf, annotationsOf, names] = [stepFinder(trace), annotationsFinder(trace), nameIds(trace)];
  const nameOf = (slice: SliceId) => trace.labelOf(slice).name;
  const phaseFor = (op: SliceId, request: SliceId) => {
    if (request === NONE) return NO_PHASE;
    const outermost = annotationsOf(op).at(-1);
    const told = callersOf(trace, request)
      .map((caller) => phaseOf(nameOf(caller)))
      .find(Boolean);
    // An annotation inside such an op, as around a collective, is too small to be a phase.
    const isInside = outermost !== undefined && callersOf(trace, outermost).some((caller) => phaseOf(nameOf(caller)));
    return outermost === undefined || isInside ? (told ?? NO_PHASE) : clipName(nameOf(outermost));
  };
  const byPhase = new Map<string, Map<OpAndShape, Groups<number>>>();
  await visitOpsAndShapes(job, loaded, works, (op, ns, cause) => {
    const request = requestOf(trace, op);
    if (hasSteps && request !== NONE && stepOf(request) === NONE) return;
    const phase = phaseFor(op, request);
    const byCause = byPhase.get(phase) ?? new Map<OpAndShape, Groups<number>>();
    const byKernel = byCause.get(cause) ?? new Groups<number>();
    byPhase.set(phase, byCause.set(cause, byKernel));
    byKernel.of(names[trace.slices.label.get(op)] ?? 0).add(op, ns);
  });
  return [...byPhase].flatMap(([phase, byCause]) =>
    [...byCause].flatMap(([cause, byKernel]) =>
      Array.from(byKernel, ([name, group]) => {
        const label = itemAt(trace.labels, name);
        return { phase, ...cause, kernel: label.name, shortKernel: groupName(trace, label), group };
      }),
    ),
  );
}

function setUpOf(trace: Trace, steps = 0): Profile['setUp'] {
  const list = (values: string[]) => [...new Set(values)].filter(Boolean).join(', ');
  const [devices, sources] = [devicesOf(trace), trace.sourcesInOrder];
  return {
    Device: list(devices.map(({ model }) => model)),
    'Devices with work': String(devices.length),
    Steps: String(steps),
    Format: list(sources.map(({ format }) => format)),
    ...Object.fromEntries(sources.flatMap(({ setUp }) => [...setUp]).reverse()),
  };
}
