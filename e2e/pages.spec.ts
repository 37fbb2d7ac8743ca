// Two pages of a browser on one served job, whose second rank is 30 µs late.
import { mkdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { PNG } from 'pngjs';
import { App, test as base, expect } from './app.ts';
import { launchBrowser } from './browser.mjs';
import { startServer, startTunnel } from './served.mjs';
import { hasSshd, startSsh } from './ssh.ts';

function rank(number, networkUs = 90) {
  const at = 1000 + 30 * number;
  const host = (cat, name, ts, dur, args) => ({ ph: 'X', cat, name, pid: 1, tid: 1, ts: at + ts, dur, args });
  const events = [0, 1].flatMap((step) => [
    host('user_annotation', `ProfilerStep#${step}`, 200 * step, 200),
    host('cpu_op', `forward of ${number}`, 200 * step + 10, 80),
    host('cuda_runtime', 'cudaLaunchKernel', 200 * step + 20, 5, { correlation: step + 1 }),
    { ...host('kernel', 'ncclAllReduce', 200 * step + 100, networkUs, { correlation: step + 1 }), pid: 0, tid: 7 },
  ]);
  const names = [
    [1, 1, `main ${number}`],
    [0, 7, `network ${number}`],
  ].map(([pid, tid, name]) => ({ ph: 'M', name: 'thread_name', pid, tid, args: { name } }));
  return { distributedInfo: { rank: number }, traceEvents: [...names, ...events] };
}

const test = base.extend({
  job: async ({ writeTrace }, use, testInfo) => {
    mkdirSync(testInfo.outputPath('job'), { recursive: true });
    for (const number of [0, 1]) writeTrace(`job/rank-${number}.json`, rank(number));
    const server = await startServer(
      [testInfo.outputPath('job'), '--compare', writeTrace('given.json', rank(0, 45))],
      testInfo.outputPath('home'),
    );
    const [tunnel, browser] = [await startTunnel(server.url, 0), await launchBrowser()];
    const context = await browser.newContext({
      viewport: { width: 1400, height: 900 },
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    const errors = [];
    const visit = async (url = tunnel.url) => {
      const page = await context.newPage();
      page.on('pageerror', (error) => errors.push(error.stack));
      await page.goto(url);
      const app = new App(undefined, page);
      await app.opened('job');
      return app;
    };
    await use({ server, tunnel, visit });
    await browser.close();
    tunnel.close();
    expect([await server.stop(), errors]).toEqual([0, []]);
  },
});

const showTab = ({ page }, name) => page.getByRole('tab', { name: new RegExp(`^${name}`) }).click();

async function run(app, label) {
  await app.button('Command Palette').click();
  await app.page.getByPlaceholder('Type a command').fill(label);
  await app.page.keyboard.press('Enter');
}

async function mark({ page }, name) {
  await page.keyboard.press('m');
  await page.getByRole('dialog').getByRole('textbox').fill(name);
  await page.keyboard.press('Enter');
}

async function ask(app, query) {
  await showTab(app, 'SQL');
  await app.page.getByLabel('Query', { exact: true }).fill(query);
  await app.page.keyboard.press('Control+Enter');
}

test('an offset in one page moves the picture, the step and the markers of another', async ({ job: { visit } }) => {
  const [first, second] = [await visit(), await visit()];
  await second.click('main 1', 130);
  await showTab(second, 'Statistics');
  await expect(second.page.getByRole('tabpanel').locator('header strong')).toHaveText('Rank 1 · ProfilerStep#0');
  await mark(second, 'late step');

  await showTab(first, 'Files');
  await first.page.getByLabel('Offset of rank-1.json').fill('100us');
  await first.page.keyboard.press('Enter');
  await expect(second.page.locator('.status-bar > span').first()).toHaveText('530 µs');
  await expect.poll(() => second.rows()).toContainEqual(expect.stringMatching(/^forward of 1 \| .* \| 1 \| 80 µs/));
  for (const app of [first, second]) {
    await showTab(app, 'Markers');
    await expect.poll(() => app.rows()).toEqual(['late step | 130 µs | 200 µs | ']);
  }
  await second.click('main 1', 200, 1);
  await expect(second.selectedName).toHaveText('forward of 1');
});

test('over a slow link, the answer to a click does not close the tab that was opened meanwhile', async ({
  job: { server, visit },
}) => {
  const slow = await startTunnel(server.url, 300);
  const app = await visit(slow.url);
  await app.click('main 1', 130);
  await showTab(app, 'Statistics');
  await expect(app.page.getByRole('tabpanel').locator('header strong')).toHaveText('Rank 1 · ProfilerStep#0');
  await expect(app.page.getByRole('tab', { name: 'Statistics' })).toHaveAttribute('aria-selected', 'true');
  slow.close();
});

test('a page keeps its pinned tracks and its notices to itself', async ({ job: { visit } }) => {
  const [first, second] = [await visit(), await visit()];
  await first.click('network 1', 150);
  await run(first, 'Pin');
  await expect(first.trackNames.first()).toContainText('network 1');
  const downloading = first.page.waitForEvent('download');
  await run(first, 'Export Selection');
  await downloading;
  await expect(first.page.getByText(/^Exported/)).toBeVisible();

  await run(second, 'Export Selection');
  await expect(second.page.getByText('Nothing is selected')).toBeVisible();
  await expect(second.page.getByText(/^Exported/)).toBeHidden();
  await expect(first.page.getByText('Nothing is selected')).toBeHidden();
  await first.page.reload();
  await mark(second, 'here');
  await expect((await visit()).trackNames.first()).toContainText('network 1');
});

test('a page that is closed leaves no slow query behind, and loses no marker while the link is down', async ({
  job: { visit, tunnel },
}) => {
  const [first, second] = [await visit(), await visit()];
  await ask(first, 'select count(*) from range(1000000000000000) where hash(range) = 1');
  await expect(first.page.getByLabel('Query status')).toHaveText('Running…');
  await ask(second, 'select 1');
  await expect(second.page.getByLabel('Query status')).toHaveText('Waiting for another query to end…');
  tunnel.setUp(false);
  await expect(first.page.getByText('The link to the server is down')).toBeVisible();
  await showTab(first, 'Markers');
  await mark(first, 'unsent');
  await expect.poll(() => first.page.evaluate(() => localStorage.length)).toBe(1);
  await first.page.close();
  tunnel.setUp(true);
  await ask(second, 'select 42 as answer');
  await expect(second.page.locator('.sql-rows')).toContainText('42');
  await visit();
  await showTab(second, 'Markers');
  await expect.poll(() => second.rows()).toEqual([expect.stringContaining('unsent')]);
});

test('tabs keep what was chosen in them, and a deleted marker comes back', async ({ job: { visit } }) => {
  const app = await visit();
  const { page } = app;
  await page.getByRole('tab', { name: 'Ranks' }).click();
  await page.getByRole('grid').getByText('ncclAllReduce').first().click();
  await expect(app.trackNames).toContainText(['network 0', 'network 1', 'main 0']);
  await page.keyboard.press('Escape');

  await showTab(app, 'Statistics');
  await app.button('Name').click();
  await showTab(app, 'Flame graph');
  await page
    .getByRole('button', { name: /^cudaLaunchKernel/ })
    .first()
    .click();
  await showTab(app, 'Statistics');
  await expect(page.locator('[aria-sort]')).toContainText('Name');
  await showTab(app, 'Flame graph');
  await app.button('List slices').click();
  await expect(page.getByRole('tabpanel')).toContainText('2 slices');

  await showTab(app, 'SQL');
  const editor = page.getByLabel('Query', { exact: true });
  await editor.fill('select 1 -- mine ');
  await app.button('Examples').click();
  await page.getByRole('menuitem').first().click();
  await app.button('Back to my draft').click();
  await expect(editor).toHaveValue('select 1 -- mine ');

  await showTab(app, 'Markers');
  for (const name of ['one', 'two']) await mark(app, name);
  await app.button('Delete').first().dblclick();
  await expect.poll(() => app.rows()).toHaveLength(1);
  await app.button('Undo').click();
  await expect.poll(() => app.rows()).toHaveLength(2);
});

async function downloaded(app, command) {
  const downloading = app.page.waitForEvent('download');
  await run(app, command);
  return readFileSync(await (await downloading).path());
}

const exportedNames = async (app, command) =>
  JSON.parse(gunzipSync(await downloaded(app, command))).traceEvents.flatMap(({ ph, name }) =>
    ph === 'X' ? name : [],
  );

test('a page works through a real ssh -L, and carries on after it was dropped', async ({ job: { server, visit } }) => {
  test.skip(!hasSshd(), 'The server comes from Debian’s packages.');
  const ssh = await startSsh(server.url);
  try {
    await ssh.connect();
    const app = await visit(ssh.url);
    await ssh.drop();
    await expect(app.page.getByText('The link to the server is down')).toBeVisible();
    await mark(app, 'meanwhile');
    await ssh.connect();
    await expect(app.page.getByText('The link to the server is down')).toBeHidden();
    await app.click('main 1', 80, 1);
    await expect(app.selectedName).toHaveText('forward of 1');
    const other = await visit();
    await showTab(other, 'Markers');
    await expect.poll(() => other.rows()).toEqual([expect.stringContaining('meanwhile')]);
  } finally {
    await ssh.close();
  }
});

test('a time range limits one page alone, and Export Selection takes what was selected last', async ({
  job: { visit },
}) => {
  const [first, second] = [await visit(), await visit()];
  await run(first, 'Limit to a Time Range');
  await first.page.getByRole('dialog').getByRole('textbox').fill('0us - 25us');
  await first.page.keyboard.press('Enter');
  await expect(first.page.getByText('Totals, SQL and exports are limited')).toBeVisible();
  for (const [app, count] of [
    [first, 3],
    [second, 16],
  ]) {
    await ask(app, 'select count(*) as n from slices');
    await expect(app.page.locator('.sql-rows tbody')).toContainText(String(count));
  }
  await expect(second.page.getByText('Totals, SQL and exports are limited')).toBeHidden();
  expect(await exportedNames(first, 'Export…')).toHaveLength(3);

  await second.drag(await second.pointAt('main 0', 300), await second.pointAt('main 0', 400));
  await second.click('main 0', 15, 1);
  await expect(second.selectedName).toHaveText('forward of 0');
  const names = await exportedNames(second, 'Export Selection');
  expect([names.includes('forward of 0'), names.includes('ProfilerStep#1')]).toEqual([true, false]);
});

test('a match on a hidden track shows it for now, and a rank’s critical path scrolls into view', async ({
  job: { visit },
}) => {
  const app = await visit();
  const { page } = app;
  await app.header('main 1').click({ button: 'right' });
  await page.getByRole('menuitem', { name: /^Hide/ }).click();
  await page.getByLabel('Search', { exact: true }).fill('forward of 1');
  await expect(app.button('2 matches')).toBeVisible();
  await page.keyboard.press('Enter');
  await expect(app.header('main 1')).toBeVisible();
  await page.getByLabel('Search', { exact: true }).fill('');
  await run(app, 'Clear Selection');
  await expect(app.header('main 1')).toBeHidden();
  await app.button('Show 1 hidden').click();

  await page.setViewportSize({ width: 1400, height: 640 });
  await run(app, 'Steps');
  await page
    .getByRole('grid')
    .getByText(/Rank 1/)
    .first()
    .click();
  await expect(page.locator('.analysis header strong')).toHaveText('Rank 1 · ProfilerStep#0');
  await page.locator('.scroller.rest').evaluate((scroller) => scroller.scrollTo(0, 0));
  await expect(app.header('main 1')).not.toBeInViewport();
  await run(app, 'Critical Path');
  await expect(page.locator('.analysis header strong')).toHaveText('Rank 1 · ProfilerStep#0');
  await expect(app.header('main 1').or(app.header('network 1')).first()).toBeInViewport();
});

test('a link restores the view, the selection, the tab and the queries in another page', async ({ job: { visit } }) => {
  const first = await visit();
  await first.page.mouse.dblclick(...(await first.pointAt('main 1', 280, 1)));
  await expect.poll(async () => (await first.view()).spanNs).toBe(100_000);
  await first.page.getByLabel('Search', { exact: true }).fill('nccl');
  await ask(first, "select 'a&b#c' as text");
  await expect(first.page.locator('.sql-rows')).toContainText('a&b#c');
  await first.button('Copy Link to This View').click();
  const link = await first.page.evaluate(() => navigator.clipboard.readText());
  await expect(first.page).toHaveURL(link);
  const view = await first.view();
  await run(first, 'Fit Whole Trace');

  const second = await visit(link);
  await expect(second.page.locator('.sql-rows')).toContainText('a&b#c');
  await expect(second.button('4 matches')).toBeVisible();
  expect(await second.view()).toEqual(view);
  await showTab(second, 'Details');
  await expect(second.selectedName).toHaveText('forward of 1');

  await second.page.goto(link.replace(/#.*/, '#trace=0&slice=1&tab=statistics&view=x'));
  await expect(second.page.getByText('This link is for another trace')).toBeVisible();
  await expect(second.page.getByRole('tab', { name: 'Statistics' })).toHaveAttribute('aria-selected', 'true');
  expect(await second.view()).toEqual(view);
});

test('a rank’s step counts that rank alone, and its list and flame graph travel in a link', async ({
  job: { visit },
}) => {
  const first = await visit();
  await first.click('main 1', 130);
  await showTab(first, 'Statistics');
  await expect.poll(() => first.rows()).toContainEqual(expect.stringMatching(/^ncclAllReduce \| [^|]* \| 1 \| 90 µs/));
  expect((await first.rows()).join()).not.toContain('forward of 0');
  await first.page.getByRole('grid').getByText('ncclAllReduce').click();
  await expect(first.page).toHaveURL(/list_step=/);
  const second = await visit(first.page.url());
  await expect(second.page.getByText('ncclAllReduce · Rank 1 · ProfilerStep#0')).toBeVisible();
  await expect.poll(() => second.rows()).toEqual([expect.stringContaining('Rank 1')]);

  await showTab(first, 'Flame graph');
  await first.button('Bottom-up').click();
  await expect(first.page).toHaveURL(/flame=bottom-up/);
  await second.page.goto(first.page.url());
  await expect(second.button('Bottom-up')).toHaveAttribute('aria-pressed', 'true');
});

test('a reload keeps another page’s step and sort, and a limit ends a selection', async ({ job: { visit } }) => {
  const [first, second] = [await visit(), await visit()];
  const title = second.page.getByRole('tabpanel').locator('header strong');
  await second.click('main 1', 130);
  await expect(second.page).toHaveURL(/slice=/);
  await showTab(second, 'Statistics');
  await second.button('Name').click();
  await second.click('network 1', 150);
  await expect(second.selectedName).toContainText('nccl');
  await run(first, 'Reload');
  await expect(second.page).not.toHaveURL(/slice=/);
  await showTab(second, 'Statistics');
  await expect(title).toHaveText('Rank 1 · ProfilerStep#0');
  await expect(second.button('Name ↑')).toBeVisible();

  await run(second, 'Limit to a Time Range');
  await second.page.getByRole('dialog').getByRole('textbox').fill('300us - 325us');
  await second.page.keyboard.press('Enter');
  await expect(title).toHaveText('25 µs from 300 µs, on all tracks');
});

test('a match on a track that the filter hides shows that track, and the filter stays', async ({ job: { visit } }) => {
  const app = await visit();
  await app.page.getByLabel('Filter tracks').fill('main');
  await app.page.getByLabel('Search', { exact: true }).fill('nccl');
  await expect(app.button('4 matches')).toBeVisible();
  await app.page.keyboard.press('Enter');
  await expect(app.trackNames).toHaveText(['main 0', 'network 0', 'main 1']);
});

test('a browser compares, and saves a PNG and a report', async ({ job: { visit }, writeTrace }) => {
  const app = await visit();
  const { page } = app;
  const totals = page.getByRole('table', { name: 'Totals' });
  await run(app, 'Compare with Another');
  await app.button('Compare with given.json').click();
  await expect(totals).toContainText(/Device time45 µs90 µs/);
  await page.locator('input[type=file]').setInputFiles(writeTrace('mine.json', rank(0, 30)));
  await expect(totals).toContainText(/Device time30 µs90 µs/);
  await page.locator('input[type=file]').setInputFiles(writeTrace('notes.txt', 'no trace'));
  await expect(page.getByRole('alert')).toContainText('Cannot compare with notes.txt');

  const { height } = await page.getByRole('region', { name: 'Timeline' }).boundingBox();
  expect(PNG.sync.read(await downloaded(app, 'Export View as PNG')).height).toBe(Math.round(height));
  expect(String(await downloaded(app, 'Export Report'))).toContain('<h1>job</h1>');
});
