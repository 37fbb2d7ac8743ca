import type { ArgValue } from '../args-reader.ts';

/** What a record can say, by the name of its column in the CSV files, in lower case. */
export type Field =
  | 'guid'
  | 'kind'
  | 'domain'
  | 'function'
  | 'operation'
  | 'direction'
  | 'kernel_name'
  | 'address'
  | 'counter_name'
  | 'counter_value'
  | `${'' | 'source_' | 'destination_'}agent_id`
  | `${'start' | 'end'}_timestamp`
  | `${'process' | 'thread' | 'correlation' | 'queue' | 'stream' | 'dispatch' | 'kernel' | 'graph_exec' | 'graph_node'}_id`
  | `${'grid' | 'workgroup'}_size${'' | '_x' | '_y' | '_z'}`
  | `${'lds_block' | 'group_segment' | 'scratch' | 'private_segment' | 'allocation'}_size`
  | `${'vgpr' | 'accum_vgpr' | 'sgpr'}_count`
  | 'bytes';

export type ActivityKind = 'call' | 'kernel' | 'copy' | 'allocation' | 'other';

/** A row of CSV or a record of JSON. */
export interface Activity {
  readonly kind: ActivityKind;
  /** Empty if it is missing. A whole number is plain digits. */
  get(field: Field): string;
}

/** PyTorch's name where it has one, and the fields that versions put it in. */
const FIGURES: [arg: string, ...Field[]][] = [
  ['correlation', 'correlation_id'],
  ['stream', 'stream_id'],
  ['queue', 'queue_id'],
  ['dispatch', 'dispatch_id'],
  ['kernel id', 'kernel_id'],
  ['graph', 'graph_exec_id'],
  ['graph node', 'graph_node_id'],
  ['bytes', 'bytes', 'allocation_size'],
  ['shared memory', 'lds_block_size', 'group_segment_size'],
  ['private memory', 'scratch_size', 'private_segment_size'],
  ['registers per thread', 'vgpr_count'],
  ['accumulation VGPRs', 'accum_vgpr_count'],
  ['SGPRs', 'sgpr_count'],
];

export const isDigits = (text: string): boolean => /^\d+$/.test(text);

/** The args that a record has by itself. */
export function ownArgs(activity: Activity): Map<string, ArgValue> {
  const args = new Map(activity.kind === 'kernel' ? shapeOf(activity) : []);
  for (const [arg, ...fields] of FIGURES) {
    const figure = fields.map((field) => activity.get(field)).find(isDigits);
    if (figure && !(arg === 'correlation' && figure === '0')) args.set(arg, BigInt(figure));
  }
  for (const field of ['domain', 'address'] as const) if (activity.get(field)) args.set(field, activity.get(field));
  return args;
}

/** AMD's grid counts work-items, and PyTorch's counts blocks. Counter files have only the products. */
function shapeOf(activity: Activity): [string, ArgValue][] {
  const axes = activity.get('grid_size_x') ? (['_x', '_y', '_z'] as const) : ([''] as const);
  const items = axes.map((axis) => Number(activity.get(`grid_size${axis}`)));
  const block = axes.map((axis) => Number(activity.get(`workgroup_size${axis}`)));
  if (![...items, ...block].every((size) => size > 0)) return [];
  return [
    ['grid', items.map((size, axis) => Math.ceil(size / (block[axis] ?? 1)))],
    ['block', block],
    ['global size', items],
  ];
}
