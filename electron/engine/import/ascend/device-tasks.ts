import type { Nanoseconds } from '../../../protocol/units.ts';
import { Int32Column } from '../../model/columns.ts';
import { RowList } from '../../model/row-list.ts';
import { UNFINISHED } from '../../model/tables.ts';
import { Batches, type Flip } from './batches.ts';
import { type Capture, DEVICE_TIME, type Device, PAYLOAD } from './capture.ts';
import { inTimeOrder } from './clock.ts';
import { DEVICE_TASK_TYPES, nameIn, SUBTASK_TYPES } from './enumerations.ts';
import { isV6 } from './metadata.ts';
import { NO_CONTEXT, TaskKeys } from './task-keys.ts';

/** An end's function is its start's plus one. */
const TASK_START = 0;
const SUBTASK_START = 34;

const FLIP_TAG = 0x0e;

/** With expanded streams, these types keep their ids as they are. */
const PLAIN_TYPES = [3, 4];

/** What ran on one device. A task is known by the row of its start in the log. */
export class DeviceTasks {
  /** In time order. */
  readonly starts: Int32Array;
  /** Rows, counted from 1. */
  private readonly ends = new Int32Column();
  private readonly batches: Batches;
  private readonly isV6: boolean;
  private readonly isExpanded: boolean;

  constructor(
    { metadata, host: { streamSpec } }: Capture,
    readonly device: Device,
  ) {
    this.isV6 = isV6(metadata);
    this.isExpanded = streamSpec.count > 0 && streamSpec.u8(0, PAYLOAD) === 1;
    this.starts = this.pair();
    this.batches = new Batches(this.flips(), device.log.count, (row) => this.task(row));
    for (const row of this.starts) this.batches.add(row, this.stream(row), this.ticks(row));
  }

  /** The log of a V6 chip has none, and gives 0. */
  stream(row: number): number {
    if (this.isV6) return 0;
    const raw = this.device.log.u16(row, this.isSwapped(row) ? 6 : 4);
    return raw & (this.isExpanded ? 0x7fff : 0x7ff);
  }

  task(row: number): number {
    const { log } = this.device;
    if (this.isV6) return log.u32(row, 4);
    const [stream, task] = [log.u16(row, 4), log.u16(row, 6)];
    if (this.isExpanded) return this.isSwapped(row) ? (task & 0x8000) | (stream & 0x7fff) : task;
    if (this.isSwapped(row)) return (stream & 0xfff) | (task & 0xf000);
    return stream & 0x1000 ? (task & 0x1fff) | (stream & 0xe000) : task;
  }

  batch(row: number): number {
    return this.batches.of(row);
  }

  context(row: number): number {
    return this.functionOf(row) < SUBTASK_START ? NO_CONTEXT : this.device.log.u16(row, 18);
  }

  typeName(row: number): string {
    const { log } = this.device;
    return this.context(row) === NO_CONTEXT
      ? nameIn(DEVICE_TASK_TYPES, log.u16(row, 0) >> 10)
      : nameIn(SUBTASK_TYPES, log.u8(row, 16));
  }

  startNs(row: number): Nanoseconds {
    return this.device.clock.timeOf(this.ticks(row));
  }

  endNs(row: number): Nanoseconds {
    const end = this.ends.get(row);
    return end ? this.device.clock.timeOf(this.ticks(end - 1)) : UNFINISHED;
  }

  private ticks(row: number): number {
    return this.device.log.ticks(row, DEVICE_TIME, this.device.clock);
  }

  private functionOf(row: number): number {
    return this.device.log.u8(row, 0) & 0x3f;
  }

  /** Whether the low bits of the stream and the task have changed places. */
  private isSwapped(row: number): boolean {
    const { log } = this.device;
    if (!this.isExpanded) return (log.u16(row, 4) & 0x3000) === 0x2000;
    return log.u16(row, 4) >= 0x8000 && !PLAIN_TYPES.includes(log.u16(row, 0) >> 10);
  }

  private pair(): Int32Array {
    const { log } = this.device;
    const rows = new RowList();
    for (let row = 0; row < log.count; row++) {
      const start = this.functionOf(row) & ~1;
      if (start === TASK_START || (start === SUBTASK_START && !this.isV6)) rows.push(row);
    }
    const keys = new TaskKeys(this.isV6);
    const open = new Int32Column();
    const starts = new RowList();
    for (const row of inTimeOrder(rows.take(), (row) => this.ticks(row))) {
      const key = keys.of(this.stream(row), 0, this.task(row), this.context(row));
      const isEnd = this.functionOf(row) & 1;
      const earlier = open.exchange(key, isEnd ? 0 : row + 1);
      if (!isEnd) starts.push(row);
      else if (earlier) this.ends.set(earlier - 1, row + 1);
      else log.report('lone-event', row);
    }
    return starts.take();
  }

  private flips(): Flip[] {
    const { scheduler, clock } = this.device;
    const flips: Flip[] = [];
    for (let row = 0; row < scheduler.count; row++) {
      if (scheduler.u8(row, 1) !== FLIP_TAG) continue;
      flips.push({
        stream: scheduler.u16(row, 16) & 0x7ff,
        ticks: scheduler.ticks(row, DEVICE_TIME, clock),
        number: scheduler.u16(row, 18),
        task: scheduler.u16(row, 22),
      });
    }
    return flips;
  }
}
