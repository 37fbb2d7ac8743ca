import type { Role } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId, TimeRange } from '../../../protocol/units.ts';
import { Float64Column, Int32Column, NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { Process, SliceTrack } from '../../model/tracks.ts';

/** A row of `Members`. */
export type Member = number;

interface MemberRange {
  from: Member;
  to: Member;
}

export const wholeOf = ({ process }: SliceTrack): Process => process.whole ?? process;

/** The slices of a graph: track by track and in time order, with threads before their layers, and streams last. */
export class Members {
  length = 0;
  readonly byTrack = new Map<SliceTrack, MemberRange>();
  readonly slice = new Int32Column();
  /** Cut to the window. */
  readonly startNs = new Float64Column();
  readonly endNs = new Float64Column();
  /** The launch of a device operation, the enqueue of a dequeue, or NONE. */
  readonly cause = new Int32Column();
  /** 1 for a device operation whose launch is in the trace, though it may be before the window. */
  readonly hasLaunch = new Int32Column();
  /** For a device operation: when all before it on its stream had ended, members or not. */
  readonly streamFreeNs = new Float64Column();
  /** For a device operation: when its launch began or, if it has none, the last launch before it on its stream. */
  readonly launchedNs = new Float64Column();
  /** 1 for a call that waits for the device. */
  readonly blocks = new Int32Column();
  /** For each marked step, the members at its start and at its end. */
  readonly marks = new Map<SliceId, Member[]>();
  private readonly oneMoreBySlice = new Int32Column();

  constructor(readonly trace: Trace) {}

  add(slice: SliceId, range: TimeRange): Member {
    const { slices } = this.trace;
    const member = this.length++;
    const startNs = Math.min(Math.max(slices.timeNs.get(slice), range.startNs), range.endNs);
    const endNs = Math.min(slices.endNs(slice), range.endNs);
    this.slice.set(member, slice);
    this.startNs.set(member, startNs);
    this.endNs.set(member, Number.isFinite(endNs) ? Math.max(startNs, endNs) : startNs);
    this.cause.set(member, NONE);
    if (this.marks.has(slice)) this.marks.get(slice)?.push(member);
    else this.oneMoreBySlice.set(slice, member + 1);

    const ofTrack = this.byTrack.get(this.trace.trackOf(slice));
    if (ofTrack) ofTrack.to = this.length;
    else this.byTrack.set(this.trace.trackOf(slice), { from: member, to: this.length });
    return member;
  }

  /** NONE for NONE, and for a slice that is no member. */
  of(slice: SliceId): Member {
    return slice === NONE ? NONE : this.oneMoreBySlice.get(slice) - 1;
  }

  role(member: Member): Role {
    return this.trace.labelOf(this.slice.get(member)).role;
  }

  track(member: Member): SliceTrack {
    return this.trace.trackOf(this.slice.get(member));
  }

  /** The last operation that a stream had been given before a time, or NONE. */
  lastLaunchedBefore(stream: SliceTrack | undefined, timeNs: Nanoseconds): Member {
    return this.lastBefore(stream, this.launchedNs, timeNs);
  }

  firstLaunchedFrom(stream: SliceTrack | undefined, timeNs: Nanoseconds): Member {
    const range = stream && this.byTrack.get(stream);
    const next = Math.max(range?.from ?? 0, this.lastLaunchedBefore(stream, timeNs) + 1);
    return range && next < range.to ? next : NONE;
  }

  /** Times are whole nanoseconds. */
  lastEndedBy(stream: SliceTrack | undefined, timeNs: Nanoseconds): Member {
    return this.lastBefore(stream, this.endNs, timeNs + 1);
  }

  /** A stream's operations are launched, and end, in the order in which they start. */
  private lastBefore(stream: SliceTrack | undefined, times: Float64Column, timeNs: Nanoseconds): Member {
    const range = stream && this.byTrack.get(stream);
    if (!range) return NONE;
    let [low, high] = [range.from, range.to];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (times.get(middle) < timeNs) low = middle + 1;
      else high = middle;
    }
    return low > range.from ? low - 1 : NONE;
  }
}
