import type { PathPart, PathSummary } from '../../../protocol/insights.ts';
import { isDeviceOp, ROLE_NAMES, Role } from '../../../protocol/roles.ts';
import { itemAt } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import { groupName, nameIds, sharedName } from '../../query/names.ts';
import { Group, Groups, Listing } from '../groups.ts';
import type { CriticalPath } from './critical-path.ts';

export const summarizePath = ({ slices, partsNs }: CriticalPath): PathSummary => ({
  totalNs: Object.values(partsNs).reduce((sum, ns) => sum + ns),
  slices: slices.length,
  partsNs,
});

/** The path's time by name. */
export function listPath(trace: Trace, path: CriticalPath) {
  const names = nameIds(trace);
  const groups = new Groups<number>();
  const beforeNs = new Float64Array(names.length);
  path.slices.forEach((slice, index) => {
    const name = names[trace.slices.label.get(slice)] ?? 0;
    groups.of(name).add(slice, itemAt(path.insideNs, index) + itemAt(path.beforeNs, index));
    beforeNs[name] = itemAt(beforeNs, name) + itemAt(path.beforeNs, index);
  });
  const allNs = summarizePath(path).totalNs || 1;
  const rows = groups.largestFirst.map(([name, group]) => {
    const label = itemAt(trace.labels, name);
    const { count, totalNs } = group;
    const percent = Math.round((1e4 * totalNs) / allNs) / 100;
    const fields = {
      name: sharedName(label),
      role: ROLE_NAMES[label.role],
      count,
      totalNs,
      percent,
      delayNs: itemAt(beforeNs, name),
    };
    return { fields, shortName: groupName(trace, label), group };
  });
  return new Listing(
    [
      ['name', 'Name', 'name'],
      ['role', 'Role', 'text'],
      ['count', 'Slices', 'count'],
      ['totalNs', 'On the path', 'duration'],
      ['percent', 'Share', 'percent'],
      ['delayNs', 'Of which delay before it', 'duration'],
    ],
    rows,
  );
}

/** A launch delay or a gap is shown by the operation after it. */
export function slicesOnPath(trace: Trace, path: CriticalPath, part?: PathPart): Group {
  const launched = new Set(path.hops.flatMap(([from, to]) => (isDeviceOp(trace.labelOf(from).role) ? [] : to)));
  const group = new Group();
  path.slices.forEach((slice, index) => {
    const { role } = trace.labelOf(slice);
    const own =
      role === Role.Kernel
        ? 'compute'
        : role === Role.Communication
          ? 'communication'
          : isDeviceOp(role)
            ? 'copy'
            : 'host';
    const beforeNs = itemAt(path.beforeNs, index);
    if (!part || part === own) group.add(slice, itemAt(path.insideNs, index));
    else if (beforeNs && own !== 'host' && part === (launched.has(slice) ? 'launch' : 'gap'))
      group.add(slice, beforeNs);
  });
  return group;
}
