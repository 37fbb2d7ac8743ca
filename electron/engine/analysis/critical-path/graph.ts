import type { Nanoseconds } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import type { Member, Members } from './members.ts';

/** The start or the end of a member. */
export type Node = number;

export const startOf = (member: Member): Node => 2 * member;
export const endOf = (member: Member): Node => 2 * member + 1;
export const memberOf = (node: Node): Member => node >> 1;
export const isEnd = (node: Node): boolean => (node & 1) === 1;

export enum Edge {
  /** A dependency or a sync, which weighs nothing. */
  Order = 0,
  Inside = 1,
  Launch = 2,
  Gap = 3,
}

/**
 * Keeps only the heaviest way into each node. Nodes are visited in time order, and an edge counts only if it comes
 * from a visited one. So no input makes a cycle, and no path outweighs the time that it spans.
 */
export class Graph {
  /** Where the heaviest path ends. */
  last: Node = NONE;
  private readonly weightsNs: Float64Array;
  private readonly previous: Int32Array;
  private readonly owners: Int32Array;
  private readonly edges: Uint8Array;
  private readonly visited: Uint8Array;

  constructor(readonly members: Members) {
    const count = 2 * members.length;
    this.weightsNs = new Float64Array(count);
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

  /** Of equally heavy ways, the first stays. The edge's time is charged to `owner`. */
  offer(from: Node, to: Node, edge: Edge, owner: Member = memberOf(to)): void {
    if (!this.isVisited(from)) return;
    const weightNs = this.weightNs(from) + (edge === Edge.Order ? 0 : this.timeNs(to) - this.timeNs(from));
    if (this.previousOf(to) !== NONE && weightNs <= this.weightNs(to)) return;
    this.weightsNs[to] = weightNs;
    this.previous[to] = from + 1;
    this.owners[to] = owner;
    this.edges[to] = edge;
  }

  /** Follows the offers of all edges into a node. */
  finish(node: Node): void {
    this.visited[node] = 1;
    if (this.last === NONE || this.weightNs(node) > this.weightNs(this.last)) this.last = node;
  }

  weightNs(node: Node): Nanoseconds {
    return this.weightsNs[node] ?? 0;
  }

  previousOf(node: Node): Node {
    return (this.previous[node] ?? 0) - 1;
  }

  edgeInto(node: Node): Edge {
    return this.edges[node] ?? Edge.Order;
  }

  ownerOfEdgeInto(node: Node): Member {
    return this.owners[node] ?? NONE;
  }
}
