import { remember } from '../../../import/remember.ts';
import { itemAt } from '../../../model/columns.ts';
import { lowMedian } from '../../median.ts';
import type { Grid, GridFigure, GridRow } from './grid.ts';

/** Ranks that do the same work, and what is typical of them in each step. */
export class Peers {
  private readonly known = new Map<GridFigure, { typical: number; scatter: number }[]>();
  /** The ranks whose own work is nearest to the median, the nearest first. */
  private readonly byNearness: GridRow[];

  constructor(
    private readonly grid: Grid,
    readonly rows: GridRow[],
  ) {
    const distanceOf = (row: GridRow) =>
      row.spans.reduce(
        (sum, { step }) =>
          sum + Math.abs(this.excess('workNs', row, step)) + Math.abs(this.excess('waitNs', row, step)),
        0,
      ) / row.spans.length;
    this.byNearness = rows
      .filter(({ spans }) => spans.length)
      .map((row) => ({ row, distance: distanceOf(row) }))
      .sort((a, b) => a.distance - b.distance)
      .map(({ row }) => row);
  }

  /** The median in a step, and the median distance from it. */
  usual(figure: GridFigure, step: number): { typical: number; scatter: number } {
    const all = remember(this.known, figure, () =>
      this.grid.steps.map((_, at) => {
        const cells = Float64Array.from(this.rows, (row) => this.grid.get(figure, row, at));
        const values = cells.filter((value) => !Number.isNaN(value));
        const typical = lowMedian(values);
        return { typical, scatter: lowMedian(values.map((value) => Math.abs(value - typical))) };
      }),
    );
    return itemAt(all, step);
  }

  excess(figure: GridFigure, row: GridRow, step: number): number {
    return this.grid.get(figure, row, step) - this.usual(figure, step).typical;
  }

  /** Another rank, unless the stage has no other. */
  typicalBeside(row: GridRow): GridRow {
    return this.byNearness.find((other) => other !== row) ?? row;
  }
}
