import { remember } from '../remember.ts';
import type { Cell } from '../sqlite/rows.ts';
import { type EventTable, eventTable } from '../sqlite/schema.ts';
import type { Session } from './session.ts';

/** Each with its category. A library's call is the op behind the kernels that it launches. */
const LIBRARY_TABLES = Object.entries({
  CUBLAS_EVENTS: 'cpu_op',
  CUDNN_EVENTS: 'cpu_op',
  OSRT_API: 'os_runtime',
  MPI_P2P_EVENTS: 'mpi',
  MPI_COLLECTIVES_EVENTS: 'mpi',
  MPI_START_WAIT_EVENTS: 'mpi',
  MPI_OTHER_EVENTS: 'mpi',
});

/** CUPTI adds the release that brought a function, as in cudaMalloc_v3020. */
const RELEASE = /_v\d{4,}$/;

export function callTables(session: Session): EventTable[] {
  return [
    cudaCalls(session, 'CUPTI_ACTIVITY_KIND_RUNTIME'),
    cudaCalls(session, 'CUPTI_ACTIVITY_KIND_DRIVER'),
    ...LIBRARY_TABLES.map(([table, category]) => libraryCalls(session, table, category)),
  ];
}

function cudaCalls(session: Session, table: string): EventTable {
  const { database, writer } = session;
  const labels = new Map<Cell, { category: string; name: string }>();
  return eventTable({
    rows: database.rows(table, ['start', 'end', 'globalTid', 'correlationId', 'nameId']),
    add(row) {
      const fullName = session.name(row.nameId);
      const { category, name } = remember(labels, fullName, () => ({
        category: /^cu[A-Z]/.test(fullName) ? 'cuda_driver' : 'cuda_runtime',
        name: fullName.replace(RELEASE, ''),
      }));
      const correlation = session.correlation(row.correlationId, row.globalTid);
      writer.slice(session.thread(row.globalTid), category, name, row, correlation);
    },
    args: {
      rows: database.rows(table, ['correlationId', 'returnValue']),
      decode: (row) => ({ correlation: row.correlationId, 'return value': row.returnValue }),
    },
  });
}

function libraryCalls(session: Session, table: string, category: string): EventTable {
  const { database, writer } = session;
  return eventTable({
    rows: database.rows(table, ['start', 'end', 'globalTid', 'nameId', 'textId']),
    add: (row) => writer.slice(session.thread(row.globalTid), category, session.name(row.nameId ?? row.textId), row),
    args: {
      rows: database.rows(table, ['returnValue', 'size', 'recvSize', 'remoteRank', 'rootRank', 'tag', 'commUid']),
      decode: (row) => ({
        'return value': row.returnValue,
        bytes: row.size,
        'bytes received': row.recvSize,
        'remote rank': row.remoteRank,
        'root rank': row.rootRank,
        tag: row.tag,
        communicator: row.commUid,
      }),
    },
  });
}
