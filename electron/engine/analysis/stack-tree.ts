import type { FlameGraph, FlameNode, FlameRequest, NameId } from '../../protocol/analysis.ts';
import { Role } from '../../protocol/roles.ts';
import type { Nanoseconds } from '../../protocol/units.ts';
import { passesOn } from '../dialects/frames.ts';
import { isBoilerplate } from '../dialects/names.ts';
import { itemAt, NONE } from '../model/columns.ts';
import { labelTable } from '../model/derived.ts';
import { assertRoomToAnalyse } from '../model/memory-room.ts';
import { RowList } from '../model/row-list.ts';
import type { Trace } from '../model/trace.ts';
import { categoryNumberOf } from '../query/kernel-categories.ts';
import { colorKeyOf, groupName } from '../query/names.ts';
import { ROW_BYTES } from './groups.ts';

/** What is narrower or deeper than this shows when a node above it gets the focus. */
const MIN_SHARE = 1 / 500;
const MAX_DEPTH = 64;
const MAX_NODES = 2500;

/** Stands in a stack where there is no slice to name. */
export const Placeholder = { Untraced: -2, Unlaunched: -3 } as const;

const PLACEHOLDER_NAMES: Record<number, string> = {
  [Placeholder.Untraced]: '(no slice on the launching thread)',
  [Placeholder.Unlaunched]: '(launch not in the trace)',
};

const boilerplateLabels = labelTable(({ role, name }) =>
  Number(role === Role.Frame ? passesOn(name) : role === Role.PythonFunction && isBoilerplate(name)),
);

/** Stacks of the tree that share a path so far, and the time of each. */
interface Branch {
  name: NameId;
  widthNs: Nanoseconds;
  nodes: number[];
  weightsNs: Nanoseconds[];
}

/** Stacks merged by name. Both directions are views of it. A node is as wide as the time in it and below it. */
export class StackTree {
  /** By node. It is replaced as the tree grows. */
  selfNs = new Float64Array(1024);
  private readonly names = new RowList();
  private readonly parents = new RowList();
  /** For each name, one more than its first node. Most names have no other. */
  private readonly firstNodes: Int32Array;
  /** For a name with several nodes, the others by their parent. */
  private readonly laterNodes = new Map<NameId, Map<number, number>>();
  /** By one more than a node, its first child, and by a node, its next sibling. */
  private firstChildren = new Int32Array(1).fill(NONE);
  private nextSiblings = new Int32Array(0);
  private totalsNs = new Float64Array(0);

  /** By name, 1 for a frame that is left out. Its own time goes to its caller. */
  private readonly folded: Uint8Array;

  constructor(
    private readonly trace: Trace,
    showsBoilerplate = false,
  ) {
    this.folded = showsBoilerplate ? new Uint8Array(0) : boilerplateLabels(trace);
    this.firstNodes = new Int32Array(trace.labels.length - Placeholder.Unlaunched);
  }

  /** `parent` is NONE at the top. */
  node(name: NameId, parent: number): number {
    if (this.folds(name, parent)) return parent;
    const first = (this.firstNodes[name - Placeholder.Unlaunched] ?? 0) - 1;
    if (first !== NONE && this.parents.at(first) === parent) return first;
    return this.laterNodes.get(name)?.get(parent) ?? this.addNode(name, parent);
  }

  /** Whether a frame is part of its caller's node. */
  folds(name: NameId, parent: number): boolean {
    const mayFold = parent !== NONE || this.trace.labels[name]?.role === Role.Frame;
    return mayFold && name >= 0 && name < this.folded.length && this.folded[name] === 1;
  }

  /** The time of a stack whose frames are all folded, which is NONE, is left out. */
  charge(node: number, ns: Nanoseconds): void {
    if (node === NONE) return;
    this.selfNs[node] = (this.selfNs[node] ?? 0) + ns;
  }

  /** For when all time is charged. */
  finish(): this {
    this.totalsNs = this.selfNs.slice(0, this.names.length);
    this.firstChildren = new Int32Array(this.names.length + 1).fill(NONE);
    this.nextSiblings = new Int32Array(this.names.length);
    // A node comes after its parent.
    for (let node = this.names.length - 1; node >= 0; node--) {
      const parent = this.parents.at(node);
      if (parent !== NONE) this.totalsNs[parent] = itemAt(this.totalsNs, parent) + itemAt(this.totalsNs, node);
      this.nextSiblings[node] = itemAt(this.firstChildren, parent + 1);
      this.firstChildren[parent + 1] = node;
    }
    return this;
  }

