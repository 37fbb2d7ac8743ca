import { NONE } from '../../model/columns.ts';
import type { Job } from '../../query/job.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { summarizeWaits } from '../ranks/map/named-stragglers.ts';
import { mayHaveRanks } from '../ranks/parties.ts';
import { rankWaits } from '../ranks/rank-waits.ts';
import { DeviceEdges } from './device-edges.ts';
import { findMembers } from './find-members.ts';
import { type EdgeListener, Graph, isEnd, memberOf, type Node, startOf } from './graph.ts';
import { HostEdges } from './host-edges.ts';
import type { Member, Members } from './members.ts';
import { NodeQueue } from './node-queue.ts';
import type { PathWindow } from './path-window.ts';
import { readWaits } from './recorded-waits.ts';
import { visitRows } from './visit-rows.ts';

/** The dependencies of a window, across threads, streams and ranks. The critical path and the replay both use them. */
export async function buildGraph(job: Job, loaded: LoadedTrace, window: PathWindow, listener?: EdgeListener) {
  const members = await findMembers(job, loaded.trace, window);
  const graph = new Graph(members, listener);
  const host = new HostEdges(graph, window);
  const device = new DeviceEdges(graph, await readWaits(job, loaded, members), host);
  const { meetings, ranks } = await findMeetings(job, loaded, members, window);
  await host.findTeams(job);

  const queue = new NodeQueue(graph);
  await visitRows(job, 2 * members.length, () => {
    const node = queue.next();
    const member = memberOf(node);
    const track = members.track(member);
    if (isEnd(node) && members.blocks.get(member)) device.release(member);
    if (track.kind === 'stream') device.enter(node, track);
    else host.enter(node, track);
    const starts = isEnd(node) && meetings.size ? meetings.get(member) : undefined;
    if (starts) graph.meet(starts, node);
    graph.finish(node);
  });
  return { graph, host, ranks };
}

/** For each part of a collective, the starts of all its parts. There are none if the ranks' clocks are in doubt. */
async function findMeetings(job: Job, loaded: LoadedTrace, members: Members, { startNs, endNs }: PathWindow) {
  const meetings = new Map<Member, Node[]>();
  if (!mayHaveRanks(loaded.trace)) return { meetings };
  const summary = await summarizeWaits(job, loaded, { startNs, endNs });
  const { rows } = await rankWaits(job, loaded, { startNs, endNs });
  for (const { parts } of summary.doubt || summary.skew ? [] : rows) {
    const present = parts.map(({ slice }) => members.of(slice)).filter((member) => member !== NONE);
    const starts = present.sort((a, b) => members.startNs.get(a) - members.startNs.get(b) || a - b).map(startOf);
    for (const member of present.length > 1 ? present : []) meetings.set(member, starts);
  }
  return { meetings, ranks: summary };
}
