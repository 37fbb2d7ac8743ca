import type { Category } from '../activity-writer.ts';
import { copyName } from '../sqlite/amd-copies.ts';
import { counterArgs } from '../sqlite/counter-args.ts';
import type { Database } from '../sqlite/database.ts';
import type { RowWriter } from '../sqlite/row-writer.ts';
import type { Cell } from '../sqlite/rows.ts';
import { type EventTable, eventTable } from '../sqlite/schema.ts';
import type { Launches } from './launches.ts';

/** By hipMemcpyKind, which is also CUDA's. */
const COPY_KINDS = ['HostToHost', 'HostToDevice', 'DeviceToHost', 'DeviceToDevice'];

export function opTable(database: Database, writer: RowWriter, launches: Launches): EventTable {
  const { strings } = launches;
  const links = database.rows('rocpd_api_ops', ['api_id']).by('op_id');
  const counters = database.rows('rocpd_counter', ['name_id', 'value']).by('op_id');

  function label(type: string, description: string, call: Cell): [Category, string] {
    if (/fill|memset/i.test(type)) return ['gpu_memset', 'Memset (Device)'];
    if (/barrier|marker/i.test(type)) return ['cuda_sync', description || type];
    if (!/copy|memcpy/i.test(type))
      return ['kernel', description || strings(launches.kernels.get(call)?.kernelName_id) || type];
    const kind = type === 'Memcpy' ? description || COPY_KINDS[Number(launches.copies.get(call)?.kind)] : type;
    return ['gpu_memcpy', copyName(kind ?? '')];
  }

  return eventTable({
    rows: database.rows('rocpd_op', ['id', 'gpuId', 'queueId', 'start', 'end', 'description_id', 'opType_id']),
    add(row) {
      const call = links.get(row.id)?.api_id;
      const type = writer.required(strings(row.opType_id)) ?? 'Op';
      const [category, name] = label(type, writer.required(strings(row.description_id)) ?? '', call);
      const queue = writer.stream(row.gpuId, row.queueId, 0, `Queue ${row.queueId}`);
      writer.slice(queue, category, name, row, writer.correlation(call));
    },
    args: {
      rows: database.rows('rocpd_op', ['id', 'gpuId', 'queueId', 'opType_id']),
      indexes: [launches.kernels, launches.copies, counters],
      decode(row) {
        const call = links.get(row.id)?.api_id;
        const values = Array.from(counters.all(row.id), ({ name_id, value }) => [strings(name_id), value] as const);
        return {
          device: row.gpuId,
          stream: row.queueId,
          correlation: call,
          kind: strings(row.opType_id),
          ...launches.copyArgs(call),
          ...launches.kernelArgs(call),
          ...counterArgs(values),
        };
      },
    },
  });
}
