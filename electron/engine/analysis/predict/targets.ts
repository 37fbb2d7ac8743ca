// From what a user names to an edit.

import type { Evidence } from '../../../protocol/insights.ts';
import { KERNEL_CATEGORIES } from '../../../protocol/kernel-categories.ts';
import type { Change, Preset, Target } from '../../../protocol/prediction.ts';
import { isSampled, Role, SQL_ROLES } from '../../../protocol/roles.ts';
import type { SliceId } from '../../../protocol/units.ts';
import { placeOfFrame } from '../../dialects/frames.ts';
import { moduleClassOf } from '../../dialects/names.ts';
import { isLoaderWait } from '../../dialects/symptoms.ts';
import { NONE } from '../../model/columns.ts';
import type { Label, Trace } from '../../model/trace.ts';
import { Unanswerable } from '../../model/trace-error.ts';
import type { Process } from '../../model/tracks.ts';
import type { Job } from '../../query/job.ts';
import { kernelCategoryOf } from '../../query/kernel-categories.ts';
import { displayName, groupName } from '../../query/names.ts';
import { originOf } from '../../query/ranks.ts';
import { selectedTracks } from '../../query/selected.ts';
import { summarize } from '../../query/summary.ts';
import { alongStack } from '../devices/along-stack.ts';
import { partiesOf } from '../ranks/parties.ts';
import { explainsNothing } from '../samples/gap-samples.ts';
import { rooflineRow } from '../work/roofline.ts';
import { workDone } from '../work/work-done.ts';
import { isCollective } from './dependencies.ts';
import type { Edit, FactorOf } from './edits.ts';
import { scaling, scalingWorkOf } from './edits.ts';
import type { ReplayModel } from './model.ts';

/** Host time in shorter pieces is the cost of dispatching ops. A longer piece, such as loading data, is the program's own. */
const MAX_OVERHEAD_NS = 1_000_000;

const knownEdits = new WeakMap<ReplayModel, Map<string, Edit>>();

/** Gives an edit for each change, and keeps these for the next call. */
export async function editsOf(
  job: Job,
  model: ReplayModel,
  changes: Change[],
  timeBehind: TimeBehind,
): Promise<Edit[]> {
  const [known, kept, edits] = [knownEdits.get(model), new Map<string, Edit>(), [] as Edit[]];
  for (const { target, factor, isRemoval, rank } of changes) {
    if (rank !== undefined && !model.loaded.trace.processes.some((process) => originOf(process).rank === rank))
      throw new Unanswerable(`There is no rank ${rank}.`);
    const key = JSON.stringify([target, rank]);
    const edit = known?.get(key) ?? { ...(await editOf(job, model, target, timeBehind)), rank };
    const isMended = ({ run }: Process) => edit.mendedRuns?.has(run);
    if (rank !== undefined && model.loaded.trace.processes.some((one) => isMended(one) && originOf(one).rank !== rank))
      throw new Unanswerable(`Rank ${rank} is not the straggler, or not the only one.`);
    kept.set(key, edit);
    edits.push(target.kind === 'preset' ? edit : { ...edit, times: factor, dropsWaits: isRemoval });
  }
  knownEdits.set(model, kept);
  return edits;
}

type TimeBehind = (evidence: Evidence) => Promise<FactorOf>;

async function editOf(job: Job, model: ReplayModel, target: Target, timeBehind: TimeBehind): Promise<Edit> {
  const { trace } = model.loaded;
  if (target.kind === 'preset') return PRESET_EDITS[target.preset](job, model);
  if (target.kind === 'named') return { factorOf: named(trace, target.what, 1) };
  if (target.kind === 'evidence') return { factorOf: await timeBehind(target.evidence) };
  const { selection } = target;
  const tracks = new Set(selectedTracks(trace, selection));
  const isInside = (slice: SliceId) =>
    tracks.has(trace.trackOf(slice)) &&
    trace.slices.timeNs.get(slice) >= selection.startNs &&
    trace.slices.endNs(slice) <= selection.endNs;
  return { factorOf: scaling(trace, isInside, 1) };
}

/** Whether a label has a name, as the trace spells it or as it is shown. */
function hasName(trace: Trace, label: Label, name: string): boolean {
  if (label.role === Role.Frame || label.role === Role.PythonFunction) {
    const { func } = placeOfFrame(label.name);
    if (func === name || func.endsWith(`.${name}`) || func.startsWith(`${name}(`)) return true;
  }
  return label.name === name || displayName(trace, label) === name || groupName(trace, label) === name;
}

