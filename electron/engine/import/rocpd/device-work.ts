import { copyName } from '../sqlite/amd-copies.ts';
import { counterArgs } from '../sqlite/counter-args.ts';
import type { Cell } from '../sqlite/rows.ts';
import { type Args, type EventTable, eventTable, sizeOf, textOf } from '../sqlite/schema.ts';
import { type Run, SPAN } from './run.ts';

const IDS = ['event_id', 'track_id', 'agent_id', 'queue_id', 'stream_id', 'graph_exec_id', 'graph_node_id'] as const;

export const deviceTables = (run: Run): EventTable[] => [kernelTable(run), copyTable(run)];

function idArgs(run: Run, row: Record<(typeof IDS)[number], Cell>, agentId?: Cell): Args {
  const place = run.tracks.get(row.track_id) ?? row;
  return {
    device: run.deviceNumber(agentId ?? place.agent_id),
    stream: place.stream_id,
    queue: run.queueNames(place.queue_id),
    correlation: run.events.get(row.event_id)?.stack_id,
    'graph exec id': row.graph_exec_id || undefined,
    'graph node id': row.graph_exec_id ? row.graph_node_id : undefined,
  };
}

function kernelTable(run: Run): EventTable {
  const { writer } = run;
  const symbols = run
    .rows('info_kernel_symbol', ['display_name', 'kernel_name', 'arch_vgpr_count', 'accum_vgpr_count', 'sgpr_count'])
    .by('id');
  const names = new Map<Cell, string>();
  const values = run.rows('pmc_event', ['pmc_id', 'value']).by('event_id');
  const counters = run.rows('info_pmc', ['name']).by('id');
  const nameOf = (id: Cell) => {
    const symbol = writer.required(symbols.get(id));
    const name = textOf(symbol?.display_name || symbol?.kernel_name) || `Kernel ${id}`;
    if (symbol) names.set(id, name);
    return name;
  };

  return eventTable({
    rows: run.rows('kernel_dispatch', [...SPAN, 'kernel_id']),
    add(row) {
      const place = run.place(row);
      const name = names.get(row.kernel_id) ?? nameOf(row.kernel_id);
      const correlation = run.correlation(run.eventOf(row)?.stack_id, place);
      writer.slice(run.stream(place.agent_id, place), 'kernel', name, run.times(row), correlation);
    },
    args: {
      rows: run.rows('kernel_dispatch', [
        ...IDS,
        ...(['kernel_id', 'dispatch_id', 'region_name_id', 'group_segment_size', 'private_segment_size'] as const),
        ...(['grid_size_x', 'grid_size_y', 'grid_size_z'] as const),
        ...(['workgroup_size_x', 'workgroup_size_y', 'workgroup_size_z'] as const),
      ]),
      indexes: [values],
      decode(row) {
        const symbol = symbols.get(row.kernel_id);
        const items = sizeOf(row.grid_size_x, row.grid_size_y, row.grid_size_z);
        const block = sizeOf(row.workgroup_size_x, row.workgroup_size_y, row.workgroup_size_z);
        return {
          ...idArgs(run, row),
          'dispatch id': row.dispatch_id,
          region: run.strings(row.region_name_id),
          grid: items?.map((count, axis) => Math.ceil(count / (block?.[axis] || 1))),
          block,
          'global size': items,
          'shared memory': row.group_segment_size,
          'private memory': row.private_segment_size,
          'registers per thread': symbol?.arch_vgpr_count,
          'accumulation VGPRs': symbol?.accum_vgpr_count,
          SGPRs: symbol?.sgpr_count,
          ...counterArgs(
            Array.from(values.all(row.event_id), ({ pmc_id, value }) => [counters.get(pmc_id)?.name ?? pmc_id, value]),
          ),
        };
      },
    },
  });
}

function copyTable(run: Run): EventTable {
  const { writer } = run;
  const agents = ['src_agent_id', 'dst_agent_id'] as const;
  const gpuOf = ({ src_agent_id, dst_agent_id }: Record<(typeof agents)[number], Cell>) =>
    [src_agent_id, dst_agent_id].find((id) => run.agents.get(id)?.type === 'GPU') ?? dst_agent_id;
  const describe = (id: Cell) => {
    const agent = run.agents.get(id);
    return agent && `${agent.type} ${agent.type_index ?? id}`;
  };

  return eventTable({
    rows: run.rows('memory_copy', [...SPAN, ...agents, 'name_id']),
    add(row) {
      const place = run.place(row);
      const name = copyName(writer.required(run.strings(row.name_id)) ?? '');
      const correlation = run.correlation(run.eventOf(row)?.stack_id, place);
      writer.slice(run.stream(gpuOf(row), place), 'gpu_memcpy', name, run.times(row), correlation);
    },
    args: {
      rows: run.rows('memory_copy', [...IDS, ...agents, 'size']),
      decode: (row) => ({
        ...idArgs(run, row, gpuOf(row)),
        bytes: row.size,
        from: describe(row.src_agent_id),
        to: describe(row.dst_agent_id),
      }),
    },
  });
}
