// The part of a source's summary that the map of ranks is made from. With it, the map reads no page of any source.
import type { Breakdown } from '../../../../protocol/insights.ts';
import { Role } from '../../../../protocol/roles.ts';
import type { Nanoseconds, SliceId, TimeRange } from '../../../../protocol/units.ts';
import { isHostCollective, isLocalOp, issuesCommunication } from '../../../dialects/communication.ts';
import { isLoaderWait } from '../../../dialects/symptoms.ts';
import { remember } from '../../../import/remember.ts';
import { itemAt, NONE } from '../../../model/columns.ts';
import { labelTable } from '../../../model/derived.ts';
import type { Label, Trace } from '../../../model/trace.ts';
import { mirrorsOf } from '../../../query/mirrors.ts';
import { moved } from '../../../query/outline.ts';
import { alongStack } from '../../devices/along-stack.ts';
import { breakDown, State } from '../../devices/breakdown.ts';
import { workIn } from '../../devices/device-work.ts';
import { placeInSource } from '../../devices/devices.ts';
import { followWaits } from '../../devices/host-waits.ts';
import { hostFigures } from '../../devices/list-steps.ts';
import { finishedSteps, numberOfStep, selectStep } from '../../devices/steps.ts';
import { nameIn } from '../../findings/finding.ts';
import { collectiveWaitsIn, hostCollectivesOf } from '../../host/host-collectives.ts';
import { type PieceVisitor, threadWalker } from '../../host/walk-thread.ts';
import { sourceSummary } from '../../source-summary.ts';

/** How many names are kept of those that take longest. */
const MAX_NAMES = 24;

const MIN_WAIT_NS = 1_000_000;
const COVERED_SHARE = 0.8;

export interface StepRecord extends Breakdown, TimeRange {
  number: number;
  slice: SliceId;
  operations: number;
  /** The parts of the time on the host that go to a DataLoader, and to collectives. */
  loaderNs: Nanoseconds;
  hostCollectiveNs: Nanoseconds;
}

/** The largest first, over all steps. */
export type TimeByName = [name: string, ns: Nanoseconds][];

/** One device in the steps of one process or, without a device, the process. */
export interface RankRecord {
  /** The place of the steps' thread among the source's tracks. */
  track: number;
  device?: number;
  steps: StepRecord[];
  kernels: TimeByName;
  /** What the host runs while the device waits or, without a device, at any time. */
  onHost: TimeByName;
}

const HOST_KINDS = [undefined, 'loaderNs', 'hostCollectiveNs'] as const;

const hostKinds = labelTable(({ name }) =>
  isLoaderWait(name) ? 1 : isHostCollective(name) || issuesCommunication(name) ? 2 : 0,
);

class Tally {
  readonly steps: StepRecord[] = [];
  readonly kernels = new Map<Label, Nanoseconds>();
  readonly onHost = new Map<Label, Nanoseconds>();
  private host = { loaderNs: 0, hostCollectiveNs: 0 };
  private readonly kindOf: (slice: SliceId) => number;

  constructor(private readonly trace: Trace) {
    this.kindOf = alongStack(trace, (outer, slice) =>
      outer > 0 ? outer : (hostKinds(trace)[trace.slices.label.get(slice)] ?? 0),
    );
  }

  readonly chargeHost: PieceVisitor = (slice, startNs, endNs) => {
    const kind = HOST_KINDS[this.kindOf(slice)];
    if (kind) this.host[kind] += endNs - startNs;
    else if (slice !== NONE) this.charge(this.onHost, slice, endNs - startNs);
  };

