import { spawnSync } from 'node:child_process';
import { mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { npm, ROOT, readManifest } from '../shell.mjs';
import { ensureBinaries } from './binaries.mjs';

/** Makes an installed package work on this machine. */
export function finishInstall() {
  if (process.env.npm_package_resolved?.startsWith('git')) restoreDependencies();
  ensureBinaries();
}

/** A global install from git deletes the dependencies that npm had unpacked by then: see prepare.mjs. */
function restoreDependencies() {
  const { dependencies } = readManifest();
  const loadAll = `${JSON.stringify(Object.keys(dependencies))}.forEach((name) => require(name))`;
  if (spawnSync(process.execPath, ['-e', loadAll], { cwd: ROOT }).status === 0) return;
  // In the package's own folder, npm would look up every development dependency too.
  const work = mkdtempSync(join(ROOT, 'restoring-'));
  try {
    writeFileSync(join(work, 'package.json'), JSON.stringify({ dependencies }));
    npm(['install', '--include=optional'], work);
    rmSync(join(ROOT, 'node_modules'), { recursive: true, force: true });
    renameSync(join(work, 'node_modules'), join(ROOT, 'node_modules'));
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
