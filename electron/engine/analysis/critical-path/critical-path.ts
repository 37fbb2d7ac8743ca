import type { LoadedTrace } from '../../load/loaded-trace.ts';
import type { Job } from '../../query/job.ts';
import { DeviceEdges } from './device-edges.ts';
import { findMembers, type PathWindow } from './find-members.ts';
import { type CriticalPath, followPath } from './follow-path.ts';
import { Graph, isEnd, memberOf } from './graph.ts';
import { HostEdges } from './host-edges.ts';
import { NodeQueue } from './node-queue.ts';
import { readWaits } from './recorded-waits.ts';
import { visitRows } from './visit-rows.ts';

export type { CriticalPath, PathPart } from './follow-path.ts';

/** The heaviest path through the starts and ends of a window's slices. docs/critical-path.md gives its edges. */
export async function findCriticalPath(job: Job, loaded: LoadedTrace, window: PathWindow): Promise<CriticalPath> {
  const members = await findMembers(job, loaded.trace, window);
  const graph = new Graph(members);
  const device = new DeviceEdges(graph, await readWaits(job, loaded, members));
  const host = new HostEdges(graph);
  await host.findTeams(job);

  const queue = new NodeQueue(graph);
  await visitRows(job, 2 * members.length, () => {
    const node = queue.next();
    const member = memberOf(node);
    const track = members.track(member);
    if (isEnd(node) && members.blocks.get(member)) device.release(member);
    if (track.kind === 'stream') device.enter(node, track);
    else host.enter(node, track);
    graph.finish(node);
  });
  return followPath(job, graph);
}
