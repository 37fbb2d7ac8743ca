// Device time by nn.Module. Backward work is charged to the module of its forward op.

import type { Selection } from '../../../protocol/analysis.ts';
import { Role } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { formatPercent } from '../../../protocol/units.ts';
import { append, remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { labelTable } from '../../model/derived.ts';
import { SliceBits } from '../../model/slice-bits.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { visitSelected } from '../../query/selected.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import type { Preface, Question } from '../analysis.ts';
import { declareAnalysis } from '../analysis.ts';
import { alongStack } from '../devices/along-stack.ts';
import { visitOps, workIn } from '../devices/device-work.ts';
import { devicesOf } from '../devices/devices.ts';
import { inWindow } from '../devices/host-window.ts';
import type { Columns, Row } from '../groups.ts';
import { Group, percentOf } from '../groups.ts';
import type { CapturedLaunch, CapturedModule } from './captured-graphs.ts';
import { anchorOf, backwardLabels, classOf, forwardOpOf, moduleLabels, outermostFinder } from './context.ts';
import { replayLabels, replaysOf } from './replays.ts';

class ModuleNode {
  readonly children = new Map<string, ModuleNode>();
  /** The work that is in no module below it. */
  readonly own = new Group();
  calls = 0;
  ownBackwardNs: Nanoseconds = 0;

  constructor(
    readonly name: string,
    readonly id: number,
  ) {}

  sum(figure: (node: ModuleNode) => number): number {
    let all = figure(this);
    for (const child of this.children.values()) all += child.sum(figure);
    return all;
  }

  addTo(group: Group): Group {
    group.merge(this.own);
    for (const child of this.children.values()) child.addTo(group);
    return group;
  }
}

/** A module that calls itself gets no node below this depth. */
const MAX_DEPTH = 64;

/** A stack's state is twice its node's id, plus 1 under a backward op. */
class ModuleTree {
  readonly root = new ModuleNode('(no module)', 0);
  private readonly nodes = [this.root];
  private readonly depths = [0];
  /** By the label of a frame, which names one instance of a module. */
  private readonly byInstance = new Map<number, ModuleNode>();
  /** The frames whose calls have been counted. */
  private readonly counted = new SliceBits();
  private readonly countedInGraph = { replay: NONE, modules: new Set<CapturedModule>() };
  readonly stateOf: (slice: SliceId) => number;

  constructor(private readonly trace: Trace) {
    const { label } = trace.slices;
    const [isModule, isBackward] = [moduleLabels(trace), backwardLabels(trace)];
    const forwardStateOf = alongStack(trace, (outer, slice) =>
      isModule[label.get(slice)] ? this.enter(Math.max(0, outer), slice, false) : Math.max(0, outer),
    );
    this.stateOf = alongStack(trace, (outer, slice) => {
      const state = Math.max(0, outer);
      if (isModule[label.get(slice)]) return this.enter(state, slice, true);
      if (!isBackward[label.get(slice)]) return state;
      const forward = forwardOpOf(trace, slice);
      return (forward === NONE ? state : forwardStateOf(forward)) | 1;
    });
  }

  charge(state: number, slice: SliceId, ns: Nanoseconds): void {
    const node = itemAt(this.nodes, Math.max(0, state) >> 1);
    node.own.add(slice, ns);
    if (state > 0 && state & 1) node.ownBackwardNs += ns;
  }

  stateInGraph({ modules, isBackward }: CapturedLaunch, replay: SliceId): number {
    const counted = this.countedInGraph;
    if (counted.replay !== replay) Object.assign(counted, { replay, modules: new Set() });
    let node = itemAt(this.nodes, Math.max(0, this.stateOf(replay)) >> 1);
    for (const module of modules) {
      node = this.child(node, module.name);
      if (counted.modules.size < counted.modules.add(module).size) node.calls++;
    }
    return 2 * node.id + Number(isBackward);
  }

  /** A forward pass that is run again during the backward pass goes to the node that its module had the first time. */
  private enter(state: number, frame: SliceId, isCounted: boolean): number {
    const instance = this.trace.slices.label.get(frame);
    const known = state & 1 ? this.byInstance.get(instance) : undefined;
    const node = known ?? this.child(itemAt(this.nodes, state >> 1), classOf(this.trace, frame));
    if (state & 1) return 2 * node.id + 1;
    this.byInstance.set(instance, node);
    if (isCounted && this.counted.add(frame)) node.calls++;
    return 2 * node.id;
  }

  private child(parent: ModuleNode, name: string): ModuleNode {
    const depth = itemAt(this.depths, parent.id) + 1;
    if (depth > MAX_DEPTH) return parent;
    return remember(parent.children, name, () => {
      this.depths.push(depth);
      return append(this.nodes, (id) => new ModuleNode(name, id));
    });
  }
}

const opLabels = labelTable(({ role }) => Number(role === Role.FrameworkOp));

/** Without device work, the time is that of the outermost ops on the host. */
async function growTree(job: Job, loaded: LoadedTrace, selection: Selection): Promise<ModuleNode> {
  const { trace } = loaded;
  const [tree, replays] = [new ModuleTree(trace), await replaysOf(loaded)];
  if (!moduleLabels(trace).includes(1) && !replays.graphs.length) return tree.root;
  await visitOps(job, trace, await workIn(job, trace, selection), (op, ns) => {
    const anchor = anchorOf(trace, op);
    const captured = replays.isGraph(anchor) ? replays.capturedLaunchOf(op, anchor) : undefined;
    tree.charge(captured?.modules.length ? tree.stateInGraph(captured, anchor) : tree.stateOf(anchor), op, ns);
  });
  if (devicesOf(trace).length) return tree.root;
  const [isOp, isInWindow] = [opLabels(trace), inWindow(trace, selection)];
  const outermostOf = outermostFinder(trace, isOp);
  await visitSelected(job, trace, selection, (rows) => {
    for (const op of rows)
      if (isOp[trace.slices.label.get(op)] && isInWindow(op) && outermostOf(op) === op)
        tree.charge(tree.stateOf(op), op, trace.slices.durNs.get(op));
  });
  return tree.root;
}

interface ModuleFields extends Record<'calls' | 'totalNs' | 'percent' | 'selfNs' | 'backwardNs', number> {
  name: string;
  perCallNs?: Nanoseconds;
}

const COLUMNS: Columns<ModuleFields> = [
  ['name', 'Module', 'name'],
  ['calls', 'Calls', 'count'],
  ['totalNs', 'Time', 'duration'],
  ['percent', 'Share', 'percent'],
  ['perCallNs', 'Per call', 'duration'],
  ['selfNs', 'Its own', 'duration'],
  ['backwardNs', 'Backward', 'duration'],
];

/** `outermost` are those of `nodes` that are not below another of them. */
function rowOf(root: ModuleNode, nodes: ModuleNode[], outermost = nodes): Row<ModuleFields> {
  const below = (figure: (node: ModuleNode) => number) => outermost.reduce((sum, node) => sum + node.sum(figure), 0);
  const [calls, totalNs] = [nodes.reduce((sum, node) => sum + node.calls, 0), below(({ own }) => own.totalNs)];
  const fields = {
    name: itemAt(nodes, 0).name,
    calls,
    totalNs,
    percent: percentOf(
      totalNs,
      root.sum(({ own }) => own.totalNs),
    ),
    perCallNs: calls ? Math.round(totalNs / calls) : undefined,
    selfNs: nodes.reduce((sum, { own }) => sum + own.totalNs, 0),
    backwardNs: below((node) => node.ownBackwardNs),
  };
  return { fields, findGroup: () => outermost.reduce((group, node) => node.addTo(group), new Group()) };
}

const NO_MODULES = 'No work here is in a module. Profile with with_stack=True to record the modules.';

async function preface({ trace, shared }: Question, rows: unknown[]): Promise<Preface> {
  const root = await shared(growTree);
  if (!rows.length) return {};
  const share = (ns: number) => formatPercent((100 * ns) / root.sum(({ own }) => own.totalNs));
  const whose = devicesOf(trace).length ? 'device time' : 'time of the ops on the host';
  const untied = root.ownBackwardNs
    ? `, and ${share(root.ownBackwardNs)} is backward work with no forward op in a module`
    : '';
  return {
    sentences: [
      `A module’s time includes its children’s. ${share(root.own.totalNs)} of the ${whose} is in no module${untied}.`,
    ],
  };
}

export const timeByModule = declareAnalysis({
  name: 'modules',
  title: 'Time by class of module',
  noun: 'class',
  whenEmpty: NO_MODULES,
  columns: COLUMNS,
  sortedBy: 'totalNs',
  async rows({ shared }: Question) {
    const root = await shared(growTree);
    const byClass = new Map<string, [all: ModuleNode[], outermost: ModuleNode[]]>();
    const visit = (node: ModuleNode, above: string[]) => {
      const [all, outermost] = remember(byClass, node.name, () => [[], []]);
      all.push(node);
      if (!above.includes(node.name)) outermost.push(node);
      for (const child of node.children.values()) visit(child, [...above, node.name]);
    };
    for (const top of root.children.values()) visit(top, []);
    const rows = Array.from(byClass.values(), (nodes) => rowOf(root, ...nodes));
    return rows.filter(({ fields }) => fields.totalNs).sort((a, b) => b.fields.totalNs - a.fields.totalNs);
  },
  compared: [{ figure: 'perCallNs', nameOf: ({ name }) => name }],
});

export const moduleTree = declareAnalysis({
  name: 'moduleTree',
  title: 'Modules as a tree',
  noun: 'module',
  whenEmpty: NO_MODULES,
  columns: [...COLUMNS, ['depth', '', 'count']],
  sortedBy: 'totalNs',
  rowsInReport: 'all in JSON',
  layout: 'tree',
  appliesTo: (trace) => moduleLabels(trace).includes(1) || replayLabels(trace).includes(1),
  async rows({ shared }: Question) {
    const root = await shared(growTree);
    const below = (parent: ModuleNode, depth: number): Row<ModuleFields & { depth: number }>[] =>
      Array.from(parent.children.values(), (node) => ({ node, row: rowOf(root, [node]) }))
        .filter(({ row }) => row.fields.totalNs)
        .sort((a, b) => b.row.fields.totalNs - a.row.fields.totalNs)
        .flatMap(({ node, row }) => [{ ...row, fields: { ...row.fields, depth } }, ...below(node, depth + 1)]);
    return below(root, 0);
  },
  preface,
});
