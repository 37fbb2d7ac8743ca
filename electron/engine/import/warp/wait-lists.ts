import type { SliceId } from '../../../protocol/units.ts';
import { Int32Column, MAX_ROWS } from '../../model/columns.ts';
import { FlowFlag, flowKind } from '../../model/tables.ts';
import type { Thread } from '../../model/tracks.ts';
import type { TraceBuilder } from '../builder.ts';

/** Makes a flow from each command to those that waited for it. Either of the two may be read first. */
export class WaitLists {
  /** By correlation id, one more than the command's slice. */
  private readonly commands = new Int32Column();
  private readonly waiters = new Map<number, SliceId[]>();
  private flowCount = 0;

  constructor(private readonly builder: TraceBuilder) {}

  addCommand(command: SliceId): void {
    const id = this.builder.trace.slices.correlation.get(command);
    this.commands.set(id % MAX_ROWS, command + 1);
    for (const waiter of this.waiters.get(id) ?? []) this.connect(command, waiter);
    this.waiters.delete(id);
  }

  addWait(waiter: SliceId, id: number): void {
    const command = this.commands.get(id % MAX_ROWS) - 1;
    if (command >= 0 && this.builder.trace.slices.correlation.get(command) === id) this.connect(command, waiter);
    else if (!this.waiters.get(id)?.push(waiter)) this.waiters.set(id, [waiter]);
  }

  private connect(command: SliceId, waiter: SliceId): void {
    const { builder } = this;
    const { trace } = builder;
    const id = ++this.flowCount;
    for (const [slice, flag] of [
      [command, FlowFlag.Leaves],
      [waiter, FlowFlag.Arrives],
    ] as const) {
      const kind = flowKind(builder.flowScope('wait_list'), flag | FlowFlag.BindsOwner);
      const queue = trace.trackOf(slice).owner as Thread;
      builder.addFlowPoint(queue, kind, id, trace.slices.timeNs.get(slice), trace.slices.record.get(slice));
    }
  }
}
