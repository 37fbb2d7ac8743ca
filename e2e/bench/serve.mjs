import { launchBrowser } from '../browser.mjs';
import { startServer, startTunnel } from '../served.mjs';
import { drawn } from './launch.mjs';
import { report } from './report.mjs';
import { benchTour } from './tour.mjs';

const DELAY_MS = 50;

/**
 * @param {string} path
 * @param {string} scratch
 */
export async function benchServe(path, scratch) {
  const [server, browser] = [await startServer([path, '--no-cache'], scratch), await launchBrowser()];
  /** @param {number} delayMs */
  const measure = async (delayMs) => {
    const tunnel = await startTunnel(server.url, delayMs);
    const page = await browser.newPage({ viewport: { width: 1600, height: 900 } });
    await page.goto(tunnel.url);
    await drawn(page);
    await page.keyboard.press('0');
    console.log(`\nChromium on warpline serve, with ${delayMs} ms added to each round trip`);
    const meanMs = await benchTour(page, {});
    await page.close();
    tunnel.close();
    return meanMs;
  };
  try {
    const nearMs = await measure(0);
    report('Frame time against no delay', (await measure(DELAY_MS)) / nearMs, 'times', { atMost: 1.25 });
  } finally {
    await browser.close();
    await server.stop();
  }
}
