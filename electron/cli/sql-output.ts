import { type SqlColumn, type SqlValue, sqlText } from '../protocol/sql.ts';
import { printable } from './terminal.ts';

/** Columns are as wide as this many rows need. Later rows are not held back to find out. */
const MEASURED_ROWS = 1000;

/** A longer text is printed whole, and pushes only its own line. */
const MAX_WIDTH = 80;

type Batches = AsyncIterable<SqlValue[][]>;

/** JSON leaves some characters as they are that a terminal would act on. */
const toJson = (value: SqlValue) =>
  JSON.stringify(value).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    character.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );

/** An array with an object on each line. */
export async function* rowsAsJson(columns: SqlColumn[], batches: Batches): AsyncGenerator<string> {
  const keys = columns.map(({ name }) => toJson(name));
  const toObject = (row: SqlValue[]) => `  {${row.map((value, at) => `${keys[at]}: ${toJson(value)}`).join(', ')}}`;
  let hasRows = false;
  for await (const rows of batches) {
    yield `${hasRows ? ',' : '['}\n${rows.map(toObject).join(',\n')}`;
    hasRows = true;
  }
  yield hasRows ? '\n]\n' : '[]\n';
}

export async function* rowsAsText(columns: SqlColumn[], batches: Batches): AsyncGenerator<string> {
  const toCell = (value: SqlValue) => (value === null ? 'NULL' : printable(sqlText(value)));
  const held = [columns.map(({ name }) => printable(name))];
  let widths: number[] | undefined;
  const release = () => {
    widths ??= columns.map((_, at) => Math.min(MAX_WIDTH, Math.max(...held.map((cells) => cells[at]?.length ?? 0))));
    const pad = (cell: string, at: number) =>
      columns[at]?.kind === 'other' ? cell.padEnd(widths?.[at] ?? 0) : cell.padStart(widths?.[at] ?? 0);
    return held
      .splice(0)
      .map((cells) => `${cells.map(pad).join('  ').trimEnd()}\n`)
      .join('');
  };
  for await (const rows of batches) {
    held.push(...rows.map((row) => row.map(toCell)));
    if (widths || held.length > MEASURED_ROWS) yield release();
  }
  yield release();
}
