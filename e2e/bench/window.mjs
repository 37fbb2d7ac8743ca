import { launchApp } from './launch.mjs';
import { benchQueries } from './queries.mjs';
import { median, report } from './report.mjs';

/** @typedef {import('playwright').Page} Page */

/** Each key is held for a while: down from the whole trace to microseconds, with pans on the way, and back. */
const TOUR = /** @type {[string, number][]} */ ([
  ['KeyW', 700],
  ['KeyD', 900],
  ['KeyW', 900],
  ['KeyA', 1200],
  ['KeyW', 900],
  ['KeyD', 1200],
  ['KeyW', 900],
  ['KeyA', 900],
  ['KeyS', 1700],
  ['KeyD', 900],
  ['KeyS', 1500],
]);

/** @param {Page} page */
const drawn = (page) => page.locator('.timeline canvas[aria-busy=false]').waitFor({ timeout: 600_000 });

/**
 * Holds each key, and notes the time between frames, and from each release until the tiles are sharp.
 * @param {Page} page
 */
const tour = (page) =>
  page.evaluate(async (legs) => {
    const canvas = /** @type {HTMLElement} */ (document.querySelector('.timeline canvas'));
    const frame = () => new Promise(requestAnimationFrame).then(() => performance.now());
    const frameMs = [];
    const sharpMs = [];
    for (const [code, heldMs] of legs) {
      dispatchEvent(new KeyboardEvent('keydown', { code }));
      let last = await frame();
      for (const until = last + heldMs; last < until; ) {
        const now = await frame();
        frameMs.push(now - last);
        last = now;
      }
      dispatchEvent(new KeyboardEvent('keyup', { code }));
      while (canvas.ariaBusy === 'true') await frame();
      sharpMs.push(performance.now() - last);
    }
    return { frameMs, sharpMs };
  }, TOUR);

/**
 * Zooms in a step at a time until the Overview has its findings, and then out again.
 * @param {Page} page
 */
const awaitOverview = (page) =>
  page.evaluate(async () => {
    const canvas = /** @type {HTMLElement} */ (document.querySelector('.timeline canvas'));
    const frame = () => new Promise(requestAnimationFrame);
    const startedAt = performance.now();
    const sharpMs = [];
    while (!document.querySelector('.overview li')) {
      const pressedAt = performance.now();
      dispatchEvent(new KeyboardEvent('keydown', { key: sharpMs.length % 16 < 8 ? '=' : '-' }));
      do await frame();
      while (canvas.ariaBusy === 'true');
      sharpMs.push(performance.now() - pressedAt);
    }
    const shownMs = performance.now() - startedAt;
    dispatchEvent(new KeyboardEvent('keydown', { key: '0' }));
    return { shownMs, sharpMs };
  });

/**
 * @param {string} path
 * @param {string} scratch
 * @param {typeof benchQueries} [more]
 */
async function measure(path, scratch, more) {
  const { app, page } = await launchApp(scratch, path);
  try {
    await page.getByRole('button', { name: 'Open a trace' }).click();
    const startedAt = performance.now();
    await drawn(page);
    const openSeconds = (performance.now() - startedAt) / 1000;
    console.log(
      `\nThe window at 1600×900, with ${await page
        .locator('.status-bar')
        .getByText(/slices?$/)
        .textContent()}`,
    );
    report('From choosing the file until it is drawn', openSeconds, 's');
    const { shownMs, sharpMs: meanwhileMs } = await awaitOverview(page);
    report('  and then until the Overview is', shownMs / 1000, 's', { atMost: 2 });
    report('  meanwhile sharp after a zoom, slowest', Math.max(0, ...meanwhileMs), 'ms', { atMost: 250 });

    // The pointer is the centre of each zoom. A fifth of the way in, every trace here is busy.
    await page.mouse.move(560, 150);
    const { frameMs, sharpMs } = await tour(page);
    const engine = await app.evaluate(({ app }) => app.getAppMetrics().find(({ name }) => name === 'Warpline engine'));
    const meanMs = frameMs.reduce((sum, ms) => sum + ms) / frameMs.length;
    report('Frames while panning and zooming', 1000 / meanMs, 'a s', { atLeast: 30 });
    report('  slowest frame', Math.max(...frameMs), 'ms');
    report('Sharp after a movement, median', median(sharpMs), 'ms');
    report('  slowest', Math.max(...sharpMs), 'ms', { atMost: 100 });
    report('Peak memory of the engine', (engine?.memory.peakWorkingSetSize ?? 0) / 1024, 'MiB');
    await more?.(page, openSeconds);
    return meanMs;
  } finally {
    await app.close();
  }
}

/**
 * @param {{ small: string, large: string }} paths
 * @param {string} scratch
 */
export async function benchWindow({ small, large }, scratch) {
  const smallMs = await measure(small, scratch);
  const largeMs = await measure(large, scratch, benchQueries);
  report('Frame time against the small trace', largeMs / smallMs, 'times', { atMost: 1.25 });
}
