import type { Nanoseconds } from '../../protocol/units.ts';

const GROUP_LANES = 128;

/** When each lane of a track becomes free. Thousands of slices can be open at once, so busy groups are skipped. */
export class LaneEnds {
  /** No lane of the group is free before this. Ends only grow, so an old figure stays true. */
  private readonly groupBusyUntilNs: Nanoseconds[] = [];

  private readonly endsNs = [Number.NEGATIVE_INFINITY];

  constructor(endsNs: Nanoseconds[]) {
    endsNs.forEach((endNs, lane) => {
      this.endsNs[lane] = endNs;
    });
  }

  /** Takes the first lane from `firstLane` on that is free at `startNs`. */
  occupy(firstLane: number, startNs: Nanoseconds, endNs: Nanoseconds): number {
    const { endsNs } = this;
    const lane =
      firstLane < endsNs.length && (endsNs[firstLane] ?? 0) > startNs ? this.findFree(firstLane, startNs) : firstLane;
    if (lane < endsNs.length) endsNs[lane] = endNs;
    else endsNs.push(endNs);
    return lane;
  }

  private findFree(firstLane: number, startNs: Nanoseconds): number {
    const { endsNs } = this;
    let lane = firstLane;
    while (lane < endsNs.length && (endsNs[lane] ?? 0) > startNs) {
      lane++;
      while (lane % GROUP_LANES === 0 && this.groupIsBusy(lane / GROUP_LANES, startNs)) lane += GROUP_LANES;
    }
    return lane;
  }

  private groupIsBusy(group: number, timeNs: Nanoseconds): boolean {
    if ((this.groupBusyUntilNs[group] ?? Number.NEGATIVE_INFINITY) > timeNs) return true;
    const first = group * GROUP_LANES;
    if (first + GROUP_LANES > this.endsNs.length) return false;
    const busyUntilNs = Math.min(...this.endsNs.slice(first, first + GROUP_LANES));
    this.groupBusyUntilNs[group] = busyUntilNs;
    return busyUntilNs > timeNs;
  }
}
