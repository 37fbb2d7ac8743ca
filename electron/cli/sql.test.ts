import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { BASE_NS, rankTrace, TOTALS } from '../engine/testing/sql.ts';
import { writeTemp, X } from '../engine/testing/traces.ts';

const warpline = (...args) => spawnSync(process.execPath, [manifest.bin.warpline, ...args], { encoding: 'utf8' });

test('--json prints rows that agree with info, and exact times', () => {
  const path = writeTemp(rankTrace(0));
  const query = `from (${TOTALS}), (select min(start_ns) as startNs from slices)`;
  const rows = JSON.parse(warpline('sql', path, '-q', query, '--json').stdout);
  expect(rows).toMatchObject([{ slices: 6, startNs: String(BASE_NS + 10_000n) }]);
  expect(JSON.parse(warpline('info', path, '--json').stdout)).toMatchObject(rows[0]);
  expect(warpline('sql', path, '-q', 'from slices limit 0', '--json').stdout).toBe('[]\n');
});

test('the ids of several files count on from file to file, so they hold from one run to the next', () => {
  const counts = [30_000, 1, 2];
  const paths = counts.map((length) => writeTemp(Array.from({ length }, (_, at) => X('a', at + 1, 1))));
  const query = 'select min(id) as first, count(*) as n, min(track_id) as track from slices group by source order by 1';
  expect(JSON.parse(warpline('sql', ...paths, '-q', query, '--json').stdout)).toEqual([
    { first: 0, n: 30_000, track: 0 },
    { first: 30_000, n: 1, track: 1 },
    { first: 30_001, n: 2, track: 2 },
  ]);
});

test('neither form passes on a control character', () => {
  const name = '\x1b[2J\u009b\u{e0001}';
  const args = ['sql', writeTemp([X(name, 1, 2)]), '-q', 'select dur_ns as duration, parent_id, name from slices'];
  expect(warpline(...args).stdout).toBe(
    'duration  parent_id  name\n    2000       NULL  \\u{1b}[2J\\u{9b}\\u{e0001}\n',
  );
  const { stdout } = warpline(...args, '--json');
  expect([JSON.parse(stdout)[0].name, stdout]).toEqual([name, expect.stringMatching(/^[\n -~]+$/)]);
});

test('a wrong query is one line, and a missing one is wrong usage', () => {
  const path = writeTemp([X('a', 1, 2)]);
  expect(warpline('sql', path, '-q', 'select nme from slices', '--json')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/^warpline: .*"nme" not found.*"name".*\n$/),
  });
  expect(warpline('sql', path).status).toBe(2);
});

test.each([
  ['Ctrl-C', (child) => child.kill('SIGINT'), [null, 'SIGINT']],
  ['a reader that has seen enough', (child) => child.stdout.destroy(), [0, null]],
])('an endless result streams until %s', async (_, stop, exit) => {
  const args = ['sql', writeTemp([X('a', 1, 2)]), '-q', 'from range(1000000000000)'];
  const child = spawn(process.execPath, [manifest.bin.warpline, ...args], { timeout: 30_000 });
  await once(child.stdout, 'data');
  stop(child);
  expect(await once(child, 'exit')).toEqual(exit);
});
