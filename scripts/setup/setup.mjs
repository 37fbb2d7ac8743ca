import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync } from 'node:fs';
import { join } from 'node:path';
import { filesIn, ROOT, run, TaskError, unlessFresh } from '../shell.mjs';
import { assembleElectron } from './assemble-electron.mjs';
import { assembledRuntime, findElectron } from './electron-path.mjs';
import { ensureSystemPackages } from './system-packages.mjs';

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
  ensureSystemPackages(assembles ? ['build', 'assembledRuntime', ...purposes] : ['build', ...purposes]);
  if (assembles && !electron) assembleElectron();

  buildAddon();
}

function buildAddon() {
  unlessFresh('native/addon/build/.built', filesIn('native/addon', /^(?!fuzz).*\.(cc|h|gyp)$/), () => {
    console.log('Building the native addon.');
    // Node-API's headers serve Electron too. Those beside this Node save a download.
    const prefix = join(process.execPath, '../..');
    const headers = existsSync(join(prefix, 'include/node/node_api.h')) ? [`--nodedir=${prefix}`] : [];
    // Another compiler may warn of new things, which must not stop a user's build.
    const env = process.env.CI ? { CXXFLAGS: '-Werror' } : {};
    run('node-gyp', ['rebuild', '--directory=native/addon', '--jobs=max', '--loglevel=error', ...headers], {
      stdio: ['ignore', 'ignore', 'inherit'],
      env,
    });
  });
}
