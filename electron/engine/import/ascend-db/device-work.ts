import { Role } from '../../../protocol/roles.ts';
import { taskRole } from '../../dialects/ascend.ts';
import { NONE } from '../../model/columns.ts';
import type { Cell } from '../sqlite/rows.ts';
import { type EventTable, eventTable, textOf } from '../sqlite/schema.ts';
import type { Profile } from './profile.ts';

export const deviceTables = (profile: Profile): EventTable[] => [taskTable(profile), collectiveTable(profile)];

function taskTable(profile: Profile): EventTable {
  const { database, writer, strings } = profile;
  const names = database.rows('COMPUTE_TASK_INFO', ['name']).by('globalTaskId');
  const ops = database
    .rows('COMPUTE_TASK_INFO', ['opType', 'blockDim', 'inputShapes', 'inputDataTypes', 'outputShapes'])
    .by('globalTaskId');
  const parts = database.rows('COMMUNICATION_TASK_INFO', ['taskType', 'srcRank', 'dstRank', 'size']).by('globalTaskId');
  return eventTable({
    rows: database.rows('TASK', [
      'startNs',
      'endNs',
      'deviceId',
      'connectionId',
      'globalTaskId',
      'taskType',
      'streamId',
    ]),
    add({ startNs: start, endNs: end, deviceId, connectionId, globalTaskId, taskType, streamId }) {
      const [op, stream] = [names.get(globalTaskId), profile.stream(deviceId, streamId)];
      const [part, type] = [!op && parts.get(globalTaskId), profile.name(taskType)];
      const role = taskRole(type);
      // A collective's own row accounts for its tasks. A kernel without an op only holds subtasks, or a collective's parts.
      const category = op
        ? 'kernel'
        : part || role === Role.Kernel || type === 'FFTS_PLUS'
          ? 'gpu_user_annotation'
          : role === Role.Copy
            ? 'gpu_memcpy'
            : role === Role.Fill
              ? 'gpu_memset'
              : 'cuda_sync';
      const name = op ? profile.name(op.name) : part ? profile.name(part.taskType) : type;
      writer.slice(
        stream,
        category,
        name,
        { start, end },
        category === 'gpu_user_annotation' ? NONE : profile.connection(connectionId),
      );
    },
    args: {
      rows: database.rows('TASK', ['connectionId', 'globalTaskId', 'taskType', 'taskId', 'streamId']),
      indexes: [ops, parts],
      decode({ connectionId, globalTaskId, taskType, taskId, streamId }) {
        const [op, part] = [ops.get(globalTaskId), parts.get(globalTaskId)];
        return {
          connection: connectionId,
          'Task Type': strings(taskType),
          'Task Id': taskId,
          'Stream Id': streamId,
          'Op Type': strings(op?.opType),
          'Block Dim': op?.blockDim,
          'Input Shapes': strings(op?.inputShapes),
          'Input Data Types': strings(op?.inputDataTypes),
          'Output Shapes': strings(op?.outputShapes),
          'src rank': part?.srcRank,
          'dst rank': part?.dstRank === 2 ** 32 - 1 ? undefined : part?.dstRank,
          'size(Byte)': part?.size,
        };
      },
    },
  });
}

function collectiveTable(profile: Profile): EventTable {
  const { database, writer, strings } = profile;
  const types = new Map(
    Array.from(database.rows('ENUM_HCCL_DATA_TYPE', ['id', 'name']), ({ id, name }) => [id, textOf(name)]),
  );
  return eventTable({
    rows: database.rows('COMMUNICATION_OP', ['opName', 'startNs', 'endNs', 'connectionId', 'groupName', 'deviceId']),
    add({ opName, startNs: start, endNs: end, connectionId, groupName, deviceId }) {
      const stream = profile.stream(deviceId, `group ${groupName}`, `Group ${strings(groupName) ?? ''} Communication`);
      writer.slice(stream, 'kernel', profile.name(opName), { start, end }, profile.connection(connectionId));
    },
    args: {
      rows: database.rows('COMMUNICATION_OP', ['connectionId', 'dataType', 'algType', 'count']),
      decode: (row) => ({
        correlation: row.connectionId,
        data_type: types.get(row.dataType),
        alg_type: strings(row.algType),
        count: row.count,
      }),
    },
  });
}

/** Each has its table, the columns of its time and of its kind, and a title for each column of values. */
const COUNTERS: [table: string, time: string, kind: string, titles: Record<string, string>][] = [
  ['NPU_MEM', 'timestampNs', 'type', { hbm: 'HBM (B)' }],
  ['AICORE_FREQ', 'timestampNs', 'type', { freq: 'AI Core frequency (MHz)' }],
  ['MEMORY_RECORD', 'timestamp', 'component', { totalAllocated: 'allocated (B)', totalReserved: 'reserved (B)' }],
];

export function counterTables({ database, writer, strings, device }: Profile): EventTable[] {
  return COUNTERS.map(([table, time, kind, titles]) => ({
    rows: database.rows(table, [time, kind, 'deviceId', ...Object.keys(titles)]),
    add(row: Record<string, Cell>) {
      const process = writer.builder.process(String(row.deviceId ?? device));
      for (const [column, title] of Object.entries(titles))
        writer.sample(process, `${strings(row[kind]) ?? ''} ${title}`.trim(), row[time], row[column]);
    },
  }));
}
