// A slow link slows every rank of a collective alike. It shows only against other groups that move the same messages.

import { nameRanks } from '../../../../protocol/rank-map.ts';
import { countOf, formatNumber, type Nanoseconds } from '../../../../protocol/units.ts';
import { groupBy, remember } from '../../../import/remember.ts';
import { itemAt } from '../../../model/columns.ts';
import { median } from '../../median.ts';
import type { Encounter } from './encounters.ts';
import type { Grid, GridRow } from './grid.ts';
import { MIN_TOTAL_SHARE, type Suspect, sumOf } from './slow-ranks.ts';

/** A group is slow if its transfers typically take this many times as long as those of the median group. */
const MIN_RATIO = 1.25;

/** With fewer groups, the median says too little of what is usual. */
const MIN_GROUPS = 3;

interface SlowGroup {
  rows: GridRow[];
  usualNs: Nanoseconds;
  excessNs: Map<number, Nanoseconds>;
}

const transferOf = ({ transferNs }: Encounter) => transferNs;

/** Nothing if no transfers can be compared. */
export function findSlowLinks(grid: Grid, encounters: Encounter[]): Suspect[] | undefined {
  const slow = findSlowGroups(encounters);
  if (!slow) return undefined;
  const suspects: Suspect[] = [];
  while (slow.length) {
    // The rank that most slow groups have in common explains them all.
    const byRow = new Map<GridRow, SlowGroup[]>();
    for (const group of slow) for (const row of group.rows) remember(byRow, row, () => []).push(group);
    const groups = [...byRow.values()].reduce((most, some) => (some.length > most.length ? some : most));
    const rows = itemAt(groups, 0).rows.filter(
      (row) => byRow.get(row)?.filter((one) => groups.includes(one)).length === groups.length,
    );
    for (const group of groups) slow.splice(slow.indexOf(group), 1);
    const excessNs = new Map<number, Nanoseconds>();
    for (const [step, ns] of groups.flatMap((group) => [...group.excessNs]))
      excessNs.set(step, (excessNs.get(step) ?? 0) + ns);
    const [first, totalNs] = [itemAt(rows, 0), sumOf(excessNs.values())];
    if (totalNs < MIN_TOTAL_SHARE * grid.mean('stepNs', first) * first.spans.length) continue;
    const ratio = formatNumber(Math.round(10 * (1 + totalNs / sumOf(groups.map(({ usualNs }) => usualNs)))) / 10);
    const slower = `take ${ratio} times as long as the same transfers in other groups`;
    const text =
      rows.length === 1
        ? `Transfers in ${countOf(groups.length, 'group')} ${slower}, and only ${first.name} is in ${groups.length > 2 ? 'all' : 'both'}.`
        : `Transfers among ${nameRanks(rows)} ${slower}. The trace does not tell whose link is slow.`;
    suspects.push({ rows, cause: 'slow-link', text, excessNs });
  }
  return suspects;
}

function findSlowGroups(encounters: Encounter[]): SlowGroup[] | undefined {
  // With a rank missing, the wait for that rank would pass for a transfer.
  const whole = encounters.filter(
    ({ arrivals, last: { message, isPassedOn } }) => message && (isPassedOn || arrivals.length === message.ranks),
  );
  const byMessage = groupBy(whole, ({ arrivals, last: { kind, message, isPassedOn } }) =>
    [
      kind,
      isPassedOn ? '' : message?.call,
      Math.max(message?.bytes ?? 0, message?.outputBytes ?? 0),
      arrivals.length,
    ].join(),
  );
  const membersOf = ({ arrivals }: Encounter) => arrivals.map(({ row }) => row);
  const groupOf = (one: Encounter) =>
    (!one.last.isPassedOn && one.last.group) || `ranks ${membersOf(one).map(({ place }) => place)}`;
  const slow = new Map<string, SlowGroup>();
  let hasCompared = false;
  for (const alike of byMessage.values()) {
    const groups = Array.from(groupBy(alike, groupOf), ([name, own]) => ({
      name,
      own,
      ns: median(own.map(transferOf)),
    }));
    if (groups.length < MIN_GROUPS) continue;
    hasCompared = true;
    const usualNs = median(groups.map(({ ns }) => ns));
    for (const { name, own, ns } of groups) {
      if (ns < MIN_RATIO * usualNs) continue;
      const group = remember(slow, name, () => ({ rows: membersOf(itemAt(own, 0)), usualNs: 0, excessNs: new Map() }));
      for (const one of own) {
        const { step } = one.late;
        group.usualNs += usualNs;
        group.excessNs.set(step, (group.excessNs.get(step) ?? 0) + transferOf(one) - usualNs);
      }
    }
  }
  return hasCompared ? [...slow.values()] : undefined;
}
