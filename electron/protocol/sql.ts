import type { AnalysisInfo } from './analysis.ts';

/** An integer or a decimal that a double would round is a string of its digits. */
export type SqlValue = null | boolean | number | string | SqlValue[] | { [key: string]: SqlValue };

export interface SqlColumn {
  name: string;
  kind: 'integer' | 'fraction' | 'other';
}

export interface SqlResult {
  columns: SqlColumn[];
  rows: SqlValue[][];
  /** Whether the query has more rows than these. */
  isCut: boolean;
}

/** The table that a query waits for, and how much of it is built. Empty once it runs. */
export interface SqlProgress {
  table?: string;
  fraction?: number;
  /** Whether the query waits for its turn. */
  isQueued?: boolean;
}

export const sqlText = (value: SqlValue): string => (typeof value === 'object' ? JSON.stringify(value) : String(value));

export const snakeCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

const ORIGIN = { source: 'VARCHAR', rank: 'INTEGER' } as const;
const LABEL = { name: 'VARCHAR', category: 'VARCHAR' } as const;

/** Each table's columns in order, with types that Spark reads too. docs/sql.md says what they mean. */
export const SQL_TABLES = {
  slices: {
    id: 'INTEGER',
    ...LABEL,
    short_name: 'VARCHAR',
    role: 'VARCHAR',
    start_ns: 'BIGINT',
    end_ns: 'BIGINT',
    dur_ns: 'BIGINT',
    self_ns: 'BIGINT',
    depth: 'INTEGER',
    parent_id: 'INTEGER',
    launch_id: 'INTEGER',
    is_device_op: 'BOOLEAN',
    is_duplicate: 'BOOLEAN',
    is_unfinished: 'BOOLEAN',
    is_untimed: 'BOOLEAN',
    track_id: 'INTEGER',
    ...ORIGIN,
    kernel_category: 'VARCHAR',
  },
  instants: { id: 'INTEGER', ...LABEL, time_ns: 'BIGINT', parent_id: 'INTEGER', track_id: 'INTEGER', ...ORIGIN },
  tracks: {
    track_id: 'INTEGER',
    name: 'VARCHAR',
    kind: 'VARCHAR',
    process: 'VARCHAR',
    pid: 'VARCHAR',
    tid: 'VARCHAR',
    ...ORIGIN,
  },
  links: { kind: 'VARCHAR', from_id: 'INTEGER', to_id: 'INTEGER', ...ORIGIN },
  counters: { name: 'VARCHAR', time_ns: 'BIGINT', value: 'DOUBLE', track_id: 'INTEGER', ...ORIGIN },
  args: { slice_id: 'INTEGER', key: 'VARCHAR', value: 'VARCHAR', number: 'DOUBLE', ...ORIGIN },
  stack_samples: {
    time_ns: 'BIGINT',
    weight_ns: 'BIGINT',
    state: 'VARCHAR',
    function: 'VARCHAR',
    stack: 'VARCHAR',
    track_id: 'INTEGER',
    ...ORIGIN,
  },
  op_calls: {
    slice_id: 'INTEGER',
    name: 'VARCHAR',
    kind: 'VARCHAR',
    is_backward: 'BOOLEAN',
    shape: 'VARCHAR',
    type: 'VARCHAR',
    flops: 'DOUBLE',
    bytes: 'BIGINT',
    device_ns: 'BIGINT',
    is_in_graph: 'BOOLEAN',
    ...ORIGIN,
  },
  collectives: {
    slice_id: 'INTEGER',
    kind: 'VARCHAR',
    bytes: 'BIGINT',
    type: 'VARCHAR',
    process_group: 'VARCHAR',
    ranks: 'INTEGER',
    transfer_ns: 'BIGINT',
    algorithm_gb_per_s: 'DOUBLE',
    bus_gb_per_s: 'DOUBLE',
    ...ORIGIN,
  },
  allocations: {
    slice_id: 'INTEGER',
    memory: 'VARCHAR',
    bytes: 'BIGINT',
    allocated_ns: 'BIGINT',
    freed_ns: 'BIGINT',
    total_bytes: 'BIGINT',
    ...ORIGIN,
  },
} as const;

export type SqlTable = keyof typeof SQL_TABLES;

export const SQL_TABLE_NAMES = Object.keys(SQL_TABLES) as SqlTable[];

/** These are built only for a query that names them. */
export const SLOW_TABLES: SqlTable[] = ['args', 'stack_samples', 'op_calls', 'collectives', 'allocations'];

/** For each table, the type of each column. */
export type SqlSchema = Record<string, Record<string, string>>;

export const sqlSchema = (analyses: AnalysisInfo[]): SqlSchema => ({
  ...SQL_TABLES,
  ...Object.fromEntries(analyses.map(({ sqlTable, sqlColumns }) => [sqlTable, sqlColumns])),
});

export const holdsSliceIds = ({ name, kind }: SqlColumn): boolean =>
  kind === 'integer' && /^(\w*slice_|parent_|launch_|from_|to_)?id(:\d+)?$/i.test(name);
