// The large HCCL ops: one for each run of a Node span's communication tasks.
import type { Nanoseconds, TimeRange } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import { remember } from '../remember.ts';
import { PAYLOAD } from './capture.ts';
import type { Grouped } from './group.ts';

export interface Collective extends TimeRange {
  /** One of its host tasks. */
  task: number;
  hasMaster: boolean;
}

/** Those of one device. */
export class Collectives {
  private readonly byLaunch = new Map<string, Collective>();

  constructor(private readonly grouped: Grouped) {}

  /** An op lasts as long as its master tasks do, or all its tasks if it has none. */
  add(task: number, repeat: number, startNs: Nanoseconds, endNs: Nanoseconds): void {
    const { tasks } = this.grouped;
    if (Number.isNaN(startNs + endNs)) return;
    const own = { task, hasMaster: tasks.isMaster(task), startNs, endNs };
    const op = remember(this.byLaunch, `${tasks.launch(task)} ${repeat}`, () => own);
    if (own.hasMaster && !op.hasMaster) Object.assign(op, own);
    if (own.hasMaster !== op.hasMaster) return;
    op.endNs = Math.max(op.endNs, endNs);
    if (tasks.hcclInfo(op.task) === NONE) op.task = task;
  }

  /** Named as msprof does, with the end of the group's hash and the op's number in the group, which ranks share. */
  *list(): Generator<Collective & { name: string; group: string }> {
    const { apis, tasks, names } = this.grouped;
    const counts = new Map<bigint, number>();
    for (const op of this.byLaunch.values()) {
      const group = this.groupOf(op.task);
      const number = counts.get(group) ?? 0;
      counts.set(group, number + 1);
      const item = apis.itemName(tasks.launch(op.task));
      const name = `${item.startsWith('hcom_') ? '' : 'hcom_'}${item}_${String(group).slice(-3)}_${number}_1`;
      yield { ...op, name, group: names.hash(group) };
    }
  }

  private groupOf(task: number): bigint {
    const { tasks, tree, host } = this.grouped;
    const [opInfo] = tree.recordsOf(tasks.launch(task), 'hcclOp');
    if (opInfo !== undefined) return host.hcclOp.u64(opInfo, PAYLOAD + 18);
    return tasks.hcclInfo(task) === NONE ? 0n : host.hcclInfo.u64(tasks.hcclInfo(task), PAYLOAD + 16);
  }
}
