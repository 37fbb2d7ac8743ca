import type { Selection } from '../../../protocol/analysis.ts';
import { Role } from '../../../protocol/roles.ts';
import type { Nanoseconds } from '../../../protocol/units.ts';
import { isHostCollective } from '../../dialects/communication.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { nameIn, time } from '../findings/finding.ts';
import { keyOfLargest } from '../groups.ts';
import { FoldedTime } from '../host/folded-time.ts';

/** A clause that names what takes longer in one selection than in another, if it explains half of a difference. */
export async function largestExcess(
  job: Job,
  trace: Trace,
  slow: Selection,
  usual: Selection,
  differenceNs: Nanoseconds,
): Promise<string | undefined> {
  const folded = new FoldedTime(trace);
  const excess = new Map<number, number>();
  for (const [selection, sign] of [
    [slow, 1],
    [usual, -1],
  ] as const) {
    await folded.addUp(job, selection, { underSteps: true });
    for (const { name, selfNs } of folded.take()) {
      const { role, name: text } = itemAt(trace.labels, name);
      const isWait = role === Role.BlockingCall || role === Role.Communication || isHostCollective(text);
      if (!isWait) excess.set(name, (excess.get(name) ?? 0) + sign * selfNs);
    }
  }
  const name = keyOfLargest(excess);
  const [label, ns] = [trace.labels[name ?? NONE], excess.get(name ?? NONE) ?? 0];
  if (!label || 2 * ns < differenceNs) return undefined;
  return `${label.role === Role.Step ? 'The host’s time outside any op' : nameIn(trace, label)} takes ${time(ns)} more there`;
}
