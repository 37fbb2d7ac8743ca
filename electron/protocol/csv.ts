import Papa from 'papaparse';
import type { Column } from './analysis.ts';

/** What a spreadsheet would take for a formula. A plain negative number is none. */
const FORMULA = /^(?!-\d+(\.\d+)?$)\s*[=+\-@\t\r]/;

export type Cell = string | number;

const UNITS: Partial<Record<Column['type'], string>> = { duration: 'ns', time: 'ns', bytes: 'bytes', percent: '%' };

export const csvHeader = (columns: Column[]): string =>
  csvRows([columns.map(({ title, type }) => (UNITS[type] ? `${title} (${UNITS[type]})` : title))]);

/** An unfinished slice's duration is an empty cell, and so is a figure that is not known. */
export function csvRows(rows: Cell[][]): string {
  const cells = rows.map((row) => row.map((cell) => (typeof cell === 'number' && !Number.isFinite(cell) ? '' : cell)));
  return rows.length ? `${Papa.unparse(cells, { escapeFormulae: FORMULA })}\r\n` : '';
}
