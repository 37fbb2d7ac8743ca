// What the host knows of each task: its class, the span that launched it, and its contexts.
import { Int32Column, NONE } from '../../model/columns.ts';
import type { Apis } from './apis.ts';
import { type Capture, PAYLOAD } from './capture.ts';
import { isV6 } from './metadata.ts';
import { Level } from './names.ts';
import { MAX_CONTEXT, NO_CONTEXT } from './task-keys.ts';
import type { TaskTracks } from './task-tracks.ts';
import type { Tree } from './tree.ts';

const COMPUTE_TYPES = /^(KERNEL|STARS_COMMON$|FFTS_PLUS$)/;
const TYPES_WITH_CONTEXTS = /^(KERNEL_(AICORE|AIVEC|SIMT|MIX_AI[CV])|FFTS_PLUS)$/;
const MIXED_TYPES = /^KERNEL_MIX_AI[CV]$/;

const MAX_CONTEXTS_A_RECORD = 55;
const MASTER = 0x010001;

/** The node task type of a record that describes an FFTS+ graph, and none of its ops. */
const GRAPH_NODE = 6;

export enum TaskClass {
  Hccl = 0,
  Compute = 1,
  Other = 2,
}

/** A track gives one host task, or one for each of its contexts and one for their parent. */
export class HostTasks {
  count = 0;
  private readonly tracks = new Int32Column();
  private readonly contexts = new Int32Column();
  /** The row of its HCCL info or of its context id record, or NONE. */
  private readonly records = new Int32Column();
  private readonly classes = new Int32Column();
  private readonly placeholders = new Int32Column();

  constructor(
    private readonly capture: Capture,
    private readonly apis: Apis,
    private readonly tree: Tree,
    private readonly taskTracks: TaskTracks,
  ) {
    for (const track of taskTracks.rows) this.addTrack(track);
  }

  track(task: number): number {
    return this.tracks.get(task);
  }

  context(task: number): number {
    return this.contexts.get(task) >>> 0;
  }

  classOf(task: number): TaskClass {
    return this.classes.get(task);
  }

  /** Whether it only stands for other tasks, or for a context of which nothing is known. */
  isPlaceholder(task: number): boolean {
    return this.placeholders.get(task) === 1;
  }

  /** The nearest span of a level around it, or NONE. */
  spanAt(task: number, level: number): number {
    return this.tree.closest(this.tree.spanOf(this.track(task)), level);
  }

  /** The API that launched it, or NONE. */
  launch(task: number): number {
    const node = this.classOf(task) === TaskClass.Other ? NONE : this.spanAt(task, Level.node);
    return node === NONE ? this.tree.spanOf(this.track(task)) : node;
  }

  hcclInfo(task: number): number {
    return this.classOf(task) === TaskClass.Hccl ? this.records.get(task) : NONE;
  }

  isMaster(task: number): boolean {
    const span = this.spanAt(task, Level.hccl);
    return this.apis.typeName(span) === 'master' || this.apis.type(span) === MASTER;
  }

  /** The hash of a compute task's op. */
  op(task: number): bigint {
    const { contextId, nodeBasic } = this.capture.host;
    if (this.records.get(task) !== NONE) return contextId.u64(this.records.get(task), PAYLOAD);
    const node = this.spanAt(task, Level.node);
    const ops = this.tree
      .recordsOf(node, 'nodeBasic')
      .filter((row) => nodeBasic.u32(row, PAYLOAD + 8) !== GRAPH_NODE)
      .map((row) => nodeBasic.u64(row, PAYLOAD));
    const kernel = this.taskTracks.kernel(this.track(task));
    return ops.includes(kernel) ? kernel : (ops[0] ?? this.apis.item(node));
  }

  name(task: number): string {
    const { names, host } = this.capture;
    if (this.classOf(task) === TaskClass.Compute) return names.hash(this.op(task));
    if (this.hcclInfo(task) !== NONE) return names.hash(host.hcclInfo.u64(this.hcclInfo(task), PAYLOAD));
    if (this.classOf(task) === TaskClass.Hccl) return this.apis.itemName(this.spanAt(task, Level.hccl));
    const kernel = this.taskTracks.kernel(this.track(task));
    return kernel ? names.hash(kernel) : this.taskTracks.typeName(this.track(task));
  }

  private add(track: number, taskClass: TaskClass, context: number, record = NONE, isPlaceholder = false): void {
    const task = this.count++;
    this.tracks.set(task, track);
    this.classes.set(task, taskClass);
    this.contexts.set(task, context);
    this.records.set(task, record);
    if (isPlaceholder) this.placeholders.set(task, 1);
  }

  private addTrack(track: number): void {
    const { apis, tree } = this;
    const type = this.taskTracks.typeName(track);
    const hccl = tree.closest(tree.spanOf(track), Level.hccl);
    const node = tree.closest(tree.spanOf(track), Level.node);
    const isOp = node !== NONE && apis.typeName(node) !== 'step_info' && !apis.itemName(node).startsWith('Lccl');
    if (hccl !== NONE) this.addHccl(track, hccl);
    else if (isOp && COMPUTE_TYPES.test(type)) this.addCompute(track, TYPES_WITH_CONTEXTS.test(type) ? node : NONE);
    else this.add(track, TaskClass.Other, MIXED_TYPES.test(type) && !isV6(this.capture.metadata) ? 0 : NO_CONTEXT);
  }

  private addCompute(track: number, node: number): void {
    const { contextId } = this.capture.host;
    const first = this.count;
    for (const row of this.tree.recordsOf(node, 'contextId')) {
      const count = Math.min(contextId.u32(row, PAYLOAD + 8), MAX_CONTEXTS_A_RECORD);
      for (let at = 0; at < count; at++) {
        const context = contextId.u32(row, PAYLOAD + 12 + 4 * at);
        if (context <= MAX_CONTEXT) this.add(track, TaskClass.Compute, context, row);
      }
    }
    this.add(track, TaskClass.Compute, NO_CONTEXT, NONE, this.count > first);
  }

  private addHccl(track: number, span: number): void {
    const { contextId, hcclInfo } = this.capture.host;
    const infos = new Map<number, number>();
    for (const row of this.tree.recordsOf(span, 'contextId')) {
      const [count = 0, first = 0, last = 0] = [8, 12, 16].map((at) => contextId.u32(row, PAYLOAD + at));
      if (count !== 2 || last > MAX_CONTEXT) contextId.report('damaged-record', row);
      else for (let context = first; context <= last; context++) infos.set(context, NONE);
    }
    for (const row of this.tree.recordsOf(span, 'hcclInfo')) {
      const context = hcclInfo.u32(row, PAYLOAD + 44);
      infos.set(context > MAX_CONTEXT || isV6(this.capture.metadata) ? NO_CONTEXT : context, row);
    }
    if (!infos.has(NO_CONTEXT)) infos.set(NO_CONTEXT, NONE);
    for (const [context, row] of infos) this.add(track, TaskClass.Hccl, context, row, row === NONE && infos.size > 1);
  }
}
