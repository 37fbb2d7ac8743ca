// Every npm script. It runs on a bare Node, so whatever needs a dependency is imported after the set-up.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { fetchElectron } from './install/fetch-electron.mjs';
import { finishInstall } from './install/finish.mjs';
import { prepare } from './install/prepare.mjs';
import { writeNativeConstants } from './native-constants.mjs';
import { setUp } from './setup/setup.mjs';
import { ensureSshd } from './setup/sshd.mjs';
import { installToolchains } from './setup/toolchains.mjs';
import { ask, filesIn, HAS_DISPLAY, IS_CHECKOUT, ROOT, run, TaskError } from './shell.mjs';
import { buildNvtxPrograms, buildSanitized, buildSyclProgram, buildTestPrograms } from './test-programs.mjs';

/** @type {import('./setup/system-packages.mjs').Purpose[]} */
const TESTING = ['window', 'opencl', 'browser', 'desktop', 'archives'];
if (!HAS_DISPLAY) TESTING.push('virtualDisplay');

/** Where `npm run` was typed, which is what the user's paths are relative to. */
const userFolder = process.env.INIT_CWD ?? process.cwd();

const cppSources = () => ['native', 'e2e/programs'].flatMap((folder) => filesIn(folder, /\.(c|cc|h)$/));

/** @param {import('./setup/system-packages.mjs').Purpose[]} purposes */
async function build(purposes) {
  setUp(purposes);
  if (purposes.includes('opencl') && process.platform === 'linux') buildTestPrograms();
  await (await import('./bundle.mjs')).bundle();
}

/** @param {string[]} command */
function runWithDisplay([program = '', ...args]) {
  if (HAS_DISPLAY) run(program, args);
  else run('xvfb-run', ['--auto-servernum', '--server-args=-screen 0 1920x1080x24', program, ...args]);
}

/** @param {string[]} args */
function vitest(args) {
  // The sanitizers of GCC 12 fail at random where addresses are randomised widely.
  if (ask('setarch', ['-R', 'true']) === undefined) run('vitest', ['run', ...args]);
  else run('setarch', ['-R', 'vitest', 'run', ...args]);
}

/** The groups of questions with known answers that the command line must pass. */
const CHECK_GROUPS = ['answers', 'efficiency', 'predict', 'formats'];

/** These groups record real programs, whose threads would wait for a core if anything else ran. */
const RECORDING_CHECK_GROUPS = ['recorder', 'sampling'];

/** Public traces, an independent reader of them, and questions with known answers. They are not in the project. */
const SHARED = join(ROOT, '../shared');

/**
 * Runs a script beside whatever comes next.
 * @param {string} interpreter
 * @param {string} script
 * @param {string[]} args
 */
async function runAside(interpreter, script, args) {
  const [status] = await once(spawn(interpreter, [script, ...args], { cwd: ROOT, stdio: 'inherit' }), 'exit');
  if (status !== 0) throw new TaskError(`${basename(script)} failed.`);
}

/**
 * @param {string} script
 * @param {string[]} args
 */
async function runSharedCheck(script, args) {
  const path = join(SHARED, script);
  if (existsSync(path)) await runAside('python3', path, ['node dist/cli.cjs', ...args]);
  else console.log(`Skipped: there is no ../shared/${script}.`);
}

/** @param {string[]} args */
async function endToEnd(args) {
  ensureSshd();
  await (await import('./package/package-app.mjs')).packageApp();
  run('playwright', ['test', '--config=e2e', ...args, '--project=app']);
}

/** @type {Record<string, (args: string[]) => unknown>} */
const TASKS = {
  setup: () => build(['window']),
  build: () => (IS_CHECKOUT ? build([]) : finishInstall()),
  prepare,
  postinstall: () => IS_CHECKOUT || finishInstall(),
  'fetch-electron': fetchElectron,
  async start(args) {
    await build(['window']);
    const cli = [join(ROOT, 'dist/cli.cjs'), ...args];
    process.exitCode = spawnSync(process.execPath, cli, { cwd: userFolder, stdio: 'inherit' }).status ?? 1;
  },
  async dev(args) {
    setUp(['window']);
    await (await import('./develop.mjs')).develop(args, userFolder);
  },
  format() {
    setUp(['format']);
    writeNativeConstants();
    run('biome', ['check', '--write']);
    run('clang-format', ['--style=file:native/.clang-format', '-i', ...cppSources()]);
  },
  async test() {
    await build([...TESTING, 'format']);
    run('biome', ['ci', '--error-on-warnings']);
    run('clang-format', ['--style=file:native/.clang-format', '--dry-run', '-Werror', ...cppSources()]);
    run('tsc', []);
    // Each of these keeps only one core busy.
    await Promise.all([
      runSharedCheck('tools/check-traces.py', [join(SHARED, 'traces'), join(SHARED, 'cases')]),
      runSharedCheck('checks/run.py', CHECK_GROUPS),
      import('./fuzz.mjs').then(({ fuzz }) => fuzz()),
    ]);
    await runSharedCheck('checks/run.py', RECORDING_CHECK_GROUPS);
    vitest([]);
    await endToEnd([]);
  },
  async 'test:e2e'(args) {
    await build(TESTING);
    await endToEnd(args);
  },
  async 'test:runtimes'(args) {
    await build([...TESTING, 'levelZero', 'perf', 'slurm']);
    // Installing mostly waits for the network and the disk.
    const installed = runAside(process.execPath, 'scripts/tasks.mjs', ['toolchains']);
    buildSanitized();
    await installed;
    buildNvtxPrograms();
    buildSyclProgram();
    vitest(['--mode=runtimes', ...args]);
    if (args.length) return;
    vitest(['--mode=sanitizers']);
    run('playwright', ['test', '--config=e2e', '--project=runtimes', '--project=slow']);
  },
  toolchains: () => installToolchains(),
  async 'test:spark'(args) {
    await build([]);
    const paths = args.length ? args.map((path) => resolve(userFolder, path)) : [join(ROOT, 'assets/sample.json.gz')];
    await (await import('./compare-spark.mjs')).compareSpark(paths);
  },
  async bench(args) {
    await build(TESTING);
    runWithDisplay([process.execPath, 'e2e/bench/bench.mjs', `--cwd=${userFolder}`, ...args]);
  },
  async package(args) {
    await build(['window']);
    await (await import('./package/package-app.mjs')).packageApp(args);
  },
};

const [task = '', ...args] = process.argv.slice(2);
try {
  await TASKS[task]?.(args);
} catch (error) {
  if (!(error instanceof TaskError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
