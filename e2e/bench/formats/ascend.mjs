// Writes raw msprof folders from the documented layouts.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const [ACL, MODEL, NODE, HCCL, RUNTIME] = [20000, 15000, 10000, 5500, 5000];

/** Task types by their names in the type dictionary. */
export const TASK = {
  KERNEL_AICORE: 0,
  KERNEL_AICPU: 1,
  EVENT_RECORD: 2,
  MEMCPY_ASYNC: 5,
  MAINTENANCE: 6,
  STARS_COMMON: 50,
  FFTS_PLUS: 52,
  FLIP_TASK: 98,
  KERNEL_MIX_AIC: 108,
  KERNEL_SIMT: 120,
};

/**
 * @typedef {number | bigint} Whole
 * @typedef {[at: number, bytes: 1 | 2 | 4 | 8, value: Whole | string]} Field A string is written as its hash.
 */

export class CaptureWriter {
  /** The thread, and the file's age, of the records that follow. */
  thread = 1;
  age = 'unaging';
  /** With these, a tick of either clock is a nanosecond after 1,700,000,000 s. */
  info = {
    pid: '77',
    platform_version: '5',
    drvVersion: 0x072211,
    CPU: [{ Frequency: '' }],
    DeviceInfo: [{ hwts_frequency: '1000' }],
  };
  start = { collectionTimeBegin: '1700000000000000', clockMonotonicRaw: '0' };
  hostLog = '[Host]\nclock_monotonic_raw: 0\ncntvct: 0\n';
  deviceLog = 'cntvct: 0\n';
  /** @type {Map<string, { bytes: Buffer, length: number }>} */
  #data = new Map();
  /** @type {Map<string, bigint>} */
  #hashes = new Map();
  #types = new Map(Object.entries(TASK).map(([name, type]) => [`${RUNTIME}:${name}`, type]));

