import { copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { makeTrace } from './make-trace.mjs';
import { measureInfo } from './measure.mjs';
import { median, report } from './report.mjs';

const RANKS = 64;
const RUNS = 5;

/** @param {string} scratch */
export function benchRanks(scratch) {
  const [folder, whole] = [join(scratch, 'ranks'), join(scratch, 'all-ranks.json')];
  mkdirSync(folder);
  makeTrace(whole, RANKS);
  makeTrace(join(folder, 'rank-0.json'), 1);
  for (let rank = 1; rank < RANKS; rank++) copyFileSync(join(folder, 'rank-0.json'), join(folder, `rank-${rank}.json`));
  const runs = Array.from({ length: RUNS }, () => ({ many: measureInfo(folder), one: measureInfo(whole) }));
  for (const path of [folder, whole]) rmSync(path, { recursive: true });
  const failure = runs.map(({ many, one }) => many.failure + one.failure).find(Boolean);
  if (failure) throw new Error(failure);

  const events = JSON.parse(runs[0]?.many.stdout ?? '').events.toLocaleString('en');
  console.log(`\nOpening ${events} events; medians of ${RUNS} runs in turn`);
  const [many = 0, one = 0] = [median(runs.map((run) => run.many.seconds)), median(runs.map((run) => run.one.seconds))];
  report(`As ${RANKS} ranks`, many, 's');
  report('  peak memory', median(runs.map((run) => run.many.mebibytes)), 'MiB');
  report('As one file', one, 's');
  report('  peak memory', median(runs.map((run) => run.one.mebibytes)), 'MiB');
  report('Ranks against one file', many / one, 'times', { atMost: 1.5 });
}