  /**
   * On a crowded machine, gloo's worker can close its slice long after the thread that waited has gone on, and the wait
   * is then not found. A long stretch outside any op, while one of `collectives` runs, is such a wait.
   */
  chargeBeside(collectives: SliceId[], slice: SliceId, startNs: Nanoseconds, endNs: Nanoseconds): void {
    const { slices } = this.trace;
    const isQuiet = endNs - startNs >= MIN_WAIT_NS && (slice === NONE || !isLocalOp(this.trace.labelOf(slice).name));
    const covers = (one: SliceId) =>
      Math.min(endNs, slices.endNs(one)) - Math.max(startNs, slices.timeNs.get(one)) >=
      COVERED_SHARE * (endNs - startNs);
    if (isQuiet && this.kindOf(slice) <= 0 && collectives.some(covers)) this.host.hostCollectiveNs += endNs - startNs;
    else this.chargeHost(slice, startNs, endNs);
  }

  charge(sums: Map<Label, Nanoseconds>, slice: SliceId, ns: Nanoseconds): void {
    const label = this.trace.labelOf(slice);
    if (label.role !== Role.Step) sums.set(label, (sums.get(label) ?? 0) + ns);
  }

  endStep(step: SliceId, span: TimeRange, breakdown: Breakdown, operations: number): void {
    const source = this.trace.sourceOf(step);
    const own = { ...moved(span, -source.shiftNs), slice: step - this.trace.rowsOf(source, 'slices').from };
    this.steps.push({ ...breakdown, ...own, ...this.host, number: numberOfStep(this.trace, step), operations });
    this.host = { loaderNs: 0, hostCollectiveNs: 0 };
  }

  longest(sums: Map<Label, Nanoseconds>): TimeByName {
    const byName = new Map<string, Nanoseconds>();
    for (const [label, ns] of sums) {
      const name = nameIn(this.trace, label);
      byName.set(name, (byName.get(name) ?? 0) + ns);
    }
    return [...byName].sort(([a, aNs], [b, bNs]) => bNs - aNs || (a < b ? -1 : 1)).slice(0, MAX_NAMES);
  }
}

export const rankRecordsOf = sourceSummary(
  ({ hints }) => `ranks ${hints.stepBy ?? ''}`,
  async (job, { trace }, source) => {
    const records: RankRecord[] = [];
    const walk = threadWalker(trace);
    for (const mirror of mirrorsOf(trace).steps.values()) {
      if (mirror.process.source !== source) continue;
      const steps = finishedSteps(trace, mirror);
      const tallies = new Map<number | undefined, Tally>();
      const tallyOf = (device?: number) => remember(tallies, device, () => new Tally(trace));
      for (const step of steps) {
        const selection = selectStep(trace, step);
        const works = await workIn(job, trace, selection);
        for (const work of works) {
          const tally = tallyOf(placeInSource(work.device));
          const follow = followWaits(trace, tally.chargeHost);
          const breakdown = await breakDown(job, trace, work, (state, startNs, endNs, slice) => {
            if (state === State.Computing) tally.charge(tally.kernels, slice, endNs - startNs);
            else follow(state, startNs, endNs, slice);
          });
          tally.endStep(step, work.span, breakdown, work.ops.length);
        }
        if (works.length) continue;
        const [tally, thread] = [tallyOf(), trace.trackOf(step)];
        const running = (hostCollectivesOf(trace).get(thread.process) ?? []).filter(
          (one) => trace.slices.timeNs.get(one) < selection.endNs && trace.slices.endNs(one) > selection.startNs,
        );
        const charge: PieceVisitor = (slice, startNs, endNs) => tally.chargeBeside(running, slice, startNs, endNs);
        let fromNs = selection.startNs;
        for (const wait of collectiveWaitsIn(trace, thread, selection)) {
          walk(thread, fromNs, wait.startNs, charge);
          fromNs = wait.endNs;
        }
        walk(thread, fromNs, selection.endNs, charge);
        tally.endStep(step, { startNs: selection.startNs, endNs: selection.endNs }, hostFigures(trace, step), 0);
      }
      if (tallies.size > 1) tallies.delete(undefined);
      for (const [device, tally] of tallies)
        records.push({
          track: trace.trackOf(itemAt(steps, 0)).id - itemAt(source.tracks, 0).id,
          device,
          steps: tally.steps,
          kernels: tally.longest(tally.kernels),
          onHost: tally.longest(tally.onHost),
        });
    }
    return records;
  },
);
