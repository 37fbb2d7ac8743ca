import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { watch } from './bundle.mjs';
import { ROOT } from './shell.mjs';

/**
 * Runs an unminified build with source maps, and restarts it whenever a source changes.
 * @param {string[]} args
 * @param {string} cwd
 */
export async function develop(args, cwd) {
  /** @type {import('node:child_process').ChildProcess | undefined} */
  let app;
  await watch(() => {
    app?.removeAllListeners('exit').kill();
    const env = { ...process.env, WARPLINE_DEVTOOLS: '1' };
    app = spawn(process.execPath, [join(ROOT, 'dist/cli.cjs'), ...args], { cwd, env, stdio: 'inherit' });
    app.on('exit', (code) => process.exit(code ?? 0));
  });
}
