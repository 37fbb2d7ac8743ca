// Where a host slice is in the model: under which op that has a model, in which modules, and at which line.

import { Role } from '../../../protocol/roles.ts';
import type { SliceId } from '../../../protocol/units.ts';
import { isOwnFrame, moduleClassOf, readableName } from '../../dialects/names.ts';
import { phaseOf } from '../../dialects/registry.ts';
import type { CallFacts } from '../../dialects/work/models.ts';
import { callFacts, modelOf } from '../../dialects/work/models.ts';
import { remember } from '../../import/remember.ts';
import { NONE } from '../../model/columns.ts';
import { labelTable } from '../../model/derived.ts';
import type { Trace } from '../../model/trace.ts';
import { flowSources } from '../../query/flows.ts';
import type { Job } from '../../query/job.ts';
import { opOf } from '../../query/links.ts';
import { sharedName } from '../../query/names.ts';
import type { Args } from '../../query/slice-args.ts';
import { deriveFromArgs } from '../../query/slice-args.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { alongStack } from '../devices/along-stack.ts';
import { requestOf } from '../devices/attribution.ts';

export const modelledLabels = labelTable(({ role, name }) =>
  Number(role === Role.FrameworkOp && Boolean(modelOf(name))),
);

export const moduleLabels = labelTable(({ role, name }) =>
  Number(role === Role.PythonFunction && moduleClassOf(name) !== undefined),
);

export const backwardLabels = labelTable(({ role, name }) =>
  Number(role === Role.FrameworkOp && phaseOf(name) === 'backward'),
);

const ownFrameLabels = labelTable(({ role, name }) => Number(role === Role.PythonFunction && isOwnFrame(name)));

/** The host slice from which a device operation's op and modules are found, or NONE. */
export function anchorOf(trace: Trace, op: SliceId): SliceId {
  const request = requestOf(trace, op);
  return request === NONE ? opOf(trace, op) : request;
}

/** Makes a function that gives the outermost slice with a wanted label around a slice, that slice included, or NONE. */
export const outermostFinder = (trace: Trace, wanted: Uint8Array): ((slice: SliceId) => SliceId) =>
  alongStack(trace, (outer, slice) => (outer === NONE && wanted[trace.slices.label.get(slice)] ? slice : outer));

/** The forward op whose gradient a backward op works out, or NONE. A flow leads to the first op inside the backward op. */
export function forwardOpOf(trace: Trace, backward: SliceId): SliceId {
  const { slices } = trace;
  const { order } = trace.trackOf(backward);
  const position = order.sorted.positionOf(backward, order.firstFrom(slices.timeNs.get(backward)));
  const inner = order.sorted.at(position + 1);
  const targets = inner !== NONE && slices.parent.get(inner) === backward ? [inner, backward] : [backward];
  const sources = targets.flatMap((target) => flowSources(trace, target));
  return sources.find((source) => trace.labelOf(source).role === Role.FrameworkOp) ?? NONE;
}

export interface Place {
  /** The frames of modules, outermost first. */
  modules: SliceId[];
  /** The innermost Python frame that is not a framework's, or NONE. */
  source: SliceId;
  isBackward: boolean;
}

/** Backward work has the place of its forward op. This walks the whole stack, and so is for single slices. */
export function placeOf(trace: Trace, slice: SliceId): Place {
  const { parent, label } = trace.slices;
  const [isModule, isBackward, isOwn] = [moduleLabels(trace), backwardLabels(trace), ownFrameLabels(trace)];
  const place: Place = { modules: [], source: NONE, isBackward: false };
  for (let at = slice; at !== NONE; at = parent.get(at)) {
    if (isBackward[label.get(at)] && !place.isBackward) {
      place.isBackward = true;
      const forward = forwardOpOf(trace, at);
      // Frames inside a backward op belong to a forward pass that is run again.
      if (place.modules.length) break;
      if (forward !== NONE) at = forward;
    }
    if (isModule[label.get(at)]) place.modules.unshift(at);
    if (isOwn[label.get(at)] && place.source === NONE) place.source = at;
  }
  return place;
}

export const classOf = (trace: Trace, frame: SliceId): string => moduleClassOf(trace.labelOf(frame).name) ?? '';

export const sourceLine = (trace: Trace, { source }: Place): string | undefined =>
  source === NONE ? undefined : readableName(trace.labelOf(source).name);

/** The one object for all facts that are equal to these. */
export const sameFacts = (known: Map<string, CallFacts>, facts: CallFacts): CallFacts =>
  remember(known, JSON.stringify([facts.name, facts.shape, facts.types, facts.work]), () => facts);

/** For each of some host slices, what its name and its args tell. Equal calls get the same object. */
export async function factsOfCalls(
  job: Job,
  loaded: LoadedTrace,
  calls: Int32Array,
  known = new Map<string, CallFacts>(),
): Promise<CallFacts[]> {
  const { trace } = loaded;
  const facts: CallFacts[] = new Array(calls.length);
  const derive = (args: Args) => ({ args, byLabel: new Map<number, CallFacts>() });
  await deriveFromArgs(job, loaded, calls, derive, ({ args, byLabel }, at) => {
    const label = trace.labelOf(calls[at] ?? 0);
    facts[at] =
      byLabel.get(label.id) ?? remember(byLabel, label.id, () => sameFacts(known, callFacts(sharedName(label), args)));
  });
  return facts;
}
