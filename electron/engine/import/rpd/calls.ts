import type { Database } from '../sqlite/database.ts';
import type { RowWriter } from '../sqlite/row-writer.ts';
import { type EventTable, eventTable, textOf } from '../sqlite/schema.ts';
import { stringsIn } from '../sqlite/strings.ts';
import type { Launches } from './launches.ts';

/** A row of one of these names has its text as its args. Each with its category. */
const MARKERS = new Map([
  ['UserMarker', 'user_annotation'],
  ['PytorchAutograd', 'cpu_op'],
]);

/** Only schema 3 has domains. Without one, what is no runtime's call is the tracer's own work. */
function categoryOf(name: string, domain = ''): string {
  if (/^(cu[A-Z]|hsa_)/.test(name)) return 'cuda_driver';
  if (/^_*(hip|cuda)[A-Z]/.test(name) || domain === 'hip' || domain === 'cuda') return 'cuda_runtime';
  if (/Table::|_callback$/.test(name)) return 'overhead';
  return domain === 'torch' ? 'cpu_op' : domain || 'host';
}

export function callTable(database: Database, writer: RowWriter, launches: Launches): EventTable {
  const { strings } = launches;
  const texts = database.names.has('rocpd_ustring') ? stringsIn(database, 'rocpd_ustring', 'string') : strings;
  return eventTable({
    rows: database.rows('rocpd_api', ['id', 'pid', 'tid', 'start', 'end', 'apiName_id', 'args_id', 'domain_id']),
    add(row) {
      const thread = writer.builder.thread(textOf(row.pid) || '0', textOf(row.tid) || '0');
      const name = writer.required(strings(row.apiName_id)) ?? 'Call';
      const marker = MARKERS.get(name);
      if (marker) {
        const text = writer.required(texts(row.args_id)) || name;
        if (row.start === row.end) writer.instant(thread, marker, text, row.start);
        else writer.slice(thread, marker, text, row);
      } else {
        const category = categoryOf(name, strings(row.domain_id));
        writer.slice(thread, category, name, row, writer.correlation(category.startsWith('cuda_') ? row.id : null));
      }
    },
    args: {
      rows: database.rows('rocpd_api', ['id', 'apiName_id', 'args_id', 'domain_id', 'category_id']),
      indexes: [launches.copies],
      decode: (row) =>
        MARKERS.has(strings(row.apiName_id) ?? '')
          ? {}
          : {
              correlation: row.id,
              domain: strings(row.domain_id),
              category: strings(row.category_id),
              args: texts(row.args_id),
              ...launches.copyArgs(row.id),
            },
    },
  });
}
