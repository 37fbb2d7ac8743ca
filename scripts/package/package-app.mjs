import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build, Platform } from 'electron-builder';
import { assembledRuntime, findElectron } from '../setup/electron-path.mjs';
import { ADDON, LIBRARIES } from '../setup/native.mjs';
import { ROOT, TaskError } from '../shell.mjs';
import { buildDeb } from './deb.mjs';
import { completeLinuxApp } from './linux-app.mjs';

/** What the system's loader, a compiler or the user opens by path, and so cannot be inside the archive. */
const OWN_LOOSE_FILES = ['assets/*', ADDON, `${LIBRARIES}/{*.so,warpline-sampler}`, 'native/recorder/include/*'];

const RECORDING = { ext: 'warp', name: 'Warpline recording', mimeType: 'application/x-warpline-recording' };

/** @type {import('electron-builder').Configuration} */
const CONFIG = {
  appId: 'app.warpline',
  // A Node-API addon loads in Electron as it is.
  npmRebuild: false,
  directories: { output: 'release', buildResources: 'assets' },
  // npm installs only this platform's binaries, but cannot always tell musl's from glibc's.
  files: ['dist/**', '!**/*.map', '!**/node_modules/{node-addon-api,@*/*-musl}/**', ...OWN_LOOSE_FILES],
  asarUnpack: ['**/node_modules/{@duckdb,@libsql}/**', ...OWN_LOOSE_FILES],
  extraFiles: ['LICENSE'],
  fileAssociations: [RECORDING],
  linux: { category: 'Development;Profiling', executableName: 'warpline', syncDesktopName: true },
  // By default its desktop entry would always turn the sandbox off.
  appImage: { executableArgs: [] },
  mac: {
    category: 'public.app-category.developer-tools',
    // "Alternate" puts it under Open With, and leaves the default alone.
    fileAssociations: [{ ext: ['json', 'gz', 'pftrace'], name: 'Trace', role: 'Viewer', rank: 'Alternate' }],
  },
  dmg: { writeUpdateInfo: false },
  // electron-builder registers file types only for an install for all users.
  nsis: { oneClick: false, perMachine: true, allowToChangeInstallationDirectory: true },
  afterPack: ({ electronPlatformName, appOutDir }) => {
    if (electronPlatformName === 'linux') completeLinuxApp(appOutDir);
  },
};

/** The addon is compiled for the machine that packages, so each system builds only its own. */
const TARGETS = { linux: ['dir', 'deb', 'AppImage'], darwin: ['dir', 'dmg'], win32: ['dir', 'nsis'] };

/**
 * Packages the app into release/, from the Electron that this checkout runs.
 * @param {string[]} targets The unpacked app is made in any case.
 */
export async function packageApp(targets = []) {
  const known = TARGETS[/** @type {keyof typeof TARGETS} */ (process.platform)];
  const unknown = targets.find((target) => !known.includes(target));
  if (unknown) throw new TaskError(`${unknown} is no target on this system, which has ${known.join(', ')}.`);

  const electronDist = dirname(findElectron(ROOT) ?? '').replace(/\/Electron\.app\/.*/, '');
  const electronVersion = readFileSync(join(electronDist, 'version'), 'utf8').trim();
  await build({
    projectDir: ROOT,
    publish: 'never',
    targets: Platform.current().createTarget(['dir', ...targets.filter((target) => target !== 'deb')]),
    config: { ...CONFIG, electronDist, electronVersion },
  });
  if (targets.includes('deb')) packageDeb(electronDist);
  console.log(`Packaged the app in ${join(ROOT, 'release')}.`);
}

/** @param {string} electronDist */
function packageDeb(electronDist) {
  const folder = process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`;
  buildDeb(
    join(ROOT, 'release', folder),
    electronDist === assembledRuntime(ROOT) ? ['window', 'sampler', 'assembledRuntime'] : ['window', 'sampler'],
  );
}
