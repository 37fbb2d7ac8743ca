import type { Nanoseconds } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import type { Member, Members } from './members.ts';

/** The start or the end of a member. */
export type Node = number;

export const startOf = (member: Member): Node => 2 * member;
export const endOf = (member: Member): Node => 2 * member + 1;
export const memberOf = (node: Node): Member => node >> 1;
export const isEnd = (node: Node): boolean => (node & 1) === 1;

/** How the time between two nodes is charged. */
export enum Edge {
  /** To the slice that the edge is in. */
  Inside = 0,
  /** To whatever marks that time on a thread. */
  Between = 1,
  Launch = 2,
  Gap = 3,
}

/** Hears of all the edges into a node, and then of that node. */
export interface EdgeListener {
  offered(from: Node, edge: Edge, owner: Member): void;
  keptAfter(from: Node): void;
  met(starts: Node[]): void;
  finished(node: Node, graph: Graph): void;
}

/**
 * Keeps for each node the one that held it up: of all that it depends on, the latest. Nodes are visited in time order,
 * and an edge counts only if it comes from a visited node, so no input makes a cycle.
 */
export class Graph {
  private readonly previous: Int32Array;
  private readonly owners: Int32Array;
  private readonly edges: Uint8Array;
  private readonly visited: Uint8Array;

  constructor(
    readonly members: Members,
    private readonly listener?: EdgeListener,
  ) {
    const count = 2 * members.length;
    this.previous = new Int32Array(count);
    this.owners = new Int32Array(count);
    this.edges = new Uint8Array(count);
    this.visited = new Uint8Array(count);
  }

  timeNs(node: Node): Nanoseconds {
    return (isEnd(node) ? this.members.endNs : this.members.startNs).get(memberOf(node));
  }

  /** False for the nodes of NONE. */
  isVisited(node: Node): boolean {
    return node >= 0 && this.visited[node] === 1;
  }

  /** Of nodes at one time, the first that is offered stays. The edge's time is charged to `owner`. */
  offer(from: Node, to: Node, edge: Edge, owner: Member = memberOf(to)): void {
    if (!this.isVisited(from)) return;
    this.listener?.offered(from, edge, owner);
    if (this.previousOf(to) !== NONE && this.timeNs(from) <= this.timeNs(this.previousOf(to))) return;
    this.previous[to] = from + 1;
    this.owners[to] = owner;
    this.edges[to] = edge;
  }

  /** For a node that the next must follow, but that is not known to have held it up. Only a replay needs these. */
  keepAfter(from: Node): void {
    if (this.isVisited(from)) this.listener?.keptAfter(from);
  }

  /** For the end of a collective, which waits for the starts of all its parts. They are in the order of arrival. */
  meet(starts: Node[], to: Node): void {
    const last = starts.at(-1) ?? NONE;
    if (!this.isVisited(last)) return;
    this.listener?.met(starts);
    this.offer(last, to, Edge.Inside);
  }

  /** Follows the offers of all edges into a node. */
  finish(node: Node): void {
    this.visited[node] = 1;
    this.listener?.finished(node, this);
  }

  previousOf(node: Node): Node {
    return (this.previous[node] ?? 0) - 1;
  }

  edgeInto(node: Node): Edge {
    return this.edges[node] ?? Edge.Inside;
  }

  ownerOfEdgeInto(node: Node): Member {
    return this.owners[node] ?? NONE;
  }
}
