// Real programs before and after a change, against what was predicted from one run before it.
import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { installToolchains, toolchain } from '../../scripts/setup/toolchains.mjs';
import { ROOT } from '../../scripts/shell.mjs';
import { buildSyclProgram } from '../../scripts/test-programs.mjs';
import { CLI, measureCommand } from './measure.mjs';
import { median, report } from './report.mjs';

const RUNS = 5;

/** @typedef {(folder: string, sizes: string[]) => [string[], Record<string, string>]} Command */

/** @type {(program: string, environment: Record<string, string>) => Command} */
const recorded = (program, environment) => (folder, sizes) => [
  [
    process.execPath,
    CLI,
    'record',
    '-o',
    join(folder, 'run.warp'),
    '--',
    join(ROOT, 'native/build/programs', program),
    ...sizes,
  ],
  environment,
];

/** @satisfies {Record<string, Command>} */
const PROGRAMS = {
  gloo: (folder, sizes) => [
    [join(toolchain('pytorch'), 'bin/python'), join(ROOT, 'e2e/programs/pytorch/pair.py'), folder, ...sizes],
    { OMP_NUM_THREADS: '1', GLOO_SOCKET_IFNAME: 'lo' },
  ],
  OpenCL: recorded('pair', {}),
  SYCL: recorded('sycl-pair', {
    LD_LIBRARY_PATH: join(toolchain('dpcpp'), 'lib'),
    OCL_ICD_VENDORS: join(toolchain('dpcpp'), 'etc/OpenCL/vendors'),
    ONEAPI_DEVICE_SELECTOR: 'opencl:cpu',
  }),
};

/**
 * Each has its program, the change in words, the sizes before and after, and the change as `predict` is told it.
 * @type {[keyof typeof PROGRAMS, string, string, string, string][]}
 */
const PAIRS = [
  ['gloo', 'the straggler augments a third as much', 'augment=30,90', 'augment=30', '--scale augment=0.333 --rank 1'],
  [
    'gloo',
    'the waiting rank augments a third as much',
    'augment=30,90',
    'augment=10,90',
    '--scale augment=0.333 --rank 0',
  ],
  ['gloo', 'no metrics are computed', 'augment=30 metrics=4', 'augment=30', '--remove metrics'],
  [
    'gloo',
    'half as much is exchanged',
    'augment=30 exchange=32',
    'augment=30 exchange=16',
    '--preset fast-communication',
  ],
  [
    'gloo',
    'of 3 ranks, none sleeps longer',
    'ranks=3 batch=8 sleep=40,40,90',
    'ranks=3 batch=8 sleep=40',
    '--preset no-stragglers',
  ],
  [
    'gloo',
    'of 4 ranks, the next straggler shows',
    'ranks=4 batch=8 sleep=30,30,60,90',
    'ranks=4 batch=8 sleep=30,30,60,30',
    '--scale load=0.333 --rank 3',
  ],
  ['OpenCL', 'half the kernel, with a wait', '8 12 1', '8 6 1', '--scale role:kernel=0.5'],
  ['OpenCL', 'half the kernel, where the host is the limit', '12 6 0', '12 3 0', '--scale role:kernel=0.5'],
  ['OpenCL', 'no clFinish in the loop', '8 12 1', '8 12 0', '--remove clFinish'],
  ['OpenCL', 'the host is 4 times as fast, up to the device', '16 8 0', '4 8 0', '--scale prepare=0.25'],
  ['SYCL', 'half the kernel, with a wait', '8 12 1', '8 6 1', '--scale role:kernel=0.5'],
  ['SYCL', 'the host is 4 times as fast, up to the device', '16 8 0', '4 8 0', '--scale prepare=0.25'],
];

/** @param {string} scratch */
export function benchPairs(scratch) {
  console.log('\nPredictions against real changes: the step before, predicted and after, in ms');
  installToolchains(['pytorch', 'dpcpp', 'dpcpp-2025.1', 'dpcpp-2025.2']);
  buildSyclProgram();
  const errors = PAIRS.map(([program, title, before, after, change]) => {
    const run = (/** @type {string} */ sizes) => {
      const folder = mkdtempSync(join(scratch, 'pair-'));
      const [[file = '', ...args], environment] = PROGRAMS[program](folder, sizes.split(' '));
      const output = execFileSync(file, args, {
        env: { ...process.env, ...environment },
        encoding: 'utf8',
        stdio: 'pipe',
      });
      // The truth is the program's own clock, and not Warpline's reading of its trace.
      return { folder, ms: 1000 * Number(/^\d+\.\d+$/m.exec(output)?.[0]) };
    };
    const first = run(before);
    const predictedMs =
      JSON.parse(measureCommand('predict', first.folder, '--json', ...change.split(' ')).stdout).predictedNs / 1e6;
    const all = Array.from({ length: RUNS }, () => run(after).ms);
    const percent = 100 * (predictedMs / median(all) - 1);
    const figures = [first.ms, predictedMs, median(all), Math.min(...all), Math.max(...all)].map((ms) => ms.toFixed(1));
    console.log(
      `  ${program}, ${title}: ${figures.slice(0, 3).join(', ')} (${figures.slice(3).join(' to ')}), ${percent.toFixed(1)}%`,
    );
    return Math.abs(percent);
  });
  report('The median pair’s error', median(errors), '%', { atMost: 5 });
}
