import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build, Platform } from 'electron-builder';
import { findElectron } from '../setup/electron-path.mjs';
import { ROOT } from '../shell.mjs';

const NATIVE = ['native/addon/build/Release/warpline.node', 'native/build/*.so', 'native/recorder/include/*'];

/**
 * Packages the app into release/, from the Electron that this checkout runs.
 * @param {string[]} targets electron-builder's names, such as AppImage or deb. They download their own tools.
 */
export async function packageApp(targets = []) {
  const electronDist = dirname(findElectron(ROOT) ?? '').replace(/\/Electron\.app\/.*/, '');
  await build({
    projectDir: ROOT,
    publish: 'never',
    targets: Platform.current().createTarget(targets.length ? targets : 'dir'),
    config: {
      appId: 'app.warpline',
      electronDist,
      electronVersion: readFileSync(join(electronDist, 'version'), 'utf8').trim(),
      // A Node-API addon loads in Electron as it is.
      npmRebuild: false,
      directories: { output: 'release', buildResources: 'assets' },
      files: ['dist/**', '!dist/cli*', '!**/*.map', '!**/node_modules/@libsql/*-musl/**', 'assets/*', ...NATIVE],
      asarUnpack: ['assets/*', '**/@libsql/**', ...NATIVE],
      linux: { category: 'Development', executableName: 'warpline' },
    },
  });
}
