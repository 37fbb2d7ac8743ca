import type { Column } from '../../protocol/analysis.ts';
import type { Cell } from '../../protocol/csv.ts';
import type { Nanoseconds, SliceId, TimeRange } from '../../protocol/units.ts';
import { itemAt, NONE } from '../model/columns.ts';
import { assertRoomToAnalyse } from '../model/memory-room.ts';
import { RowList } from '../model/row-list.ts';
import type { Preface } from './analysis.ts';
import { type NameLength, Table } from './table.ts';

/** About what a row of an analysis takes on the heap, with what is made on the way to it. */
export const ROW_BYTES = 400;

/** Slices that one figure adds up. It is the evidence for that figure. */
export class Group {
  totalNs: Nanoseconds = 0;
  maxNs: Nanoseconds = -1;
  /** The member with the most time. */
  largest: SliceId = NONE;
  /** When it had that time, if that is not just its own. */
  range: TimeRange | undefined = undefined;
  private last: SliceId = NONE;
  /** Made for the second member. With millions of names, most groups have only one. */
  private all: RowList | undefined = undefined;

  /** Returns whether it is the largest so far. A slice that is added several times in a row is a member once. */
  add(slice: SliceId, ns: Nanoseconds): boolean {
    this.join(slice);
    this.totalNs += ns;
    if (ns <= this.maxNs) return false;
    this.maxNs = ns;
    this.largest = slice;
    return true;
  }

  addDuring(slice: SliceId, startNs: Nanoseconds, endNs: Nanoseconds): void {
    if (this.add(slice, endNs - startNs)) this.range = { startNs, endNs };
  }

  merge({ members, totalNs, maxNs, largest, range }: Group): void {
    for (const slice of members) this.join(slice);
    this.totalNs += totalNs;
    if (maxNs > this.maxNs) Object.assign(this, { maxNs, largest, range });
  }

  get count(): number {
    return this.all?.length ?? Number(this.last !== NONE);
  }

  get members(): Int32Array {
    return this.all?.view() ?? Int32Array.from(this.last === NONE ? [] : [this.last]);
  }

  private join(slice: SliceId): void {
    if (slice === this.last) return;
    if (this.last !== NONE && !this.all) {
      this.all = new RowList();
      this.all.push(this.last);
    }
    this.all?.push(slice);
    this.last = slice;
  }
}

export class Groups<Key> extends Map<Key, Group> {
  of(key: Key): Group {
    let group = this.get(key);
    if (!group) {
      group = new Group();
      this.set(key, group);
    }
    return group;
  }

  /** Each group is about to become a row, in one go. */
  get largestFirst(): [Key, Group][] {
    assertRoomToAnalyse(this.size * ROW_BYTES);
    return [...this].sort(([, a], [, b]) => b.totalNs - a.totalNs);
  }
}

/** To two decimals. */
export const percentOf = (ns: Nanoseconds, allNs: Nanoseconds): number =>
  allNs ? Math.round((1e4 * ns) / allNs) / 100 : 0;

/** A row as the command line prints it, and the slices behind it. */
export interface Row<Fields> {
  fields: Fields;
  /** What a click on the row tells the window. The default is the row's place. */
  key?: number;
  /** The readable form of the first column whose type is `name`. */
  shortName?: string;
  group?: Group;
  /** In place of `group`, for slices that are only worth listing when someone asks for them. */
  findGroup?(): Group;
  /** For a figure that counts only some of them. */
  groupsByField?: Record<string, Group>;
}

/** A column without a title is in JSON and SQL, but in no table that is shown. */
export type Columns<Fields> = [key: keyof Fields & string, title: string, type: Column['type']][];

/** What an analysis gives: few enough rows to be objects, in the order that matters most. */
export class Listing<Fields = Record<string, unknown>> {
  constructor(
    readonly columns: Columns<Fields>,
    readonly rows: Row<Fields>[],
    readonly preface: Preface = {},
    /** Those that were left out count too. */
    readonly rowCount = rows.length,
  ) {}

  /** The first rows, without the slices behind them. */
  first(count?: number): Listing<Fields> {
    const rows = this.rows.slice(0, count).map(({ fields, shortName }) => ({ fields, shortName }));
    return new Listing(this.columns, rows, this.preface, this.rowCount);
  }

  cell(row: Row<Fields>, column: number, names: NameLength): Cell {
    const [key, , type] = itemAt(this.columns, column);
    const isShort = names === 'short' && column === this.columns.findIndex(([, , other]) => other === 'name');
    const value = (isShort ? row.shortName : undefined) ?? row.fields[key];
    return (value as Cell | undefined) ?? (type === 'name' || type === 'text' || type === 'path' ? '' : Number.NaN);
  }

  /** Whether no row has anything in a column, which is then left out. */
  isEmpty(column: number): boolean {
    const [key, , type] = itemAt(this.columns, column);
    const isBlank = (value: unknown) => (type === 'number' || type === 'rate' ? value === undefined : !value);
    return (
      this.rows.length > 0 &&
      type !== 'name' &&
      type !== 'time' &&
      this.rows.every(({ fields }) => isBlank(fields[key]))
    );
  }

  toTable(): Table {
    const { columns, rows } = this;
    return new Table(
      Int32Array.from(rows, ({ key }, at) => key ?? at),
      columns.map(([key, title, type], column) => ({
        title,
        type,
        isEmpty: this.isEmpty(column),
        characters:
          type === 'text' ? rows.reduce((most, { fields }) => Math.max(most, String(fields[key] ?? '').length), 0) : 0,
        cell: (row, names) => this.cell(itemAt(rows, row), column, names),
      })),
      this.preface.sentences,
    );
  }
}

/** Nothing for an empty map. Of equals, the first. */
export function keyOfLargest<Key>(amounts: Map<Key, number>): Key | undefined {
  let [best, most]: [Key | undefined, number] = [undefined, Number.NEGATIVE_INFINITY];
  for (const [key, amount] of amounts) if (amount > most) [best, most] = [key, amount];
  return best;
}
