import { setImmediate } from 'node:timers/promises';
import { Float64Column } from '../../model/columns.ts';
import type { Source } from '../../model/source.ts';
import { NotATrace, TraceError } from '../../model/trace-error.ts';
import type { ArgValue } from '../args-reader.ts';
import type { TraceBuilder } from '../builder.ts';
import type { Input } from '../format.ts';
import { nsight } from '../nsight/nsight.ts';
import { rocpd } from '../rocpd/rocpd.ts';
import { rpd } from '../rpd/rpd.ts';
import type { Database } from './database.ts';
import { openDatabase } from './open-database.ts';
import { describeRelative } from './relatives.ts';
import { RowWriter } from './row-writer.ts';
import type { EventTable, Schema } from './schema.ts';

const SCHEMAS: Schema[] = [nsight, rpd, rocpd];

/** A row's position is this times the number of rows that were read before it. Rowids can be too wide for that. */
const POSITION_STEP = 8;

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

  const writer = new RowWriter(builder);
  const tables = schema.eventTables(database, writer);
  const origins = new RowOrigins();
  input.argsReader = () => (position) => origins.argsAt(position);
  const counts = tables.map(({ rows }) => rows.table?.count() ?? 0);
  const total = counts.reduce((sum, count) => sum + count, 1);
  for (const [index, events] of tables.entries()) {
    const first = origins.begin(events);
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
    if (origins.length - first < (counts[index] ?? 0)) events.rows.table?.reportDamage(writer.rowid + 1);
  }
  if (!source.eventCount) throw refuse(`it is a database of ${schema.name} without events to draw; ${schema.advice}`);
  countUnread(source, database, schema, tables);
}

function countUnread(source: Source, database: Database, schema: Schema, read: EventTable[]): void {
  const unread = database.tableNames
    .filter((name) => schema.holdsEvents(name) && !read.some(({ rows }) => rows.table?.name === name))
    .map((name) => [name, { rows: database.rows(name, []).table?.count() ?? 0 }] as const)
    .filter(([, { rows }]) => rows);
  if (unread.length) source.counts.set('Tables that are not drawn', Object.fromEntries(unread));
}

/** The table and the rowid behind each position. */
class RowOrigins {
  length = 0;
  private readonly rowids = new Float64Column();
  private readonly tables: { first: number; events: EventTable }[] = [];

  begin(events: EventTable): number {
    this.tables.push({ first: this.length, events });
    return this.length;
  }

  add(rowid: number): number {
    this.rowids.set(this.length, rowid);
    return POSITION_STEP * this.length++;
  }

  async argsAt(position: number): Promise<Map<string, ArgValue>> {
    const index = position / POSITION_STEP;
    const args = this.tables.findLast(({ first }) => first <= index)?.events.args;
    for (const lookUp of args?.indexes ?? []) while (lookUp.prepare()) await setImmediate();
    const row = args?.rows.at(this.rowids.get(index));
    const found = new Map<string, ArgValue>();
    for (const [key, value] of Object.entries((row && args?.decode(row)) ?? {}))
      if (value !== undefined && value !== null && value !== '') found.set(key, value);
    return found;
  }
}
