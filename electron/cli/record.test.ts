import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { standInCupti } from '../capture/testing/cuda.ts';
import { BUILDS, canCount, canUnshare, programPath, record } from '../capture/testing/programs.ts';
import { ANNOTATED, CLI, workplace } from './testing/workplace.ts';

describe.skipIf(!BUILDS.length)('warpline record', () => {
  test('holds all of clpeak’s kernels, linked and after their calls, and so does its export', () => {
    const { cwd, run, info, files } = workplace();
    const { status, stdout, stderr } = run('record', '-o', 'r.warp', '--', 'clpeak', '--kernel-latency');
    expect([status, stdout, stderr]).toEqual([
      0,
      expect.stringContaining('Kernel launch latency'),
      expect.stringMatching(/saved r\.warp/),
    ]);
    expect(files()).toEqual(['r.warp']);
    expect(readFileSync(join(cwd, 'r.warp')).includes('not-for-the-file')).toBe(false);
    const { events: _, flowEvents: __, sources: ___, exit, ...totals } = info('r.warp');
    expect([totals, exit]).toMatchObject([
      { deviceOps: 20_002, linkedDeviceOps: 20_002 },
      { code: 0, signal: 0 },
    ]);
    expect(totals.problems).toEqual({});

    run('export', 'r.warp', '-o', 'r.json');
    expect(info('r.json')).toMatchObject(totals);
    const { traceEvents } = JSON.parse(readFileSync(join(cwd, 'r.json'), 'utf8'));
    const inCategory = (name) => traceEvents.filter(({ cat }) => cat === name);
    const calls = new Map(inCategory('cuda_runtime').map((call) => [call.args.correlation, call]));
    expect(inCategory('kernel').filter(({ ts, args }) => ts > calls.get(args.correlation).ts)).toHaveLength(20_002);
  });

  test('records a CLBlast tuner', () => {
    const { run, info } = workplace();
    const { status, stdout } = run('record', '-o', 'r.warp', 'clblast_tuner_xaxpy', '-runs', '1', '-fraction', '24');
    const totals = info('r.warp');
    expect([status, stdout, totals.problems]).toEqual([0, expect.stringContaining('results match'), {}]);
    expect(totals.linkedDeviceOps).toBe(totals.deviceOps);
    expect([totals.deviceOps, totals.memoryObjects].map((count) => count > 3)).toEqual([true, true]);
  });

  test('passes arguments, input and the exit status through, and names the file after the program', () => {
    const { cwd, run, files } = workplace();
    const script = ['record', 'sh', '-c', 'cat; printf "[%s]" "$@"; exit 7', 'sh', '$HOME; x', '-o', '--help'];
    const { status, stdout } = spawnSync(process.execPath, [CLI, ...script], { cwd, input: 'in', encoding: 'utf8' });
    expect([status, stdout, files()]).toEqual([
      7,
      'in[$HOME; x][-o][--help]',
      [expect.stringMatching(/^sh-\d{8}-\d{6}\.warp$/)],
    ]);
    expect(run('record', '-o', 'r.warp', ANNOTATED, 'killed', '10').status).toBe(137);
  });

  test('a report says why launches have no device work', () => {
    const { run } = workplace();
    run('record', '-o', 'r.warp', '--activities', 'api', programPath('opencl'), 'steps', '2');
    expect(run('report', 'r.warp').stdout.replace(/\s+/g, ' ')).toContain('The activity "kernels" was switched off');
  });

  test('takes kinds, a limit, a delay and a duration', () => {
    const { run, info } = workplace();
    const opencl = [programPath('opencl'), 'everything'];
    run(
      'record',
      '-o',
      'a.warp',
      '--activities',
      'kernels,copies',
      '--enable',
      'memory',
      '--disable',
      'copies',
      ...opencl,
    );
    expect(info('a.warp')).toMatchObject({ slices: 4, deviceOps: 2, memoryObjects: 2 });
    const { stderr } = run('record', '-o', 'b.warp', '--limit', '100kB', ANNOTATED, 'flood', '10000');
    const { slices, problems } = info('b.warp');
    expect([slices + problems['dropped-records'], stderr]).toEqual([
      40_000,
      expect.stringContaining('since the limit is 100 kB'),
    ]);
    run('record', '-o', 'c.warp', '--delay', '300ms', '--duration', '0.2s', ANNOTATED, 'ticks', '700');
    const { startNs, endNs, instants } = info('c.warp');
    // The last sample stands for 5 ms more.
    expect([instants > 0, BigInt(endNs) - BigInt(startNs) < 210e6]).toEqual([true, true]);
  });

  test.each([
    [['no-such-program'], 'cannot record no-such-program: it is not on the PATH'],
    [['my-script'], 'for the one in this folder, write ./my-script'],
    [['./missing'], 'there is no such file'],
    [['./my-script'], 'the interpreter that it names'],
    [['./text'], 'it is not executable'],
    [['/'], 'it is a folder'],
    [['-o', 'nowhere/r.warp', 'true'], 'cannot be written: no such file or directory'],
  ])('%j fails with its cause, and leaves no file', (args, cause) => {
    const { cwd, run, files } = workplace();
    writeFileSync(join(cwd, 'my-script'), '#!/no/such/shell\n', { mode: 0o755 });
    writeFileSync(join(cwd, 'text'), '');
    const { status, stderr } = run('record', ...args);
    expect([status, stderr, files()]).toEqual([1, expect.stringContaining(cause), ['my-script', 'text']]);
  });

  test.each([
    [[]],
    [['-o', 'r.json', 'true']],
    [['-o', 'not-utf-8-\ufffd.warp', 'true']],
    [['--limit', '1', 'true']],
    [['--enable', 'cuda', 'true']],
    [['--delay', '5', 'true']],
  ])('%j is wrong usage', (args) => expect(workplace().run('record', ...args).status).toBe(2));

  test.each([
    [['true'], 'made no runtime calls or annotations'],
    [['false'], 'exited with status 1 before'],
    [[programPath('static')], 'linked statically'],
    [['--paused', ANNOTATED, 'child'], 'paused, and never resumed'],
    [['--delay', '100s', ANNOTATED, 'child'], 'before the delay of 100 s was over'],
  ])('%j says why nothing was recorded', (args, cause) => {
    const { run, info } = workplace();
    expect(run('record', '-o', 'r.warp', ...args).stderr).toMatch(new RegExp(`nothing was recorded: .*${cause}`));
    expect(info('r.warp')).toMatchObject({ slices: 0, problems: {} });
  });

  test('gives an adapter’s reason once for all processes and in place of a guess, and info repeats it', () => {
    const { run, shell } = workplace();
    const refusing = `STAND_IN_REFUSES=35 LD_LIBRARY_PATH=${dirname(standInCupti())}`;
    const said = shell(
      `${refusing} RECORD sh -c 'for n in 1 2 3; do ${programPath('cuda/program')} packaged; done' 2>&1`,
    );
    expect(said.trimEnd().split('\n')).toEqual([
      expect.stringContaining('saved r.warp'),
      expect.stringMatching(/CUDA is not recorded: this user may not .* The same goes for 2 more of the processes\.$/),
    ]);
    expect(run('info', 'r.warp').stderr).toMatch(/3 times\. It says: CUDA is not recorded: this user may not/);
  });

  test.each([
    ['with the program', -1],
    ['alone', 1],
  ])('saves when it is interrupted %s', async (_, sign) => {
    const { start, info, files } = workplace();
    const { child, closed } = await start(ANNOTATED, 'steady', '100000');
    process.kill(sign * child.pid, 'SIGINT');
    expect([(await closed)[0], files()]).toEqual([130, ['r.warp']]);
    expect(info('r.warp')).toMatchObject({ slices: expect.toSatisfy((count) => count > 0), exit: { signal: 2 } });
  });

  test('saves even if the program ignores the interruption, and waits for it', async () => {
    const { start, info, cwd } = workplace();
    const { child, closed } = await start('sh', '-c', `trap "" INT; exec ${ANNOTATED} steady 100000`);
    child.kill('SIGINT');
    await expect.poll(() => existsSync(join(cwd, 'r.warp')), { timeout: 30_000 }).toBe(true);
    expect([child.exitCode, info('r.warp').problems.interrupted]).toEqual([null, 1]);
    child.kill('SIGTERM');
    expect((await closed)[0]).toBe(143);
  });

  test('away from a terminal, a hang-up ends neither the program nor the recording', async () => {
    const { start, info } = workplace();
    const { child, closed } = await start(ANNOTATED, 'steady', '1000');
    process.kill(-child.pid, 'SIGHUP');
    expect([(await closed)[0], info('r.warp').slices]).toEqual([0, 10_000]);
  });

  test('says that a child outlived the recording, and saves one whose file was deleted', () => {
    const { run, info } = workplace();
    const { stderr } = run('record', '-o', 'r.warp', 'sh', '-c', `${ANNOTATED} child; sleep 2 & sleep 0.3; rm *.warp`);
    expect([stderr, info('r.warp').slices]).toEqual([expect.stringContaining('one process runs on'), 10]);
  });

  test('SIGUSR2 resumes a paused recording', async () => {
    const { start, info } = workplace();
    const { child, closed } = await start('--paused', ANNOTATED, 'steady', '100000');
    expect(info('r.partial.warp').slices).toBe(0);
    child.kill('SIGUSR2');
    await expect.poll(() => info('r.partial.warp').slices, { timeout: 30_000 }).toBeGreaterThan(0);
    child.kill('SIGTERM');
    await closed;
  });

  test('when Warpline is killed the program runs on, and all that it wrote opens', async () => {
    const { start, run, info, files } = workplace();
    const { child, text, closed } = await start(ANNOTATED, 'steady', '1000');
    child.kill('SIGKILL');
    await closed;
    expect(text.stdout).toBe('running\nfinished\n');
    expect(info('r.partial.warp')).toMatchObject({ slices: 10_000, problems: { interrupted: 1 } });
    expect(run('record', '-o', 'r.warp', 'true').stderr).toContain(
      'r.partial.warp is a recording that was interrupted',
    );
    expect(files()).toEqual(['r.partial.warp', 'r.warp']);
  });

  test.skipIf(!canUnshare)('a full disk harms neither the program nor what was written', () => {
    const { cwd, info } = workplace();
    const script = `mkdir small && mount -t tmpfs -o size=1m none small && "$@"; status=$?; cp small/* .; exit $status`;
    const command = [process.execPath, CLI, 'record', '-o', 'small/r.warp', ANNOTATED, 'flood', '50000'];
    const { status, stdout, stderr } = spawnSync('unshare', ['-Urm', 'sh', '-c', script, 'sh', ...command], {
      cwd,
      encoding: 'utf8',
    });
    expect([status, stderr]).toEqual([0, expect.stringContaining('since the disk is full')]);
    const { slices, problems } = info('r.warp');
    expect([slices > 10_000, problems]).toEqual([true, { 'disk-full': 1, 'dropped-records': 200_000 - slices }]);
    expect(Number(stdout)).toBe(200_000 - slices);
  });

  test('a limit on file size does not kill the program', async () => {
    const trace = await record(['sh', '-c', `ulimit -f 1000; ${ANNOTATED} flood 50000`]);
    expect(trace.problems).toEqual({ 'disk-full': 1, 'dropped-records': 200_000 - trace.totals.slices });
  });

  test('works from a folder with a space in its name', () => {
    const { cwd, info } = workplace();
    for (const part of ['package.json', 'dist', 'native/build', 'native/addon/build/Release/warpline.node'])
      cpSync(part, join(cwd, 'my apps', part), { recursive: true });
    spawnSync(
      process.execPath,
      ['my apps/dist/cli.cjs', 'record', '-o', 'r.warp', programPath('opencl'), 'everything'],
      { cwd },
    );
    expect(info('r.warp').linkedDeviceOps).toBe(8);
  });
});

