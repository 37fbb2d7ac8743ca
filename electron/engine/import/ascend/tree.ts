// Each thread's tree of ACL, Model, Node and HCCL spans, and the records that belong to them.
import { Float64Column, Int32Column, NONE } from '../../model/columns.ts';
import { RowList } from '../../model/row-list.ts';
import { remember } from '../remember.ts';
import type { Apis } from './apis.ts';
import type { Capture, HostKind } from './capture.ts';
import { Level } from './names.ts';
import { Header } from './records.ts';

const MAX_DEPTH = 20;
const MAX_TASK_DEPTH = 5;

const TREE_LEVELS = new Set<number>([Level.acl, Level.model, Level.node, Level.hccl]);

/** ACL calls nest as a matter of course, so only these two are worth a report. */
const REPORTED_ACL_CALLS = ['aclrtRecordEvent', 'aclrtStreamWaitEvent'];

/** The level of the span that a record belongs to. A context id has that level itself. */
const OWNER_LEVELS = {
  fusionOp: Level.model,
  nodeBasic: Level.node,
  nodeAttr: Level.node,
  tensor: Level.node,
  hcclOp: Level.node,
  hcclInfo: Level.hccl,
  contextId: undefined,
} satisfies Partial<Record<HostKind, number | undefined>>;

export type AttachedKind = keyof typeof OWNER_LEVELS;

export const ATTACHED_KINDS = Object.keys(OWNER_LEVELS) as AttachedKind[];

/** Lists of a thread's spans in time order, by level or by depth. */
class SpanLists {
  private readonly byThread = new Map<number, Map<number, RowList>>();
  /** The latest end up to each span in its list. */
  private readonly reach = new Float64Column();

  constructor(private readonly apis: Apis) {}

  of(thread: number, key: number): RowList | undefined {
    return this.byThread.get(thread)?.get(key);
  }

  add(key: number, span: number): void {
    const lists = remember(this.byThread, this.apis.thread(span), () => new Map<number, RowList>());
    const list = remember(lists, key, () => new RowList());
    const endTicks = this.apis.endTicks(span);
    this.reach.set(span, list.length ? Math.max(endTicks, this.reach.get(list.last())) : endTicks);
    list.push(span);
  }

  /** The first with begin < ticks <= end, or NONE. */
  around(thread: number, key: number, ticks: number): number {
    const list = this.of(thread, key);
    const at = list?.firstFrom(this.reach, ticks) ?? 0;
    return list && at < list.length && this.apis.beginTicks(list.at(at)) < ticks ? list.at(at) : NONE;
  }
}

export class Tree {
  private readonly redundant: Uint8Array;
  private readonly parents: Int32Array;
  /** Chains of rows, each counted from 1. */
  private readonly attached = new Map<AttachedKind, { first: Int32Column; next: Int32Array }>();
  private readonly taskSpans: Int32Array;

  constructor(
    private readonly capture: Capture,
    private readonly apis: Apis,
  ) {
    this.redundant = new Uint8Array(apis.count);
    this.parents = new Int32Array(apis.count).fill(NONE);
    const [byLevel, byDepth] = [new SpanLists(apis), new SpanLists(apis)];
    this.nestSpans(byLevel, byDepth);
    for (const kind of ATTACHED_KINDS) this.attach(kind, byLevel);
    this.taskSpans = new Int32Array(capture.host.taskTrack.count).map((_, track) => this.placeTask(track, byDepth));
  }

  isRedundant(api: number): boolean {
    return this.redundant[api] === 1;
  }

  /** The deepest span around a task track, or NONE for the root. */
  spanOf(track: number): number {
    return this.taskSpans[track] ?? NONE;
  }

  /** The span itself or its nearest ancestor of a level, or NONE. */
  closest(span: number, level: number): number {
    let outer = span;
    while (outer !== NONE && this.apis.level(outer) !== level) outer = this.parents[outer] ?? NONE;
    return outer;
  }

  /** In file order. */
  recordsOf(span: number, kind: AttachedKind): number[] {
    const chains = this.attached.get(kind);
    const rows = [];
    for (let link = span === NONE ? 0 : chains?.first.get(span); link; link = chains?.next[link - 1])
      rows.push(link - 1);
    return rows;
  }

  private nestSpans(byLevel: SpanLists, byDepth: SpanLists): void {
    const { apis } = this;
    const stacks = new Map<number, number[]>();
    for (let api = 0; api < apis.count; api++) {
      const [level, thread] = [apis.level(api), apis.thread(api)];
      if (!TREE_LEVELS.has(level)) continue;
      if (!this.accepts(api, byLevel.of(thread, level)?.last() ?? NONE)) {
        this.redundant[api] = 1;
        if (level !== Level.acl || REPORTED_ACL_CALLS.includes(apis.typeName(api)))
          this.capture.host.api.report('redundant-api', apis.row(api));
        continue;
      }
      const open = remember(stacks, thread, () => []);
      while (open.length && apis.endTicks(api) > apis.endTicks(open.at(-1) ?? 0)) open.pop();
      byLevel.add(level, api);
      this.parents[api] = open.at(-1) ?? NONE;
      byDepth.add(open.length, api);
      if (open.length + 1 < MAX_DEPTH) open.push(api);
    }
  }

  /** Spans that only touch overlap too. */
  private accepts(api: number, lastAccepted: number): boolean {
    const { apis } = this;
    if (apis.endTicks(api) <= apis.beginTicks(api) || !apis.hasBegin(api)) return false;
    return (
      apis.level(api) === Level.node || lastAccepted === NONE || apis.endTicks(lastAccepted) < apis.beginTicks(api)
    );
  }

  private attach(kind: AttachedKind, byLevel: SpanLists): void {
    const records = this.capture.host[kind];
    const chains = { first: new Int32Column(), next: new Int32Array(records.count) };
    this.attached.set(kind, chains);
    for (let row = records.count - 1; row >= 0; row--) {
      const thread = records.u32(row, Header.thread);
      const ticks = records.ticks(row, Header.time, this.capture.clock);
      let span = byLevel.around(thread, OWNER_LEVELS[kind] ?? records.u16(row, Header.level), ticks);
      if (kind === 'nodeBasic' && span !== NONE) span = this.innerNode(span, byLevel.of(thread, Level.node), ticks);
      if (span === NONE) records.report('unattached-record', row);
      else chains.next[row] = chains.first.exchange(span, row + 1);
    }
  }

  private innerNode(outer: number, nodes: RowList = new RowList(), ticks: number): number {
    const { apis } = this;
    let [low, high] = [0, nodes.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (apis.beginTicks(nodes.at(middle)) < ticks) low = middle + 1;
      else high = middle;
    }
    let node = nodes.at(low - 1);
    while (node !== NONE && apis.endTicks(node) < ticks) node = this.closest(this.parents[node] ?? NONE, Level.node);
    return node === NONE ? outer : node;
  }

  private placeTask(track: number, byDepth: SpanLists): number {
    const { taskTrack } = this.capture.host;
    const thread = taskTrack.u32(track, Header.thread);
    const ticks = taskTrack.ticks(track, Header.time, this.capture.clock);
    let span = NONE;
    for (let depth = 0; depth < MAX_TASK_DEPTH; depth++) {
      const child = byDepth.around(thread, depth, ticks);
      if (child === NONE || this.parents[child] !== span) break;
      span = child;
    }
    return span;
  }
}
