import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { nsightSql, writeDatabase } from '../../../../e2e/bench/formats/sqlite.mjs';
import { exportTrace } from '../../export/export-trace.ts';
import { answersOf } from '../../testing/answers.ts';
import { expectRoundTrip, expectSurvivesDamage, writeFolder } from '../../testing/formats.ts';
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
const SAME_BYTES = ['--sort=name', '--mtime=@0', '--owner=0', '--group=0', '--numeric-owner', '--mode=755'];
const tar = (cwd, top = 'job', ...flags) => output('tar', [...SAME_BYTES, ...flags, '-c', top], { cwd });

/** Python writes the entries, given as its own list of names and contents. */
function zip(entries, cwd, method = 8) {
  const path = tempPath();
  output(
    'python3',
    [
      '-c',
      `import glob,sys,zipfile\nwith zipfile.ZipFile(sys.argv[1],"w",8) as z:\n for n,c in ${entries}: z.writestr(zipfile.ZipInfo(n),c,${method})`,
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

const ONE = JSON.stringify([X('op', 1, 1)]);
const reasonsOf = ({ loaded }) => loaded.trace.skipped.map(({ reason }) => reason);

test('events after bytes that are no JSON, as in a tar with a broken header, can be exported', async () => {
  await expectRoundTrip(await open(`job/a.json\0\0\0\n${JSON.stringify([X('a', 1, 1), X('b', 2, 1)])}`));
});

test('links are listed, and one that leads out of the archive is a loss', async () => {
  const folder = writeFolder({ 'job/a.json': ONE });
  symlinkSync('a.json', `${folder}/job/b.json`);
  symlinkSync('../gone.json', `${folder}/job/c.json`);
  const trace = await open(tar(folder));
  expect([trace.totals.slices, trace.problems]).toEqual([1, { 'unreadable-file': 1 }]);
  expect(reasonsOf(trace)).toEqual([
    'it is a link to job/a.json',
    expect.stringMatching(/gone.json.*not in the archive/),
  ]);
});

test('a file counts once beside its archive or its compressed forms, but another of its name and size counts', async () => {
  const archive = tar(writeFolder({ 'job/a.json': ONE }));
  for (const [files, slices] of [
    [{ 'all.tar': archive, 'job/a.json': ONE }, 1],
    [{ 'all.tar': archive, 'all/job/a.json': ONE }, 1],
    [{ 'all.tar': archive, 'job/a.json': ONE.replace('op', 'po') }, 2],
    [{ 'a.json': ONE, 'a.json.zst': zstd(ONE) }, 1],
    [{ 'a.json.gz': gzipSync(ONE), 'a.json.zst': zstd(ONE) }, 1],
  ])
    expect((await openPath(writeFolder(files))).totals.slices).toBe(slices);
});

test('a stored member of a zip is checksummed', async () => {
  const bytes = zip(`[("a.json",'${ONE}')]`, undefined, 0);
  expect((await open(bytes)).problems).toEqual({});
  bytes.write('po', bytes.indexOf('"op"') + 1);
  expect((await open(bytes)).problems).toEqual({ 'gzip-damaged': 1 });
});

test('a zip’s names may be UTF-8 without its flag', async () => {
  const bytes = zip(`[("XX.json",'${ONE}'),("z.json",'${ONE}')]`).toString('latin1');
  const { loaded } = await open(Buffer.from(bytes.replaceAll('XX.json', '\xc3\xa9.json'), 'latin1'));
  expect(loaded.trace.sources.map(({ name }) => name)).toContain('é.json');
});

test('the oldest tar format, a top folder with a dot, and pzstd’s frames are read', async () => {
  const folder = writeFolder({ '.job/a.json': ONE, '.job/.old/a.json': ONE });
  const skippable = Buffer.from('502a4d180400000000000000', 'hex');
  for (const bytes of [tar(folder, '.job', '--format=v7'), Buffer.concat([skippable, zstd(tar(folder, '.job'))])])
    expect((await open(bytes)).totals.slices).toBe(1);
  await expect(open(Buffer.concat([skippable, zstd('[]', '--long=30')]))).rejects.toThrow('window is over the limit');
});

test('the parts of a split zip are named', async () => {
  const folder = writeFolder({ 'a.z01': 'PK\x07\x08PK\x03\x04', 'a.zip': ONE });
  for (const name of ['a.z01', 'a.zip']) await expect(openPath(`${folder}/${name}`)).rejects.toThrow('split zip');
});
