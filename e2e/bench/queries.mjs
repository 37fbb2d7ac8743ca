import { report } from './report.mjs';

/** @typedef {import('playwright').Page} Page */

/**
 * Milliseconds from the last `event` that `act` causes until `busy` has been busy, and is so no more.
 * @param {Page} page
 * @param {{ event: string, busy: string }} watched
 * @param {() => Promise<void>} act
 */
export async function time(page, watched, act) {
  const timing = await page.evaluateHandle(({ event, busy }) => {
    let startedAt = 0;
    let wasBusy = false;
    addEventListener(event, ({ timeStamp }) => (startedAt = timeStamp), true);
    const elapsed = new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        const isBusy = document.querySelector(busy)?.ariaBusy === 'true';
        if (wasBusy && !isBusy) {
          resolve(performance.now() - startedAt);
          observer.disconnect();
        }
        wasBusy = isBusy;
      });
      observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ['aria-busy'] });
    });
    return { elapsed };
  }, watched);
  await act();
  return Number(await timing.evaluate(({ elapsed }) => elapsed));
}

/**
 * @param {Page} page
 * @param {string} text
 */
async function search(page, text) {
  const field = page.getByLabel('Search', { exact: true });
  const ms = await time(page, { event: 'input', busy: 'search' }, () => field.fill(text));
  const found = await page.locator('search output').textContent();
  await field.press('Escape');
  await page.locator('search output').waitFor({ state: 'detached' });
  await page.locator('.timeline canvas[aria-busy=false]').waitFor();
  return { ms, found };
}

/**
 * Each is the first of its kind since the load, so nothing is cached.
 * @param {Page} page
 * @param {number} loadSeconds
 */
export async function benchQueries(page, loadSeconds) {
  for (const text of ['cudaLaunchKernel', 'a']) {
    const { ms, found } = await search(page, text);
    report(`Names with "${text}": ${found}`, ms, 'ms', { atMost: 200 });
  }

  const inArgs = page.getByRole('button', { name: 'args', exact: true });
  if ((await inArgs.getAttribute('aria-pressed')) === 'false') await inArgs.click();
  const { ms, found } = await search(page, 'registers per thread');
  report(`Args with "registers per thread": ${found}`, ms / 1000, 's');
  report('  against the load', ms / 1000 / loadSeconds, 'times', { atMost: 1 });

  const statisticsMs = await time(page, { event: 'keydown', busy: '[role=grid]' }, () => page.keyboard.press('2'));
  report('Statistics of the whole trace', statisticsMs / 1000, 's', { atMost: 1 });
}
