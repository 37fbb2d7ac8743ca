import type { Selection } from '../../../protocol/analysis.ts';
import { Role } from '../../../protocol/roles.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { callersOf } from '../../query/links.ts';
import { clipName, sharedName } from '../../query/names.ts';
import { Groups, Listing } from '../groups.ts';
import { slicesLabelled } from '../labelled.ts';
import { inWindow } from './host-window.ts';

/** Enough to get from a copy, through the ops around it, to the user's own code. */
const MAX_CALLERS = 8;

/** By name and callers, with their times cut to the window. One inside another is part of that. */
export async function blockingCalls(job: Job, trace: Trace, selection: Selection) {
  const { slices } = trace;
  const isInWindow = inWindow(trace, selection);
  const groups = new Groups<string>();
  await job.forEach(await slicesLabelled(job, trace, ({ role }) => role === Role.BlockingCall), (call) => {
    if (!isInWindow(call)) return;
    const callers = callersOf(trace, call).map((outer) => trace.labelOf(outer));
    if (callers.some(({ role }) => role === Role.BlockingCall)) return;
    const names = [trace.labelOf(call), ...callers.slice(0, MAX_CALLERS)].map((label) => clipName(sharedName(label)));
    const ns = Math.min(slices.endNs(call), selection.endNs) - Math.max(slices.timeNs.get(call), selection.startNs);
    groups.of(JSON.stringify(names)).add(call, ns);
  });
  const rows = groups.largestFirst.map(([key, group]) => {
    const [name = '', ...callers] = JSON.parse(key) as string[];
    const { count, totalNs, maxNs } = group;
    return { fields: { name, callers: callers.join(' ‹ '), count, totalNs, maxNs }, group };
  });
  return new Listing(
    [
      ['name', 'Call', 'text'],
      ['callers', 'Callers, innermost first', 'name'],
      ['count', 'Calls', 'count'],
      ['totalNs', 'Blocked', 'duration'],
      ['maxNs', 'Max', 'duration'],
    ],
    rows,
  );
}
