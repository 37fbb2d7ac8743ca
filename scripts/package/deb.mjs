// Debian's own tool builds this. electron-builder would download fpm, and write its own desktop entry and file types.
import { chmodSync, cpSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packagesFor } from '../setup/system-packages.mjs';
import { readManifest, run } from '../shell.mjs';

/**
 * Writes a .deb beside the unpacked app. It needs no scripts: dpkg's triggers register the entry, types and icons.
 * @param {string} app
 * @param {import('../setup/system-packages.mjs').Purpose[]} needs
 */
export function buildDeb(app, needs) {
  const tree = mkdtempSync(join(dirname(app), 'deb-'));
  try {
    const home = join(tree, 'opt/warpline');
    cpSync(app, home, { recursive: true });
    for (const folder of ['DEBIAN', 'usr/bin']) mkdirSync(join(tree, folder), { recursive: true });
    renameSync(join(home, 'share'), join(tree, 'usr/share'));
    symlinkSync('/opt/warpline/warpline', join(tree, 'usr/bin/warpline'));
    writeFileSync(join(tree, 'DEBIAN/control'), controlFile(tree, needs));
    run('chmod', ['-R', 'u=rwX,go=rX', tree]);
    // Chromium's sandbox falls back on this where user namespaces are off.
    chmodSync(join(home, 'chrome-sandbox'), 0o4755);
    run('dpkg-deb', ['--root-owner-group', '-Zzstd', '--build', tree, dirname(app)]);
  } finally {
    rmSync(tree, { recursive: true, force: true });
  }
}

/**
 * @param {string} tree
 * @param {import('../setup/system-packages.mjs').Purpose[]} needs
 */
function controlFile(tree, needs) {
  const { name, version, author, description } = readManifest();
  const fields = {
    Package: name,
    Version: version.replace('-', '~'),
    Architecture: run('dpkg', ['--print-architecture'], { stdio: 'pipe' }).trim(),
    Maintainer: author,
    Section: 'devel',
    Priority: 'optional',
    'Installed-Size': Number.parseInt(run('du', ['-sk', tree], { stdio: 'pipe' }), 10),
    Depends: packagesFor(needs).join(', '),
    Description: description,
  };
  return Object.entries(fields)
    .map(([field, value]) => `${field}: ${value}\n`)
    .join('');
}
