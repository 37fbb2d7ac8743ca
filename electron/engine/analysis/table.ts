import { type Column, holdsText, type OpenTable, type Sort, type TableRow } from '../../protocol/analysis.ts';
import type { Cell } from '../../protocol/csv.ts';
import { itemAt } from '../model/columns.ts';
import { naturalOrder } from '../model/natural-order.ts';
import { RowList } from '../model/row-list.ts';
import type { Job } from '../query/job.ts';
import { sortInTurns } from './sort-in-turns.ts';

export type NameLength = 'short' | 'full';

export interface TableColumn extends Column {
  cell(row: number, names: NameLength): Cell;
}

let lastId = 0;

/** A table that stays in the engine, and is read a page at a time. */
export class Table {
  /** Changes with each sort. */
  id = 0;
  /** Empty until it is arranged. */
  private order: Int32Array = new Int32Array();

  constructor(
    /** Each row's key, in the order that breaks ties. */
    private readonly keys: Int32Array,
    private readonly columns: TableColumn[],
    private readonly sentences: string[] = [],
  ) {}

  describe(): OpenTable {
    const { id, order, columns, sentences } = this;
    return { id, rowCount: order.length, columns: columns.map(({ cell: _, ...column }) => column), sentences };
  }

  /** Figures that are not known come last either way. */
  async arrange(job: Job, { column, descending }: Sort, filter: string): Promise<void> {
    const kept = await this.rowsWith(job, filter.trim().toLowerCase());
    const by = this.columns[column] ?? itemAt(this.columns, 0);
    const sortValue = holdsText(by) ? await this.ranks(job, by) : (row: number) => by.cell(row, 'short') as number;
    const values = new Float64Array(kept.length);
    await job.inSlabs(kept.length, (from, to) => {
      for (let at = from; at < to; at++) {
        const value = Math.min(Number.MAX_VALUE, sortValue(kept[at] ?? 0)) * (descending ? -1 : 1);
        values[at] = Number.isNaN(value) ? Number.MAX_VALUE : value;
      }
    });
    this.order = await sortInTurns(job, kept, values);
    this.id = ++lastId;
  }

  rows(from: number, to: number, names: NameLength): TableRow[] {
    return Array.from(this.order.subarray(from, to), (row) => ({
      key: this.keys[row] ?? 0,
      cells: this.columns.map(({ cell }) => cell(row, names)),
    }));
  }

  private async rowsWith(job: Job, text: string): Promise<Int32Array> {
    const kept = new RowList();
    if (!text) {
      kept.pushRange(0, this.keys.length);
      return kept.view();
    }
    const verdicts = new Map<Cell, boolean>();
    const matches = (cell: Cell) => {
      if (!verdicts.has(cell)) verdicts.set(cell, String(cell).toLowerCase().includes(text));
      return verdicts.get(cell);
    };
    const texts = this.columns.filter(holdsText);
    await job.inSlabs(this.keys.length, (from, to) => {
      for (let row = from; row < to; row++)
        if (texts.some(({ cell }) => matches(cell(row, 'full')) || matches(cell(row, 'short')))) kept.push(row);
    });
    return kept.view();
  }

  private async ranks(job: Job, { cell }: TableColumn): Promise<(row: number) => number> {
    const ranks = new Map<Cell, number>();
    await job.forEach(this.keys, (_, row) => ranks.set(cell(row, 'short'), 0));
    [...(ranks.keys() as Iterable<string>)].sort(naturalOrder).forEach((text, rank) => void ranks.set(text, rank));
    return (row) => ranks.get(cell(row, 'short')) ?? 0;
  }
}

/** A column whose cells are worked out once. Few of its texts differ, so each is kept once. */
export class StoredColumn {
  private readonly values: Float64Array;
  private readonly ids = new Map<string, number>();
  private readonly texts: string[] = [];

  constructor(
    private readonly column: Column,
    rowCount: number,
  ) {
    this.values = new Float64Array(rowCount).fill(Number.NaN);
  }

  set(row: number, value: Cell | undefined): void {
    if (value === undefined || value === '') return;
    const text = holdsText(this.column) && String(value);
    if (text && !this.ids.has(text)) this.ids.set(text, this.texts.push(text) - 1);
    this.values[row] = text ? (this.ids.get(text) ?? 0) : Number(value);
  }

  finish(): TableColumn {
    const { column, values, texts } = this;
    return {
      ...column,
      isEmpty: values.every(Number.isNaN),
      characters: texts.reduce((longest, text) => Math.max(longest, text.length), 0),
      cell: holdsText(column) ? (row) => texts[values[row] ?? 0] ?? '' : (row) => values[row] ?? 0,
    };
  }
}
