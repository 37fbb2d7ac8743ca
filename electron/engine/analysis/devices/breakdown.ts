import { type Breakdown, PART_KEYS, type Part } from '../../../protocol/insights.ts';
import { Role } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { launchOf } from '../../query/links.ts';
import { Group } from '../groups.ts';
import type { DeviceWork } from './device-work.ts';

/** In the order of `PARTS`. Of the first four, the earliest that applies to a moment has it. */
export enum State {
  Computing = 0,
  Communicating = 1,
  Copying = 2,
  OtherWork = 3,
  WaitingForHost = 4,
  Queued = 5,
  Unexplained = 6,
}

/** `slice` is the operation that runs, or the launch that is waited for, or else the operation after the gap. */
export type StretchVisitor = (state: State, startNs: Nanoseconds, endNs: Nanoseconds, slice: SliceId) => void;

const stateOf = (role: Role): State =>
  role === Role.Kernel ? State.Computing : role === Role.Communication ? State.Communicating : State.Copying;

/** Cuts a device's span into stretches of one state each, in time order, and adds them up. */
export async function breakDown(job: Job, trace: Trace, work: DeviceWork, visit?: StretchVisitor): Promise<Breakdown> {
  const sweep = new Sweep(trace, work, visit);
  let own = 0;
  await job.forEach(work.withOthers ?? work.ops, (op) => {
    const isOwn = work.ops[own] === op;
    own += Number(isOwn);
    sweep.add(op, isOwn);
  });
  sweep.advance(work.span.endNs, work.next);
  const [computeNs = 0, exposedCommunicationNs = 0, exposedCopyNs = 0, otherWorkNs = 0, ...idle] = sweep.sumsNs;
  const [waitingForHostNs = 0, queuedNs = 0, unexplainedIdleNs = 0] = idle;
  return {
    spanNs: Math.max(0, work.span.endNs - work.span.startNs),
    computeNs,
    communicationNs: sweep.communicationNs,
    exposedCommunicationNs,
    exposedCopyNs,
    otherWorkNs,
    idleNs: waitingForHostNs + queuedNs + unexplainedIdleNs,
    waitingForHostNs,
    queuedNs,
    unexplainedIdleNs,
  };
}

export async function slicesOfPart(job: Job, trace: Trace, work: DeviceWork, part: Part): Promise<Group> {
  const [group, wanted] = [new Group(), PART_KEYS.indexOf(part)];
  await breakDown(job, trace, work, (state, startNs, endNs, slice) => {
    if (state === wanted) group.addDuring(slice, startNs, endNs);
  });
  return group;
}

/** How many numbers hold a sweep's state. */
export const SWEEP_SIZE = 1 + 2 * State.WaitingForHost + PART_KEYS.length;

/** Takes a device's operations by start. */
export class Sweep {
  readonly sumsNs = new Float64Array(PART_KEYS.length);
  communicationNs = 0;
  private nowNs: Nanoseconds;
  private readonly endNs: Nanoseconds;
  /** For each busy state, when its work ends, and the operation that ends last. */
  private readonly untilNs = new Float64Array(State.WaitingForHost).fill(Number.NEGATIVE_INFINITY);
  private readonly holders = new Int32Array(State.WaitingForHost);

  constructor(
    private readonly trace: Trace,
    { span }: DeviceWork,
    private readonly visit?: StretchVisitor,
  ) {
    this.nowNs = span.startNs;
    this.endNs = span.endNs;
  }

  add(op: SliceId, isOwn = true): void {
    const { slices } = this.trace;
    const startNs = slices.timeNs.get(op);
    if (startNs > this.nowNs) this.advance(startNs, op);
    const state = isOwn ? stateOf(this.trace.labelOf(op).role) : State.OtherWork;
    const endNs = Math.min(startNs + slices.durNs.get(op), this.endNs);
    const coveredNs = Math.max(this.untilNs[state] ?? 0, this.nowNs);
    if (endNs <= coveredNs) return;
    if (state === State.Communicating) this.communicationNs += endNs - coveredNs;
    this.untilNs[state] = endNs;
    this.holders[state] = op;
  }

  /** `next` is the operation that starts then or later, or NONE. */
  advance(toNs: Nanoseconds, next: SliceId): void {
    for (let state = State.Computing; state < State.WaitingForHost; state++)
      this.spend(state, Math.min(this.untilNs[state] ?? 0, toNs), this.holders[state] ?? NONE);
    if (this.nowNs >= toNs) return;
    const launch = next === NONE ? NONE : launchOf(this.trace, next);
    const launchNs = launch === NONE ? Number.NaN : this.trace.slices.timeNs.get(launch);
    if (Number.isNaN(launchNs)) this.spend(State.Unexplained, toNs, next);
    else this.spend(State.WaitingForHost, Math.min(launchNs, toNs), launch);
    this.spend(State.Queued, toNs, next);
  }

  save(): number[] {
    return [this.nowNs, ...this.untilNs, ...this.holders, ...this.sumsNs];
  }

  restore(saved: Float64Array): void {
    const { length } = this.untilNs;
    this.nowNs = saved[0] ?? 0;
    this.untilNs.set(saved.subarray(1, 1 + length));
    this.holders.set(saved.subarray(1 + length, 1 + 2 * length));
    this.sumsNs.set(saved.subarray(1 + 2 * length, SWEEP_SIZE));
  }

  private spend(state: State, untilNs: Nanoseconds, slice: SliceId): void {
    if (untilNs <= this.nowNs) return;
    this.sumsNs[state] = (this.sumsNs[state] ?? 0) + (untilNs - this.nowNs);
    this.visit?.(state, this.nowNs, untilNs, slice);
    this.nowNs = untilNs;
  }
}
