import { RowIndex } from './row-index.ts';

/** An integer that a double cannot hold comes as its digits, and a blob in hexadecimal. */
export type Cell = number | string | null | undefined;

export type Row<Column extends string> = Record<Column, Cell> & { rowid: number };

export interface Table {
  name: string;
  columns: Set<string>;
  /** The column that is another name for the rowid. */
  rowidColumn?: string;
  /** 0 if damage is in the way. */
  count(): number;
  /** Each row starts with its rowid. Damage gives nothing. */
  reader(columns: string[]): (from: number, to: number, limit: number) => Cell[][] | undefined;
  reportDamage(rowid: number): void;
}

const PAGE_ROWS = 2048;
const BLOCK_ROWS = 128;
const KEPT_BLOCKS = 32;

/** Some columns of a table, in the order of its rowids. It reads round what is damaged. */
export class Rows<Column extends string> {
  private readonly columns: Column[];
  private readonly read: ReturnType<Table['reader']>;
  private readonly blocks = new Map<number, Row<Column>[]>();

  constructor(
    readonly table: Table | undefined,
    wanted: Column[],
  ) {
    this.columns = wanted.filter((column) => this.has(column));
    this.read = table?.reader(this.columns) ?? (() => []);
  }

  has(column: string): boolean {
    return this.table?.columns.has(column) ?? false;
  }

  *[Symbol.iterator](): Generator<Row<Column>> {
    for (const page of this.pages()) yield* page;
  }

  pages(): Generator<Row<Column>[]> {
    return this.between(0, Number.POSITIVE_INFINITY);
  }

  /** Quick where rowids near each other are asked for together. */
  at(rowid: Cell): Row<Column> | undefined {
    if (!this.table || typeof rowid !== 'number') return undefined;
    const first = rowid - (rowid % BLOCK_ROWS);
    let block = this.blocks.get(first);
    if (!block) {
      block = [];
      for (const page of this.between(first, first + BLOCK_ROWS - 1))
        for (const row of page) block[row.rowid - first] = row;
      if (this.blocks.size === KEPT_BLOCKS) this.blocks.delete(this.blocks.keys().next().value ?? 0);
      this.blocks.set(first, block);
    }
    return block[rowid - first];
  }

  by(key: string): RowIndex<Column> {
    return new RowIndex(this, key === this.table?.rowidColumn ? undefined : keysOf(new Rows(this.table, [key]), key));
  }

  private *between(first: number, last: number): Generator<Row<Column>[]> {
    for (
      let from = first, limit = Math.min(PAGE_ROWS, last - first + 1);
      from <= Math.min(last, Number.MAX_SAFE_INTEGER);
    ) {
      const read = this.read(from, Math.min(last, 2 ** 63), limit);
      if (read?.length === 0) return;
      if (!read && limit > 1) {
        limit >>= 1;
        continue;
      }
      const page = this.inOrder(read ?? [], from, last);
      if (page.length !== read?.length) this.table?.reportDamage(from);
      const end = page.at(-1);
      if (end) yield page;
      if (end && read && read.length < limit) return;
      from = end ? end.rowid + 1 : this.nextReadable(from, last);
      limit = Math.min(2 * limit, PAGE_ROWS);
    }
  }

  /** A rowid that is out of order has been damaged. */
  private inOrder(read: Cell[][], first: number, last: number): Row<Column>[] {
    const page: Row<Column>[] = [];
    let from = first;
    for (const [index, cells] of read.entries()) {
      const [rowid, next] = [Number(cells[0]), Number(read[index + 1]?.[0])];
      if (!Number.isSafeInteger(rowid) || rowid < from || rowid > last || (next >= from && next < rowid)) continue;
      const row: Record<string, Cell> = { rowid };
      for (let at = 0; at < this.columns.length; at++) row[this.columns[at] as Column] = cells[at + 1];
      page.push(row as Row<Column>);
      from = rowid + 1;
    }
    return page;
  }

  /** Finds the far side of a hole, by doubling and then by halving. */
  private nextReadable(damaged: number, last: number): number {
    const end = Math.min(last, Number.MAX_SAFE_INTEGER) + 1;
    const isReadable = (rowid: number) => {
      const read = rowid < end ? this.read(rowid, end - 1, 1) : [];
      return read?.every(([found]) => Number(found) >= rowid);
    };
    let [bad, good] = [damaged, damaged + 1];
    while (!isReadable(good)) [bad, good] = [good, Math.min(end, 2 * good - damaged)];
    while (good - bad > 1) {
      const middle = bad + Math.floor((good - bad) / 2);
      if (isReadable(middle)) good = middle;
      else bad = middle;
    }
    return good;
  }
}

function* keysOf(rows: Rows<string>, key: string): Generator<[key: Cell, rowid: number][]> {
  if (rows.has(key)) for (const page of rows.pages()) yield page.map((row) => [row[key], row.rowid]);
}
