// Which op or stack made an allocation.

import { isApiCall, Role } from '../../../protocol/roles.ts';
import type { SliceId } from '../../../protocol/units.ts';
import { memoryFactsOf } from '../../dialects/memory-args.ts';
import { SNAPSHOT_KEYS } from '../../dialects/memory-events.ts';
import { isOwnFrame, readableName } from '../../dialects/names.ts';
import { phaseOf } from '../../dialects/registry.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import { callWithId } from '../../pipeline/launches.ts';
import type { Job } from '../../query/job.ts';
import { callersOf } from '../../query/links.ts';
import { clipName } from '../../query/names.ts';
import { visitArgs } from '../../query/slice-args.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { classOf, placeOf, sourceLine } from '../work/context.ts';

export interface Maker {
  op?: string;
  /** The class of the innermost module. */
  module?: string;
  /** The innermost Python frame that is not a framework's. */
  source?: string;
  /** A snapshot's Python frames, innermost first. */
  stack?: string;
}

/** The outermost op says most: every tensor is made by aten::empty in the end. */
function opAround(trace: Trace, slice: SliceId): string | undefined {
  const around = [slice, ...callersOf(trace, slice)].map((outer) => trace.labelOf(outer));
  const ops = around.filter(({ role, name }) => role === Role.FrameworkOp && !phaseOf(name));
  const label =
    ops.findLast(({ name }) => name.includes('::')) ??
    ops[0] ??
    around.find(({ role }) => role === Role.Annotation) ??
    around.find(({ role }) => isApiCall(role));
  return label && clipName(readableName(label.name));
}

export async function makersOf(job: Job, loaded: LoadedTrace, slices: Int32Array): Promise<Maker[]> {
  const { trace } = loaded;
  const makers: Maker[] = new Array(slices.length);
  await visitArgs(job, loaded, slices, (args, at) => {
    const slice = slices[at] ?? 0;
    // Nsight Systems ties an allocation to its call, and not to a thread.
    const id = trace.slices.correlation.get(slice);
    const call = id === NONE ? NONE : callWithId(trace, id, slice);
    const host = call === NONE ? slice : call;
    const [place, stack] = [placeOf(trace, host), args.get(SNAPSHOT_KEYS.stack)];
    const frame = stack?.split('\n').find(isOwnFrame);
    const module = place.modules.at(-1);
    makers[at] = {
      op: args.get(SNAPSHOT_KEYS.op) ?? opAround(trace, host),
      module: module === undefined ? undefined : classOf(trace, module),
      source: frame ? readableName(frame) : (sourceLine(trace, place) ?? (memoryFactsOf(args).source || undefined)),
      stack,
    };
  });
  return makers;
}
