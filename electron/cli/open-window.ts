import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';

import { electronFlags, findElectron } from '../../scripts/setup/electron-path.mjs';
import { isAppLink, readAppLink } from '../protocol/app-link.ts';
import { pathOfOperand } from '../session/operands.ts';
import { assertSharable, cacheOf, hintsOf, type LoadFlags } from './load.ts';

/** Without a desktop session, Chromium logs errors about D-Bus and Vulkan that mean nothing. */
const ONLY_FATAL_LOGS = '--log-level=3';

const IN_A_BROWSER = '`warpline serve` shows it in a browser instead';

const ROOT = resolve(__dirname, '..');

function findOrFetchElectron(): string {
  const found = findElectron(ROOT);
  if (found) return found;
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  if (override) throw new Error(`ELECTRON_OVERRIDE_DIST_PATH names ${override}, which holds no Electron`);
  spawnSync(process.execPath, [join(ROOT, 'scripts/tasks.mjs'), 'fetch-electron'], { stdio: ['ignore', 2, 2] });
  const fetched = findElectron(ROOT);
  if (!fetched) throw new Error(`there is no Electron for the window; ${IN_A_BROWSER}`);
  return fetched;
}

export async function openWindow(
  paths: string[],
  { from, to, align: method, offset: offsets = {}, ...rest }: LoadFlags,
): Promise<void> {
  const link = paths.find(isAppLink);
  if (link && paths.length > 1) throw new Error('a link names its own files, so give the link alone');
  assertSharable(link ? readAppLink(link).paths : paths, 'the window');
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw new Error(`there is no display to open a window on; ${IN_A_BROWSER}`);
  }
  const isPackaged = ROOT.endsWith('app.asar');
  const electron = isPackaged ? process.execPath : findOrFetchElectron();
  // The packaged launcher and some editors' terminals set this, and it would start plain Node instead.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const flags = Object.entries({ from, to }).flatMap(([name, ns]) => (ns === undefined ? [] : `--${name}=${ns}ns`));
  flags.push(`--alignment=${JSON.stringify({ method, offsets })}`);
  flags.push(`--hints=${JSON.stringify(hintsOf(rest))}`);
  const cache = cacheOf(rest);
  if (cache !== true) flags.push(cache ? `--store=${cache.store}` : '--no-cache');
  const app = spawn(
    electron,
    [
      ...electronFlags(),
      ONLY_FATAL_LOGS,
      ...flags,
      ...(isPackaged ? [] : [ROOT]),
      ...(link ? [link] : paths.map(pathOfOperand)),
    ],
    {
      stdio: 'inherit',
      env,
    },
  );
  for (const name of ['SIGINT', 'SIGTERM'] as const) process.on(name, () => app.kill(name));
  const [code, signal] = await once(app, 'exit');
  if (code !== 0 && !app.killed) {
    const display = process.env.DISPLAY ? `; if the display ${process.env.DISPLAY} has gone, ${IN_A_BROWSER}` : '';
    throw new Error(`the window ended with ${signal ?? `status ${code}`}${display}`);
  }
  process.exitCode = code ?? 1;
}
