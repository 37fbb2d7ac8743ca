import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

const CLI = join(import.meta.dirname, '../../dist/cli.cjs');

/**
 * Wall time and peak memory of a whole Node process.
 * @param {string} code
 * @param {string[]} args
 */
export function measure(code, args) {
  const printPeak = "process.on('exit', () => console.error(process.resourceUsage().maxRSS));";
  const startedAt = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, ['-e', printPeak + code, ...args], {
    encoding: 'utf8',
  });
  const seconds = (performance.now() - startedAt) / 1000;
  return {
    failure: status === 0 ? '' : stderr,
    stdout,
    seconds,
    mebibytes: Number(stderr.trim().split('\n').at(-1)) / 1024,
  };
}

/** @param {string} path */
export const measureInfo = (path) =>
  measure(`process.execArgv = []; require(${JSON.stringify(CLI)})`, [CLI, 'info', path, '--json']);
