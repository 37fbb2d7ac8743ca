import type { SliceId } from '../../../protocol/units.ts';
import { Int32Column, MAX_ROWS } from '../../model/columns.ts';
import { positionOf } from '../../model/source.ts';
import { FlowFlag, flowKind } from '../../model/tables.ts';
import type { Thread } from '../../model/tracks.ts';
import type { TraceBuilder } from '../builder.ts';
import { ArgType, type Records } from './format.ts';

/** Makes a flow from each command to those that waited for it. Either of the two may be read first. */
export class WaitLists {
  /** By its id, one more than the command's slice. */
  private readonly commands = new Int32Column();
  private readonly waiters = new Map<number, SliceId[]>();
  private flowCount = 0;

  constructor(private readonly builder: TraceBuilder) {}

  /** For device work or a command group, which others name by the id in its record. */
  add(command: SliceId, record: Records): void {
    const { id } = record;
    this.commands.set(id % MAX_ROWS, command + 1);
    for (const waiter of this.waiters.get(id) ?? []) this.connect(command, waiter);
    this.waiters.delete(id);
    for (let cell = 0; cell < record.cells; cell++) {
      if (record.argType(cell) === ArgType.Wait) this.addWait(command, record.argId(cell));
    }
  }

  private addWait(waiter: SliceId, id: number): void {
    const { correlation, externalId } = this.builder.trace.slices;
    const command = this.commands.get(id % MAX_ROWS) - 1;
    if (command >= 0 && (correlation.get(command) === id || externalId.get(command) === id))
      this.connect(command, waiter);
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
      builder.addFlowPoint(queue, kind, id, trace.slices.timeNs.get(slice), positionOf(trace.slices.record.get(slice)));
    }
  }
}
