// Two trees of host stacks: what devices waited for, and what launched their work.
import type { NameId } from '../../../protocol/analysis.ts';
import { isSampled } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { callersOf, launchOf } from '../../query/links.ts';
import { nameIds } from '../../query/names.ts';
import { Group } from '../groups.ts';
import { explainsNothing, GapSamples } from '../samples/gap-samples.ts';
import { leafOf } from '../samples/sampled-stacks.ts';
import { Placeholder, StackTree } from '../stack-tree.ts';
import { alongStack } from './along-stack.ts';
import { breakDown } from './breakdown.ts';
import { type DeviceWork, visitOps } from './device-work.ts';
import { followWaits } from './host-waits.ts';

export function nodeFinder(trace: Trace, tree: StackTree): (slice: SliceId) => number {
  const names = nameIds(trace);
  return alongStack(trace, (parent, slice) => tree.node(names[trace.slices.label.get(slice)] ?? 0, parent));
}

export async function idleStacks(
  job: Job,
  trace: Trace,
  works: DeviceWork[],
  showsBoilerplate = false,
): Promise<StackTree> {
  const tree = new StackTree(trace, showsBoilerplate);
  const nodeOf = nodeFinder(trace, tree);
  const gaps = new GapSamples<number>(trace);
  const charge = followWaits(trace, (slice, startNs, endNs, launch) => {
    const node = slice === NONE ? tree.node(Placeholder.Untraced, NONE) : nodeOf(slice);
    tree.charge(node, endNs - startNs);
    if (explainsNothing(trace, slice)) gaps.add(node, trace.trackOf(slice === NONE ? launch : slice), startNs, endNs);
  });
  for (const work of works) await breakDown(job, trace, work, charge);
  const names = nameIds(trace);
  for (const node of gaps.keys()) {
    const top = node === tree.node(Placeholder.Untraced, NONE) ? NONE : node;
    const below = alongStack(trace, (outer, slice) =>
      tree.node(names[trace.slices.label.get(slice)] ?? 0, outer === NONE ? top : outer),
    );
    for (const [sample, ns] of gaps.sharesOf(node)) {
      tree.charge(node, -ns);
      tree.charge(below(leafOf(trace, sample)), ns);
    }
  }
  return tree.finish();
}

/** The host slices at the end of a path, each with the time that it was waited for. */
export async function slicesWaitedFor(job: Job, trace: Trace, works: DeviceWork[], path: NameId[]): Promise<Group> {
  const last = trace.labels[path.at(-1) ?? NONE];
  if (last && isSampled(last.role)) return framesWaitedFor(job, trace, works, last.id);
  const tree = new StackTree(trace);
  const nodeOf = nodeFinder(trace, tree);
  const wanted = path.reduce((parent, name) => tree.node(name, parent), NONE);
  const group = new Group();
  const run = { slice: NONE, ns: 0 };
  const collect = followWaits(trace, (innermost, startNs, endNs, launch) => {
    if (innermost === NONE && path[0] === Placeholder.Untraced) group.addDuring(launch, startNs, endNs);
    let slice = innermost;
    while (slice !== NONE && nodeOf(slice) !== wanted) slice = trace.slices.parent.get(slice);
    if (slice === NONE) return;
    // Frames that are folded into the node lie within the slice that it names.
    for (
      let outer = trace.slices.parent.get(slice);
      outer !== NONE && nodeOf(outer) === wanted;
      outer = trace.slices.parent.get(outer)
    )
      slice = outer;
    // A slice is waited for in many pieces.
    const earlierNs = slice === run.slice ? run.ns : 0;
    Object.assign(run, { slice, ns: earlierNs + endNs - startNs });
    group.totalNs -= earlierNs;
    group.add(slice, run.ns);
  });
  for (const work of works) await breakDown(job, trace, work, collect);
  return group;
}

/** The sampled frames of one function in the waits that no slice explains. */
async function framesWaitedFor(job: Job, trace: Trace, works: DeviceWork[], name: NameId): Promise<Group> {
  const [gaps, group, names] = [new GapSamples<0>(trace), new Group(), nameIds(trace)];
  const collect = followWaits(trace, (slice, startNs, endNs, launch) => {
    if (explainsNothing(trace, slice)) gaps.add(0, trace.trackOf(slice === NONE ? launch : slice), startNs, endNs);
  });
  for (const work of works) await breakDown(job, trace, work, collect);
  const frameOf = alongStack(trace, (outer, slice) => (names[trace.slices.label.get(slice)] === name ? slice : outer));
  for (const [sample, ns] of gaps.sharesOf(0)) if (frameOf(sample) !== NONE) group.add(frameOf(sample), ns);
  return group;
}

/** Each operation is a leaf under its launch, so a graph's launch has its kernels below it. */
export async function deviceTimeStacks(
  job: Job,
  trace: Trace,
  works: DeviceWork[],
  visit?: (op: SliceId, ns: Nanoseconds, node: number) => void,
  tree = new StackTree(trace),
): Promise<StackTree> {
  const nodeOf = nodeFinder(trace, tree);
  const names = nameIds(trace);
  const below = (parent: number, slice: SliceId) => tree.node(names[trace.slices.label.get(slice)] ?? 0, parent);
  const nodeOfLaunch = (launch: SliceId) => {
    if (launch === NONE) return tree.node(Placeholder.Unlaunched, NONE);
    if (!trace.trackOf(launch).process.whole) return nodeOf(launch);
    return below(callersOf(trace, launch).reduceRight(below, NONE), launch);
  };
  await visitOps(job, trace, works, (op, ns) => {
    const node = below(nodeOfLaunch(launchOf(trace, op)), op);
    tree.charge(node, ns);
    visit?.(op, ns, node);
  });
  return tree.finish();
}

export async function opsUnder(job: Job, trace: Trace, works: DeviceWork[], path: NameId[]): Promise<Group> {
  const tree = new StackTree(trace);
  const wanted = path.reduce((parent, name) => tree.node(name, parent), NONE);
  const group = new Group();
  await deviceTimeStacks(job, trace, works, (op, ns, node) => tree.isWithin(node, wanted) && group.add(op, ns), tree);
  return group;
}
