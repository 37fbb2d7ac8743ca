import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const TID = '14601282815448076777';

/** @typedef {[name: string, category: string, phase: string, ts: bigint | string, tid?: string]} Event */

const TERMINATOR = '{"name": "", "cat": "", "ph": "", "pid": "", "tid": "", "ts": ""}\n';

/** @param {Event[]} events Their names are not escaped. @param {string} last Older versions write nothing there. */
export function syclProfText(events, last = TERMINATOR) {
  const lines = events.map(
    ([name, category, phase, ts, tid = TID]) =>
      `{"name": "${name}", "cat": "${category}", "ph": "${phase}", "pid": "4242", "tid": "${tid}", "ts": "${ts}"},\n`,
  );
  return `{\n  "traceEvents": [\n${lines.join('')}${last}],\n"displayTimeUnit":"ns"\n}\n`;
}

/** @type {[name: string, category: string, phase: string][]} */
export const SUBMISSION = [
  ['typeinfo name for wait_free', 'SYCL', 'B'],
  ['urEnqueueKernelLaunch', 'API', 'B'],
  ['urEnqueueKernelLaunch', 'API', 'E'],
  ['typeinfo name for wait_free', 'SYCL', 'E'],
  ['queue.wait[0x104ab010]', 'SYCL', 'B'],
  ['urQueueFinish', 'API', 'B'],
  ['urQueueFinish', 'API', 'E'],
  ['queue.wait[0x104ab010]', 'SYCL', 'E'],
];

/** @type {import('../formats.mjs').Writers} */
export const WRITERS = {
  'sycl-prof JSON'(folder, events) {
    const steps = Array.from({ length: Math.ceil(events / SUBMISSION.length) }, () => SUBMISSION).flat();
    const text = syclProfText(
      steps.map((step, index) => [...step, 1_700_000_000_000_000_001n + 1003n * BigInt(index)]),
    );
    writeFileSync(join(folder, 'profile.json'), text);
  },
};
