// A running `warpline serve`, and a stand-in for `ssh -L` in front of it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { ROOT } from '../scripts/shell.mjs';

/**
 * @param {string[]} args
 * @param {string} home Where it keeps settings and notes.
 */
export async function startServer(args, home) {
  const env = { ...process.env, XDG_CONFIG_HOME: home, XDG_CACHE_HOME: home, DISPLAY: '' };
  const child = spawn(process.execPath, [join(ROOT, 'dist/cli.cjs'), 'serve', ...args], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const output = String((await Promise.race([once(child.stdout, 'data'), exited]))[0]);
  const stop = async () => {
    child.kill('SIGINT');
    return (await exited)[0];
  };
  return { output, url: new URL(/http\S+/.exec(output)?.[0] ?? ''), stop };
}

/**
 * @param {URL} target
 * @param {number} roundTripMs
 */
export async function startTunnel(target, roundTripMs) {
  /** @type {Set<import('node:net').Socket>} */
  const sockets = new Set();
  let isUp = true;
  const server = createServer({ noDelay: true }, (near) => {
    if (!isUp) return void near.destroy();
    const far = connect({ port: Number(target.port), host: target.hostname, noDelay: true });
    for (const [from, to] of /** @type {const} */ ([
      [near, far],
      [far, near],
    ])) {
      sockets.add(from);
      from.on('data', (bytes) => setTimeout(() => to.write(bytes), roundTripMs / 2));
      from.on('error', () => {});
      from.on('close', () => setTimeout(() => sockets.delete(from) && to.end(), roundTripMs / 2));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = new URL(target);
  url.port = String(/** @type {import('node:net').AddressInfo} */ (server.address()).port);
  /** @param {boolean} value */
  const setUp = (value) => {
    isUp = value;
    for (const socket of value ? [] : sockets) socket.destroy();
  };
  const close = () => {
    setUp(false);
    server.close();
  };
  return { url: url.href, setUp, close };
}
