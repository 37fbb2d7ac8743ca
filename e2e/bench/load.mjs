import { statSync } from 'node:fs';
import { measure, measureInfo } from './measure.mjs';
import { median, report } from './report.mjs';

const RUNS = 9;

/** @param {string} path */
export function benchLoad(path) {
  const info = () => measureInfo(path);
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
