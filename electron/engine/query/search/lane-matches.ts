import type { SliceId } from '../../../protocol/units.ts';
import type { Lane } from '../../model/tracks.ts';
import type { SliceSet } from '../slice-set.ts';

const GROUP_BITS = 7;

/** What is known of a group. It starts as 0. */
const Group = { Empty: 1, Matching: 2 } as const;

/** Finds matches in stretches of lanes. A group of positions that has none is looked through only once. */
export class LaneMatches {
  private readonly groups = new Map<Lane, Uint8Array>();

  constructor(private readonly matches: SliceSet) {}

  /** For when the matches have grown. */
  forget(): void {
    this.groups.clear();
  }

  first(lane: Lane, from: number, to: number): SliceId | undefined {
    if (!this.matches.size) return undefined;
    const { length } = lane.slices;
    const groups = this.groups.get(lane) ?? new Uint8Array((length >> GROUP_BITS) + 1);
    this.groups.set(lane, groups);
    for (let group = from >> GROUP_BITS; group << GROUP_BITS < to; group++) {
      const start = group << GROUP_BITS;
      const end = Math.min(length, start + (1 << GROUP_BITS));
      groups[group] ||= this.scan(lane, start, end) === undefined ? Group.Empty : Group.Matching;
      if (groups[group] === Group.Empty) continue;
      const match = this.scan(lane, Math.max(from, start), Math.min(to, end));
      if (match !== undefined) return match;
    }
    return undefined;
  }

  private scan({ slices }: Lane, from: number, to: number): SliceId | undefined {
    for (let position = from; position < to; position++) {
      if (this.matches.has(slices.at(position))) return slices.at(position);
    }
    return undefined;
  }
}
