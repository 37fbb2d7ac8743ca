import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeJob } from './cluster-job.mjs';
import { inTurn, measureCommand } from './measure.mjs';
import { report } from './report.mjs';

const PLANTED = { 'late-loader': 66, 'slow-rank': 411, 'slow-link': 700 };
const RUNS = 5;

/**
 * A simulated job of 8 steps, with tensor groups of 8 ranks and a pipeline of 4 stages.
 * @param {string} scratch
 * @param {number} ranks
 */
function measureJob(scratch, ranks) {
  const [folder, store] = [join(scratch, 'cluster'), join(scratch, 'store')];
  const faults = { lateLoader: PLANTED['late-loader'], slowRank: PLANTED['slow-rank'], slowLink: PLANTED['slow-link'] };
  writeJob(folder, { tensor: 8, data: ranks / 32, stages: 4, steps: 8, kernels: 32, ...faults });
  const indexed = measureCommand('index', folder, '--store', store);
  const { mapped } = inTurn(RUNS, { mapped: () => measureCommand('ranks', folder, '--store', store, '--json') });
  const reported = measureCommand('report', folder, '--store', store);
  for (const path of [folder, store]) rmSync(path, { recursive: true });
  /** @type {import('../../electron/protocol/rank-map.ts').RankMap} */
  const { outliers } = JSON.parse(mapped.stdout);
  const found = outliers.filter(({ name, cause }) => name === `Rank ${Reflect.get(PLANTED, cause)}`);
  const targets = ranks === 1024 ? [{ atMost: 2 }, { atMost: 500 }] : [];

  console.log(`\nA stored job of ${ranks.toLocaleString('en')} ranks; the map is the median of ${RUNS} runs`);
  report('Indexing it in one task', indexed.seconds, 's');
  report('  peak memory', indexed.mebibytes, 'MiB');
  report('Its heat map and straggler', mapped.seconds, 's', targets[0]);
  report('  peak memory', mapped.mebibytes, 'MiB', targets[1]);
  report('  planted faults found, with the right cause', found.length, 'of 3', { atLeast: 3 });
  report('  other outliers', outliers.length - found.length, 'ranks', { atMost: 0 });
  report('Its whole report', reported.seconds, 's');
  report('  peak memory', reported.mebibytes, 'MiB');
  return mapped;
}

/** @param {string} scratch */
export function benchCluster(scratch) {
  const [smaller, larger] = [measureJob(scratch, 1024), measureJob(scratch, 2048)];
  report('The map, for each further rank', (1000 * (larger.seconds - smaller.seconds)) / 1024, 'ms');
  report('  memory', larger.mebibytes - smaller.mebibytes, 'KiB');
}
