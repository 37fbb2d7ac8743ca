import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { writeJob } from '../../e2e/bench/cluster-job.mjs';
import { programPath } from '../capture/testing/programs.ts';
import { startSlurm } from './testing/slurm.ts';
import { CLI, workplace } from './testing/workplace.ts';

const WARPLINE = `${process.execPath} ${CLI}`;

let slurm: Awaited<ReturnType<typeof startSlurm>>;
beforeAll(async () => {
  slurm = await startSlurm();
}, 100_000);
afterAll(() => slurm?.stop(), 30_000);

function onNodes(cwd, tasks, script) {
  const { status, stdout, stderr } = slurm.srun(cwd, `-n${tasks}`, '--kill-on-bad-exit=0', 'bash', '-c', script);
  return { status, stderr, parts: (stdout.match(/{[^}]*}/g) ?? []).map(JSON.parse).sort((a, b) => a.part - b.part) };
}

test('a job that is recorded and indexed under srun gives the same report from its store as from its files', () => {
  const { cwd, run, info } = workplace();
  mkdirSync(join(cwd, 'traces'));
  const job = `${programPath('job')} counter $SLURM_NTASKS $SLURM_PROCID`;
  const recorded = onNodes(cwd, 4, `${WARPLINE} record -o 'traces/{host}-task{rank}.warp' -- ${job}`);
  expect(recorded.status, recorded.stderr).toBe(0);
  expect(readdirSync(join(cwd, 'traces')).sort()).toEqual([
    'n1-task0.warp',
    'n1-task1.warp',
    'n2-task2.warp',
    'n2-task3.warp',
  ]);
  const { sources } = info('traces');
  expect(sources.map(({ rank }) => rank)).toEqual([0, 1, 2, 3]);
  // The second host is fitted to the first, and the ranks of a host share its clock.
  expect(sources.map(({ alignment }) => alignment.method)).toEqual(['clock', 'clock', 'collectives', 'collectives']);
  expect(sources[3].alignment.offsetNs).toBe(sources[2].alignment.offsetNs);

  const indexed = onNodes(cwd, 2, `${WARPLINE} index traces --store store --step-by iteration --json`);
  expect(indexed.parts).toEqual([0, 1].map((part) => ({ part, parts: 2, sources: 4, built: 2, kept: 0, failed: 0 })));
  const report = (...flags) => JSON.parse(run('report', 'traces', '--step-by', 'iteration', '--json', ...flags).stdout);
  const stored = report('--store', 'store');
  expect(stored).toEqual(report('--no-cache'));
  expect(stored.ranks).toMatchObject({ straggler: expect.stringMatching(/^Rank 3 /), worldSize: 4 });
  expect(stored.rankOutliers[0]).toMatchObject({ name: 'Rank 3', text: expect.stringContaining('mostly in solve') });
});

test('a task that is killed costs only its share, and running again finishes the rest', () => {
  const { cwd, run } = workplace();
  writeJob(join(cwd, 'traces'), { tensor: 4, data: 16, kernels: 200, slowRank: 37 });
  const index = `${WARPLINE} index traces --store store --json`;
  const killMidway = `${index} & until ls -l /proc/$!/fd | grep -q 'segment$'; do :; done; kill -9 $!; wait $!`;
  const first = onNodes(cwd, 2, `if [ $SLURM_PROCID = 1 ]; then ${killMidway}; else ${index}; fi`);
  expect(first.status).toBe(137);
  expect(first.parts).toMatchObject([{ part: 0, built: 32 }]);

  const [whole, resumed] = onNodes(cwd, 2, index).parts;
  expect(whole).toMatchObject({ built: 0, kept: 32 });
  expect(resumed.built + resumed.kept).toBe(32);
  expect(Math.min(resumed.built, resumed.kept)).toBeGreaterThan(0);
  const ranks = (...flags) => JSON.parse(run('ranks', 'traces', '--json', ...flags).stdout);
  expect(ranks('--store', 'store')).toEqual(ranks('--no-cache'));
  expect(ranks('--store', 'store').outliers).toMatchObject([{ name: 'Rank 37', cause: 'slow-rank' }]);
});
