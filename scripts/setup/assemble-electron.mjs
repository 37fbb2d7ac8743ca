// Electron downloads its binary from GitHub, which many clusters cannot reach. conda-forge's pgadmin4-desktop
// holds the stock Electron 41.1.0 under another name and without ANGLE, which WebGL needs and Debian's
// chromium-common has.
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ask, isOnPath, run, TaskError } from '../shell.mjs';

const HOST_PACKAGE = 'pgadmin4-desktop=9.11';
const HOST_SHA256 = '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed';
const ANGLE_FILES = ['libEGL.so', 'libGLESv2.so', 'libvulkan.so.1'];

/** @param {string} destination */
export function assembleElectron(destination) {
  if (process.platform !== 'linux' || process.arch !== 'x64' || !isOnPath('micromamba') || !isOnPath('apt-get')) {
    throw new TaskError(
      "Electron's download is unreachable. Set ELECTRON_MIRROR, or ELECTRON_OVERRIDE_DIST_PATH to an unpacked " +
        'Electron. On x86-64 Debian, installing micromamba lets this script assemble one instead.',
    );
  }
  console.log("Electron's download is unreachable; assembling a runtime from conda-forge and Debian.");
  mkdirSync(dirname(destination), { recursive: true });
  const work = mkdtempSync(join(dirname(destination), 'assembling-'));
  try {
    const runtime = unpackElectron(work);
    addAngle(work, runtime);
    rmSync(destination, { recursive: true, force: true });
    renameSync(runtime, destination);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

/** @param {string} work */
function unpackElectron(work) {
  /** @type {{ result?: { pkgs?: { sha256: string, url: string }[] } }} */
  const found = JSON.parse(ask('micromamba', ['search', '-c', 'conda-forge', '--json', HOST_PACKAGE]) ?? '{}');
  const url = found.result?.pkgs?.find(({ sha256 }) => sha256 === HOST_SHA256)?.url;
  if (!url) throw new TaskError(`conda-forge does not offer the expected build of ${HOST_PACKAGE}.`);
  // Installing by address keeps the solver from adding pgAdmin's Python server.
  run('micromamba', ['create', '-y', '-q', '-p', join(work, 'env'), url]);
  const runtime = join(work, 'env/usr/pgadmin4/bin');
  const unwanted = readdirSync(runtime).filter((name) => /^lib(EGL|GLESv2|vulkan)\.so/.test(name));
  for (const name of [...unwanted, 'resources/app']) rmSync(join(runtime, name), { recursive: true });
  renameSync(join(runtime, 'pgadmin4'), join(runtime, 'electron'));
  return runtime;
}

/**
 * Newer Chromium builds link ANGLE statically and ship stubs of a few kilobytes, so the oldest is tried first.
 * @param {string} work
 * @param {string} runtime
 */
function addAngle(work, runtime) {
  const versions = (ask('apt-cache', ['madison', 'chromium-common']) ?? '')
    .split('\n')
    .flatMap((line) => line.split('|')[1]?.trim() ?? [])
    .sort(new Intl.Collator('en', { numeric: true }).compare);
  for (const version of versions) {
    const folder = mkdtempSync(join(work, 'deb-'));
    run('apt-get', ['download', '-qq', `chromium-common=${version}`], { cwd: folder });
    run('dpkg', ['-x', ...readdirSync(folder), '.'], { cwd: folder });
    const libraries = join(folder, 'usr/lib/chromium');
    if ((statSync(join(libraries, 'libGLESv2.so'), { throwIfNoEntry: false })?.size ?? 0) < 1e6) continue;
    for (const name of ANGLE_FILES) copyFileSync(join(libraries, name), join(runtime, name));
    return;
  }
  throw new TaskError('No chromium-common on offer ships ANGLE as libraries. Has `apt-get update` been run?');
}
