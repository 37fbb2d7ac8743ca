import { setImmediate } from 'node:timers/promises';
import type { Source } from '../../model/source.ts';
import { NotATrace, TraceError } from '../../model/trace-error.ts';
import { ascendDatabase } from '../ascend-db/ascend-db.ts';
import { TraceBuilder } from '../builder.ts';
import type { Input } from '../format.ts';
import { nsight } from '../nsight/nsight.ts';
import { rocpd } from '../rocpd/rocpd.ts';
import { rpd } from '../rpd/rpd.ts';
import type { Database } from './database.ts';
import { openDatabase } from './open-database.ts';
import { describeRelative } from './relatives.ts';
import { RowOrigins, type RowRuns } from './row-origins.ts';
import { type KeptMaps, RowWriter } from './row-writer.ts';
import type { EventTable, Schema } from './schema.ts';

const SCHEMAS: Schema[] = [nsight, rpd, rocpd, ascendDatabase];

export interface DatabaseNotes {
  schema: string;
  runs: RowRuns;
  keptMaps: KeptMaps;
}

export async function reopenDatabase(input: Input, notes: DatabaseNotes): Promise<void> {
  const scratch = new TraceBuilder('', notes.schema);
  const database = await openDatabase(input, scratch.problems);
  const schema = SCHEMAS.find(({ name }) => name === notes.schema);
  const tables = schema?.eventTables(database, new RowWriter(scratch, notes.keptMaps)) ?? [];
  const origins = new RowOrigins(tables, notes.runs);
  input.argsReader = () => (position) => origins.argsAt(position);
}

export async function* readDatabase(input: Input, builder: TraceBuilder): AsyncGenerator<number> {
  const { source, problems } = builder;
  const database = await openDatabase(input, problems);
  const refuse = (reason: string) => {
    database.close();
    if (!problems.has('cut-off') && !problems.has('damaged-record')) return new NotATrace(reason);
    const state = problems.has('cut-off') ? 'cut off' : 'damaged';
    return new TraceError(`the SQLite database is ${state}, and no event in it can be read`);
  };
  const schema = SCHEMAS.find(({ recognises }) => recognises(database));
  if (!schema) throw refuse(describeRelative(database));
  source.format = schema.name;

  const keptMaps: KeptMaps = new Map();
  const writer = new RowWriter(builder, keptMaps);
  const tables = schema.eventTables(database, writer);
  const origins = new RowOrigins(tables);
  source.importerNotes = { schema: schema.name, runs: origins.runs, keptMaps } satisfies DatabaseNotes;
  input.argsReader = () => (position) => origins.argsAt(position);
  const counts = tables.map(({ rows }) => rows.table?.count() ?? 0);
  const total = counts.reduce((sum, count) => sum + count, 1);
  for (const [index, events] of tables.entries()) {
    const first = origins.beginTable();
    writer.table = events.rows.table?.name ?? '';
    for (const page of events.rows.pages()) {
      for (const row of page) {
        writer.position = origins.add(row.rowid);
        writer.rowid = row.rowid;
        events.add(row);
      }
      yield Math.min(1, origins.length / total);
      await setImmediate();
    }
    for (const _ of events.finish?.() ?? []) yield Math.min(1, origins.length / total);
    if (origins.length - first < (counts[index] ?? 0)) events.rows.table?.reportDamage(writer.rowid + 1);
  }
  if (!source.eventCount && !builder.trace.slices.length)
    throw refuse(`it is a database of ${schema.name} without events to draw; ${schema.advice}`);
  countUnread(source, database, schema, tables);
}

function countUnread(source: Source, database: Database, schema: Schema, read: EventTable[]): void {
  const unread = database.tableNames
    .filter((name) => schema.holdsEvents(name) && !read.some(({ rows }) => rows.table?.name === name))
    .map((name) => [name, { rows: database.rows(name, []).table?.count() ?? 0 }] as const)
    .filter(([, { rows }]) => rows);
  if (unread.length) source.counts.set('Tables that are not drawn', Object.fromEntries(unread));
}
