// The database of Ascend's profiler: ascend_pytorch_profiler_N.db, or msprof_N.db.
import type { Schema } from '../sqlite/schema.ts';
import { counterTables, deviceTables } from './device-work.ts';
import { hostTables } from './host-events.ts';
import { Profile } from './profile.ts';

export const ascendDatabase: Schema = {
  name: 'Ascend’s profiler',
  recognises: ({ names }) =>
    names.has('STRING_IDS') && ['TASK', 'CANN_API', 'PYTORCH_API'].some((name) => names.has(name)),
  eventTables(database, writer) {
    const profile = new Profile(database, writer);
    return [...hostTables(profile), ...deviceTables(profile), ...counterTables(profile)];
  },
  holdsEvents: (table) => /_(API|EVENTS|MEM|PMU|PMU_INFO|LEVEL)$|^(HBM|LLC|PCIE|HCCS|NIC|ROCE|OP_MEMORY)$/.test(table),
  advice: 'record with the NPU among the profiler’s activities',
};
