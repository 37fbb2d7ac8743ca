import { remember } from '../remember.ts';
import type { Grouped } from './group.ts';
import { tensorListOf } from './payloads.ts';
import { Header } from './records.ts';

/** Counts by row and column, for `info`. */
export class Counts {
  private readonly rows = new Map<number, Record<string, number>>();

  constructor(private readonly noun: string) {}

  add(row: number, column: string): void {
    const cells = remember(this.rows, row, (): Record<string, number> => ({}));
    cells[column] = (cells[column] ?? 0) + 1;
  }

  table(): Record<string, Record<string, number>> {
    const rows = [...this.rows].sort(([a], [b]) => a - b);
    return Object.fromEntries(rows.map(([row, cells]) => [`${this.noun} ${row}`, cells]));
  }
}

/** A pair of events counts as one API, and the parts of a tensor list as one record. */
export function countRecords({ apis, tree, host }: Grouped): Counts {
  const counts = new Counts('Thread');
  for (let api = 0; api < apis.count; api++) counts.add(apis.thread(api), 'api');
  for (let api = 0; api < apis.count; api++) if (tree.isRedundant(api)) counts.add(apis.thread(api), 'redundant_api');
  const tensorLists = new Set<string>();
  for (const records of Object.values(host).filter((records) => records !== host.api)) {
    for (let row = 0; row < records.count; row++) {
      const thread = records.u32(row, Header.thread);
      const lists = tensorLists.size;
      if (records !== host.tensor || tensorLists.add(`${thread} ${tensorListOf(records, row)}`).size > lists)
        counts.add(thread, records.shape.name);
    }
  }
  return counts;
}
