// Other viewers, installed from npm when they are first measured.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CACHE, run } from '../../scripts/shell.mjs';
import { launchBrowser } from '../browser.mjs';
import { inTurn, measure, measureInfo } from './measure.mjs';
import { median, report } from './report.mjs';
import { makeCpuTrace } from './shapes.mjs';

const PEERS = ['speedscope@1.25.0', '@paulirish/trace_engine@0.0.71'];
const FOLDER = join(CACHE, 'peers');
const STEPS = 1;
const RUNS = 3;

const installed = (/** @type {string} */ path) => pathToFileURL(join(FOLDER, 'node_modules', path)).href;

/** Without the browser's start. @param {string} path */
async function secondsInSpeedscope(path) {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    await page.goto(installed('speedscope/dist/release/index.html'));
    const startedAt = performance.now();
    await page.locator('input[type=file]').setInputFiles(path);
    await page.waitForFunction((name) => document.title.includes(name), basename(path), { timeout: 100_000 });
    return (performance.now() - startedAt) / 1000;
  } finally {
    await browser.close();
  }
}

/**
 * On a CPU trace, since speedscope refuses the GPU trace of the other parts.
 * @param {string} scratch
 */
export async function benchPeers(scratch) {
  const path = join(scratch, 'cpu.json');
  makeCpuTrace(path, STEPS);
  if (!existsSync(FOLDER)) run('npm', ['install', '--prefix', FOLDER, '--no-audit', '--no-fund', '--silent', ...PEERS]);
  const engine = JSON.stringify(installed('@paulirish/trace_engine/analyze-trace.mjs'));
  const { info, devTools } = inTurn(RUNS, {
    info: () => measureInfo(path),
    devTools: () => measure(`import(${engine}).then((peer) => peer.analyzeTrace(process.argv[1]))`, [path]),
  });
  if (devTools.failure) throw new Error(devTools.failure);
  const speedscope = [];
  while (speedscope.length < RUNS) speedscope.push(await secondsInSpeedscope(path));

  console.log(
    `\nOther viewers on ${JSON.parse(info.stdout).events.toLocaleString('en')} events; medians of ${RUNS} runs`,
  );
  report('warpline info', info.seconds, 's');
  report('The DevTools trace engine against it', devTools.seconds / info.seconds, 'times');
  report('  in memory', devTools.mebibytes / info.mebibytes, 'times');
  report('speedscope in Chromium against it', median(speedscope) / info.seconds, 'times');
}
