import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { nsightSql, writeDatabase } from '../../../../e2e/bench/formats/sqlite.mjs';
import { exportTrace } from '../../export/export-trace.ts';
import { answersOf } from '../../testing/answers.ts';
import { expectSurvivesDamage, writeFolder } from '../../testing/formats.ts';
import { argsOf, open, openPath, tempPath, writeTemp, X } from '../../testing/traces.ts';

const eventsOf = (rank) =>
  Array.from({ length: 3000 }, (_, at) => X(`op ${at}`, 1 + at, 1, { args: { rank, salt: (at * 7919) % 1009 } }));
const FILES = {
  'job/rank-0.json': eventsOf(0),
  'job/rank-1.json.gz': gzipSync(JSON.stringify(eventsOf(1))),
  'job/.hidden': '',
};

const output = (program, args, options) => execFileSync(program, args, { maxBuffer: 1 << 28, ...options });
const zstd = (input, ...flags) => output('zstd', flags, { input });
const tar = (cwd) => output('tar', ['--sort=name', '-c', 'job'], { cwd });

/** Python writes the entries, given as its own list of names and contents. */
function zip(entries, cwd) {
  const path = tempPath();
  output(
    'python3',
    [
      '-c',
      `import glob,sys,zipfile\nwith zipfile.ZipFile(sys.argv[1],"w",8) as z:\n for n,c in ${entries}: z.writestr(n,c)`,
      path,
    ],
    { cwd },
  );
  return readFileSync(path);
}

const PACKERS = {
  zip: (cwd) => zip('[(n,open(n,"rb").read()) for n in sorted(glob.glob("job/*"))]', cwd),
  tar,
  'tar.gz': (cwd) => gzipSync(tar(cwd)),
  'tar.zst': (cwd) => zstd(tar(cwd)),
};

describe.for(Object.entries(PACKERS))('%s', ([_, pack]) => {
  const folder = writeFolder(FILES);
  const bytes = pack(folder);

  test('opens as its folder does, also from the store', async () => {
    const [path, expected] = [writeTemp(bytes), await answersOf(await openPath(`${folder}/job`))];
    for (const cache of [false, 'always', 'always'])
      expect(await answersOf(await openPath(path, { cache }))).toEqual(expected);
    const { loaded } = await openPath(path);
    expect(loaded.trace.sources.map(({ rank }) => rank)).toEqual([0, 1]);
    await expect(exportTrace(loaded, path)).rejects.toThrow();
  });

  test('gives what came before a cut, and survives any damage', async () => {
    const { totals, problems } = await open(bytes.subarray(0, 0.7 * bytes.length));
    expect([totals.slices > 2000 && totals.slices < 6000, problems['unreadable-file'] > 0]).toEqual([true, true]);
    await expectSurvivesDamage(
      pack(writeFolder({ 'job/a.json': eventsOf(0).slice(0, 40), 'job/b.json': [] })),
      writeTemp,
      30,
    );
  });
});

test('a zstd file of many blocks, and a database in an archive, give their args', async () => {
  const events = Array.from({ length: 60_000 }, (_, at) =>
    X(`op ${at}`, 1 + at, 1, { args: { text: `${at} `.repeat(20) } }),
  );
  const trace = await open(zstd(JSON.stringify(events)), { skipsArgs: true });
  expect(argsOf(await trace.slice('op 59999')).text).toContain('59999');
  const folder = writeFolder({ 'job/run.sqlite': readFileSync(writeDatabase(tempPath(), nsightSql(2))) });
  expect(argsOf(await (await open(PACKERS.zip(folder))).slice('gemm_2')).grid).toBe('[8, 1, 1]');
});

test('paths that leave an archive, and bombs, are refused', async () => {
  for (const name of ['../up.json', '/etc/top.json', 'a/../../up.json', 'C:/drive.json'])
    await expect(open(zip(`[("${name}","[]")]`))).rejects.toThrow('leaves the archive');
  const spaces = Buffer.alloc(80 << 20, ' ');
  const bombs = [zip('[("a.json"," "*(80<<20))]'), gzipSync(tar(writeFolder({ 'job/a.json': spaces }))), zstd(spaces)];
  for (const bomb of bombs) await expect(open(bomb)).rejects.toThrow('limit of 500 times its size');
  await expect(open(zstd('[]', '--long=30'))).rejects.toThrow('window is over the limit');
  await expect(open(zip('[("in.zip",b"PK\\3\\4"+bytes(40))]'))).rejects.toThrow('inside an archive');
});
