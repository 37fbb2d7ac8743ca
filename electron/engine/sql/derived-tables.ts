// Tables that need no code of their own: one for each analysis, and for each table of the model that has no view yet.
import type { DuckDBValue } from '@duckdb/node-api';
import { holdsFractions, holdsText } from '../../protocol/analysis.ts';
import { snakeCase } from '../../protocol/sql.ts';
import { Insights } from '../analysis/insights.ts';
import { ANALYSES, describeAnalysis } from '../analysis/registry.ts';
import { newTables, type TableName } from '../model/tables.ts';
import { wholeOf } from '../query/outline.ts';
import { declaredTable, type StoredTable, textTable } from './stored-table.ts';

/** Their rows show in the views of views.ts. */
const SHOWN = ['slices', 'ends', 'samples', 'flows'];

function reportTable(analysis: (typeof ANALYSES)[number]): [string, StoredTable] {
  const { sqlTable, sqlColumns } = describeAnalysis(analysis);
  const columns = Object.entries(sqlColumns).map(([name, type]) => `"${name}" ${type}`);
  const table = textTable(columns.join(), async ({ job, loaded, trace, view }, add) => {
    const selection = view ?? analysis.defaultWindow?.(trace) ?? wholeOf(trace);
    for (const { fields } of (await new Insights(loaded, true).listing(job, analysis.name, selection)).rows) {
      add(
        analysis.columns.map(([key, , type]): DuckDBValue => {
          const value = fields[key];
          if (holdsText({ type })) return value === undefined ? null : String(value);
          if (!Number.isFinite(value)) return null;
          return holdsFractions({ type }) ? Number(value) : BigInt.asIntN(64, BigInt(Math.round(Number(value))));
        }),
      );
      await job.takeTurns();
    }
  });
  return [sqlTable, table];
}

const modelTable = (name: TableName): [string, StoredTable] => [
  snakeCase(name),
  declaredTable(name, {}, ({ trace, view }) => {
    const { timeNs } = trace.tables[name];
    return { has: view && ((row) => timeNs.get(row) >= view.startNs && timeNs.get(row) <= view.endNs) };
  }),
];

export const DERIVED_TABLES = Object.fromEntries([
  ...ANALYSES.map(reportTable),
  ...(Object.keys(newTables()) as TableName[]).filter((name) => !SHOWN.includes(name)).map(modelTable),
]);
