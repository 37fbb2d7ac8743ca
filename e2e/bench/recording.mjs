import { execFileSync } from 'node:child_process';
import { closeSync, openSync, readdirSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../scripts/shell.mjs';
import { launchApp } from './launch.mjs';
import { median, report } from './report.mjs';

const SPEED = join(ROOT, 'native/build/programs/speed');
const CLPEAK_RUNS = 60;
const LIVE_SECONDS = 10;

/** @param {string[]} command */
const run = ([program = '', ...args]) => execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' });

/** @param {string} scratch */
export async function benchRecording(scratch) {
  const record = [process.execPath, join(ROOT, 'dist/cli.cjs'), 'record', '-o', join(scratch, 'bench.warp')];
  benchRanges(record);
  benchClpeak(record);
  await benchLive(scratch);
}

/** @param {string[]} record */
function benchRanges(record) {
  console.log('\nA range, begin and end; medians of nine rounds of a million');
  /** @param {string[]} prefix */
  const cost = (prefix) =>
    run([...prefix, SPEED, 'cost', '1000000'])
      .split(' ')
      .map(Number);
  const [rangeNs = 0, clocksNs = 0] = cost(record);
  report('Recorded', rangeNs, 'ns');
  report('Two calls of clock_gettime', clocksNs, 'ns');
  report('  the range against them', rangeNs / clocksNs, 'times', { atMost: 1 });
  report('Paused', cost([...record, '--paused'])[0] ?? 0, 'ns', { atMost: 3 });
  report('Not being recorded', cost([])[0] ?? 0, 'ns', { atMost: 3 });
}

/**
 * The shell times the program alone, so Warpline's own start and its saving are no part of either side.
 * @param {string[]} record
 */
function benchClpeak(record) {
  console.log(
    `\nclpeak --kernel-latency; means of ${CLPEAK_RUNS} runs in turn, since one differs from the next by a fifth`,
  );
  /** @param {string[]} prefix */
  const measure = (prefix) => {
    const output = run([...prefix, 'bash', '-c', 'TIMEFORMAT="took %R"; { time clpeak --kernel-latency; } 2>&1']);
    return { seconds: Number(/took (\S+)/.exec(output)?.[1]), latency: Number(/latency : (\S+)/.exec(output)?.[1]) };
  };
  // The first run compiles the kernels.
  measure([]);
  const runs = Array.from({ length: CLPEAK_RUNS }, () => ({
    plain: measure([]),
    traced: measure([...record, '--disable', 'samples', '--']),
    sampled: measure(record),
  }));
  for (const [figure, name, unit] of /** @type {const} */ ([
    ['seconds', 'Run time', 's'],
    ['latency', 'The latency that it reports', 'µs'],
  ])) {
    const mean = (/** @type {'plain' | 'traced' | 'sampled'} */ side) =>
      runs.reduce((sum, one) => sum + one[side][figure], 0) / runs.length;
    report(name, mean('plain'), unit);
    report('  recorded without samples, against plain', mean('traced') / mean('plain'), 'times', { atMost: 1.1 });
    report('  recorded with samples, against plain', mean('sampled') / mean('plain'), 'times', { atMost: 1.1 });
  }
}

/** @param {string} scratch */
async function benchLive(scratch) {
  console.log(`\nA million ranges a second for ${LIVE_SECONDS} s, in the window at 1600×900`);
  const { app, page } = await launchApp(scratch);
  try {
    await page.getByRole('button', { name: 'Record a program' }).click();
    await page.getByLabel('Program', { exact: true }).fill(SPEED);
    await page.getByLabel('Arguments').fill(`million ${LIVE_SECONDS}`);
    // A user takes longer than this to fill in the dialog.
    await page.waitForTimeout(1000);
    await page.getByRole('button', { name: 'Record', exact: true }).click();
    await page.locator('.timeline canvas').waitFor();
    const frames = await watchFrames(page);

    // An event waits longest just before a frame: it came right after what the frame before showed.
    const originMs = readOriginMs(join(scratch, 'user-data/recordings'));
    const waitsMs = frames.slice(1).map(({ atMs }, before) => atMs - originMs - (frames[before]?.untilNs ?? 0) / 1e6);
    /** @param {string} selector @param {RegExp} pattern */
    const figure = async (selector, pattern) =>
      Number(pattern.exec(await page.locator(selector).innerText())?.[1]?.replaceAll(',', ''));
    report('Slices', (await figure('.status-bar', /([\d,]+) slices/)) / 1e6, 'M', { atLeast: LIVE_SECONDS });
    report('The program took', await figure('.recording-bar', /after (\S+) s/), 's', { atMost: LIVE_SECONDS + 0.2 });
    report('Dropped', await figure('.recording-bar', /([\d,]+) dropped/), '', { atMost: 0 });
    report('From pressing Record until the first events are drawn', (frames[0]?.atMs ?? 0) - originMs, 'ms');
    report('Then from an event until it is drawn sharp, median', median(waitsMs), 'ms');
    report('  slowest', Math.max(...waitsMs), 'ms', { atMost: 500 });
  } finally {
    await app.close();
  }
}

/**
 * Until the recording has ended: each sharp frame with newer events, with its wall-clock time and its newest event's.
 * @param {import('playwright').Page} page
 */
const watchFrames = (page) =>
  page.evaluate(async () => {
    const canvas = /** @type {HTMLElement} */ (document.querySelector('.timeline canvas'));
    const exportButton = /** @type {HTMLButtonElement} */ (document.querySelector('[aria-label=Export]'));
    /** @type {{ atMs: number, untilNs: number }[]} */
    const frames = [];
    new MutationObserver(() => {
      const untilNs = Number(canvas.dataset.sharpUntilNs);
      if (untilNs > (frames.at(-1)?.untilNs ?? 0)) frames.push({ atMs: Date.now(), untilNs });
    }).observe(canvas, { attributeFilter: ['data-sharp-until-ns'] });
    while (exportButton.disabled || canvas.ariaBusy === 'true')
      await new Promise((resolve) => setTimeout(resolve, 200));
    return frames;
  });

/**
 * The wall-clock time of the one recording's 0, from its header.
 * @param {string} folder
 */
function readOriginMs(folder) {
  const file = openSync(join(folder, readdirSync(folder)[0] ?? '', 'speed.warp'), 'r');
  const bytes = Buffer.alloc(8);
  readSync(file, bytes, 0, 8, 16);
  closeSync(file);
  return Number(bytes.readBigInt64LE() / 1000n) / 1000;
}
