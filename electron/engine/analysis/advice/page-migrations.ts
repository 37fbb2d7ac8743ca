import { countOf } from '../../../protocol/units.ts';
import { unaskedLabels } from '../devices/device-history.ts';
import { visitOps } from '../devices/device-work.ts';
import { time } from '../findings/finding.ts';
import { Group } from '../groups.ts';
import type { Rule } from './rule.ts';

/** A fault stalls its kernel for longer than its migration takes, and the trace does not say by how much, so no gain is given. */
export const pageMigrations: Rule = async ({ job, trace, works }) => {
  const [slices, isMigration] = [new Group(), unaskedLabels(trace)];
  await visitOps(job, trace, isMigration.includes(1) ? works : [], (op, ns) => {
    if (isMigration[trace.slices.label.get(op)]) slices.add(op, ns);
  });
  if (!slices.count) return undefined;
  return {
    kind: 'page-migrations',
    text: `Managed memory moves between the host and a device in ${countOf(slices.count, 'migration')}, which take ${time(slices.totalNs)}. A kernel or thread that touches a missing page waits for it.`,
    advice:
      'Unless these are prefetches, move the memory ahead of its use with cudaMemPrefetchAsync or hipMemPrefetchAsync, or keep it on the device.',
    timeNs: slices.totalNs,
    slices,
  };
};
