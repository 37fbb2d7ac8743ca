import { DEVICE_TYPES, MEMORY_KEYS } from '../../dialects/memory-events.ts';
import type { EventTable } from '../sqlite/schema.ts';
import { eventTable } from '../sqlite/schema.ts';
import type { Session } from './session.ts';

const DEALLOCATION = 1;

/** Kinds of memory below this number are the host's: pageable and pinned. */
const FIRST_DEVICE_KIND = 2;

/** What "nsys profile --cuda-memory-usage=true" records. */
export function allocationTable(session: Session): EventTable {
  const { database, writer } = session;
  const table = 'CUDA_GPU_MEMORY_USAGE_EVENTS';
  return eventTable({
    rows: database.rows(table, ['start', 'globalPid', 'correlationId']),
    add: (row) =>
      writer.memoryChange(
        session.process(row.globalPid),
        row.start,
        session.correlation(row.correlationId, row.globalPid),
      ),
    args: {
      rows: database.rows(table, [
        'globalPid',
        'deviceId',
        'address',
        'bytes',
        'memKind',
        'memoryOperationType',
        'correlationId',
      ]),
      decode: (row) => ({
        [MEMORY_KEYS.bytes]: Number(row.bytes) * (row.memoryOperationType === DEALLOCATION ? -1 : 1),
        [MEMORY_KEYS.address]: row.address,
        [MEMORY_KEYS.deviceType]: Number(row.memKind) < FIRST_DEVICE_KIND ? DEVICE_TYPES.cpu : DEVICE_TYPES.gpu,
        [MEMORY_KEYS.device]: session.deviceNumber(row),
        correlation: row.correlationId || undefined,
      }),
    },
  });
}