function named(trace: Trace, what: string, factor: number): FactorOf {
  const where = (isWanted: (label: Label) => boolean) => {
    const wanted = Uint8Array.from(trace.labels, (label) => Number(isWanted(label)));
    return (slice: SliceId) => slice !== NONE && wanted[trace.slices.label.get(slice)] === 1;
  };
  const [, kind, name = what] = /^(role|op|module|function|category):(?!:)(.*)$/s.exec(what) ?? [];
  if (kind === 'op')
    return scalingWorkOf(
      trace,
      where((label) => label.role === Role.FrameworkOp && hasName(trace, label, name)),
      factor,
    );
  if (kind === 'module')
    return scalingWorkOf(
      trace,
      where((label) => moduleClassOf(label.name) === name),
      factor,
      true,
    );
  if (kind === 'category' && !KERNEL_CATEGORIES.some((one) => one.toLowerCase() === name.toLowerCase()))
    throw new Unanswerable(
      `There is no category "${name}". The categories are ${KERNEL_CATEGORIES.slice(1).join(', ')}.`,
    );
  if (kind === 'category')
    return scaling(
      trace,
      where((label) => kernelCategoryOf(label).toLowerCase() === name.toLowerCase()),
      factor,
    );
  if (kind !== 'role') {
    const isFunction = ({ role }: Label) => role === Role.Frame || role === Role.PythonFunction;
    return scaling(
      trace,
      where((label) => (!kind || isFunction(label)) && hasName(trace, label, name)),
      factor,
    );
  }
  if (!Object.values(SQL_ROLES).includes(name))
    throw new Unanswerable(
      `There is no role "${name}". The roles are ${Object.values(SQL_ROLES).slice(0, Role.Derived).join(', ')}.`,
    );
  if (name === SQL_ROLES[Role.Communication]) return (slice) => (isCollective(trace, slice) ? factor : undefined);
  // A role has only the time in which it is the innermost, since ops are inside annotations and calls inside ops.
  const hasRole = where(({ role }) => SQL_ROLES[role] === name);
  return (slice) => (hasRole(slice) ? factor : undefined);
}

export const PRESET_EDITS: Record<Preset, (job: Job, model: ReplayModel) => Edit | Promise<Edit>> = {
  'no-host-overhead'(_, { loaded: { trace } }) {
    if (!summarize(trace).totals.linkedDeviceOps)
      throw new Unanswerable(
        'No device work has a launch here, so the host’s time cannot be told from the work itself.',
      );
    const inLoader = scaling(trace, (slice) => isLoaderWait(trace.labelOf(slice).name), 1);
    const isOverhead = (slice: SliceId, mark: SliceId) =>
      (slice === NONE ||
        (trace.trackOf(slice).kind === 'thread' &&
          inLoader(slice, NONE, 0) === undefined &&
          !isCollective(trace, slice))) &&
      // Sampled time is cut into short pieces however long it is, so it counts only inside a call.
      (mark === NONE || !isSampled(trace.labelOf(mark).role) || !explainsNothing(trace, slice));
    return { factorOf: (slice, mark, ns) => (ns < MAX_OVERHEAD_NS && isOverhead(slice, mark) ? 0 : undefined) };
  },
  'fast-communication': (_, { loaded }) => ({ factorOf: named(loaded.trace, 'role:communication', 0.5) }),
  'overlapped-communication': (_, { loaded }) => ({
    factorOf: named(loaded.trace, 'role:communication', 0),
    overlaps: true,
  }),
  async 'no-stragglers'(job, { loaded, ranks }) {
    const { stragglers = [], doubt, skew } = ranks ?? {};
    if (doubt ?? skew) throw new Unanswerable(doubt ?? skew ?? '');
    const late = (await partiesOf(job, loaded)).filter(({ name }) => stragglers.includes(name));
    const mendedRuns = new Set(late.map(({ process }) => process.run));
    if (!late.length || loaded.trace.processes.every(({ run }) => mendedRuns.has(run)))
      throw new Unanswerable('No rank with a file of its own stands out as a straggler here.');
    return { factorOf: () => 1, mendedRuns };
  },
  async roofline(job, { loaded, window: { startNs, endNs } }) {
    const rows = (await workDone(job, loaded, { startNs, endNs })).groups.flatMap(
      (group) => rooflineRow(loaded, group) ?? [],
    );
    const factors = new Map<SliceId, number>();
    for (const { fields, group } of rows)
      for (const slice of fields.lostNs === undefined ? [] : (group?.members ?? []))
        factors.set(slice, 1 - (fields.lostNs ?? 0) / fields.totalNs);
    if (!factors.size)
      throw new Unanswerable('No op here has a roofline, which needs its shapes and the device’s peaks.');
    const factorOf = alongStack(loaded.trace, (outer, slice) =>
      outer === NONE ? (factors.get(slice) ?? NONE) : outer,
    );
    return { factorOf: (slice) => (factorOf(slice) === NONE ? undefined : factorOf(slice)) };
  },
};

export function describeMiss({ target, rank }: Change): string {
  const what =
    target.kind === 'named' ? `"${target.what}"` : target.kind === 'preset' ? target.preset : 'what was chosen';
  return `None of the replayed time${rank === undefined ? '' : ` of rank ${rank}`} is in ${what}.`;
}
