import type { Finding } from '../../../protocol/insights.ts';
import { formatDuration, formatPercent, type Nanoseconds } from '../../../protocol/units.ts';
import type { Label, Trace } from '../../model/trace.ts';
import { groupName } from '../../query/names.ts';
import type { Group } from '../groups.ts';
import type { Edit } from '../predict/edits.ts';
import type { ReplayModel } from '../predict/model.ts';

export interface Candidate extends Omit<Finding, 'index' | 'advice' | 'assumes'> {
  /** The default is that of its kind. */
  advice?: string;
  /** The change whose gain is predicted, and the clause that says what that change is. */
  remedy?: { assumes: string; edit(model: ReplayModel): Edit | Promise<Edit> };
  /** Whether it goes last, however much time it has. */
  isMinor?: boolean;
  /** Of candidates with one kind and subject, on several devices, only the largest is told. */
  subject?: string;
  /** Its slices are only worked out if someone asks for them. */
  evidence?: () => Group | Promise<Group>;
}

export const time = (ns: Nanoseconds): string => formatDuration(ns, 1);

export function timeAndShare(ns: Nanoseconds, ofNs: Nanoseconds): string {
  const percent = (100 * ns) / (ofNs || 1);
  return `${time(ns)} (${percent < 0.1 ? 'under 0.1%' : formatPercent(percent)})`;
}

const MAX_NAME_LENGTH = 80;

/** Short enough for a sentence. */
export function nameIn(trace: Trace, label: Label): string {
  const name = groupName(trace, label) || '(no name)';
  return name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH - 1)}…` : name;
}
