import { appendFileSync, mkdirSync, readdirSync, renameSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeJob } from '../../e2e/bench/cluster-job.mjs';
import { CLI, workplace } from './testing/workplace.ts';

function job() {
  const place = workplace();
  writeJob(join(place.cwd, 'job/traces'), { tensor: 2, data: 3, slowRank: 4 });
  const json = (...args) => JSON.parse(place.run(...args, '--json').stdout);
  const index = (...flags) => json('index', 'job/traces', '--store', 'job/store', ...flags);
  const stored = () =>
    readdirSync(join(place.cwd, 'job/store'), { recursive: true })
      .filter((name) => name.includes('.'))
      .map((name) => join(place.cwd, 'job/store', name))
      .sort();
  return { ...place, json, index, stored };
}

test('tasks build their shares, and every command answers from the store as it does from the files', () => {
  const { json, index, stored, shell } = job();
  expect(index('--part', '0/4')).toEqual({ part: 0, parts: 4, sources: 6, built: 2, kept: 0, failed: 0 });
  const underSlurm = 'SLURM_PROCID=3 SLURM_NTASKS=4 RECORD index job/traces --store job/store';
  expect(shell(underSlurm, `${process.execPath} ${CLI}`)).toBe(
    'Part 3/4 of 6 sources: built 1 and found 0 in the store.\n',
  );
  expect(index()).toMatchObject({ built: 3, kept: 3 });
  const files = stored();
  expect(json('ranks', 'job/traces', '--store', 'job/store').outliers).toMatchObject([{ name: 'Rank 4' }]);
  expect(stored()).toEqual(files);
  expect(json('info', 'job/traces', '--store', 'job/store').isFromCache).toBe(true);
  for (const args of [['report'], ['predict', '--preset', 'no-stragglers'], ['sql', '-q', 'from report_rank_steps']])
    expect(json(...args, 'job/traces', '--store', 'job/store')).toEqual(json(...args, 'job/traces', '--no-cache'));
});

test('a store moves with its job, and builds again only what has changed or is damaged', () => {
  const { cwd, json, index, stored } = job();
  index();
  const { length } = stored();
  appendFileSync(join(cwd, 'job/traces/rank-2.json'), '\n');
  expect(index()).toMatchObject({ built: 1, kept: 5 });
  expect(stored()).toHaveLength(length);
  truncateSync(stored().sort((a, b) => statSync(b).size - statSync(a).size)[0], 100);
  expect(index()).toMatchObject({ built: 1, kept: 5 });
  renameSync(join(cwd, 'job'), join(cwd, 'moved'));
  expect(json('index', 'moved/traces', '--store', 'moved/store')).toMatchObject({ built: 0, kept: 6 });
});

test('a store may be inside the folder of traces, and a file that cannot be read fails alone', () => {
  const { cwd, run, json } = job();
  writeFileSync(join(cwd, 'job/traces/rank-6.json'), '[{"ph":"X","na');
  const { status, stderr, stdout } = run('index', 'job/traces', '--store', 'job/traces/store');
  expect([status, stdout]).toEqual([1, expect.stringContaining('built 6')]);
  expect(stderr).toMatch(/rank-6.json: .*ends before/);
  expect(json('ranks', 'job/traces', '--store', 'job/traces/store').ranks).toHaveLength(6);
});

test('says what is wrong with a store or a share', () => {
  const { run } = job();
  expect(run('report', 'job/traces', '--store', 'job').stderr).toContain('job is not a store');
  expect(run('index', 'job/traces', '--store', 'job').stderr).toContain('give the store a folder of its own');
  expect(run('index', 'job/traces', '--store', 's', '--part', '4/4')).toMatchObject({ status: 2 });
  expect(run('ranks', 'job/traces/rank-0.json').stderr).toContain('two ranks or more');
});

test('prints the outliers and a heat map', () => {
  const { stdout } = job().run('ranks', 'job/traces');
  expect(stdout).toMatch(/Rank 4 computes for 31\.\d ms in every step, where a typical rank takes 2[34]/);
  expect(stdout).toMatch(/^ +1 {2}·{40}█{10}·{10}$/m);
  expect(stdout).toContain('the straggler is Rank 4');
});

test.runIf(process.platform === 'linux')(
  'a recording under a launcher knows its rank, and its name can hold it',
  () => {
    const { cwd, shell, info, run } = workplace();
    mkdirSync(join(cwd, 'job'));
    const record = `${process.execPath} ${CLI} record -o 'job/{host}.{rank}.warp' -- true`;
    shell(
      'SLURMD_NODENAME=a RANK=7 WORLD_SIZE=8 SLURM_PROCID=0 RECORD; SLURMD_NODENAME=b PMI_RANK=2 PMI_SIZE=8 RECORD',
      record,
    );
    expect(info('job').sources).toMatchObject([
      { name: 'b.2.warp', rank: 2 },
      { name: 'a.7.warp', rank: 7 },
    ]);
    expect(run('record', '-o', '{rank}.warp', '--', 'true').stderr).toContain('{rank} needs a launcher');
  },
);

test('tasks whose shares overlap all succeed', () => {
  const { shell, index } = job();
  const task = `(${process.execPath} ${CLI} index job/traces --store job/store >/dev/null; echo -n $?) &`;
  expect(shell(`${task.repeat(3)} wait`)).toBe('000');
  expect(index()).toMatchObject({ kept: 6 });
});
