import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Where the runtime is assembled when Electron's own download is out of reach.
 * @param {string} root
 */
export const assembledRuntime = (root) => join(root, '.cache', 'electron');

/**
 * The Electron executable of a checkout, if it has one. Unlike `require('electron')`, it never downloads.
 * @param {string} root
 */
export function findElectron(root) {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  const pathFile = join(root, 'node_modules', 'electron', 'path.txt');
  const name = existsSync(pathFile) ? readFileSync(pathFile, 'utf8') : 'electron';
  const folders = override ? [override] : [join(root, 'node_modules', 'electron', 'dist'), assembledRuntime(root)];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** Chromium refuses to start as root with its sandbox on. Everyone else keeps it. */
export const electronFlags = () => (process.getuid?.() === 0 ? ['--no-sandbox'] : []);
