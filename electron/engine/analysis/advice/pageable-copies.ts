import { Role } from '../../../protocol/roles.ts';
import type { SliceId } from '../../../protocol/units.ts';
import { formatCount } from '../../../protocol/units.ts';
import { isPageableUpload } from '../../dialects/symptoms.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import { launchOf, opOf } from '../../query/links.ts';
import { time } from '../findings/finding.ts';
import { scalingThese } from '../predict/edits.ts';
import type { Rule } from './rule.ts';
import { groupOf, inSource, outermost } from './rule.ts';

export const pageableCopies: Rule = async (asked) => {
  const { trace } = asked;
  const slices = groupOf(
    trace,
    await outermost(asked, ({ role, name }) => role === Role.Copy && isPageableUpload(name)),
  );
  // PyTorch follows such a copy with a sync, inside the same op.
  const hosts = groupOf(
    trace,
    new Set(Array.from(slices.members, (copy) => opOrLaunch(trace, copy)).filter((host) => host !== NONE)),
  );
  if (hosts.count < 2) return undefined;
  return {
    kind: 'pageable-copies',
    text: `${formatCount(slices.count)} copies to the device${inSource(trace, hosts.largest)} start from pageable memory, so the host waits ${time(hosts.totalNs)} for them.`,
    advice:
      'Copy from pinned memory without waiting: pin_memory=True in the DataLoader, and .to(device, non_blocking=True).',
    timeNs: hosts.totalNs,
    slices: hosts,
    remedy: {
      assumes: 'if the host does not wait, and the copies are no faster',
      edit: () => ({ factorOf: scalingThese(trace, hosts.members, 0), dropsWaits: true }),
    },
  };
};

function opOrLaunch(trace: Trace, copy: SliceId): SliceId {
  const op = opOf(trace, copy);
  return op !== NONE && trace.labelOf(op).role === Role.FrameworkOp ? op : launchOf(trace, copy);
}
