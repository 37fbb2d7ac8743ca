// A new analysis is a declaration and a line in the registry, and a new table is a declaration.
import { expect, test, vi } from 'vitest';
import { report } from '../../cli/report.ts';
import { sqlSchema } from '../../protocol/sql.ts';
import { TraceBuilder } from '../import/builder.ts';
import { sealSource } from '../load/seal-source.ts';
import { Composer } from '../store/compose.ts';
import { DraftShelf } from '../store/draft-shelf.ts';
import { LoadedTrace } from '../store/loaded-trace.ts';
import { pageOut } from '../store/seal.ts';
import { ShelfFile } from '../store/shelf.ts';
import { rowsOf } from '../testing/insights.ts';
import { rankTrace, rowsOf as sqlRows } from '../testing/sql.ts';
import { examine, openPath, writeTemp } from '../testing/traces.ts';

vi.mock('./registry.ts', async (original) => {
  const registry = await original();
  registry.ANALYSES.push({
    name: 'sliceCounts',
    title: 'Counts of slices',
    noun: 'count',
    whenEmpty: 'Nothing.',
    columns: [
      ['name', 'What', 'text'],
      ['sliceCount', 'Slices', 'count'],
    ],
    sortedBy: 'sliceCount',
    rows: async ({ trace }) => [{ fields: { name: 'all', sliceCount: trace.slices.length } }],
  });
  return registry;
});

vi.mock('../model/tables.ts', async (original) => {
  const tables = await original();
  const { declareTable } = await import('../model/declare-table.ts');
  const Allocations = declareTable({ sizeBytes: 'float', owner: 'slice' });
  return { ...tables, newTables: () => ({ ...tables.newTables(), allocations: new Allocations() }) };
});

async function printedBy(paths, options) {
  let text = '';
  const write = vi.spyOn(process.stdout, 'write').mockImplementation((part, done) => {
    text += part;
    done?.();
    return true;
  });
  await report(paths, options).finally(() => write.mockRestore());
  return text;
}

test('a declared analysis is in the report, the window and SQL', async () => {
  const path = writeTemp(rankTrace(0));
  expect(JSON.parse(await printedBy([path], { json: true })).sliceCounts).toEqual([{ name: 'all', sliceCount: 7 }]);
  expect(await printedBy([path], {})).toMatch(/Counts of slices\n +What +Slices\n +all +7\n/);
  const trace = await openPath(path);
  expect(trace.overview.analyses.at(-1)).toMatchObject({ name: 'sliceCounts', sort: { column: 1, descending: true } });
  expect(await rowsOf(trace, 'sliceCounts')).toEqual([{ key: 0, What: 'all', Slices: 7 }]);
  expect(await sqlRows(trace, 'from report_slice_counts')).toEqual([{ name: 'all', slice_count: 7 }]);
});

test('each analysis has the same figures in SQL as in the report', async () => {
  const paths = [0, 1].map((rank) => writeTemp(rankTrace(rank, 10 * rank)));
  const json = JSON.parse(await printedBy(paths, { json: true }));
  const inReport = { ...json, criticalPath: json.criticalPath.names, collectives: json.ranks.collectives };
  const flat = (nodes, depth) =>
    nodes.flatMap(({ children, ...node }) => [{ ...node, depth }, ...flat(children, depth + 1)]);
  Object.assign(inReport, {
    ranks: json.ranks.ranks,
    idleBlame: flat(json.idleBlame, 0),
    memoryAtPeak: [],
    rankSteps: [],
  });
  const trace = await openPath(paths);
  const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  for (const { name, sqlTable } of trace.overview.analyses) {
    const rows = (await sqlRows(trace, `from ${sqlTable}`)).map((row) =>
      Object.fromEntries(
        Object.entries(row).flatMap(([key, value]) => (value === null ? [] : [[camelCase(key), value]])),
      ),
    );
    if (name === 'statistics') expect(rows).toContainEqual(expect.objectContaining({ role: 'Kernel', count: 2 }));
    else expect(rows, name).toEqual(inReport[name]);
    const described = await sqlRows(trace, `describe ${sqlTable}`);
    expect(Object.fromEntries(described.map((one) => [one.column_name, one.column_type]))).toEqual(
      sqlSchema(trace.overview.analyses)[sqlTable],
    );
  }
});

test('a declared table is stored, is moved with its source, and is in SQL', async () => {
  const composer = new Composer();
  const shelf = new DraftShelf(ShelfFile.temporary);
  for (const sizeBytes of [100, 200]) {
    const { trace: draft } = new TraceBuilder('a', 'test');
    pageOut(draft, shelf);
    const { allocations } = draft.tables;
    allocations.sizeBytes.set(allocations.append(5, 0), sizeBytes);
    composer.add('a', { manifest: sealSource(draft, shelf, false), shelf });
  }
  const trace = composer.finish();
  trace.shiftSources(new Map([[trace.sources[1], 1000]]));
  expect(
    await sqlRows(await examine(new LoadedTrace(trace, [])), 'select id, time_ns, size_bytes from allocations'),
  ).toEqual([
    { id: 0, time_ns: 5, size_bytes: 100 },
    { id: 1, time_ns: 1005, size_bytes: 200 },
  ]);
  shelf.file.close();
});
