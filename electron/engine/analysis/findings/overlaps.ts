// Operations that go on while later ones of their own stream come and go.
import { isKernel, Role } from '../../../protocol/roles.ts';
import { countOf, type SliceId } from '../../../protocol/units.ts';
import { mayOvertake } from '../../dialects/registry.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { SliceTrack } from '../../model/tracks.ts';
import type { Job } from '../../query/job.ts';
import { launchOf } from '../../query/links.ts';
import { unaskedLabels } from '../devices/device-history.ts';
import { time } from './finding.ts';
import { type ImpossibleOp, isRare } from './impossible-op.ts';

/** With programmatic dependent launch, a short kernel can start and end within the end of the kernel before it. */
const MIN_CONTAINED = 2;
const MAX_TAIL_NS = 10_000_000;

/** The branches of a graph run side by side, and a profiler can put them all on the stream of their launch. */
const MAX_BRANCH_TAIL_NS = 100_000_000;

/** On a row where overlap is common, a kernel must hold this many of other launches to be a fault. */
const MIN_CONTAINED_IF_COMMON = 16;

/** Overlap is common on a row if over this share of its operations hold later ones. */
const MAX_UNCOMMON_SHARE = 0.1;

export async function containersOn(job: Job, trace: Trace, { order, lanes }: SliceTrack): Promise<ImpossibleOp[]> {
  if (lanes.length < 2) return [];
  const { slices } = trace;
  const unasked = unaskedLabels(trace);
  const [faults, glaring]: [ImpossibleOp[], Set<ImpossibleOp>] = [[], new Set()];
  await job.forEach(order.sorted.view(), (op, position) => {
    const endNs = slices.endNs(op);
    if (!Number.isFinite(endNs) || !(order.timeAt(position + 1) < endNs) || unasked[slices.label.get(op)]) return;
    const later = order.sorted.view(position + 1, order.firstFrom(endNs));
    // An operation of no length at the very start came before.
    const endsWithin = (other: SliceId) => slices.endNs(other) > slices.timeNs.get(op) && slices.endNs(other) <= endNs;
    const contained = endsOf(later).filter(
      (other) => endsWithin(other) && !unasked[slices.label.get(other)] && waitsFor(trace, other, op),
    );
    if (!contained.length) return;
    const launch = launchOf(trace, op);
    const others = contained.filter((other) => launch === NONE || launchOf(trace, other) !== launch).length;
    const tailNs = endNs - Math.max(...contained.map((other) => slices.endNs(other)));
    const hasLongTail = tailNs > (others ? MAX_TAIL_NS : MAX_BRANCH_TAIL_NS);
    if (others < MIN_CONTAINED && !hasLongTail) return;
    const reason = `lasts ${time(slices.durNs.get(op))}, while ${countOf(later.length, 'later operation')} run${later.length > 1 ? '' : 's'} on its own stream`;
    const fault = { op, reason, wrongNs: endNs - order.timeAt(position + 1) };
    faults.push(fault);
    if (hasLongTail || others >= MIN_CONTAINED_IF_COMMON) glaring.add(fault);
  });
  if (isRare(faults, order.sorted.length)) return faults;
  // A row that stands for several streams has long collectives beside its compute.
  const local = faults.filter(({ op }) => trace.labelOf(op).role !== Role.Communication);
  const isCommon = faults.length > MAX_UNCOMMON_SHARE * order.sorted.length;
  return isCommon ? local.filter((fault) => glaring.has(fault)) : local;
}

/** The first and the last few, so that the cost for one operation is bounded. */
const endsOf = (later: Int32Array): SliceId[] => [
  ...later.subarray(0, MIN_CONTAINED_IF_COMMON),
  ...later.subarray(MIN_CONTAINED_IF_COMMON).subarray(-MIN_CONTAINED_IF_COMMON),
];

function waitsFor(trace: Trace, later: SliceId, earlier: SliceId): boolean {
  const [own, other] = [trace.labelOf(later), trace.labelOf(earlier)];
  // Copies in different directions have engines of their own.
  if (!isKernel(own.role) && own !== other) return false;
  const launch = launchOf(trace, later);
  return launch === NONE || !mayOvertake(trace.labelOf(launch).name);
}
