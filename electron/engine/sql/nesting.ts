import type { SliceId } from '../../protocol/units.ts';
import { NONE } from '../model/columns.ts';
import { type SliceTable, UNFINISHED } from '../model/tables.ts';
import type { Trace } from '../model/trace.ts';
import type { Job } from '../query/job.ts';

interface Nesting {
  depth: Int32Array;
  /** Set only for slices with a start and an end. */
  selfNs: Float64Array;
}

/** What `depthOf` and `selfTimeOf` give, for every slice in one pass. */
export async function nestingOf(job: Job, { slices, tracks }: Trace): Promise<Nesting> {
  const depth = new Int32Array(slices.length);
  const selfNs = new Float64Array(slices.length);
  for (const track of tracks) {
    if (track.kind === 'counter') continue;
    const share = (track.nestsByTime ? shareByTime : shareByParent)(slices, selfNs);
    await job.forEach(track.order.sorted.view(), (slice) => {
      const parent = slices.parent.get(slice);
      if (parent !== NONE) depth[slice] = (depth[parent] ?? 0) + 1;
      if (slices.durNs.get(slice) === UNFINISHED) return;
      selfNs[slice] = slices.durNs.get(slice);
      share(slice);
    });
  }
  return { depth, selfNs };
}

/** A slice takes each of its moments from the latest earlier one that still runs then. */
function shareByTime(slices: SliceTable, selfNs: Float64Array): (slice: SliceId) => void {
  // Each ends before the one below it.
  const running: SliceId[] = [];
  return (slice) => {
    const endNs = slices.endNs(slice);
    let fromNs = slices.timeNs.get(slice);
    for (let top = running.at(-1); top !== undefined; top = running.at(-1)) {
      const untilNs = Math.min(endNs, slices.endNs(top));
      selfNs[top] = (selfNs[top] ?? 0) - Math.max(0, untilNs - fromNs);
      fromNs = Math.max(fromNs, untilNs);
      if (slices.endNs(top) > endNs) break;
      running.pop();
    }
    running.push(slice);
  };
}

function shareByParent(slices: SliceTable, selfNs: Float64Array): (slice: SliceId) => void {
  const coveredUntilNs = new Map<SliceId, number>();
  return (slice) => {
    const parent = slices.parent.get(slice);
    if (parent === NONE) return;
    const fromNs = Math.max(slices.timeNs.get(slice), coveredUntilNs.get(parent) ?? Number.NEGATIVE_INFINITY);
    const untilNs = Math.min(slices.endNs(slice), slices.endNs(parent));
    if (untilNs <= fromNs) return;
    selfNs[parent] = (selfNs[parent] ?? 0) - (untilNs - fromNs);
    coveredUntilNs.set(parent, untilNs);
  };
}
