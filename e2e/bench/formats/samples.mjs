// One profile in four formats. A sample is taken each millisecond, and of each four, three are in decode and one in resize.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const NAMES = ['main', 'decode', 'resize'];

/** @type {<Value>(count: number, make: (leaf: number, at: number) => Value) => Value[]} */
const each = (count, make) => Array.from({ length: count }, (_, at) => make(at % 4 === 3 ? 2 : 1, at));

/** @type {Record<string, (count: number) => string>} */
export const PROFILES = {
  'Firefox Profiler JSON': (count) =>
    JSON.stringify({
      meta: { interval: 1, preprocessedProfileVersion: 49, startTime: 1747401009277.208 },
      libs: [],
      threads: [
        {
          frameTable: { func: [0, 1, 2] },
          funcTable: { name: [0, 1, 2] },
          stackTable: { prefix: [null, 0, 0], frame: [0, 1, 2] },
          stringArray: NAMES,
          pid: '7',
          tid: '7',
          samples: {
            stack: each(count, (leaf) => leaf),
            weight: each(count, () => 1),
            time: each(count, (_, at) => 5 + at),
          },
        },
      ],
    }),
  speedscope: (count) =>
    JSON.stringify({
      $schema: 'https://www.speedscope.app/file-format-schema.json',
      shared: { frames: NAMES.map((name) => ({ name })) },
      profiles: [
        {
          type: 'sampled',
          name: 'Thread 7 "MainThread"',
          unit: 'seconds',
          weights: each(count, () => 0.001),
          samples: each(count, (leaf) => [0, leaf]),
        },
      ],
    }),
  'V8 CPU profile': (count) =>
    JSON.stringify({
      nodes: ['(root)', ...NAMES].map((functionName, id) => ({
        id,
        callFrame: { functionName, url: '' },
        children: [[1], [2, 3]][id],
      })),
      startTime: 5e6,
      samples: each(count, (leaf) => leaf + 1),
      timeDeltas: each(count, () => 1000),
    }),
  'perf script': (count) =>
    each(
      count,
      (leaf, at) =>
        `my app     7/7     [001] ${(5 + at / 1000).toFixed(6)}:    1000000 cpu-clock:pppH: \n\t    55d0 ${NAMES[leaf]}+0x1${at % 10} (/home/app)\n\t    55a0 main+0x20 (/home/app)\n\n`,
    ).join(''),
};

/** @type {import('../formats.mjs').Writers} */
export const WRITERS = Object.fromEntries(
  Object.entries(PROFILES).map(([name, textOf]) => [
    name,
    (folder, events) => writeFileSync(join(folder, 'profile'), textOf(events)),
  ]),
);
