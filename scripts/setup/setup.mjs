import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { filesIn, ROOT, run, TaskError, unlessFresh } from '../shell.mjs';
import { assembleElectron } from './assemble-electron.mjs';
import { assembledRuntime, findElectron } from './electron-path.mjs';
import { canInstall, ensureSystemPackages } from './system-packages.mjs';

/** Another compiler may warn of new things, which must not stop a user's build. */
const WARNINGS = process.env.CI ? { CXXFLAGS: '-Werror' } : {};

/**
 * Gets a checkout ready to build. Each step is skipped when it is already done.
 * @param {import('./system-packages.mjs').Purpose[]} purposes
 */
export function setUp(purposes) {
  try {
    accessSync(ROOT, constants.W_OK);
  } catch {
    throw new TaskError(
      `Building needs to write in ${ROOT}. Use a clone of your own, or run \`node dist/cli.cjs\` if it is built.`,
    );
  }
  unlessFresh('node_modules/.installed', ['package-lock.json'], () => {
    run('npm', ['ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error']);
  });

  const needsWindow = purposes.includes('window');
  if (needsWindow && !findElectron(ROOT)) {
    console.log('Downloading Electron.');
    spawnSync(process.execPath, ['node_modules/electron/install.js'], { cwd: ROOT, timeout: 300_000 });
  }
  const electron = findElectron(ROOT);
  const assembles = needsWindow && (electron?.startsWith(assembledRuntime(ROOT)) ?? true);
  // Without the OpenCL headers all else still builds, so a user who cannot install them is not held up.
  if (canInstall()) ensureSystemPackages(['adapters']);
  ensureSystemPackages(assembles ? ['build', 'assembledRuntime', ...purposes] : ['build', ...purposes]);
  if (assembles && !electron) assembleElectron();

  buildAddon();
  if (process.platform === 'linux') buildRecorder();
}

function buildAddon() {
  unlessFresh(
    'native/addon/build/.built',
    filesIn('native', /^(addon\/(?!fuzz).*|recorder\/(clock|format|spool)|opencl\/perf_events)\.(cc|h|gyp)$/),
    () => {
      console.log('Building the native addon.');
      // Node-API's headers serve Electron too. Those beside this Node save a download.
      const prefix = join(process.execPath, '../..');
      const headers = existsSync(join(prefix, 'include/node/node_api.h')) ? [`--nodedir=${prefix}`] : [];
      run('node-gyp', ['rebuild', '--directory=native/addon', '--jobs=max', '--loglevel=error', ...headers], {
        stdio: ['ignore', 'ignore', 'inherit'],
        env: WARNINGS,
      });
    },
  );
}

/**
 * @param {string} folder
 * @param {string[]} args
 */
export function make(folder, ...args) {
  run('make', ['--silent', `--jobs=${availableParallelism()}`, '-C', folder, ...args], { env: WARNINGS });
}

function buildRecorder() {
  if (!existsSync(join(ROOT, 'native/build'))) console.log('Building the recorder.');
  make('native');
}
