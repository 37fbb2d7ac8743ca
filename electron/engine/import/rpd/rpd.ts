import type { Schema } from '../sqlite/schema.ts';
import { eventTable, textOf } from '../sqlite/schema.ts';
import { callTable } from './calls.ts';
import { Launches } from './launches.ts';
import { opTable } from './ops.ts';

/** The .rpd files of rocmProfileData, schemas 2 and 3. Several processes can write into one. */
export const rpd: Schema = {
  name: 'rocmProfileData',
  recognises: ({ tableNames }) => tableNames.includes('rocpd_api') || tableNames.includes('rocpd_op'),
  eventTables(database, writer) {
    const launches = new Launches(database);
    return [
      callTable(database, writer, launches),
      opTable(database, writer, launches),
      // Its devices are numbered by the system's monitor, which does not count as the runtime does.
      eventTable({
        rows: database.rows('rocpd_monitor', ['deviceType', 'deviceId', 'monitorType', 'start', 'value']),
        add({ deviceType, deviceId, monitorType, start, value }) {
          const title = `${textOf(deviceType).toUpperCase()} ${deviceId} ${monitorType}`;
          writer.sample(writer.builder.process('Monitors'), title, start, value);
        },
      }),
    ];
  },
  holdsEvents: (table) => table === 'rocpd_stackframe',
  advice: 'record with runTracer.sh, and let the program exit by itself',
};
