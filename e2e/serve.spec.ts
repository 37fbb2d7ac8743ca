import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { App, test as base, expect, WHITE } from './app.ts';
import { launchBrowser } from './browser.mjs';
import { startServer, startTunnel } from './served.mjs';
import { STEPS } from './traces.ts';

const test = base.extend({
  served: async ({ writeTrace }, use, testInfo) => {
    const server = await startServer([writeTrace('steps.json', STEPS)], testInfo.outputPath('home'));
    const [tunnel, browser] = [await startTunnel(server.url, 50), await launchBrowser()];
    const errors = [];
    const visit = async () => {
      const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
      page.on('pageerror', (error) => errors.push(error.stack));
      await page.goto(tunnel.url);
      const app = new App(undefined, page);
      await app.opened('steps.json');
      return app;
    };
    await use({ tunnel, visit });
    await browser.close();
    tunnel.close();
    expect([await server.stop(), errors]).toEqual([0, []]);
  },
});

async function run(app, label) {
  await app.button('Command Palette').click();
  await app.page.getByPlaceholder('Type a command').fill(label);
  await app.page.keyboard.press('Enter');
}

test('a browser behind a slow tunnel opens, zooms, selects, searches and exports', async ({ served: { visit } }) => {
  const app = await visit();
  const { page } = app;
  await expect(page.locator('.overview li').first()).toBeVisible();
  await app.click('compute', 2600);
  await expect(app.opLink).toContainText('aten::mm');
  const whole = await app.view();
  await page.keyboard.press('f');
  await expect.poll(async () => (await app.view()).spanNs).toBeLessThan(whole.spanNs / 4);

  const downloading = page.waitForEvent('download');
  await run(app, 'Export Selection');
  const download = await downloading;
  const names = JSON.parse(gunzipSync(readFileSync(await download.path()))).traceEvents.map(({ name }) => name);
  expect(download.suggestedFilename()).toBe('steps.selection.json.gz');
  expect([names.includes('ProfilerStep#2'), names.includes('ProfilerStep#0')]).toEqual([true, false]);

  await page.getByLabel('Search', { exact: true }).fill('relu');
  await expect(page.locator('search output')).toContainText('4');
  await run(app, 'Dark Theme');
  await expect.poll(async () => (await app.pixels())(1390, 120)).not.toBe(WHITE);
  await app.button('Command Palette').click();
  await page.getByPlaceholder('Type a command').fill('record a');
  await expect(page.getByText('No such command')).toBeVisible();
});

test('a browser on half a screen shows every control of the toolbar, and every tab', async ({ served: { visit } }) => {
  const { page } = await visit();
  await page.setViewportSize({ width: 520, height: 720 });
  await page.getByLabel('Search', { exact: true }).fill('relu');
  await expect(page.locator('search output')).toContainText('4');
  const controls = [
    ...(await page.locator('.toolbar :is(button, input)').all()),
    page.getByRole('tab', { name: 'SQL' }),
  ];
  for (const control of controls) await expect(control).toBeInViewport({ ratio: 0.99 });
});

test('a dropped link loses nothing, and the timeline pans meanwhile', async ({ served: { visit, tunnel } }) => {
  const app = await visit();
  const { page } = app;
  await app.click('compute', 2600);
  await expect(app.selectedName).toContainText('gemm');
  await page.keyboard.press('f');
  await expect.poll(async () => (await app.view()).spanNs).toBeLessThan(1e6);
  const { startNs } = await app.view();

  tunnel.setUp(false);
  await expect(page.getByText('The link to the server is down')).toBeVisible();
  await page.keyboard.down('d');
  await expect.poll(async () => Number(await app.canvas.getAttribute('data-start-ns'))).toBeGreaterThan(startNs + 1e5);
  await page.keyboard.up('d');
  await page.getByLabel('Search', { exact: true }).fill('relu');
  tunnel.setUp(true);
  await expect(page.getByText('The link to the server is down')).toBeHidden();
  await expect(page.locator('search output')).toContainText('4');
  await expect(app.selectedName).toContainText('gemm');
  await app.drawn();
});

test('pages share markers, also those made while the link was down', async ({ served: { visit, tunnel } }) => {
  const apps = [await visit(), await visit()];
  const names = ['stall', 'spike'];
  tunnel.setUp(false);
  for (const [at, { page }] of apps.entries()) {
    await expect(page.getByText('The link to the server is down')).toBeVisible();
    await page.keyboard.press('m');
    await page.getByRole('dialog').getByRole('textbox').fill(names[at]);
    await page.keyboard.press('Enter');
  }
  tunnel.setUp(true);
  for (const [at, app] of [...apps, apps[1]].entries()) {
    if (at === apps.length) await app.page.reload();
    await app.opened('steps.json');
    await app.page.keyboard.press('5');
    for (const name of names) await expect(app.page.getByRole('tabpanel').getByText(name)).toBeVisible();
  }
});
