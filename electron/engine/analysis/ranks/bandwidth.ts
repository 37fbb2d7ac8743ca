// How fast collectives move their data. Sizes and factors follow nccl-tests, and a GB is 10^9 bytes.

import { Role } from '../../../protocol/roles.ts';
import type { Nanoseconds } from '../../../protocol/units.ts';
import { countOf, formatBytes, formatCount, formatPercent } from '../../../protocol/units.ts';
import { roundRate } from '../../../protocol/work.ts';
import { busFactor, isHostCollective, kindOfCall } from '../../dialects/communication.ts';
import type { Message } from '../../dialects/dialect.ts';
import { remember } from '../../import/remember.ts';
import { itemAt } from '../../model/columns.ts';
import type { Question } from '../analysis.ts';
import { declareAnalysis } from '../analysis.ts';
import { Group } from '../groups.ts';
import type { Collective } from './collectives.ts';
import { rankWaits } from './rank-waits.ts';

/** One collective, with its part on each open rank. */
export interface Transfer {
  parts: Collective[];
  kind: string;
  message?: Message;
  ranks?: number;
  /** The part of the rank that came last, which waits for no open rank. */
  transferNs: Nanoseconds;
  /** Whether every rank of its group is open, so that its time holds no waiting. */
  isComplete: boolean;
  /** For an all-gather the output, and otherwise the input. */
  sizeBytes?: number;
}

export function transfersOf({ summary, rows }: Awaited<ReturnType<typeof rankWaits>>): Transfer[] {
  return rows.map(({ parts }) => {
    const last = itemAt(parts, parts.length - 1);
    const message = last.message ?? parts.find((part) => part.message)?.message;
    const kind = message?.call ? kindOfCall(message.call) : last.kind;
    const ranks = message?.ranks ?? (parts.length === summary.worldSize ? parts.length : undefined);
    const gathered = message?.outputBytes || (message && ranks && message.bytes * ranks);
    const sizeBytes = kind === 'all-gather' ? gathered : message?.bytes || message?.outputBytes;
    const isComplete = parts.length > 1 && parts.length >= (/send|receive/.test(kind) ? 2 : (ranks ?? Number.NaN));
    return { parts, kind, message, ranks, transferNs: last.endNs - last.startNs, isComplete, sizeBytes };
  });
}

export function bandwidthsOf({ kind, ranks, sizeBytes }: Transfer, ns: Nanoseconds) {
  if (!sizeBytes || !ns || ranks === 1) return {};
  const busGbPerS = (sizeBytes / ns) * busFactor(kind, ranks);
  return {
    algorithmGbPerS: roundRate(sizeBytes / ns),
    busGbPerS: Number.isNaN(busGbPerS) ? undefined : roundRate(busGbPerS),
  };
}

export const bandwidth = declareAnalysis({
  name: 'bandwidth',
  title: 'Bandwidth of collectives',
  noun: 'size',
  whenEmpty: 'No collective here has its size in the trace.',
  columns: [
    ['name', 'Collective', 'text'],
    ['sizeBytes', 'Size', 'bytes'],
    ['type', 'Type', 'text'],
    ['processGroup', 'Group', 'text'],
    ['ranks', 'Ranks', 'count'],
    ['count', 'Calls', 'count'],
    ['totalNs', 'Time', 'duration'],
    ['medianNs', 'Median', 'duration'],
    ['algorithmGbPerS', 'Algorithm GB/s', 'rate'],
    ['busGbPerS', 'Bus GB/s', 'rate'],
    ['bestBusGbPerS', 'Best bus GB/s', 'rate'],
  ],
  sortedBy: 'totalNs',
  appliesTo: ({ labels }) => labels.some(({ role, name }) => role === Role.Communication || isHostCollective(name)),
  async rows({ shared }: Question) {
    const bySize = new Map<string, Transfer[]>();
    for (const one of transfersOf(await shared(rankWaits))) {
      const key = [one.kind, one.sizeBytes, one.message?.type, one.parts[0]?.group, one.ranks].join('\n');
      if (one.sizeBytes) remember(bySize, key, () => []).push(one);
    }
    return Array.from(bySize.values(), rowOf).sort((a, b) => b.fields.totalNs - a.fields.totalNs);
  },
  async preface({ shared }, rows) {
    const all = transfersOf(await shared(rankWaits));
    const sized = all.filter(({ sizeBytes }) => sizeBytes);
    const timeOf = (some: Transfer[]) => some.reduce((sum, { transferNs }) => sum + transferNs, 0);
    const unsized = `The table leaves out ${countOf(all.length - sized.length, 'collective')} with no size in the trace, ${formatPercent(100 - (100 * timeOf(sized)) / timeOf(all))} of the time.`;
    const lone = sized.filter(({ isComplete }) => !isComplete).length;
    const which =
      lone < sized.length ? `${formatCount(lone)} of ${countOf(sized.length, 'collective')}` : 'these collectives';
    const text = lone
      ? `Not all ranks of ${which} are open, so their times may hold waiting, and the true bandwidth may be higher.`
      : 'The times leave out the wait for the last rank.';
    return { sentences: rows.length ? [text, ...(sized.length < all.length ? [unsized] : [])] : [] };
  },
  compared: [{ figure: 'algorithmGbPerS', nameOf: ({ name, sizeBytes }) => `${name} of ${formatBytes(sizeBytes)}` }],
});

function rowOf(transfers: Transfer[]) {
  const timesNs = transfers.map(({ transferNs }) => transferNs).sort((a, b) => a - b);
  const [first, medianNs, group] = [itemAt(transfers, 0), itemAt(timesNs, (timesNs.length - 1) >> 1), new Group()];
  for (const { parts, transferNs } of transfers) for (const { slice } of parts) group.add(slice, transferNs);
  const fields = {
    name: first.kind,
    sizeBytes: first.sizeBytes ?? 0,
    type: first.message?.type,
    processGroup: first.parts[0]?.group,
    ranks: first.ranks,
    count: transfers.length,
    totalNs: timesNs.reduce((sum, ns) => sum + ns),
    medianNs,
    ...bandwidthsOf(first, medianNs),
    bestBusGbPerS: bandwidthsOf(first, itemAt(timesNs, 0)).busGbPerS,
  };
  return { fields, group };
}
