import { NotATrace, TraceError } from '../../../model/trace-error.ts';
import { describeSummary } from './summaries.ts';

/** The first that a run has gives it its name. */
export const TABLES = ['kernel', 'call', 'copy', 'allocation', 'other', 'counters', 'agents'] as const;
export type Table = (typeof TABLES)[number];

/** The columns that tell each table. The first that fits is taken. */
const SIGNS: [Table, string[]][] = [
  ['agents', ['node_id', 'agent_type']],
  ['counters', ['dispatch_id', 'agent_id', 'counter_name']],
  ['counters', ['kernel_name', 'counter_value']],
  ['kernel', ['agent_id', 'kernel_name']],
  ['kernel', ['kernel_name', 'correlation_id', 'kind']],
  ['kernel', ['agent_id', 'kernel_id', 'correlation_id']],
  ['call', ['domain', 'function', 'correlation_id']],
  ['call', ['domain', 'process_id', 'correlation_id']],
  ['call', ['function', 'start_timestamp', 'thread_id']],
  ['copy', ['direction', 'source_agent_id']],
  ['allocation', ['operation', 'allocation_size', 'address']],
  ['other', ['kind', 'thread_id', 'start_timestamp', 'end_timestamp']],
];

const TIMES = ['Start_Timestamp', 'End_Timestamp'];

/** Those that a table cannot be read without. */
const NEEDED: Record<Table, string[]> = {
  kernel: ['Kernel_Name', ...TIMES],
  call: ['Function', ...TIMES],
  copy: TIMES,
  allocation: TIMES,
  other: TIMES,
  counters: ['Kernel_Name', 'Counter_Name', 'Counter_Value', 'Dispatch_Id'],
  agents: [],
};

const DELIMITERS = [',', ';', '\t', '|'];

/** People put a title above the header, and `nsys stats` its progress. */
const MAX_LINES_BEFORE = 20;

export interface Header {
  table: Table;
  /** In lower case, with underscores between words. */
  columns: string[];
  delimiter: string;
  /** The byte that ends a line. */
  newline: number;
  /** Counted from 1. */
  line: number;
  /** Where its line ends. */
  end: number;
}

export const columnName = (cell: string): string =>
  cell
    .replaceAll('"', '')
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');

/** Nothing for what is not one of rocprofv3's tables. For a table of totals, it throws what that is. */
export function findHeader(head: Buffer): Header | undefined {
  if (/^\s*[[{]/.test(head.toString('utf8', 0, 64))) return undefined;
  const newline = head.includes('\n') ? 0x0a : 0x0d;
  for (let line = 1, begin = 0; line <= MAX_LINES_BEFORE && begin < head.length; line++) {
    const end = head.indexOf(newline, begin) + 1 || head.length;
    const text = head.toString('utf8', begin, end);
    begin = end;
    for (const delimiter of DELIMITERS.filter((mark) => text.includes(mark))) {
      const columns = text.split(delimiter).map(columnName);
      const summary = describeSummary(columns);
      if (summary) throw new NotATrace(summary);
      const table = SIGNS.find(([, signs]) => signs.every((sign) => columns.includes(sign)))?.[0];
      if (!table) continue;
      assertComplete(table, columns);
      return { table, columns, delimiter, newline, line, end };
    }
  }
  return undefined;
}

function assertComplete(table: Table, columns: string[]): void {
  for (const column of NEEDED[table]) {
    const count = columns.filter((name) => name === column.toLowerCase()).length;
    if (count !== 1)
      throw new TraceError(`it is a table of rocprofv3’s, but has ${count ? 'more than one' : 'no'} ${column} column`);
  }
}
