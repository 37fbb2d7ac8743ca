import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';

import { electronFlags, findElectron } from '../../scripts/setup/electron-path.mjs';
import { assertSharable, type LoadFlags } from './load.ts';

/** Without a desktop session, Chromium logs errors about D-Bus and Vulkan that mean nothing. */
const ONLY_FATAL_LOGS = '--log-level=3';

export async function openWindow(paths: string[], { from, to, cache }: LoadFlags): Promise<void> {
  assertSharable(paths, 'the window');
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw new Error('there is no display to open a window on; `warpline info` and `warpline export` need none');
  }
  const root = resolve(__dirname, '..');
  const electron = findElectron(root);
  if (!electron) throw new Error(`Electron is not installed; run \`npm run setup\` in ${root}`);
  // Terminals inside editors that are built on Electron set this, and it would start plain Node instead.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const flags = Object.entries({ from, to }).flatMap(([name, ns]) => (ns === undefined ? [] : `--${name}=${ns}ns`));
  if (!cache) flags.push('--no-cache');
  const app = spawn(
    electron,
    [...electronFlags(), ONLY_FATAL_LOGS, ...flags, root, ...paths.map((path) => resolve(path))],
    {
      stdio: 'inherit',
      env,
    },
  );
  for (const name of ['SIGINT', 'SIGTERM'] as const) process.on(name, () => app.kill(name));
  const [code] = await once(app, 'exit');
  process.exitCode = code ?? 1;
}
