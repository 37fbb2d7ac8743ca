import { API_CATEGORY } from '../../dialects/ascend.ts';
import { NONE } from '../../model/columns.ts';
import { FlowFlag, flowKind } from '../../model/tables.ts';
import type { Cell } from '../sqlite/rows.ts';
import { type EventTable, eventTable } from '../sqlite/schema.ts';
import type { Profile } from './profile.ts';

/** By ENUM_API_TYPE, as the profiler's timeline names them. */
const LEVELS = new Map<Cell, string>([
  [5000, 'Runtime'],
  [5500, 'Hccl'],
  [10000, 'Node'],
  [15000, 'Model'],
  [20000, 'AscendCL'],
]);
const [OP, QUEUE, PYTHON] = [50001, 50002, 50003];

/** Inputs are separated by a semicolon and a line break. */
const inputsOf = (text?: string) => text?.split(';').map((input) => input.trim());

export const hostTables = (profile: Profile): EventTable[] => [
  torchTable(profile),
  callTable(profile),
  rangeTable(profile),
];

function torchTable(profile: Profile): EventTable {
  const { database, writer, strings } = profile;
  const { builder } = writer;
  const connections = database.rows('CONNECTION_IDS', ['connectionId']).by('id');
  return eventTable({
    rows: database.rows('PYTORCH_API', ['startNs', 'endNs', 'globalTid', 'connectionId', 'name', 'type']),
    add({ startNs: start, endNs: end, globalTid, connectionId, name: nameId, type }) {
      const [thread, name] = [profile.thread(globalTid), profile.name(nameId)];
      const isEnqueue = name.startsWith('Enqueue');
      const category =
        type === QUEUE
          ? isEnqueue
            ? 'enqueue'
            : 'dequeue'
          : type === PYTHON
            ? 'python_function'
            : (type ?? OP) === OP
              ? 'cpu_op'
              : 'user_annotation';
      writer.slice(thread, category, name, { start, end });
      const id = type === QUEUE ? profile.connection(connections.get(connectionId)?.connectionId) : NONE;
      if (id === NONE) return;
      const kind = flowKind(
        builder.flowScope('global async_task_queue'),
        FlowFlag.BindsOwner | (isEnqueue ? FlowFlag.Leaves : FlowFlag.Arrives),
      );
      builder.addFlowPoint(thread, kind, id, writer.timeOf(start), writer.position);
    },
    args: {
      rows: database.rows('PYTORCH_API', ['sequenceNumber', 'inputDtypes', 'inputShapes']),
      decode: ({ sequenceNumber, inputDtypes, inputShapes }) => ({
        'Sequence number': Number(sequenceNumber ?? -1) >= 0 ? sequenceNumber : undefined,
        'Input Dims': inputsOf(strings(inputShapes))?.map((sizes) =>
          /^[\d,]+$/.test(sizes) ? sizes.split(',').map(Number) : [],
        ),
        'Input type': inputsOf(strings(inputDtypes)),
      }),
    },
  });
}

function callTable(profile: Profile): EventTable {
  const { database, writer } = profile;
  return eventTable({
    rows: database.rows('CANN_API', ['startNs', 'endNs', 'type', 'globalTid', 'connectionId', 'name']),
    add({ startNs: start, endNs: end, type, globalTid, connectionId, name }) {
      const title = `${LEVELS.get(type) ?? 'AscendCL'}@${profile.name(name)}`;
      writer.slice(
        profile.thread(globalTid, 'CANN'),
        API_CATEGORY,
        title,
        { start, end },
        profile.connection(connectionId),
      );
    },
    *finish() {
      yield writer.builder.classifyByProcess();
    },
    args: { rows: database.rows('CANN_API', ['connectionId']), decode: (row) => ({ correlation: row.connectionId }) },
  });
}

function rangeTable(profile: Profile): EventTable {
  const { database, writer } = profile;
  return eventTable({
    rows: database.rows('MSTX_EVENTS', ['startNs', 'endNs', 'globalTid', 'message']),
    add({ startNs: start, endNs: end, globalTid, message }) {
      if (end === start) writer.instant(profile.thread(globalTid), 'mstx', profile.name(message), start);
      else writer.slice(profile.thread(globalTid), 'user_annotation', profile.name(message), { start, end });
    },
  });
}
