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

/** A copy this short moves at most some tens of kilobytes, such as a scalar or a list of indices, and is no batch. */
const MAX_TINY_COPY_NS = 5000;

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
  const copies = `${formatCount(slices.count)} copies to the device${inSource(trace, hosts.largest)} start from pageable memory`;
  const areTiny = slices.maxNs < MAX_TINY_COPY_NS;
  return {
    kind: 'pageable-copies',
    text: areTiny
      ? `${copies}. They take only ${time(slices.totalNs)} on the device, but the host waits ${time(hosts.totalNs)} for them and for the work ahead of them.`
      : `${copies}, so the host waits ${time(hosts.totalNs)} for them.`,
    advice: areTiny
      ? 'Make such small tensors once and keep them on the device, or copy them with non_blocking=True.'
      : 'Copy from pinned memory without waiting: pin_memory=True in the DataLoader, and .to(device, non_blocking=True).',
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
