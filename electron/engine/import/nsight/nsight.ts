import type { Schema } from '../sqlite/schema.ts';
import { allocationTable } from './allocations.ts';
import { deviceTables } from './device-work.ts';
import { reportDiagnostics } from './diagnostics.ts';
import { callTables } from './host-calls.ts';
import { nvtxTable } from './nvtx.ts';
import { metricTable, sampleTable, switchTable } from './samples.ts';
import { Session } from './session.ts';

const OWN_TABLE = /^(CUPTI_ACTIVITY_KIND_|NVTX_EVENTS$|TARGET_INFO_)/;

/** What "nsys export --type sqlite" writes. It makes a table only when it has a row for it. */
export const nsight: Schema = {
  name: 'Nsight Systems',
  // nvprof's tables have some of the same names.
  recognises: ({ tableNames, names }) => !names.has('StringTable') && tableNames.some((name) => OWN_TABLE.test(name)),
  eventTables(database, writer) {
    const session = new Session(database, writer);
    reportDiagnostics(database, writer.builder.source);
    return [
      ...callTables(session),
      nvtxTable(session),
      ...deviceTables(session),
      allocationTable(session),
      sampleTable(session),
      switchTable(session),
      metricTable(session),
    ];
  },
  holdsEvents: (table) =>
    /^CUPTI_ACTIVITY_KIND_|^(?!ENUM_|TARGET_INFO_).*_(EVENTS|API|METRICS|OVERHEAD|WORKLOAD)$/.test(table),
  advice: 'record with "nsys profile --trace=cuda,nvtx"',
};
