import { Role } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { Int32Column, NONE } from '../../model/columns.ts';
import { RowList } from '../../model/row-list.ts';
import type { Job } from '../../query/job.ts';
import { Edge, type Graph, memberOf } from './graph.ts';
import type { Member } from './members.ts';
import { visitRows } from './visit-rows.ts';

/** A gap is the time between consecutive device operations. */
export type PathPart = 'host' | 'launch' | 'compute' | 'communication' | 'copy' | 'gap';

export interface CriticalPath {
  /** Distinct, in the order in which the path enters them. */
  slices: Int32Array;
  /** For each of them, the time that the path spends in it as the innermost slice. */
  insideNs: Float64Array;
  /** For each of them, the launch delay or gap that the path spends just before it. */
  beforeNs: Float64Array;
  /** Where the path changes track. */
  hops: [from: SliceId, to: SliceId][];
  partsNs: Record<PathPart, Nanoseconds>;
}

const DEVICE_PARTS = new Map<Role, PathPart>([
  [Role.Kernel, 'compute'],
  [Role.Communication, 'communication'],
  [Role.Copy, 'copy'],
  [Role.Fill, 'copy'],
]);

/** Describes the heaviest path of a graph whose nodes have all been visited. */
export async function followPath(job: Job, graph: Graph): Promise<CriticalPath> {
  const { members } = graph;
  const backwards = new RowList();
  let earliest = graph.last;
  await job.inSlabs(2 * members.length, (_, to) => {
    for (; earliest !== NONE && backwards.length < to; earliest = graph.previousOf(earliest)) backwards.push(earliest);
  });

  const slices = new RowList();
  const oneMorePlace = new Int32Column();
  const placeOf = (member: Member) => {
    if (!oneMorePlace.get(member)) {
      slices.push(members.slice.get(member));
      oneMorePlace.set(member, slices.length);
    }
    return oneMorePlace.get(member) - 1;
  };
  const [insideNs, beforeNs] = [new Float64Array(members.length), new Float64Array(members.length)];
  const hops: CriticalPath['hops'] = [];
  const partsNs = { host: 0, launch: 0, compute: 0, communication: 0, copy: 0, gap: 0 };
  await visitRows(job, backwards.length, (done) => {
    const node = backwards.at(backwards.length - 1 - done);
    const previous = graph.previousOf(node);
    const edge = graph.edgeInto(node);
    if (edge !== Edge.Order) {
      const owner = graph.ownerOfEdgeInto(node);
      const weightNs = graph.weightNs(node) - graph.weightNs(previous);
      const place = placeOf(owner);
      const column = edge === Edge.Inside ? insideNs : beforeNs;
      column[place] = (column[place] ?? 0) + weightNs;
      const delay = edge === Edge.Launch ? 'launch' : 'gap';
      partsNs[edge === Edge.Inside ? (DEVICE_PARTS.get(members.role(owner)) ?? 'host') : delay] += weightNs;
    }
    const [from, to] = [memberOf(previous), memberOf(node)];
    placeOf(to);
    if (previous !== NONE && members.track(from) !== members.track(to))
      hops.push([members.slice.get(from), members.slice.get(to)]);
  });
  const { length } = slices;
  return {
    slices: slices.take(),
    insideNs: insideNs.subarray(0, length),
    beforeNs: beforeNs.subarray(0, length),
    hops,
    partsNs,
  };
}
