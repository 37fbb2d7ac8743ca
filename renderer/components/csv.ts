import Papa from 'papaparse';
import type { Column } from '../../electron/protocol/analysis.ts';

/** What a spreadsheet would take for a formula. A plain negative number is none. */
const FORMULA = /^(?!-\d+(\.\d+)?$)\s*[=+\-@\t\r]/;

export type Cell = string | number;

export const csvHeader = (columns: Column[]): string =>
  csvRows([columns.map(({ title, type }) => (type === 'duration' || type === 'time' ? `${title} (ns)` : title))]);

/** An unfinished slice's duration is an empty cell. */
export function csvRows(rows: Cell[][]): string {
  const cells = rows.map((row) => row.map((cell) => (typeof cell === 'number' && !Number.isFinite(cell) ? '' : cell)));
  return rows.length ? `${Papa.unparse(cells, { escapeFormulae: FORMULA })}\r\n` : '';
}
