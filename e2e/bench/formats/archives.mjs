import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { EVENTS_PER_STEP, makeTrace } from '../make-trace.mjs';

const COMMANDS = {
  zip: ['python3', '-m', 'zipfile', '-c', 'job.zip'],
  'tar.gz': ['tar', '-czf', 'job.tar.gz'],
  zstd: ['zstd', '-q'],
};

/** @type {import('../formats.mjs').Writers} */
export const WRITERS = Object.fromEntries(
  Object.entries(COMMANDS).map(([name, [program = '', ...args]]) => [
    `Chrome JSON in ${name}`,
    (folder, events) => {
      makeTrace(join(folder, 'trace.json'), Math.ceil(events / EVENTS_PER_STEP) + 1);
      execFileSync(program, [...args, 'trace.json'], { cwd: folder });
      rmSync(join(folder, 'trace.json'));
    },
  ]),
);
