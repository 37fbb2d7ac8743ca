import type { Entry } from '../../../protocol/comparison.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { lastingName } from '../../dialects/names.ts';
import { phaseOf } from '../../dialects/registry.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { assertRoomToAnalyse } from '../../model/memory-room.ts';
import type { Job } from '../../query/job.ts';
import { callersOf } from '../../query/links.ts';
import { clipName, comparableName, comparableNameIds, groupName } from '../../query/names.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { annotationsFinder, requestOf } from '../devices/attribution.ts';
import type { OpAndShape } from '../devices/causes.ts';
import { Causes } from '../devices/causes.ts';
import type { DeviceWork } from '../devices/device-work.ts';
import { Group, ROW_BYTES } from '../groups.ts';
import { replaysOf } from '../work/replays.ts';
import { NO_PHASE } from './measured.ts';

interface WorkGroup extends Omit<Entry, 'timeNs' | 'count'> {
  group: Group;
}

/** Device operations by phase, op, shape and kernel, under names that hold from run to run. */
export async function groupWork(job: Job, loaded: LoadedTrace, works: DeviceWork[]) {
  const { trace } = loaded;
  const [annotationsOf, names] = [annotationsFinder(trace), comparableNameIds(trace)];
  const nameOf = (slice: SliceId) => trace.labelOf(slice).name;
  const phaseFor = (op: SliceId) => {
    const request = requestOf(trace, op);
    if (request === NONE) return NO_PHASE;
    const outermost = annotationsOf(op).at(-1);
    const told = callersOf(trace, request)
      .map((caller) => phaseOf(nameOf(caller)))
      .find(Boolean);
    // An annotation inside such an op, as around a collective, is too small to be a phase.
    const isInside = outermost !== undefined && callersOf(trace, outermost).some((caller) => phaseOf(nameOf(caller)));
    return outermost === undefined || isInside ? (told ?? NO_PHASE) : clipName(lastingName(nameOf(outermost)));
  };
  const byKey = new Map<string, WorkGroup>();
  const phaseIds = new Map<string, number>();
  const add = (op: SliceId, ns: Nanoseconds, cause: OpAndShape) => {
    const [phase, name] = [phaseFor(op), names[trace.slices.label.get(op)] ?? 0];
    if (!phaseIds.has(phase)) phaseIds.set(phase, phaseIds.size);
    const key = `${phaseIds.get(phase)} ${cause.id} ${name}`;
    let known = byKey.get(key);
    if (!known) {
      const label = itemAt(trace.labels, name);
      const [kernel, shortKernel] = [comparableName(label), lastingName(groupName(trace, label))];
      known = { phase, op: lastingName(cause.op), shape: cause.shape, kernel, shortKernel, group: new Group() };
      byKey.set(key, known);
    }
    known.group.add(op, ns);
  };
  const causes = new Causes(loaded, await replaysOf(loaded));
  for (const work of works) await causes.visit(job, work, add);
  assertRoomToAnalyse(byKey.size * ROW_BYTES);
  return [...byKey.values()];
}
