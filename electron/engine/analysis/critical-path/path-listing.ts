import type { PathPart, PathSummary } from '../../../protocol/insights.ts';
import { PATH_PARTS } from '../../../protocol/insights.ts';
import { ROLE_NAMES } from '../../../protocol/roles.ts';
import { formatDuration } from '../../../protocol/units.ts';
import { isHostCollective } from '../../dialects/communication.ts';
import { itemAt } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import { groupName, nameIds, sharedName } from '../../query/names.ts';
import { declareAnalysis, type Question } from '../analysis.ts';
import { typicalStep } from '../devices/whole-steps.ts';
import { Group, Groups, percentOf, type Row } from '../groups.ts';
import { describeWindow } from '../window.ts';
import { findCriticalPath } from './critical-path.ts';
import { DEVICE_PARTS } from './follow-path.ts';
import type { CriticalPath } from './path-ledger.ts';

export const summarizePath = ({ slices, partsNs }: CriticalPath): PathSummary => ({
  totalNs: Object.values(partsNs).reduce((sum, ns) => sum + ns),
  slices: slices.length,
  partsNs,
});

interface PathRow extends Record<'count' | 'totalNs' | 'percent' | 'delayNs', number> {
  name: string;
  role: string;
}

export const pathByName = declareAnalysis({
  name: 'criticalPath',
  title: 'Critical path',
  noun: 'name',
  whenEmpty: 'No op, call or device work runs here.',
  columns: [
    ['name', 'Name', 'name'],
    ['role', 'Role', 'text'],
    ['count', 'Slices', 'count'],
    ['totalNs', 'On the path', 'duration'],
    ['percent', 'Share', 'percent'],
    ['delayNs', 'Of which delay before it', 'duration'],
  ],
  sortedBy: 'totalNs',
  // A path through many steps says less than that of a typical one.
  defaultWindow: typicalStep,
  rows: listPath,
  async preface({ trace, selection, shared }) {
    const [window, path] = [describeWindow(trace, selection), summarizePath(await shared(findCriticalPath))];
    const parts = Object.entries(path.partsNs).flatMap(([part, ns]) =>
      ns ? `${PATH_PARTS[part as PathPart]} ${formatDuration(ns, 3)}` : [],
    );
    return {
      title: `Critical path of ${window.name}: ${formatDuration(path.totalNs, 3)}`,
      sentences: [parts.join(', ')],
      figures: { window, ...path },
      isLeftOut: !parts.length,
    };
  },
  json: (names, figures) => ({ criticalPath: { ...figures, names } }),
});

/** The path's time by name. */
async function listPath({ job, trace, shared }: Question) {
  const path = await shared(findCriticalPath);
  const names = nameIds(trace);
  const groups = new Groups<number>();
  const beforeNs = new Float64Array(names.length);
  await job.forEach(path.slices, (slice, index) => {
    const name = names[trace.slices.label.get(slice)] ?? 0;
    groups.of(name).add(slice, itemAt(path.insideNs, index) + itemAt(path.beforeNs, index));
    beforeNs[name] = itemAt(beforeNs, name) + itemAt(path.beforeNs, index);
  });
  const allNs = summarizePath(path).totalNs;
  const rows = groups.largestFirst.map(([name, group]): Row<PathRow> => {
    const label = itemAt(trace.labels, name);
    const { count, totalNs } = group;
    const fields = {
      name: sharedName(label),
      role: ROLE_NAMES[label.role],
      count,
      totalNs,
      percent: percentOf(totalNs, allNs),
      delayNs: itemAt(beforeNs, name),
    };
    return { fields, shortName: groupName(trace, label), group };
  });
  const unnamed = { '(untraced)': path.untracedNs, '(work from before the capture)': path.partsNs.unrecorded };
  for (const [name, totalNs] of Object.entries(unnamed))
    if (totalNs)
      rows.push({ fields: { name, role: '', count: 0, totalNs, percent: percentOf(totalNs, allNs), delayNs: 0 } });
  return rows.sort((a, b) => b.fields.totalNs - a.fields.totalNs);
}

/** A launch delay or a gap is shown by the operation after it. */
export function slicesOnPath(trace: Trace, path: CriticalPath, part?: PathPart): Group {
  const group = new Group();
  path.slices.forEach((slice, index) => {
    const { role, name } = trace.labelOf(slice);
    const own = DEVICE_PARTS.get(role) ?? (isHostCollective(name) ? 'communication' : 'host');
    const beforeNs = itemAt(path.beforeNs, index);
    if (!part || part === own) group.add(slice, itemAt(path.insideNs, index));
    else if (beforeNs && part === (path.launched.has(slice) ? 'launch' : 'gap')) group.add(slice, beforeNs);
  });
  return group;
}