  view({ direction, focus }: Pick<FlameRequest, 'direction' | 'focus'>): FlameGraph {
    const isTopDown = direction === 'top-down';
    const below = (branch?: Branch) => (isTopDown ? this.callees(branch) : this.callers(branch));
    let branches = below();
    const totalNs = branches.reduce((sum, { widthNs }) => sum + widthNs, 0);
    const nodes: FlameNode[] = [];
    const emit = ({ name: nameId, widthNs }: Branch, parent: number, offsetNs: Nanoseconds) => {
      const label = this.trace.labels[nameId];
      const depth = (nodes[parent]?.depth ?? -1) + 1;
      const name = label ? groupName(this.trace, label) : (PLACEHOLDER_NAMES[nameId] ?? '');
      const [role, colorKey] = label ? [label.role, colorKeyOf(label)] : [Role.Other, 0];
      return (
        nodes.push({
          nameId,
          name,
          role,
          colorKey,
          category: label ? categoryNumberOf(label) : 0,
          parent,
          depth,
          offsetNs,
          widthNs,
          percent: (100 * widthNs) / totalNs,
        }) - 1
      );
    };

    for (const name of focus) {
      const branch = branches.find((candidate) => candidate.name === name);
      if (!branch) break;
      emit(branch, nodes.length - 1, 0);
      branches = below(branch);
    }

    const focusDepth = nodes.length;
    const focusNs = nodes.at(-1)?.widthNs ?? totalNs;
    const queue = [{ branches, parent: nodes.length - 1, offsetNs: 0, levels: 1 }];
    for (const { branches, parent, levels, offsetNs: firstNs } of queue) {
      let offsetNs = firstNs;
      for (const branch of branches) {
        if (branch.widthNs < focusNs * MIN_SHARE || nodes.length >= MAX_NODES + focus.length) break;
        const index = emit(branch, parent, offsetNs);
        if (levels < MAX_DEPTH) queue.push({ branches: below(branch), parent: index, offsetNs, levels: levels + 1 });
        offsetNs += branch.widthNs;
      }
    }
    return { totalNs, focusNs, focusDepth, nodes };
  }

  /** Whether a node's stack is a path from the top or, bottom-up, ends with the reverse of that path. */
  hasStack(node: number, { direction, focus }: Pick<FlameRequest, 'direction' | 'focus'>): boolean {
    let at = node;
    for (let depth = 0; depth < focus.length; depth++, at = this.parents.at(at))
      if (at === NONE || this.names.at(at) !== focus.at(direction === 'top-down' ? -1 - depth : depth)) return false;
    return direction === 'bottom-up' || at === NONE;
  }

  /** Every node is within NONE. */
  isWithin(node: number, outer: number): boolean {
    let at = node;
    while (at > outer) at = this.parents.at(at);
    return at === outer;
  }

  private addNode(name: NameId, parent: number): number {
    const node = this.names.length;
    this.names.push(name);
    this.parents.push(parent);
    const at = name - Placeholder.Unlaunched;
    if (this.firstNodes[at]) this.laterNodes.set(name, (this.laterNodes.get(name) ?? new Map()).set(parent, node));
    else this.firstNodes[at] = node + 1;
    if (node === this.selfNs.length) {
      const selfNs = new Float64Array(2 * node);
      selfNs.set(this.selfNs);
      this.selfNs = selfNs;
    }
    return node;
  }

  private callees(branch?: Branch): Branch[] {
    const nodes = [];
    const first = itemAt(this.firstChildren, (branch?.nodes[0] ?? NONE) + 1);
    for (let child = first; child !== NONE; child = itemAt(this.nextSiblings, child)) nodes.push(child);
    return this.group(
      nodes,
      nodes.map((node) => itemAt(this.totalsNs, node)),
    );
  }

  private callers(branch?: Branch): Branch[] {
    if (branch)
      return this.group(
        branch.nodes.map((node) => this.parents.at(node)),
        branch.weightsNs,
      );
    return this.group([...this.names.view().keys()], this.selfNs);
  }

  /** Widest first. */
  private group(nodes: number[], weightsNs: ArrayLike<Nanoseconds>): Branch[] {
    assertRoomToAnalyse(nodes.length * ROW_BYTES);
    const branches = new Map<NameId, Branch>();
    nodes.forEach((node, index) => {
      const weightNs = itemAt(weightsNs, index);
      if (node === NONE || !weightNs) return;
      const name = this.names.at(node);
      const branch = branches.get(name) ?? { name, widthNs: 0, nodes: [], weightsNs: [] };
      branches.set(name, branch);
      branch.widthNs += weightNs;
      branch.nodes.push(node);
      branch.weightsNs.push(weightNs);
    });
    return [...branches.values()].sort((a, b) => b.widthNs - a.widthNs || a.name - b.name);
  }
}
