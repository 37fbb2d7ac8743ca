import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** @type {Partial<Record<NodeJS.Platform, string>>} */
const EXECUTABLES = { darwin: 'Electron.app/Contents/MacOS/Electron', win32: 'electron.exe' };

/**
 * Where a checkout's runtime is assembled when Electron's own download is out of reach.
 * @param {string} root
 */
export const assembledRuntime = (root) => join(root, '.cache', 'electron');

/**
 * @param {string} root
 * @returns {string}
 */
export const electronVersion = (root) =>
  JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).devDependencies.electron.replace(/^\D+/, '');

/**
 * Where an installed package keeps its runtime. Its own folder may be read-only, and a home may serve several
 * architectures.
 * @param {string} root
 */
export function userRuntime(root) {
  const data = process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share');
  return join(data, 'warpline', `electron-${electronVersion(root)}-${process.arch}`);
}

/**
 * The Electron executable of a checkout or an installed package, if it has one. Unlike `require('electron')`, it
 * never downloads.
 * @param {string} root
 */
export function findElectron(root) {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  const folders = override
    ? [override]
    : [join(root, 'node_modules', 'electron', 'dist'), assembledRuntime(root), userRuntime(root)];
  return folders.map((folder) => join(folder, EXECUTABLES[process.platform] ?? 'electron')).find(existsSync);
}

/** Chromium refuses to start as root with its sandbox on. Everyone else keeps it. */
export const electronFlags = () => (process.getuid?.() === 0 ? ['--no-sandbox'] : []);
