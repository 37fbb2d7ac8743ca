// What a `warpline` must do outside the checkout, however it got there.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { test as base, expect, ROOT } from './app.ts';
import { writeJob } from './bench/cluster-job.mjs';
import { nsightSql, writeDatabase } from './bench/formats/sqlite.mjs';
import { TRAINING } from './traces.ts';

/** Each of its steps is a copy and the kernels add, churn and scale. */
const OPENCL_PROGRAM = join(ROOT, 'native/build/programs/opencl');

/** Someone in an empty folder, with no display, no Electron and none of the checkout's tools. */
class User {
  constructor(folder) {
    this.folder = folder;
    this.env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_(?!config_)/.test(name))),
      PATH: process.env.PATH.split(delimiter)
        .filter((path) => !path.startsWith(ROOT))
        .join(delimiter),
      DISPLAY: undefined,
      WAYLAND_DISPLAY: undefined,
      ELECTRON_OVERRIDE_DIST_PATH: undefined,
      TMPDIR: join(folder, 'tmp'),
      XDG_CACHE_HOME: join(folder, 'cache'),
      XDG_CONFIG_HOME: join(folder, 'config'),
      XDG_DATA_HOME: join(folder, 'data'),
    };
    mkdirSync(this.env.TMPDIR);
  }

  path(...names) {
    return join(this.folder, ...names);
  }

  /** What a program prints. It fails if the program does. */
  async run(program, args, { cwd = this.folder, env = {} } = {}) {
    return (await promisify(execFile)(program, args, { cwd, env: { ...this.env, ...env } })).stdout;
  }

  /** Runs a program for as long as `meanwhile` takes. */
  async during(program, args, env, meanwhile) {
    const options = { cwd: this.folder, env: { ...this.env, ...env }, stdio: ['ignore', 'pipe', 'inherit'] };
    const child = spawn(program, args, options);
    const closed = once(child, 'close');
    let output = '';
    child.stdout.on('data', (text) => {
      output += text;
    });
    try {
      await meanwhile(() => output, child.pid);
    } finally {
      child.kill('SIGTERM');
      await closed;
    }
  }
}

export const test = base.extend({
  // Under the checkout, Node would find the checkout's node_modules.
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  user: async ({}, use) => {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'warpline-user-')));
    await use(new User(folder));
    rmSync(folder, { recursive: true });
  },
});

/** Leaves `run.warp`, with 8 device operations, in the user's folder. */
export async function expectHeadlessCommands(user, warpline) {
  const json = async (...args) => JSON.parse(await user.run(warpline, [...args, '--json']));
  writeFileSync(user.path('training.json'), JSON.stringify(TRAINING));
  expect(await json('info', 'training.json')).toMatchObject({ slices: 7, linkedDeviceOps: 2 });
  expect(await json('info', writeDatabase(user.path('report.sqlite'), nsightSql(3)))).toMatchObject({ deviceOps: 3 });

  await user.run(warpline, ['record', '-o', 'run.warp', '--', OPENCL_PROGRAM, 'steps', '2']);
  await user.run(warpline, ['export', 'run.warp', '-o', 'run.json']);
  const { traceEvents } = JSON.parse(readFileSync(user.path('run.json'), 'utf8'));
  const kernels = traceEvents.filter(({ cat }) => cat === 'kernel').map(({ name }) => name);
  expect(kernels.sort()).toEqual(['add', 'add', 'churn', 'churn', 'scale', 'scale']);
  const query = 'select count(*)::int as ops from slices where is_device_op';
  expect(await json('sql', 'run.warp', '-q', query)).toEqual([{ ops: 8 }]);

  writeJob(user.path('job'), { slowRank: 1 });
  expect(await json('index', 'job', '--store', 'store')).toMatchObject({ built: 8 });
  expect((await json('ranks', 'job', '--store', 'store')).outliers).toMatchObject([{ name: 'Rank 1' }]);
  expect((await json('predict', 'job', '--preset', 'no-stragglers')).gainPercent).toBeGreaterThan(10);
  expect((await json('diff', 'run.warp', 'run.json')).totals[0].changeNs).toBe(0);
  expect((await json('doctor')).runtimes).toContainEqual(expect.objectContaining({ id: 'opencl', isReady: true }));
  expect(await user.run(warpline, ['cache'])).toContain(user.env.XDG_CACHE_HOME);

  // The demangler and the report's page are loaded only when they are needed.
  const symbol = { ph: 'X', pid: 1, tid: 1, name: '_ZN4blas4gemmEi', ts: 1, dur: 1 };
  writeFileSync(user.path('symbol.json'), JSON.stringify([symbol]));
  await user.run(warpline, ['report', 'symbol.json', '--html', 'symbol.html']);
  expect(readFileSync(user.path('symbol.html'), 'utf8')).toContain('blas::gemm(int)');

  // The address is printed once the server's engine has read events.
  await user.during(warpline, ['serve', 'run.warp'], {}, async (output) => {
    await expect.poll(output).toContain('http://');
    const address = /http\S+/.exec(output())[0];
    const [, script] = /<script.* src="(.+?)"/.exec(await (await fetch(address)).text());
    expect((await fetch(new URL(script, address))).headers.get('content-type')).toBe('text/javascript');
  });
  expect(existsSync(user.env.XDG_DATA_HOME), 'no Electron was fetched').toBe(false);
}

/** Runs a command that opens the window, until the window has loaded the trace and so lists it as recent. */
export async function expectWindowOpens(user, [program, ...args], trace, env = {}, thenWithPid = async () => {}) {
  const recent = join(user.env.XDG_CONFIG_HOME, 'Warpline/recent.json');
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  await user.during(program, args, { DISPLAY, WAYLAND_DISPLAY, ...env }, async (_, pid) => {
    await expect.poll(() => existsSync(recent) && JSON.parse(readFileSync(recent, 'utf8')).paths).toEqual([trace]);
    await thenWithPid(pid);
  });
}
