import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = join(dirname(fileURLToPath(import.meta.url)), '..');
export const CACHE = join(ROOT, '.cache');

/** A package that npm has installed has the bundles, but not their sources. */
export const IS_CHECKOUT = existsSync(join(ROOT, 'electron'));

/** @returns {typeof import('../package.json')} */
export const readManifest = () => JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

export const HAS_DISPLAY = process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

/** A failure whose message says all that the user needs. */
export class TaskError extends Error {}

/**
 * Runs a program in the project's root, with its output shown and the project's tools on the path.
 * @param {string} command
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(command, args, options = {}) {
  const PATH = [join(ROOT, 'node_modules/.bin'), process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, ...options.env };
  const { status, signal, error, stdout } = spawnSync(command, args, { cwd: ROOT, stdio: 'inherit', ...options, env });
  if (status !== 0)
    throw new TaskError(`${command} ${args[0] ?? ''} failed: ${error?.message ?? signal ?? `exit status ${status}`}`);
  return String(stdout ?? '');
}

/**
 * Runs npm on one folder's package.json, whatever the flags of the npm that this script runs under.
 * @param {string[]} args
 * @param {string} cwd
 */
export function npm(args, cwd = ROOT) {
  const inherited = ['global', 'location', 'dry_run', 'package_lock', 'allow_scripts', 'json'];
  const env = Object.fromEntries(inherited.map((name) => [`npm_config_${name}`, undefined]));
  const quiet = ['--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund', '--loglevel=error'];
  run('npm', [...args, ...quiet], { cwd, env, shell: process.platform === 'win32', stdio: ['ignore', 'ignore', 2] });
}

/**
 * What a program prints, or nothing if it fails or is not installed.
 * @param {string} command
 * @param {string[]} args
 */
export function ask(command, args) {
  const { status, stdout } = spawnSync(command, args, { encoding: 'utf8', maxBuffer: 64 << 20 });
  return status === 0 ? stdout : undefined;
}

/** @param {string} command */
export const findOnPath = (command) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, command))
    .find(existsSync);

/** @param {string} command */
export const isOnPath = (command) => findOnPath(command) !== undefined;

/**
 * The project's files under a folder whose paths match, without build output.
 * @param {string} folder
 * @param {RegExp} pattern
 */
export function filesIn(folder, pattern) {
  return readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((path) => pattern.test(path) && !/(^|[\\/])build[\\/]/.test(path))
    .map((path) => join(folder, path))
    .sort();
}

/** @param {string[]} files */
export function digestOf(files) {
  const hash = createHash('sha256').update(`${process.platform} ${process.arch}`);
  for (const file of files) hash.update(readFileSync(join(ROOT, file)));
  return hash.digest('hex');
}

/**
 * Does `work` unless `stamp` shows that it was done for these very inputs.
 * @param {string} stamp A file among the work's outputs, so that deleting them deletes it.
 * @param {string[]} inputs
 * @param {() => void} work
 */
export function unlessFresh(stamp, inputs, work) {
  const digest = digestOf(inputs);
  const path = join(ROOT, stamp);
  if (existsSync(path) && readFileSync(path, 'utf8') === digest) return;
  work();
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, digest);
}