  /** @param {string} text */
  hash(text) {
    if (!this.#hashes.has(text)) this.#hashes.set(text, 0xfedc_ba98_7654_3210n + BigInt(this.#hashes.size));
    return this.#hashes.get(text) ?? 0n;
  }

  /** @type {(level: number, name: string) => number} */
  type(level, name) {
    const key = `${level}:${name}`;
    if (!this.#types.has(key)) this.#types.set(key, (level === ACL ? 3 << 16 : 1000) + this.#types.size);
    return this.#types.get(key) ?? 0;
  }

  /** @type {(path: string, size: number, fields: Field[]) => void} */
  record(path, size, fields) {
    const file = this.#data.get(path) ?? { bytes: Buffer.alloc(size), length: 0 };
    this.#data.set(path, file);
    if (file.length === file.bytes.length) file.bytes = Buffer.concat([file.bytes], 2 * file.length);
    for (const [at, bytes, value] of fields) {
      const whole = typeof value === 'string' ? this.hash(value) : value;
      if (bytes === 8) file.bytes.writeBigUInt64LE(BigInt(whole), file.length + at);
      else file.bytes.writeUIntLE(Number(whole), file.length + at, bytes);
    }
    file.length += size;
  }

  /** @type {(stem: string, level: number, time: Whole, payload: Field[], type?: number, extra?: number) => void} */
  host(stem, level, time, payload, type = 0, extra = 0) {
    const size = stem.startsWith('api') ? 40 : stem.startsWith('compact') ? 64 : 256;
    this.record(`host/data/${this.age}.${stem}.slice_0`, size, [
      [0, 2, 0x5a5a],
      [2, 2, level],
      [4, 4, type],
      [8, 4, this.thread],
      [12, 4, extra],
      [16, 8, time],
      ...payload.map(([at, bytes, value]) => /** @type {Field} */ ([24 + at, bytes, value])),
    ]);
  }

  /** @type {(level: number, type: string, begin: Whole, end: Whole, item?: string | Whole, request?: number) => void} */
  api(level, type, begin, end, item = 0, request = 0) {
    /** @type {Field[]} */
    const payload = [
      [0, 8, end],
      [8, 8, item],
    ];
    this.host('api_event.data', level, begin, payload, this.type(level, type), request);
  }

  /** @type {(level: number, type: string, time: Whole, item: string | Whole, request: number) => void} */
  event(level, type, time, item, request) {
    this.api(level, type, time, 2n ** 64n - 1n, item, request);
  }

  /** @type {(time: Whole, op: string, opType?: string, blocks?: number) => void} */
  basic(time, op, opType = 'Type', blocks = 1) {
    this.host('compact.node_basic_info', NODE, time, [
      [0, 8, op],
      [12, 8, opType],
      [20, 4, blocks],
    ]);
  }

  /** @type {(time: Whole, op: string, tensors: number[][]) => void} Each is its kind, format, data type and sizes. */
  tensors(time, op, tensors) {
    const fields = tensors.flatMap((tensor, index) =>
      tensor.map((value, at) => /** @type {Field} */ ([12 + 44 * index + 4 * at, 4, value])),
    );
    this.host('additional.tensor_info', NODE, time, [[0, 8, op], [8, 4, tensors.length], ...fields]);
  }

  /** @type {(level: number, time: Whole, op: string, ids: number[]) => void} */
  contexts(level, time, op, ids) {
    const fields = ids.map((id, at) => /** @type {Field} */ ([12 + 4 * at, 4, id]));
    this.host('additional.context_id_info', level, time, [[0, 8, op], [8, 4, ids.length], ...fields]);
  }

  /** @type {(time: Whole, task: number, more?: { type?: number, stream?: number, device?: number, kernel?: string }) => void} */
  track(time, task, { type = TASK.KERNEL_AICORE, stream = 2, device = 0, kernel } = {}) {
    this.host('compact.task_track', RUNTIME, time, [
      [0, 2, device],
      [2, 2, stream],
      [4, 4, task],
      [8, 8, type],
      [16, 8, kernel ?? 0],
    ]);
  }

  /**
   * A task in a device's log, with its ids as they are stored. A missing time leaves that record out.
   * @type {(start: Whole | undefined, end: Whole | undefined, task: number, more?: { type?: number, stream?: number, device?: number, context?: number }) => void}
   */
  run(start, end, task, { type = 0, stream = 2, device = 0, context } = {}) {
    const isV6 = ['15', '16'].includes(this.info.platform_version);
    /** @type {Field[]} */
    const ids = isV6
      ? [[4, 4, task]]
      : [
          [4, 2, stream],
          [6, 2, task],
          [16, 1, type],
          [18, 2, context ?? 0],
        ];
    for (const [isEnd, time] of [start, end].entries()) {
      if (time === undefined) continue;
      const kind = (context === undefined ? type << 10 : 34) + isEnd;
      this.record(`device_${device}/data/stars_soc.data.${device}.slice_0`, isV6 ? 32 : 64, [
        [0, 2, kind],
        [2, 2, 0x6bd3],
        [8, 8, time],
        ...ids,
      ]);
    }
  }

  /** @type {(time: Whole, task: number, number: number) => void} On both sides, for stream 2 of device 0. */
  flip(time, task, number) {
    this.track(time, number * 2 ** 16 + task, { type: TASK.FLIP_TASK });
    this.record('device_0/data/ts_track.data.0.slice_0', 40, [
      [1, 1, 0x0e],
      [8, 8, time],
      [16, 2, 2],
      [18, 2, number],
      [22, 2, task],
    ]);
  }

  /** By their paths in the folder. */
  files() {
    /** @type {Record<string, string | Buffer>} */
    const files = {
      'host/info.json': JSON.stringify(this.info),
      'host/start_info': JSON.stringify(this.start),
      'host/host_start.log': this.hostLog,
      'host/data/unaging.additional.hash_dic.slice_0': Array.from(
        this.#hashes,
        ([text, hash]) => `${hash}:${text}\n`,
      ).join(''),
      'host/data/unaging.additional.type_info_dic.slice_0': Array.from(
        this.#types,
        ([key, type]) => `${key.replace(':', `_${type}:`)}\n`,
      ).join(''),
    };
    for (const [path, { bytes, length }] of this.#data) {
      files[path] = bytes.subarray(0, length);
      const device = /^device_(\d+)/.exec(path)?.[1];
      if (device) files[`device_${device}/dev_start.log.${device}`] = this.deviceLog;
    }
    return files;
  }
}

/** Three APIs, two records on the node, a task track, and a start and an end on the device. */
const RECORDS_A_LAUNCH = 8;

/** @type {import('../formats.mjs').Writers} */
export const WRITERS = {
  'Ascend msprof': (folder, events) => {
    const capture = new CaptureWriter();
    for (let launch = 0; launch * RECORDS_A_LAUNCH < events; launch++) {
      const [at, op, task] = [1000 + launch * 20_000, `MatMul${launch % 200}`, launch % 2 ** 16];
      capture.thread = 1 + (launch % 2);
      if (launch && !task) capture.flip(at, 0, launch >> 16);
      capture.api(RUNTIME, 'KernelLaunch', at + 3000, at + 6000);
      capture.api(NODE, 'launch', at + 2000, at + 7000, op);
      capture.api(ACL, 'aclnnMm', at + 1000, at + 9000);
      capture.basic(at + 7000, op, 'MatMul', 20);
      capture.tensors(at + 7000, op, [
        [0, 2, 1, 64, 128],
        [0, 2, 1, 128, 32],
        [1, 2, 1, 64, 32],
      ]);
      capture.track(at + 4000, task);
      capture.run(at + 10_000, at + 18_000, task);
    }
    for (const [path, content] of Object.entries(capture.files())) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
    }
  },
};
