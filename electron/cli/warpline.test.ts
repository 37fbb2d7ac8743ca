import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { writeFolder } from '../engine/testing/formats.ts';
import { call, event, kernel, tempPath, writeTemp } from '../engine/testing/traces.ts';

const env = { ...process.env, DISPLAY: '', WAYLAND_DISPLAY: '' };
const warpline = (...args) => spawnSync(process.execPath, [manifest.bin.warpline, ...args], { encoding: 'utf8', env });

const EVENTS = [call('launch', 1, 2, 1), kernel('k', 5, 1.5, 1), kernel('orphan', 8, 1, 2), event('E', 'stray', 3)];

test('info --json prints its keys, and problems go to standard error', () => {
  const { status, stdout, stderr } = warpline('info', writeTemp(EVENTS), '--json');
  expect(JSON.parse(stdout)).toEqual({
    sources: [
      { name: expect.any(String), format: 'Chrome JSON', events: 4, alignment: { method: 'clock', offsetNs: '0' } },
    ],
    skipped: [],
    events: 4,
    slices: 3,
    instants: 0,
    counterSamples: 0,
    flowEvents: 0,
    duplicates: 0,
    deviceOps: 2,
    linkedDeviceOps: 1,
    deviceTimeNs: 2500,
    otherPhases: {},
    memoryObjects: 0,
    stackSamples: 0,
    startNs: '1000',
    endNs: '9000',
    problems: { 'stray-end': 1 },
  });
  expect([status, stderr]).toEqual([0, expect.stringMatching(/^warning: End without a begin, at byte \d+\. .*\n$/)]);
});

test('info prints a table, with no control characters from the trace', () => {
  const { stdout } = warpline('info', writeTemp(`${JSON.stringify(EVENTS).slice(0, -1)},{"ph":"\x1b"}]`));
  expect(stdout).toMatch(
    /Device ops +2, of which 1 linked to a launch\nDevice time +2\.5 µs\nOther phases +\\u\{1b\} 1\n/,
  );
});

test('export writes the file and prints nothing', () => {
  const output = tempPath('.json');
  expect(warpline('export', writeTemp(EVENTS.slice(0, 2)), '-o', output)).toMatchObject({
    status: 0,
    stdout: '',
    stderr: '',
  });
  expect(JSON.parse(readFileSync(output, 'utf8'))).toEqual({ traceEvents: EVENTS.slice(0, 2) });
});

test('export --from --to keeps what overlaps that time, and refuses a time past the end', () => {
  const [input, output] = [writeTemp(EVENTS), tempPath('.json')];
  const names = (...range) =>
    warpline('export', input, '-o', output, ...range).status ||
    JSON.parse(readFileSync(output, 'utf8')).traceEvents.map(({ name }) => name);
  expect([names('--from', '5us'), names('--to', '4.001us'), names('--from', '4us', '--to', '0.006ms')]).toEqual([
    ['k', 'orphan'],
    ['launch', 'k'],
    ['k'],
  ]);
  expect([names('--from', '1s'), names('--from', '5'), names('--from', '2us', '--to', '1us')]).toEqual([1, 2, 2]);
});

test('a terminal gets a progress bar', () => {
  const command = `'${process.execPath}' ${manifest.bin.warpline} export assets/sample.json.gz -o '${tempPath('.json')}'`;
  const { stdout } = spawnSync('python3', ['-c', 'import pty, sys; pty.spawn(["sh", "-c", sys.argv[1]])', command], {
    encoding: 'utf8',
  });
  expect(stdout).toMatch(/Reading +[█░]{30}.*events.*Exporting +[█░]{30}/s);
});

test.each([
  [['info', '/no/such\nfile'], '/no/such\\u{a}file: no such file or directory'],
  [['info', 'package.json'], 'package.json: not a trace: it is JSON, but has no "traceEvents" array'],
  [['export', 'assets/sample.json.gz', '-o', '/no/such/out.json'], '/no/such/out.json: no such file or directory'],
  [
    ['assets/sample.json.gz'],
    'there is no display to open a window on; `warpline serve` shows it in a browser instead',
  ],
])('%j fails with one line', (args, line) => {
  expect(warpline(...args)).toMatchObject({ status: 1, stdout: '', stderr: `warpline: ${line}\n` });
});

test.each([[['info']], [['info', 'a', '--yaml']], [['export', 'a']], [['export', 'a', '-o', 'b.xml']]])(
  '%j is wrong usage',
  (args) => {
    expect(warpline(...args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('error: ') });
  },
);

test('--help and --version succeed', () => {
  expect(warpline('--help')).toMatchObject({ status: 0, stdout: expect.stringContaining('export') });
  expect(warpline('--version')).toMatchObject({ status: 0, stdout: `${manifest.version}\n` });
});

test('info takes several files, and says how each is placed', () => {
  const folder = writeFolder({ 'rank0.json': EVENTS, 'rank1.json': EVENTS, README: 'x' });
  const { stdout, stderr } = warpline('info', folder, '--offset', '1=-1.5ms');
  expect(stdout).toMatch(
    /rank0.json, rank 0, 4 events, placed by its own clock\nrank1.json, rank 1, 4 events, moved -1.5 ms by a typed offset\nNot read: README/,
  );
  expect(stderr).toContain('2 times, first in rank0.json at byte');
  expect(warpline('info', folder, '--offset', '1=soon').status).toBe(2);
});

test.runIf(process.platform === 'linux')('a display that has gone is named', () => {
  const env = { ...process.env, DISPLAY: ':4093', WAYLAND_DISPLAY: '', XDG_CONFIG_HOME: tempPath() };
  const { status, stderr } = spawnSync(process.execPath, [manifest.bin.warpline], { env, encoding: 'utf8' });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/the window ended .* display :4093 has gone.*\n$/)]);
});

test('export does not replace the file behind standard input', () => {
  const path = `${writeFolder({ 'a.json': EVENTS })}/a.json`;
  const input = openSync(path);
  const { status, stderr } = spawnSync(process.execPath, [manifest.bin.warpline, 'export', '-', '-o', path], {
    encoding: 'utf8',
    stdio: [input],
  });
  closeSync(input);
  expect([status, stderr]).toEqual([1, expect.stringContaining('it is the trace being exported')]);
  expect(readFileSync(path, 'utf8')).toBe(JSON.stringify(EVENTS));
});
