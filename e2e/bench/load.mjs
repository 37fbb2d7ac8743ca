import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { median, report } from './report.mjs';

const RUNS = 9;

/**
 * Wall time and peak memory of a whole Node process.
 * @param {string} code
 * @param {string[]} args
 */
function measure(code, args) {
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
export function benchLoad(path) {
  const cli = join(import.meta.dirname, '../../dist/cli.cjs');
  const info = () => measure(`process.execArgv = []; require(${JSON.stringify(cli)})`, [cli, 'info', path, '--json']);
  const parse = () => measure("JSON.parse(fs.readFileSync(process.argv[1], 'utf8'))", [path]);

  // The first run also brings the file into the page cache.
  const first = info();
  if (first.failure) throw new Error(first.failure);
  console.log(
    `\nLoading ${JSON.parse(first.stdout).events.toLocaleString('en')} events, ${Math.round(statSync(path).size / 1e6)} MB; medians of ${RUNS} runs in turn`,
  );
  const runs = Array.from({ length: RUNS }, () => ({ info: info(), parse: parse() }));
  const seconds = median(runs.map((run) => run.info.seconds));
  report('warpline info', seconds, 's');
  report('  peak memory', Math.max(...runs.map((run) => run.info.mebibytes)), 'MiB', { atMost: 350 });
  if (runs.some((run) => run.parse.failure)) {
    console.log('  JSON.parse cannot read this file.');
    return;
  }
  const parseSeconds = median(runs.map((run) => run.parse.seconds));
  report('JSON.parse', parseSeconds, 's');
  report('  peak memory', Math.max(...runs.map((run) => run.parse.mebibytes)), 'MiB');
  report('warpline info against JSON.parse', parseSeconds / seconds, 'times', { atLeast: 5 });
}
