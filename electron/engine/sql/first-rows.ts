import { SLOW_TABLES, SQL_TABLE_NAMES, type SqlResult, sqlText } from '../../protocol/sql.ts';
import type { LoadedTrace } from '../store/loaded-trace.ts';
import { type QueryOptions, runQuery } from './run-query.ts';

const MAX_ROWS = 10_000;
const MAX_CHARACTERS = 8 << 20;

/** What a number counts as. */
const FIGURE_CHARACTERS = 8;

/** As much of a result as a window takes in one reply. */
export function firstRows(loaded: LoadedTrace, sql: string, options: QueryOptions): Promise<SqlResult> {
  // A live recording's tables are stale by the next query.
  const alsoBuilds = loaded.trace.isLive ? [] : SQL_TABLE_NAMES.filter((table) => !SLOW_TABLES.includes(table));
  return runQuery(loaded, sql, { ...options, alsoBuilds }, async (columns, batches) => {
    const rows = [];
    let characters = 0;
    for await (const batch of batches) {
      for (const row of batch) {
        for (const value of row) characters += typeof value === 'number' ? FIGURE_CHARACTERS : sqlText(value).length;
        if (rows.length === MAX_ROWS || characters > MAX_CHARACTERS) return { columns, rows, isCut: true };
        rows.push(row);
      }
    }
    return { columns, rows, isCut: false };
  });
}
