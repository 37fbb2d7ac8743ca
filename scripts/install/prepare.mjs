import { existsSync, mkdirSync, realpathSync, rmSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildNative } from '../setup/native.mjs';
import { installDependencies } from '../setup/setup.mjs';
import { ROOT } from '../shell.mjs';
import { compiling, copyPrebuilt } from './binaries.mjs';

/**
 * npm runs this before it packs or links a checkout, the clone of a git URL included, and names the package in
 * `npm_package_resolved` when it does. It also runs it after `npm ci`, which must stay quick.
 */
export async function prepare() {
  const { npm_package_resolved: resolved, _PACOTE_NO_PREPARE_: clones, npm_config_local_prefix: project } = process.env;
  // In a clone, a second npm first installs the dependencies. The first then runs this script again, to pack.
  if (clones && project && realpathSync(project) === ROOT) {
    if (!undoLinkToClone()) installDependencies(() => {});
  } else if (resolved) {
    installDependencies();
    if (!copyPrebuilt()) compiling(buildNative);
    rmSync(join(ROOT, 'dist'), { recursive: true, force: true });
    await (await import('../bundle.mjs')).bundle();
  }
}

/**
 * That second npm inherits `--global`. It then installs no dependencies, and instead replaces the folder that the
 * first is about to fill by a link to the clone, which is soon deleted.
 */
function undoLinkToClone() {
  const prefix = process.env.npm_config_global_prefix ?? '';
  const folder = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules/warpline');
  if (!existsSync(folder) || realpathSync(folder) !== ROOT) return false;
  unlinkSync(folder);
  mkdirSync(folder, { recursive: true });
  return true;
}
