import { Int32Column } from '../../model/columns.ts';
import { RowList } from '../../model/row-list.ts';
import type { Capture } from './capture.ts';
import { inTimeOrder } from './clock.ts';
import { Header, type Records } from './records.ts';

const END = 24;
const ITEM = 32;
const ALL_ONES = 0xffffffff;

/** The flat list: APIs and paired events by time, the higher level first. An API is known by its place in it. */
export class Apis {
  readonly count: number;
  private readonly records: Records;
  private readonly rows: Int32Array;
  /** For the first event of a pair, the row of the second. */
  private readonly secondEvents = new Int32Column();

  constructor(private readonly capture: Capture) {
    const records = capture.host.api;
    this.records = records;
    const level = (row: number) => records.u16(row, Header.level);
    this.rows = inTimeOrder(
      this.pairEvents(),
      (row) => records.ticks(row, Header.time, capture.clock),
      (a, b) => level(b) - level(a) || a - b,
    );
    this.count = this.rows.length;
  }

  row(api: number): number {
    return this.rows[api] ?? 0;
  }

  level(api: number): number {
    return this.records.u16(this.row(api), Header.level);
  }

  type(api: number): number {
    return this.records.u32(this.row(api), Header.type);
  }

  typeName(api: number): string {
    return this.capture.names.type(this.level(api), this.type(api));
  }

  thread(api: number): number {
    return this.records.u32(this.row(api), Header.thread);
  }

  requestId(api: number): number {
    return this.records.u32(this.row(api), Header.extra);
  }

  item(api: number): bigint {
    return this.records.u64(this.row(api), ITEM);
  }

  itemName(api: number): string {
    return this.capture.names.hash(this.item(api));
  }

  hasBegin(api: number): boolean {
    return Boolean(this.records.u32(this.row(api), Header.time) || this.records.u32(this.row(api), Header.time + 4));
  }

  beginTicks(api: number): number {
    return this.records.ticks(this.row(api), Header.time, this.capture.clock);
  }

  endTicks(api: number): number {
    const second = this.secondEvents.get(this.row(api));
    return this.records.ticks(second || this.row(api), second ? Header.time : END, this.capture.clock);
  }

  /** Gives the rows of the APIs and of each pair's first event. */
  private pairEvents(): Int32Array {
    const { records } = this;
    const rows = new RowList();
    const open = new Map<string, number>();
    for (let row = 0; row < records.count; row++) {
      if (records.u32(row, END) !== ALL_ONES || records.u32(row, END + 4) !== ALL_ONES) {
        rows.push(row);
        continue;
      }
      const key = `${records.u64(row, 0)} ${records.u64(row, Header.thread)} ${records.u64(row, ITEM)}`;
      const first = open.get(key);
      if (first === undefined) {
        open.set(key, row);
      } else {
        open.delete(key);
        rows.push(first);
        this.secondEvents.set(first, row);
      }
    }
    for (const row of open.values()) records.report('lone-event', row);
    return rows.take();
  }
}

export const connectionOf = (api: number): number => api + 1;
