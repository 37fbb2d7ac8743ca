// A graph's kernels run with no op around them. The trace of its capture has the ops, and the launches in the same order.

import { isApiCall } from '../../../protocol/roles.ts';
import type { SliceId, TimeRange } from '../../../protocol/units.ts';
import { capturedTokens } from '../../dialects/inference.ts';
import { isCopyOrFill, isLaunch, kernelLaunchedBy } from '../../dialects/registry.ts';
import type { CallFacts } from '../../dialects/work/models.ts';
import { remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { labelTable } from '../../model/derived.ts';
import type { Trace } from '../../model/trace.ts';
import type { Process } from '../../model/tracks.ts';
import type { Job } from '../../query/job.ts';
import { callersOf, deviceWorkOf, opOf } from '../../query/links.ts';
import { slicesIn } from '../../query/selected.ts';
import { deriveFromArgs } from '../../query/slice-args.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { callsWithEffect } from '../host/call-effects.ts';
import { classOf, factsOfCalls, modelledLabels, outermostFinder, placeOf, sourceLine } from './context.ts';

/** One call in a capture, which each replay runs again. */
export interface CapturedCall {
  facts: CallFacts;
}

export interface CapturedModule {
  name: string;
}

export interface CapturedLaunch {
  isKernel: boolean;
  /** Only ROCm's launches name their kernels. */
  kernel?: string;
  /** The innermost op around it, and the outermost that has a model. */
  op?: CapturedCall;
  call?: CapturedCall;
  /** Those that were called during the capture, outermost first. Launches in one call of a module have the same object. */
  modules: CapturedModule[];
  isBackward: boolean;
  source?: string;
}

export interface CapturedGraph {
  launches: CapturedLaunch[];
  /** The size of the batch that it was captured for, if an annotation tells. */
  tokens?: number;
}

const nodeLabels = labelTable(({ role, name }) => Number(isApiCall(role) && (isLaunch(name) || isCopyOrFill(name))));

/** Every capture that begins and ends in a trace. */
export async function graphsIn(job: Job, loaded: LoadedTrace): Promise<CapturedGraph[]> {
  const { trace } = loaded;
  const { slices } = trace;
  const graphs = [];
  for (const process of trace.processes) {
    const [begins = [], ends = []] = (['begins-capture', 'ends-capture'] as const).map((effect) =>
      callsWithEffect(trace, effect, process).filter((call) => trace.trackOf(call).process === process),
    );
    let untilNs = Number.NEGATIVE_INFINITY;
    for (const begin of begins) {
      const startNs = slices.timeNs.get(begin);
      const end = ends.find((one) => slices.timeNs.get(one) > startNs);
      // A runtime's call can hold the driver's call of the same effect.
      if (end === undefined || startNs < untilNs) continue;
      untilNs = slices.timeNs.get(end);
      const calls = launchesDuring(trace, process, { startNs, endNs: untilNs });
      const tokens = [begin, ...calls.subarray(0, 1)]
        .flatMap((call) => callersOf(trace, call))
        .flatMap((outer) => capturedTokens(trace.labelOf(outer).name) ?? [])[0];
      if (calls.length) graphs.push({ launches: await describe(job, loaded, calls, startNs), tokens });
    }
  }
  return graphs;
}

/** On any thread, since autograd's joins a capture. A launch that has device work went to a stream that was not captured. */
function launchesDuring(trace: Trace, { threads }: Process, range: TimeRange): Int32Array {
  const { slices } = trace;
  const isNode = nodeLabels(trace);
  const isInner = (call: SliceId) =>
    slices.parent.get(call) !== NONE && isNode[slices.label.get(slices.parent.get(call))];
  const calls = [...threads.values()]
    .flatMap(({ tracks }) => (tracks.thread ? [...(slicesIn(trace, tracks.thread, range)[1] ?? [])] : []))
    .filter((call) => isNode[slices.label.get(call)] && !isInner(call) && !deviceWorkOf(trace, call).length);
  return Int32Array.from(calls).sort((a, b) => slices.timeNs.get(a) - slices.timeNs.get(b));
}

async function describe(job: Job, loaded: LoadedTrace, calls: Int32Array, startNs: number): Promise<CapturedLaunch[]> {
  const { trace } = loaded;
  const callOf = outermostFinder(trace, modelledLabels(trace));
  const [ops, modelled] = [calls.map((call) => opOf(trace, call)), calls.map(callOf)];
  const hosts = Int32Array.from(new Set([...ops, ...modelled])).filter((host) => host !== NONE);
  const captured = new Map((await factsOfCalls(job, loaded, hosts)).map((facts, at) => [hosts[at], { facts }]));
  const modules = new Map<SliceId, CapturedModule>();
  const launches = Array.from(calls, (call, at): CapturedLaunch => {
    const place = placeOf(trace, call);
    return {
      isKernel: isLaunch(trace.labelOf(call).name),
      op: captured.get(ops[at]),
      call: captured.get(modelled[at]),
      modules: place.modules
        .filter((frame) => trace.slices.timeNs.get(frame) >= startNs)
        .map((frame) => remember(modules, frame, () => ({ name: classOf(trace, frame) }))),
      isBackward: place.isBackward,
      source: sourceLine(trace, place),
    };
  });
  await deriveFromArgs(job, loaded, calls, kernelLaunchedBy, (kernel, at) => {
    itemAt(launches, at).kernel = kernel;
  });
  return launches;
}
