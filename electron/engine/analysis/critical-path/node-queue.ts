import { NONE } from '../../model/columns.ts';
import { endOf, type Graph, isEnd, memberOf, type Node, startOf } from './graph.ts';

/** Gives a graph's nodes in time order. It is a heap of each track's next start and of the ends of open members. */
export class NodeQueue {
  private readonly nodes: Node[] = [];
  private readonly timesNs: number[] = [];
  private readonly trackEnds = new Set<number>();

  constructor(private readonly graph: Graph) {
    for (const { from, to } of graph.members.byTrack.values()) {
      this.push(startOf(from));
      this.trackEnds.add(to);
    }
  }

  /** NONE after the last. */
  next(): Node {
    const node = this.nodes[0];
    if (node === undefined) return NONE;
    const member = memberOf(node);
    if (isEnd(node)) {
      this.timesNs.pop();
      const moved = this.nodes.pop() ?? NONE;
      if (this.nodes.length) this.replaceFirst(moved);
    } else {
      this.replaceFirst(endOf(member));
      if (!this.trackEnds.has(member + 1)) this.push(startOf(member + 1));
    }
    return node;
  }

  private push(node: Node): void {
    const timeNs = this.graph.timeNs(node);
    let at = this.nodes.length;
    for (; at > 0 && !this.precedes((at - 1) >> 1, node, timeNs); at = (at - 1) >> 1) this.move((at - 1) >> 1, at);
    this.nodes[at] = node;
    this.timesNs[at] = timeNs;
  }

  private replaceFirst(node: Node): void {
    const { nodes, timesNs } = this;
    const timeNs = this.graph.timeNs(node);
    let at = 0;
    for (let child = 1; child < nodes.length; at = child, child = 2 * at + 1) {
      if (child + 1 < nodes.length && this.precedes(child + 1, nodes[child] ?? NONE, timesNs[child] ?? 0)) child++;
      if (!this.precedes(child, node, timeNs)) break;
      this.move(child, at);
    }
    nodes[at] = node;
    timesNs[at] = timeNs;
  }

  private move(from: number, to: number): void {
    this.nodes[to] = this.nodes[from] ?? NONE;
    this.timesNs[to] = this.timesNs[from] ?? 0;
  }

  /**
   * At one time, ends come first, from the last member back, and then starts. By the order of members, a call then
   * starts after its op and before its work, and ends after the work and before the op.
   */
  private precedes(at: number, other: Node, otherNs: number): boolean {
    const node = this.nodes[at] ?? NONE;
    const timeNs = this.timesNs[at] ?? 0;
    if (timeNs !== otherNs) return timeNs < otherNs;
    if (isEnd(node) !== isEnd(other)) return isEnd(node);
    return isEnd(node) ? node > other : node < other;
  }
}
