// How long the window takes to show something.
import { join } from 'node:path';
import { ROOT } from '../../scripts/shell.mjs';
import { drawn, launchApp } from './launch.mjs';
import { measureCommand } from './measure.mjs';
import { median, report } from './report.mjs';

const RUNS = 5;

/**
 * Starts the app on a trace. Gives the seconds until the timeline is drawn, from the start and from the window, and
 * those that the status bar gives for the load.
 * @param {string} path
 * @param {string} scratch
 * @param {{ orPreview?: boolean, usesCache?: boolean }} [options]
 */
async function start(path, scratch, options) {
  const startedAt = performance.now();
  const { app, page } = await launchApp(scratch, '', { operands: [path], ...options });
  try {
    await drawn(page, options);
    const fromStart = (performance.now() - startedAt) / 1000;
    const sincePaint = () => performance.now() - (performance.getEntriesByType('paint')[0]?.startTime ?? 0);
    const fromWindow = (await page.evaluate(sincePaint)) / 1000;
    const load = Number(/ in ([\d.]+) s/.exec((await page.locator('.status-bar').textContent()) ?? '')?.[1]);
    return { fromStart, fromWindow, load };
  } finally {
    await app.close();
  }
}

/**
 * @param {{ medium: string, large: string }} paths
 * @param {string} scratch
 */
export async function benchOpening({ medium, large }, scratch) {
  measureCommand('info', large);
  const runs = [];
  while (runs.length < RUNS) {
    runs.push({
      sample: (await start(join(ROOT, 'assets/sample.json.gz'), scratch)).fromStart,
      medium: (await start(medium, scratch)).fromStart,
      preview: (await start(large, scratch, { orPreview: true })).fromWindow,
      cached: await start(large, scratch, { usesCache: true }),
    });
  }
  console.log(`\nStarting the app until the timeline is drawn; medians of ${RUNS} runs in turn`);
  report('On the sample', median(runs.map((run) => run.sample)), 's');
  report('On the medium trace, beyond that', median(runs.map((run) => run.medium - run.sample)), 's', { atMost: 1 });
  report('The large trace’s first events, from the window', median(runs.map((run) => run.preview)), 's', { atMost: 1 });
  report('Loading all of it from the cache', median(runs.map((run) => run.cached.load)), 's', { atMost: 1 });
  report('  drawn with its idle strips, from the window', median(runs.map((run) => run.cached.fromWindow)), 's');
}
