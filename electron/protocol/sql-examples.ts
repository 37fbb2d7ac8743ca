/** By title. They hold on any trace, and on the Parquet export, whose ids need their source. */
export const SQL_EXAMPLES: Record<string, string> = {
  'Longest idle gaps, and what ended them': `with gaps as (
  select s.*, t.process as device,
    max(end_ns) over (partition by source, s.rank, t.pid, t.process
      order by start_ns, id rows between unbounded preceding
      and 1 preceding) as idle_from
  from slices s join tracks t using (source, track_id)
  where is_device_op)
select g.id, g.rank, device, g.start_ns - idle_from as idle_ns,
  l.start_ns > idle_from as launched_late, g.short_name as next_work
from gaps g
left join slices l on l.source = g.source and l.id = g.launch_id
where g.start_ns > idle_from
order by idle_ns desc limit 100`,

  'Where the host waits for the device': `select arg_max(c.id, c.dur_ns) as id, c.name as call,
  p.name as caller, count(*) as calls, sum(c.dur_ns) as total_ns
from slices c
left join slices p on p.source = c.source and p.id = c.parent_id
where c.role = 'blocking_call' and not c.is_duplicate
  and p.role is distinct from 'blocking_call'
group by all order by total_ns desc`,

  'Kernels shorter than their launch': `select min(k.id) as id, k.short_name, count(*) as kernels,
  sum(k.dur_ns) as device_ns, sum(l.dur_ns) as launch_ns
from slices k
join slices l on l.source = k.source and l.id = k.launch_id
where k.is_device_op and k.role = 'kernel' and k.dur_ns < l.dur_ns
group by all order by launch_ns desc`,

  'Host work by self time': `select arg_max(id, self_ns) as id, name, role,
  count(*) as calls, sum(self_ns) as self_ns
from slices
where role in ('op', 'python_function', 'api_call', 'blocking_call')
group by all order by 5 desc limit 100`,

  'Device time by kernel': `select arg_max(id, dur_ns) as id, short_name,
  count(*) as runs, sum(dur_ns) as total_ns, max(dur_ns) as max_ns
from slices
where is_device_op
group by all order by total_ns desc limit 100`,

  'Device time by op': `select arg_max(o.id, k.dur_ns) as id, o.name,
  count(*) as operations, sum(k.dur_ns) as device_ns
from links l
join slices o on o.source = l.source and o.id = l.from_id
join slices k on k.source = l.source and k.id = l.to_id
where l.kind = 'op' and k.is_device_op
group by all order by device_ns desc limit 100`,

  'Copies and their bandwidth': `select arg_max(id, dur_ns) as id, name, count(*) as copies,
  sum(number)::bigint as bytes, round(sum(number) / sum(dur_ns), 2) as gb_per_s
from slices s
join args a on a.source = s.source and a.slice_id = s.id
where is_device_op and role = 'copy'
  and key in ('bytes', 'size(B)', 'data size(Byte)')
group by all order by bytes desc`,

  'Compute and communication by rank': `select rank, count(*) as operations,
  sum(dur_ns) filter (role = 'kernel') as compute_ns,
  sum(dur_ns) filter (role = 'communication') as communication_ns
from slices
where is_device_op
group by rank order by rank`,
};
