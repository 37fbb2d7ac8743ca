import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { assembleElectron } from '../setup/assemble-electron.mjs';
import { electronVersion, findElectron, userRuntime } from '../setup/electron-path.mjs';
import { missingPackages } from '../setup/system-packages.mjs';
import { npm, ROOT, TaskError } from '../shell.mjs';

/** Gets Electron for this user, the first time that they open the window. It installs no system packages. */
export function fetchElectron() {
  const runtime = userRuntime(ROOT);
  console.log(`The window needs Electron. Getting it once, into ${runtime}`);
  mkdirSync(dirname(runtime), { recursive: true });
  const work = mkdtempSync(join(dirname(runtime), 'fetching-'));
  const fetched = join(work, 'node_modules/electron/dist');
  try {
    const isDownloaded = download(work);
    if (!isDownloaded) assembleElectron(fetched);
    // Another first window may have been quicker.
    if (!findElectron(ROOT)) {
      rmSync(runtime, { recursive: true, force: true });
      renameSync(fetched, runtime);
    }
    const missing = missingPackages(isDownloaded ? ['window'] : ['window', 'assembledRuntime']);
    if (missing.length) console.log(`If it does not start, install these (as Debian names them): ${missing.join(' ')}`);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

/**
 * Electron's own installer knows its checksums, mirrors and proxies.
 * @param {string} work
 */
function download(work) {
  writeFileSync(join(work, 'package.json'), JSON.stringify({ dependencies: { electron: electronVersion(ROOT) } }));
  try {
    npm(['install', '--include=optional', '--engine-strict=false', '--fetch-retries=0'], work);
  } catch (error) {
    if (error instanceof TaskError) return false;
    throw error;
  }
  const { status, stderr } = spawnSync(process.execPath, ['node_modules/electron/install.js'], {
    cwd: work,
    encoding: 'utf8',
    timeout: 600_000,
  });
  if (status !== 0) console.error(`The download failed: ${/^\w*Error.*/m.exec(stderr)?.[0] ?? 'it did not finish'}`);
  return status === 0;
}
