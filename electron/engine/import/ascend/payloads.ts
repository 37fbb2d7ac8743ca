// The payloads of records as args, under the names that msprof's own exports have.
import type { ArgValue } from '../args-reader.ts';
import { remember } from '../remember.ts';
import { type Capture, PAYLOAD } from './capture.ts';
import {
  HCCL_DATA_TYPES,
  HCCL_LINKS,
  HCCL_RDMA_TYPES,
  HCCL_REDUCTIONS,
  HCCL_TRANSPORTS,
  NODE_TASK_TYPES,
  nameIn,
  TENSOR_FORMATS,
  TENSOR_TYPES,
} from './enumerations.ts';
import { Header, type Records } from './records.ts';
import type { AttachedKind } from './tree.ts';

export type Fields = Record<string, ArgValue>;

const TENSORS_A_RECORD = 5;
const TENSOR_BYTES = 44;
const EXTENDED_TRACK_BYTES = 40;

function payloadOf({ names }: Capture, records: Records, row: number) {
  const u64 = (at: number) => records.u64(row, PAYLOAD + at);
  return {
    u8: (at: number) => records.u8(row, PAYLOAD + at),
    u16: (at: number) => records.u16(row, PAYLOAD + at),
    u32: (at: number) => records.u32(row, PAYLOAD + at),
    f64: (at: number) => records.f64(row, PAYLOAD + at),
    u64,
    name: (at: number) => names.hash(u64(at)),
    isAging: row >= records.firstAging,
  };
}

type Payload = ReturnType<typeof payloadOf>;

const listOf = <Item>(count: number, at: number, bytes: number, read: (at: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => read(at + index * bytes));

const DECODERS: Record<Exclude<AttachedKind, 'tensor'>, (payload: Payload) => Fields> = {
  nodeBasic: ({ name, u16, u32, isAging }) => ({
    'Op Name': name(0),
    'Op Type': name(12),
    'Accelerator Core': nameIn(NODE_TASK_TYPES, u32(8)),
    'Block Dim': u16(20),
    'Mix Block Dim': u16(20) * u16(22),
    'Op Flag': u32(24),
    'Op State': isAging ? 'dynamic' : 'static',
  }),
  nodeAttr: ({ name, u32 }) => ({ 'Attribute Type': u32(8), Attributes: name(12) }),
  contextId: ({ u32 }) => ({ 'Context Ids': listOf(Math.min(u32(8), 55), 12, 4, u32) }),
  fusionOp: ({ name, u32, u64 }) => ({
    'Fusion Op': name(0),
    'Fused Ops': listOf(Math.min(u32(8), 8), 52, 8, name),
    'Input Memory': u64(12),
    'Output Memory': u64(20),
    'Weight Memory': u64(28),
    'Workspace Memory': u64(36),
    'Total Memory': u64(44),
  }),
  hcclOp: ({ name, u8, u64 }) => ({
    relay: u8(0) & 1 ? 'yes' : 'no',
    retry: u8(0) & 2 ? 'yes' : 'no',
    data_type: nameIn(HCCL_DATA_TYPES, u8(1)),
    alg_type: name(2),
    count: u64(10),
    group_name: name(18),
  }),
  hcclInfo: ({ name, u32, u64, f64 }) => ({
    'task type': name(0),
    tag: name(8),
    group: name(16),
    'src rank': u32(24),
    'dst rank': u32(28),
    rank_size: u32(32),
    'workflow mode': u32(36),
    'plane id': u32(40),
    'context id': u32(44),
    notify_id: u64(48),
    stage: u32(56),
    role: ['dst', 'src'][u32(60)] ?? u32(60),
    'duration estimated(us)': f64(64),
    'src address': `0x${u64(72).toString(16)}`,
    'dst address': `0x${u64(80).toString(16)}`,
    bytes: u64(88),
    'op type': nameIn(HCCL_REDUCTIONS, u32(96)),
    'data type': nameIn(HCCL_DATA_TYPES, u32(100)),
    'link type': nameIn(HCCL_LINKS, u32(104)),
    'transport type': nameIn(HCCL_TRANSPORTS, u32(108)),
    'rdma type': nameIn(HCCL_RDMA_TYPES, u32(112)),
  }),
};

/** One entry for each record, or for each list of tensors. */
export function fieldsOf(capture: Capture, kind: AttachedKind, rows: number[]): Fields[] {
  const payload = (row: number) => payloadOf(capture, capture.host[kind], row);
  if (kind !== 'tensor') return rows.map((row) => DECODERS[kind](payload(row)));
  const lists = new Map<string, Payload[]>();
  for (const row of rows) remember(lists, tensorListOf(capture.host.tensor, row), () => []).push(payload(row));
  return Array.from(lists.values(), tensorFields);
}

/** The records of a thread that share this are parts of one list. */
export const tensorListOf = (tensors: Records, row: number): string =>
  `${tensors.u64(row, PAYLOAD)} ${tensors.u64(row, Header.time)}`;

function tensorFields(parts: Payload[]): Fields {
  const fields: Record<string, ArgValue[]> = {};
  for (const { u32 } of parts) {
    for (const at of listOf(Math.min(u32(8), TENSORS_A_RECORD), 12, TENSOR_BYTES, Number)) {
      const sizes = [...listOf(8, at + 12, 4, (at) => u32(at) | 0), 0];
      const tensor = {
        Shapes: sizes.slice(0, sizes.indexOf(0)),
        'Data Types': nameIn(TENSOR_TYPES, u32(at + 8)),
        Formats: formatName(u32(at + 4)),
      };
      for (const [fact, value] of Object.entries(tensor)) {
        const key = `${u32(at) ? 'Output' : 'Input'} ${fact}`;
        if (!fields[key]?.push(value)) fields[key] = [value];
      }
    }
  }
  return fields;
}

function formatName(format: number): string {
  if (format === 0xffffffff) return 'UNDEFINED';
  const subFormat = (format >>> 8) & 0xffff;
  return nameIn(TENSOR_FORMATS, format & 0xff) + (subFormat ? `:${subFormat}` : '');
}

/** What newer runtimes add to the track of a kernel. */
export function launchFields(capture: Capture, track: number, type: string): Fields {
  const { taskTrack } = capture.host;
  if (taskTrack.u32(track, Header.extra) !== EXTENDED_TRACK_BYTES || !type.startsWith('KERNEL')) return {};
  const { u8, u16 } = payloadOf(capture, taskTrack, track);
  return type === 'KERNEL_SIMT'
    ? { grid: listOf(3, 24, 2, u16), block: listOf(3, 30, 2, u16), 'Args Size': u16(36) }
    : { grid: [u16(24)], 'Args Size': u16(26), Ratio: u8(28) & 7, 'Schedule Mode': (u8(28) >> 3) & 3 };
}
