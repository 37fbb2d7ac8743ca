import type { Category } from '../activity-writer.ts';
import type { Cell, Row } from '../sqlite/rows.ts';
import { type Args, type EventTable, eventTable, sizeOf } from '../sqlite/schema.ts';
import { isId, type Session } from './session.ts';

/** By `copyKind`. The last three are migrations of unified memory. */
const DIRECTIONS = ['', ...'HtoD DtoH HtoA AtoH AtoA AtoD DtoA DtoD HtoH PtoP HtoD DtoH DtoD'.split(' ')];
const FIRST_MIGRATION = 11;

const MEMORY_KINDS = ['Pageable', 'Pinned', 'Device', 'Array', 'Managed', 'Device Static', 'Managed Static'];

const itemOf = <Item>(items: Item[], index: Cell) => (typeof index === 'number' ? items[index] : undefined);

interface Work<NameColumn extends string, ArgColumn extends string> {
  category: Category;
  nameColumns: NameColumn[];
  name(row: Row<NameColumn>): string;
  argColumns: ArgColumn[];
  args(row: Row<ArgColumn>): Args;
}

function workTable<const NameColumn extends string, const ArgColumn extends string>(
  session: Session,
  kind: string,
  work: Work<NameColumn, ArgColumn>,
): EventTable {
  const { database, writer } = session;
  const table = `CUPTI_ACTIVITY_KIND_${kind}`;
  const ids = ['globalPid', 'deviceId', 'contextId', 'streamId', 'correlationId'] as const;
  // A sync's own `deviceId` is 0 on any device.
  const deviceOf = (row: Record<(typeof ids)[number], Cell>) =>
    work.category === 'cuda_sync' ? session.deviceOfContext(row) : row.deviceId;
  return eventTable({
    rows: database.rows(table, ['start', 'end', ...ids, ...work.nameColumns]),
    add(row) {
      if (work.category !== 'cuda_sync') session.noteContext(row);
      const correlation = session.correlation(row.correlationId, row.globalPid);
      writer.slice(session.stream(row, deviceOf(row)), work.category, work.name(row), row, correlation);
    },
    args: {
      rows: database.rows(table, [...ids, 'graphId', 'graphNodeId', ...work.argColumns]),
      decode: (row) => ({
        device: deviceOf(row),
        context: row.contextId,
        stream: row.streamId,
        correlation: row.correlationId,
        ...work.args(row),
        'graph id': row.graphId || undefined,
        'graph node id': row.graphNodeId || undefined,
      }),
    },
  });
}

export function deviceTables(session: Session): EventTable[] {
  const records = session.database
    .rows('CUPTI_ACTIVITY_KIND_CUDA_EVENT', ['globalPid', 'streamId', 'correlationId'])
    .by('eventSyncId');
  return [
    workTable(session, 'KERNEL', {
      category: 'kernel',
      nameColumns: ['demangledName', 'shortName'],
      name: (row) => session.strings(row.demangledName) ?? session.name(row.shortName),
      argColumns: [
        ...(['gridX', 'gridY', 'gridZ', 'blockX', 'blockY', 'blockZ'] as const),
        ...(['registersPerThread', 'staticSharedMemory', 'dynamicSharedMemory', 'localMemoryPerThread'] as const),
      ],
      args: (row) => ({
        grid: sizeOf(row.gridX, row.gridY, row.gridZ),
        block: sizeOf(row.blockX, row.blockY, row.blockZ),
        'registers per thread': row.registersPerThread,
        'shared memory': sizeOf(row.staticSharedMemory, row.dynamicSharedMemory)?.reduce((sum, bytes) => sum + bytes),
        'local memory per thread': row.localMemoryPerThread,
      }),
    }),
    // Unless a graph is traced by node, this is all that there is of its work.
    workTable(session, 'GRAPH_TRACE', {
      category: 'kernel',
      nameColumns: ['graphId'],
      name: ({ graphId }) => `CUDA graph ${graphId ?? ''}`.trim(),
      argColumns: ['graphExecId'],
      args: (row) => ({ 'graph exec id': row.graphExecId }),
    }),
    workTable(session, 'MEMCPY', {
      category: 'gpu_memcpy',
      nameColumns: ['copyKind', 'srcKind', 'dstKind'],
      name: copyName,
      argColumns: ['bytes', 'srcDeviceId', 'dstDeviceId'],
      args: (row) => ({ bytes: row.bytes, 'from device': row.srcDeviceId, 'to device': row.dstDeviceId }),
    }),
    workTable(session, 'MEMSET', {
      category: 'gpu_memset',
      nameColumns: ['memKind'],
      name: ({ memKind }) => `Memset (${itemOf(MEMORY_KINDS, memKind) ?? 'Unknown'})`,
      argColumns: ['bytes', 'value'],
      args: ({ bytes, value }) => ({ bytes, value }),
    }),
    workTable(session, 'SYNCHRONIZATION', {
      category: 'cuda_sync',
      nameColumns: ['streamId', 'eventId'],
      name: syncName,
      argColumns: ['eventId', 'eventSyncId', 'globalPid'],
      args({ eventId, eventSyncId, globalPid }) {
        const record = isId(eventId)
          ? [...records.all(eventSyncId)].find((row) => row.globalPid === globalPid)
          : undefined;
        return {
          'event id': isId(eventId) ? eventId : undefined,
          wait_on_stream: record?.streamId,
          wait_on_cuda_event_record_corr_id: record?.correlationId,
        };
      },
    }),
  ];
}

function copyName({ copyKind, srcKind, dstKind }: Record<'copyKind' | 'srcKind' | 'dstKind', Cell>): string {
  const name = `Memcpy ${itemOf(DIRECTIONS, copyKind) ?? ''}`.trim();
  if (Number(copyKind) >= FIRST_MIGRATION) return `${name} (Unified)`;
  const [from, to] = [itemOf(MEMORY_KINDS, srcKind), itemOf(MEMORY_KINDS, dstKind)];
  return from && to ? `${name} (${from} -> ${to})` : name;
}

/** By what it waits for, since several releases write a `syncType` that their own table of types contradicts. */
function syncName({ streamId, eventId }: Record<'streamId' | 'eventId', Cell>): string {
  if (isId(streamId)) return isId(eventId) ? 'Stream Wait Event' : 'Stream Sync';
  return isId(eventId) ? 'Event Sync' : 'Context Sync';
}