describe.skipIf(!canCount)('warpline record --counters', () => {
  const PROFILED = [programPath('profiled'), 'in-place'];

  test('gives a column for each counter', () => {
    const { run, cwd } = workplace();
    const counters = ['--counters', 'page-faults, task-clock', '--counters=cpu-clock', '--counters-per-pass=2'];
    expect(run('record', '-o', 'r.warp', ...counters, '--', ...PROFILED).stderr).toContain('3 kernels got counters');
    expect(run('export', 'r.warp', '-o', 'kernels.csv').status).toBe(0);
    const [header, ...rows] = readFileSync(join(cwd, 'kernels.csv'), 'utf8').trimEnd().split('\r\n');
    expect(header).toMatch(/,page-faults,task-clock,cpu-clock,Not profiled$/);
    expect(rows).toEqual(Array(3).fill(expect.stringMatching(/^(add|blend),.*,\d+,[1-9]\d*,[1-9]\d*,$/)));
  });

  test('refuses each counter that is not listed, and what cannot be done, before it starts anything', () => {
    const { run, files } = workplace();
    const { stdout, stderr } = run('record', '--list-counters');
    expect(stdout).toMatch(/^task-clock +CPU time/);
    const lacking = /Not available: ([\w-]+)/.exec(stderr)?.[1] ?? 'VALUInsts';
    for (const [options, status, text] of [
      [[`--counters=task-clock,${lacking}`], 1, `"${lacking}" is not available`],
      [['--counters=Wavefronts'], 1, 'none of that name'],
      [['--counters=task-clock,cpu-clock', '--counters-per-pass=1', '--single-pass'], 1, 'need 2 passes'],
      [['--counters=,'], 2, 'names with commas'],
      [['--counters=task-clock', '--max-kernels=0'], 2, 'whole number'],
      [['--counters=task-clock', '--disable=kernels'], 2, 'needs the activity kernels'],
      [['--kernels=add'], 2, 'need --counters'],
    ]) {
      expect(run('record', ...options, '--', ...PROFILED)).toMatchObject({
        status,
        stdout: '',
        stderr: expect.stringContaining(text),
      });
    }
    expect(files()).toEqual([]);
  });
});
