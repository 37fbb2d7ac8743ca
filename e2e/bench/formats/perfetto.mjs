import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';

/**
 * A message by field number. An array repeats its field, and a whole number is a varint.
 * @typedef {number | bigint | string | Uint8Array | Fixed | Message} Value
 * @typedef {{ [field: number]: Value | Value[] | undefined }} Message
 */

/** A fixed64 if it is a bigint, and otherwise a double. */
export class Fixed {
  /** @param {number | bigint} value */
  constructor(value) {
    this.bytes = Buffer.alloc(8);
    if (typeof value === 'bigint') this.bytes.writeBigUInt64LE(value);
    else this.bytes.writeDoubleLE(value);
  }
}

/** @param {number[]} bytes @param {number | bigint} value */
function addVarint(bytes, value) {
  let wide = typeof value === 'bigint' || value < 0 ? BigInt.asUintN(64, BigInt(value)) : undefined;
  for (; wide && wide > Number.MAX_SAFE_INTEGER; wide >>= 7n) bytes.push(Number(wide & 127n) | 128);
  let rest = Number(wide ?? value);
  for (; rest > 127; rest = Math.floor(rest / 128)) bytes.push((rest % 128) | 128);
  bytes.push(rest);
}

/** @param {Message} message @returns {number[]} */
export function encode(message) {
  /** @type {number[]} */
  const bytes = [];
  for (const [field, values] of Object.entries(message)) {
    for (const value of Array.isArray(values) ? values : values === undefined ? [] : [values]) {
      const isNumber = typeof value === 'number' || typeof value === 'bigint';
      addVarint(bytes, Number(field) * 8 + (isNumber ? 0 : value instanceof Fixed ? 1 : 2));
      if (isNumber) addVarint(bytes, value);
      else if (value instanceof Fixed) bytes.push(...value.bytes);
      else {
        const inner = typeof value === 'string' || value instanceof Uint8Array ? Buffer.from(value) : encode(value);
        addVarint(bytes, inner.length);
        for (const byte of inner) bytes.push(byte);
      }
    }
  }
  return bytes;
}

/** A Trace. Packets are of sequence 2 unless they name another. @param {Message[]} packets */
export const traceOf = (packets) => Buffer.from(encode({ 1: packets.map((packet) => ({ 10: 2, ...packet })) }));

/** @param {Message[]} packets */
export const deflated = (packets) => ({ 50: deflateSync(traceOf(packets)) });

const PROCESS = 0x3c06_5d11_0a7e_4000n;
const [THREAD, QUEUE] = [PROCESS + 1n, PROCESS + 2n];
const ARGS = ['begin_ns', 'end_ns', 'corr_id', 'agent', 'queue', 'workgroup_size', 'grid_size'];

/** @param {string[]} texts */
const entries = (texts) => texts.map((text, index) => ({ 1: index + 1, 2: text }));

const ROCPROF_START = [
  { 13: 1, 12: { 1: entries(['hip_api', 'kernel_dispatch']), 2: entries(['hipLaunchKernel', 'gemm.kd']) } },
  { 12: { 3: entries(ARGS) }, 60: { 1: PROCESS, 3: { 1: 100, 6: 'train' } } },
  { 60: { 1: THREAD, 5: PROCESS, 4: { 1: 100, 2: 100 } } },
  { 60: { 1: QUEUE, 5: PROCESS, 2: 'COMPUTE AGENT [2] QUEUE [0] (GPU)' } },
];

/** The begin and the end of a launch, or with `kind` 2 of its kernel. @param {number} id @param {1 | 2} kind */
function rocprofSlice(id, kind) {
  const start = 2e15 + id * 10_000 + kind * 3000;
  const values = [start, start + 2000, id, ...(kind === 2 ? [2, 1, 256, 65_536] : [])];
  const args = values.map((value, index) => ({ 1: index + 1, 3: value }));
  const track = kind === 2 ? QUEUE : THREAD;
  return [
    { 8: start, 11: { 3: kind, 4: args, 9: 1, 10: kind, 11: track, 47: new Fixed(PROCESS ^ BigInt(id)) } },
    { 8: start + 2000, 11: { 9: 2, 11: track } },
  ];
}

const SLICES_AT_A_TIME = 1000;

/**
 * As rocprofv3 orders them: all calls, and then all kernels.
 * @param {(packets: Message[]) => Message[]} pack
 * @returns {(folder: string, events: number) => void}
 */
const writer = (pack) => (folder, events) => {
  const path = join(folder, 'results.pftrace');
  appendFileSync(path, traceOf(ROCPROF_START));
  for (const kind of /** @type {const} */ ([1, 2])) {
    for (let done = 0; done < events / 4; done += SLICES_AT_A_TIME) {
      const slices = Array.from({ length: SLICES_AT_A_TIME }, (_, index) => rocprofSlice(done + index + 1, kind));
      appendFileSync(path, traceOf(pack(slices.flat())));
    }
  }
};

/** @type {import('../formats.mjs').Writers} */
export const WRITERS = {
  'Perfetto ftrace'(folder, events) {
    for (let first = 0; first < events; first += 1000) {
      const prints = Array.from({ length: 1000 }, (_, at) => ({
        1: 5e12 + 100 * (first + at),
        2: 7,
        3: { 2: at % 2 ? 'E|7\n' : `B|7|draw ${at % 50}\n` },
      }));
      appendFileSync(join(folder, 'system.pftrace'), traceOf([{ 1: { 1: 0, 2: prints } }]));
    }
  },
  'Perfetto protobuf': writer((packets) => packets),
  'Perfetto protobuf, deflated': writer((packets) => [deflated(packets)]),
};
