import type { Nanoseconds, SliceId, TimeRange } from '../../../protocol/units.ts';
import type { CollectiveFacts, Message } from '../../dialects/dialect.ts';
import { remember } from '../../import/remember.ts';
import { itemAt } from '../../model/columns.ts';

export interface Collective extends TimeRange, CollectiveFacts {
  slice: SliceId;
  /** Such as "all-reduce". */
  kind: string;
  /** Its stream's or thread's number. */
  row: string;
  message?: Message;
  /** Whether the program called it as a send, a receive or a batch of those, in a known process group. */
  isPassedOn?: boolean;
}

/** One rank's, in time order, and what to add to their times. */
export interface Side {
  collectives: Collective[];
  moveNs: Nanoseconds;
}

/** Whether two collectives that no key pairs can be parts of one. Ranks need not number their streams alike. */
export const mayMatch = (a: Collective, b: Collective): boolean =>
  a.kind === b.kind && !(a.key && b.key) && (a.group ?? b.group) === (b.group ?? a.group);

/** Finds the ranks that can share a collective with another rank, so that a large job is not searched pair by pair. */
export class PartnerIndex<Rank> {
  private readonly all: Rank[] = [];
  /** Places in `all`. Collectives of an unknown group are under undefined. */
  private readonly byGroup = new Map<string | undefined, number[]>();

  add(rank: Rank, collectives: Collective[]): void {
    for (const group of groupsOf(collectives)) remember(this.byGroup, group, () => []).push(this.all.length);
    this.all.push(rank);
  }

  /** In the order in which they were added. */
  partnersOf(collectives: Collective[]): Rank[] {
    const groups = groupsOf(collectives);
    if (groups.has(undefined)) return this.all;
    const places = new Set([undefined, ...groups].flatMap((group) => this.byGroup.get(group) ?? []));
    return [...places].sort((a, b) => a - b).map((place) => itemAt(this.all, place));
  }
}

/** A pipeline passes data from each rank of its process group to the next, so each rank has one earlier neighbour. */
export class Neighbours<Rank> {
  private readonly lastByGroup = new Map<string | undefined, Rank>();

  /** `passed` are the rank's sends and receives. */
  add(rank: Rank, passed: Collective[]): void {
    for (const group of groupsOf(passed)) this.lastByGroup.set(group, rank);
  }

  before(passed: Collective[]): Rank[] {
    return [...new Set([...groupsOf(passed)].flatMap((group) => this.lastByGroup.get(group) ?? []))];
  }
}

const groupsOf = (collectives: Collective[]) => new Set(collectives.map(({ group }) => group));

/**
 * Pairs two ranks' collectives, with their times moved: by key where both have one, and otherwise by kind and by
 * overlap in time. Never by their number, since a trace can lack any of them.
 */
export function matchCollectives(first: Side, second: Side): [Collective, Collective][] {
  const [ours = [], theirs = []] = [first, second].map(({ collectives, moveNs }) =>
    moveNs
      ? collectives.map((one) => ({ ...one, startNs: one.startNs + moveNs, endNs: one.endNs + moveNs }))
      : collectives,
  );
  const byKey = new Map(theirs.map((one) => [one.key, one]));
  const keyed = ours.flatMap((one): [Collective, Collective][] => {
    const other = one.key === undefined ? undefined : byKey.get(one.key);
    return other ? [[one, other]] : [];
  });
  const paired = new Set(keyed.flat());
  const rest = (list: Collective[]) => list.filter((one) => !paired.has(one));
  return [...keyed, ...matchOverlaps(rest(ours), rest(theirs))];
}

/** Ranks leave a collective together, so of those that overlap, the pairs whose ends are closest go first. */
function matchOverlaps(ours: Collective[], theirs: Collective[]): [Collective, Collective][] {
  const pairs: [Collective, Collective][] = [];
  let open: Collective[] = [];
  let next = 0;
  for (const one of ours) {
    for (let other = theirs[next]; other && other.startNs < one.endNs; other = theirs[++next]) open.push(other);
    open = open.filter(({ endNs }) => endNs > one.startNs);
    for (const other of open) if (other.startNs < one.endNs && mayMatch(one, other)) pairs.push([one, other]);
  }
  const gapNs = ([a, b]: [Collective, Collective]) => Math.abs(a.endNs - b.endNs);
  const taken = new Set<Collective>();
  return pairs
    .sort((a, b) => gapNs(a) - gapNs(b))
    .filter(([one, other]) => !taken.has(one) && !taken.has(other) && taken.add(one).add(other));
}
