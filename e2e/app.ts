// Drives the real app as a user does. Only native dialogs are stood in for, since no page can reach them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { _electron, test as base, expect } from 'playwright/test';
import { PNG } from 'pngjs';
import { electronFlags, findElectron } from '../scripts/setup/electron-path.mjs';
import { HAS_DISPLAY } from '../scripts/shell.mjs';

export const ROOT = join(import.meta.dirname, '..');
export const SAMPLE = join(ROOT, 'assets/sample.json.gz');

export const PACKAGED = join(ROOT, 'release/linux-unpacked');

export const WHITE = '255,255,255';

const LANE_PX = 18;

export class App {
  constructor(electron, page) {
    this.electron = electron;
    this.page = page;
    this.canvas = page.locator('.timeline canvas');
  }

  /** Waits until the timeline shows sharp tiles of the present view. */
  async drawn() {
    await this.page.evaluate(() => new Promise(requestAnimationFrame));
    await expect(this.canvas).toHaveAttribute('aria-busy', 'false');
  }

  /** In nanoseconds from the start of the trace. */
  async view() {
    await this.drawn();
    const { startNs, endNs } = await this.canvas.evaluate(({ dataset }) => ({ ...dataset }));
    return { startNs: Number(startNs), endNs: Number(endNs), spanNs: endNs - startNs };
  }

  header(track) {
    return this.page
      .locator('.track-header')
      .filter({ has: this.page.getByRole('heading', { name: track, exact: true }) });
  }

  /** Where a time, in microseconds from the start of the trace, is drawn in a lane. */
  async pointAt(track, microseconds, lane = 0) {
    const { startNs, spanNs } = await this.view();
    const [plot, header] = [await this.canvas.boundingBox(), await this.header(track).boundingBox()];
    return [plot.x + ((microseconds * 1000 - startNs) / spanNs) * plot.width, header.y + 3 + (lane + 0.5) * LANE_PX];
  }

  async click(...where) {
    await this.page.mouse.click(...(await this.pointAt(...where)));
  }

  async drag(from, to) {
    const { mouse } = this.page;
    await mouse.move(...from);
    await mouse.down();
    await mouse.move(...to, { steps: 4 });
    await mouse.up();
  }

  get trackNames() {
    return this.page.locator('.track-header h3');
  }

  button(name, within = this.page) {
    return within.getByRole('button', { name, exact: true });
  }

  /** The rows of the open table, with their cells joined by " | ". */
  rows() {
    return this.page
      .locator('[role=tabpanel] tbody tr')
      .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(' | ')));
  }

  /** What "Copy as CSV" puts on the clipboard, as lines. */
  async copiedCsv(within = this.page) {
    await this.electron.evaluate(({ clipboard }) => clipboard.clear());
    await this.button('Copy as CSV', within).click();
    const read = () => this.electron.evaluate(({ clipboard }) => clipboard.readText());
    await expect.poll(read).not.toBe('');
    return (await read()).trimEnd().split('\r\n');
  }

  /** The pids of the engines' processes. */
  engines() {
    return this.electron.evaluate(({ app }) =>
      app.getAppMetrics().flatMap(({ name, pid }) => (name === 'Warpline engine' ? [pid] : [])),
    );
  }

  /** Another window of the same app, which `open` makes. */
  async newWindow(open) {
    const [page] = await Promise.all([this.electron.waitForEvent('window'), open()]);
    return new App(this.electron, page);
  }

  /** The window's pixels, as a function from a point to "r,g,b". */
  async pixels() {
    await this.drawn();
    const { data, width } = PNG.sync.read(await this.page.screenshot());
    return (x, y) => {
      const at = (Math.floor(y) * width + Math.floor(x)) * 4;
      return data.subarray(at, at + 3).join();
    };
  }

  /** The value of a field in the details. */
  field(name) {
    return this.page.locator('.details dt').getByText(name, { exact: true }).locator('+ dd');
  }

  /** The link to the selected kernel's op. The details name the op under Work too. */
  get opLink() {
    return this.page.locator('.details dl:not(.work) dt').getByText('Op', { exact: true }).locator('+ dd');
  }

  get selectedName() {
    return this.page.locator('.details h2');
  }

  menu(id) {
    return this.electron.evaluate(({ Menu }, id) => {
      const item = Menu.getApplicationMenu().getMenuItemById(id);
      if (!item.enabled) throw new Error(`${id} is disabled`);
      item.click();
    }, id);
  }

  /** Makes the next file dialogs choose this path. */
  choose(path) {
    const replace = () =>
      this.electron.evaluate(({ dialog }, path) => {
        dialog.showOpenDialog = async () => ({ filePaths: [path] });
        dialog.showSaveDialog = async () => ({ filePath: path });
      }, path);
    // Just after a trace is closed, the main process can collect the promise that Playwright's own call waits for.
    return replace().catch((error) => (/garbage collected/.test(error.message) ? replace() : Promise.reject(error)));
  }

  /** Makes message boxes choose this button. */
  answer(response) {
    return this.electron.evaluate(({ dialog }, response) => {
      globalThis.questions = [];
      dialog.showMessageBox = async (_window, { message }) => globalThis.questions.push(message) && { response };
    }, response);
  }

  /** What they have asked since. */
  questions() {
    return this.electron.evaluate(() => globalThis.questions);
  }

  async opened(name) {
    await expect(this.page.getByRole('heading', { name, level: 1 })).toBeVisible();
    await this.drawn();
  }
}

export const test = base.extend({
  display: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      if (HAS_DISPLAY) return use();
      const server = spawn('Xvfb', ['-displayfd', '1', '-noreset', '-screen', '0', '1920x1080x24'], {
        stdio: ['ignore', 'pipe', 'ignore'],
      });
      process.env.DISPLAY = `:${String((await once(server.stdout, 'data'))[0]).trim()}`;
      await use();
      server.kill();
    },
    { scope: 'worker', auto: true },
  ],

  // biome-ignore lint/correctness/noEmptyPattern: as above.
  writeTrace: ({}, use, testInfo) =>
    use((name, content) => {
      const path = testInfo.outputPath(name);
      writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
      return path;
    }),

  // biome-ignore lint/correctness/noEmptyPattern: as above.
  launch: async ({}, use, testInfo) => {
    const running = [];
    const errors = [];
    await use(async (path, { packaged = false, root = ROOT, flags = [], env } = {}) => {
      const electron = await _electron.launch({
        executablePath: packaged ? join(PACKAGED, 'warpline-app') : findElectron(ROOT),
        args: [
          ...electronFlags(),
          ...flags,
          `--user-data-dir=${testInfo.outputPath('user-data')}`,
          ...(packaged ? [] : [root]),
          ...(path ? [path] : []),
        ],
        env: { ...process.env, XDG_CACHE_HOME: testInfo.outputPath('cache'), ...env },
        colorScheme: null,
      });
      const page = await electron.firstWindow();
      page.on('pageerror', (error) => errors.push(error.stack));
      running.push(new App(electron, page));
      return running.at(-1);
    });
    for (const app of running) {
      // An unsaved recording is discarded. An app that has already ended cannot be told so.
      await app.answer(1).catch(() => {});
      await app.electron.close();
    }
    expect(errors).toEqual([]);
  },
});

export { expect };
