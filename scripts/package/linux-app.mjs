import { cpSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../shell.mjs';

/** Where each file goes in the app. Its `share` is laid out as `/usr/share` and `~/.local/share` are. */
const FILES = {
  warpline: 'scripts/package/linux/warpline',
  'share/applications/warpline.desktop': 'scripts/package/linux/warpline.desktop',
  'share/mime/packages/warpline.xml': 'scripts/package/linux/warpline.xml',
  'share/icons/hicolor/512x512/apps/warpline.png': 'assets/icon.png',
  'share/icons/hicolor/scalable/apps/warpline.svg': 'assets/icon.svg',
};

/**
 * Puts the command line in the place of Electron's executable, and adds what a desktop needs.
 * @param {string} folder The unpacked app.
 */
export function completeLinuxApp(folder) {
  renameSync(join(folder, 'warpline'), join(folder, 'warpline-app'));
  for (const [target, source] of Object.entries(FILES)) cpSync(join(ROOT, source), join(folder, target));
}
