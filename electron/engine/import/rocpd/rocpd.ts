import { rankOf } from '../launcher.ts';
import type { Database } from '../sqlite/database.ts';
import type { Schema } from '../sqlite/schema.ts';
import { allocationTable } from './allocations.ts';
import { deviceTables } from './device-work.ts';
import { hostTables } from './host-events.ts';
import { type Owners, Run } from './run.ts';

/** The names of a run's tables end in its UUID. A merged file has several runs, under views that join them. */
const suffixesIn = ({ tableNames }: Database) => [
  ...new Set(tableNames.flatMap((name) => /^rocpd_(?:info_process|kernel_dispatch)(.*)$/.exec(name)?.[1] ?? [])),
];

/** What rocprofv3 and ROCm Systems Profiler write: schemas 3 and 4. */
export const rocpd: Schema = {
  name: 'rocpd',
  recognises: (database) => suffixesIn(database).length > 0,
  eventTables(database, writer) {
    const owners: Owners = { nodes: writer.kept('nodes'), pids: new Map() };
    const runs = suffixesIn(database).map((suffix) => new Run(database, writer, suffix, owners));
    const [only, ...others] = runs.flatMap((run) => run.environments());
    const { source } = writer.builder;
    if (only && !others.length) source.rank = rankOf((name) => only[name], source.rank);
    return [...runs.flatMap(hostTables), ...runs.flatMap(deviceTables), ...runs.map(allocationTable)];
  },
  holdsEvents: (table) => /^rocpd_(gpu_pc_sample|hip_event|graph_launch)/.test(table),
  advice: 'record with "rocprofv3 --runtime-trace"',
};
