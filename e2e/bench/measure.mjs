import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { median } from './report.mjs';

export const CLI = join(import.meta.dirname, '../../dist/cli.cjs');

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
    maxBuffer: 1 << 30,
  });
  const seconds = (performance.now() - startedAt) / 1000;
  return {
    failure: status === 0 ? '' : stderr,
    stdout,
    seconds,
    mebibytes: Number(stderr.trim().split('\n').at(-1)) / 1024,
  };
}

/** @param {string[]} args */
export function measureCommand(...args) {
  const result = measure(`process.execArgv = []; require(${JSON.stringify(CLI)})`, [CLI, ...args]);
  if (result.failure) throw new Error(result.failure);
  return result;
}

/** @param {string} path */
export const measureInfo = (path) => measureCommand('info', path, '--json', '--no-cache');

/**
 * Runs each in turn, so that a slow minute slows them all. Gives each one's median time and memory.
 * @template {string} Name
 * @param {number} rounds
 * @param {Record<Name, () => ReturnType<typeof measure>>} runners
 */
export function inTurn(rounds, runners) {
  const names = /** @type {Name[]} */ (Object.keys(runners));
  const runs = Array.from({ length: rounds }, () => names.map((name) => runners[name]()));
  const medians = names.map((name, at) => {
    const own = runs.flatMap((round) => round[at] ?? []);
    const [seconds, mebibytes] = [median(own.map((run) => run.seconds)), median(own.map((run) => run.mebibytes))];
    return [name, { ...own[0], seconds, mebibytes }];
  });
  return /** @type {Record<Name, ReturnType<typeof measure>>} */ (Object.fromEntries(medians));
}
