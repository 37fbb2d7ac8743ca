import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, filesIn, run, TaskError } from './shell.mjs';

const RUNS = 10_000;
const FLAGS = [
  '-std=c++20',
  '-O1',
  '-Wall',
  '-Wextra',
  '-Werror',
  '-fsanitize=address,undefined',
  '-fno-sanitize-recover=all',
];

/** Runs the scanner's fuzzer under ASan and UBSan, in its vectorised and its portable form. */
export function fuzz() {
  mkdirSync(CACHE, { recursive: true });
  const program = join(CACHE, 'fuzz');
  // One translation unit compiles in a fraction of the time.
  const input = filesIn('native/addon', /^(json|scanner|fuzz)\/.*\.cc$/)
    .map((path) => `#include "${path}"\n`)
    .join('');
  const [vectorised, portable] = [[], ['-DWARPLINE_PORTABLE']].map((defines) => {
    run('c++', [...FLAGS, ...defines, '-I.', '-xc++', '-', '-o', program], {
      input,
      stdio: ['pipe', 'inherit', 'inherit'],
    });
    return run(program, [String(RUNS)], { stdio: ['ignore', 'pipe', 'inherit'] });
  });
  if (vectorised !== portable)
    throw new TaskError('The vectorised and the portable scanner read the same inputs differently.');
  console.log(`The scanner survived ${RUNS} mutated traces under ASan and UBSan, vectorised and portable alike.`);
}
