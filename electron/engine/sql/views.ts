import type { SqlTable } from '../../protocol/sql.ts';
import { NONE } from '../model/columns.ts';
import { ARGS_SELECT } from './arg-tables.ts';
import { DERIVED_TABLES } from './derived-tables.ts';
import { LinkKind, type StoredName } from './stored-tables.ts';

interface View<Name = string> {
  /** The stored tables that it reads. They are filled in this order. */
  needs: Name[];
  select: string;
}

const withOrigin = (table: StoredName): View<StoredName> => ({
  needs: ['tracks', table],
  select: `select own.* exclude (track_id), source, rank from stored.${table} own join stored.tracks using (track_id)`,
});

const EVENT_VIEWS: Record<SqlTable, View<StoredName>> = {
  slices: {
    needs: ['labels', 'tracks', 'slices'],
    select: `select id, l.name, category, short_name, role, time_ns as start_ns, try(time_ns + dur_ns) as end_ns, dur_ns, self_ns,
        depth, nullif(parent_id, ${NONE}) as parent_id, nullif(launch_id, ${NONE}) as launch_id,
        kind = 'stream' and is_untimed = 0 as is_device_op,
        kind = 'duplicates' as is_duplicate, dur_ns is null as is_unfinished, is_untimed = 1 as is_untimed,
        track_id, source, rank, kernel_category
      from stored.slices join stored.labels l using (label_id) join stored.tracks using (track_id)`,
  },
  instants: {
    needs: ['labels', 'tracks', 'instants'],
    select: `select id, l.name, category, time_ns, nullif(parent_id, ${NONE}) as parent_id, track_id, source, rank
      from stored.instants join stored.labels l using (label_id) join stored.tracks using (track_id)`,
  },
  tracks: { needs: ['tracks'], select: 'from stored.tracks' },
  links: {
    needs: ['tracks', 'links'],
    select: `select case l.kind when ${LinkKind.Launch} then 'launch' when ${LinkKind.Op} then 'op' else 'flow' end as kind,
        from_id, to_id, source, rank
      from stored.links l join stored.tracks using (track_id)`,
  },
  counters: {
    needs: ['tracks', 'samples'],
    select:
      'select name, time_ns, value, track_id, source, rank from stored.samples join stored.tracks using (track_id)',
  },
  args: { needs: ['tracks', 'arg_sets', 'slice_sets', 'other_args'], select: ARGS_SELECT },
  op_calls: withOrigin('op_calls'),
  collectives: withOrigin('collectives'),
  allocations: withOrigin('allocations'),
  stack_samples: {
    needs: ['labels', 'tracks', 'stacks', 'stack_samples'],
    select: `select time_ns, weight_ns, l.name as state, function, stack, track_id, source, rank
      from stored.stack_samples join stored.labels l using (label_id) left join stored.stacks using (stack_id)
      join stored.tracks using (track_id)`,
  },
};

/** The tables that users see. */
export const VIEWS = new Map<string, View>([
  ...Object.entries(EVENT_VIEWS),
  ...Object.keys(DERIVED_TABLES).map((name): [string, View] => [
    name,
    { needs: [name], select: `from stored.${name}` },
  ]),
]);
