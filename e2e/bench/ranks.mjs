import { copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { makeTrace } from './make-trace.mjs';
import { inTurn, measureInfo } from './measure.mjs';
import { report } from './report.mjs';

const RANKS = 64;
const RUNS = 5;

/** @param {string} scratch */
export function benchRanks(scratch) {
  const [folder, whole] = [join(scratch, 'ranks'), join(scratch, 'all-ranks.json')];
  mkdirSync(folder);
  makeTrace(whole, RANKS);
  makeTrace(join(folder, 'rank-0.json'), 1);
  for (let rank = 1; rank < RANKS; rank++) copyFileSync(join(folder, 'rank-0.json'), join(folder, `rank-${rank}.json`));
  const { many, one } = inTurn(RUNS, { many: () => measureInfo(folder), one: () => measureInfo(whole) });
  for (const path of [folder, whole]) rmSync(path, { recursive: true });

  console.log(
    `\nOpening ${JSON.parse(many.stdout).events.toLocaleString('en')} events; medians of ${RUNS} runs in turn`,
  );
  report(`As ${RANKS} ranks`, many.seconds, 's');
  report('  peak memory', many.mebibytes, 'MiB');
  report('As one file', one.seconds, 's');
  report('  peak memory', one.mebibytes, 'MiB');
  report('Ranks against one file', many.seconds / one.seconds, 'times', { atMost: 1.5 });
}
