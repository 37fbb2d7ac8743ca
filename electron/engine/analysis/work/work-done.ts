// One pass over a window's op calls, from which the roofline, the steps' FLOPs and the ops' rates are made.

import type { Selection } from '../../../protocol/analysis.ts';
import type { Step } from '../../../protocol/insights.ts';
import { isApiCall } from '../../../protocol/roles.ts';
import type { Nanoseconds } from '../../../protocol/units.ts';
import type { Peaks } from '../../../protocol/work.ts';
import { isMatrixKind } from '../../../protocol/work.ts';
import { isLaunch } from '../../dialects/registry.ts';
import type { CallFacts } from '../../dialects/work/models.ts';
import type { Work } from '../../dialects/work/op-model.ts';
import { remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { derived } from '../../model/derived.ts';
import type { Job } from '../../query/job.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { visitOps, workIn } from '../devices/device-work.ts';
import { devicesOf } from '../devices/devices.ts';
import { Group } from '../groups.ts';
import { windowOfStep } from '../loops/repetitions.ts';
import { factsOfCalls, modelledLabels } from './context.ts';
import { findCalls, hostCallsIn } from './op-calls.ts';
import { peakFor, peaksOf } from './rates.ts';
import { replaysOf } from './replays.ts';

/** Equal calls on one model of device, which ran in one type. */
export class CallGroup {
  calls = 0;
  readonly group = new Group();

  constructor(
    readonly facts: CallFacts,
    readonly model: string,
    readonly type: string,
    /** Missing for calls whose work is not known. */
    readonly work?: Work,
  ) {}
}

/** What a step did on one device. FLOPs are those of matrix products, attention and convolutions. */
export interface StepWork {
  flops: number;
  /** How long those FLOPs take at the peak for each one's type. NaN if a peak is not known. */
  atPeakNs: Nanoseconds;
  modelledNs: Nanoseconds;
  allNs: Nanoseconds;
}

export interface WorkDone {
  groups: CallGroup[];
  /** Whether the times are those of ops on the host, for a window without device work. */
  isOnHost: boolean;
  allNs: Nanoseconds;
  /** The time of the operations of graphs for which no capture is known, and whether any capture is. */
  uncapturedNs: Nanoseconds;
  hasCaptures: boolean;
}

class CallGroups {
  readonly all: CallGroup[] = [];
  private readonly byFacts = new Map<CallFacts, CallGroup[]>();

  of(facts: CallFacts, model: string, type: string, work?: Work): CallGroup {
    const alike = this.byFacts.get(facts) ?? remember(this.byFacts, facts, () => []);
    for (const one of alike) if (one.model === model && one.type === type && one.work === work) return one;
    const made = new CallGroup(facts, model, type, work);
    alike.push(made);
    this.all.push(made);
    return made;
  }
}

export const HOST_MODEL = 'CPU';

/** If launches were recorded without their device, an op's time on the host is not the time of its work. */
export const runsOnHost = derived(
  (trace) => !devicesOf(trace).length && !trace.labels.some(({ role, name }) => isApiCall(role) && isLaunch(name)),
);

export async function workDone(job: Job, loaded: LoadedTrace, selection: Selection): Promise<WorkDone> {
  const { trace } = loaded;
  const [groups, known] = [new CallGroups(), new Map<string, CallFacts>()];
  const isOnHost = runsOnHost(trace);
  const replays = await replaysOf(loaded);
  const done = { groups: groups.all, isOnHost, allNs: 0, uncapturedNs: 0, hasCaptures: replays.graphs.length > 0 };
  if (isOnHost) {
    const calls = await hostCallsIn(job, trace, selection);
    for (const [at, facts] of (await factsOfCalls(job, loaded, calls, known)).entries()) {
      const [call = 0, own] = [calls[at], groups.of(facts, HOST_MODEL, facts.work?.type ?? '', facts.work)];
      own.calls++;
      own.group.add(call, trace.slices.durNs.get(call));
    }
  }
  for (const work of await workIn(job, trace, selection)) {
    const calls = await findCalls(job, loaded, work, replays, known);
    const groupOf: CallGroup[] = new Array(calls.facts.length);
    await job.forEach(calls.slices.view(), (_, call) => {
      const own = groups.of(itemAt(calls.facts, call), work.device.model, calls.typeOf(call), calls.workOf(call));
      own.calls++;
      groupOf[call] = own;
    });
    let at = 0;
    await visitOps(job, trace, [work], (op, ns) => {
      const call = calls.callAt.at(at++);
      if (call !== NONE) groupOf[call]?.group.add(op, ns);
    });
    done.allNs += calls.allNs;
    done.uncapturedNs += calls.uncapturedNs;
  }
  return done;
}

/** For each row of the steps, what it did. Nothing for a trace without shapes. */
export async function workOfSteps(job: Job, loaded: LoadedTrace, steps: Step[]): Promise<(StepWork | undefined)[]> {
  const { trace } = loaded;
  const [replays, known] = [await replaysOf(loaded), new Map<string, CallFacts>()];
  if (!steps.length || (!replays.graphs.length && !(await hasShapes(job, loaded)))) return [];
  const add = (
    sums: StepWork,
    { model }: CallFacts,
    work: Work | undefined,
    ns: number,
    peaks: Peaks,
    type: string,
  ) => {
    sums.modelledNs += work ? ns : 0;
    if (!work?.flops || !model || !isMatrixKind(model.kind)) return;
    sums.flops += work.flops;
    sums.atPeakNs += work.flops / 1000 / (peakFor(peaks, model.kind, type) ?? Number.NaN);
  };
  const all = [];
  for (const step of steps) {
    const [window, sums] = [windowOfStep(trace, step), { flops: 0, atPeakNs: 0, modelledNs: 0, allNs: 0 }];
    const work = (await workIn(job, trace, window)).find(({ device }) => device.name === step.device);
    if (work) {
      const calls = await findCalls(job, loaded, work, replays, known);
      const { peaks } = peaksOf(loaded, work.device.model);
      for (const [call, facts] of calls.facts.entries())
        add(sums, facts, calls.workOf(call), itemAt(calls.deviceNs, call), peaks, calls.typeOf(call));
      sums.allNs = calls.allNs;
    } else if (runsOnHost(trace)) {
      const { peaks } = peaksOf(loaded, HOST_MODEL);
      for (const facts of await factsOfCalls(job, loaded, await hostCallsIn(job, trace, window), known))
        add(sums, facts, facts.work, 0, peaks, facts.work?.type ?? '');
    }
    all.push(sums);
  }
  return all;
}

/** A profiler records the shapes of all ops or of none, so the first op with a model tells. */
export async function hasShapes(job: Job, loaded: LoadedTrace): Promise<boolean> {
  const { trace } = loaded;
  const wanted = modelledLabels(trace);
  for (const { kind, order } of wanted.includes(1) ? trace.tracks : []) {
    const first = kind === 'thread' ? order.sorted.find((slice) => wanted[trace.slices.label.get(slice)]) : NONE;
    if (first !== NONE) return Boolean((await factsOfCalls(job, loaded, Int32Array.of(first)))[0]?.shape);
  }
  return false;
}
