import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, ROOT, test } from './app.ts';
import { STEPS, TRAINING } from './traces.ts';

const NCCL = join(ROOT, '../shared/traces/kineto-cuda/hta-nccl-metadata.json.gz');

const show = (app, name) => app.page.getByRole('tab', { name, exact: true }).click();
const highlight = ({ page }) => page.locator('.search-bar');
const windowOf = ({ page }) => page.locator('.analysis header strong').first();

test('a new user is told of the buffer broadcast, and one click shows it', async ({ launch }) => {
  test.skip(!existsSync(NCCL), 'There are no public traces.');
  const app = await launch(NCCL);
  await expect(app.page.getByRole('region', { name: 'Devices' })).toContainText('GPU 0 is 76.2% idle');
  await app.page
    .getByRole('listitem')
    .getByRole('button', { name: /buffer broadcast/ })
    .click();
  await expect.poll(async () => (await app.view()).spanNs).toBeLessThan(60e6);
  const { startNs, endNs } = await app.view();
  await show(app, 'Details');
  await expect(app.selectedName).toHaveText('aten::unflatten_dense_tensors');
  const selectedMs = Number.parseFloat(await app.field('Start').textContent());
  expect([selectedMs > startNs / 1e6, selectedMs < endNs / 1e6]).toEqual([true, true]);
});

test('the Overview follows steps and the strip, and figures lead to their slices', async ({ launch, writeTrace }) => {
  const app = await launch(writeTrace('steps.json', STEPS));
  const { page } = app;
  const devices = page.getByRole('region', { name: 'Devices' });
  await expect(devices).toContainText('Compute 700 µs');
  await expect(page.getByRole('region', { name: 'Findings' })).toContainText(
    '8 of 12 device operations have no launch',
  );
  await devices.getByRole('button', { name: /^Compute/ }).click();
  await expect(highlight(app)).toContainText(/GPU 0: Compute.*4 matches/);
  await page.keyboard.press('Escape');
  await expect(highlight(app)).not.toContainText('matches');

  for (const key of '0]]]') await page.keyboard.press(key);
  await expect(windowOf(app)).toHaveText('ProfilerStep#2');
  await expect(devices).toContainText('Compute 400 µs');
  await show(app, 'Steps');
  await page.getByRole('grid').getByText('ProfilerStep#0').click();
  await expect(windowOf(app)).toHaveText('ProfilerStep#0');

  // Between the copy's end at 80 µs and the launch at 150 µs, the strip says that the GPU waits for the host.
  const [x] = await app.pointAt('main', 120);
  const { y } = await page.locator('.group-header', { hasText: 'GPU 0' }).boundingBox();
  await page.mouse.move(x, y + 12);
  await expect(page.getByRole('tooltip')).toContainText(/waiting for the host.*70 µs/);
  await page.mouse.click(x, y + 12);
  await expect.poll(() => app.rows()).toEqual(['ProfilerStep#N | 70 µs | 100% | ', 'aten::mm | 50 µs | 71.4% | ']);

  await app.button('Clear the selection').click();
  await show(app, 'Launches');
  await app.button('Queue depth and copy bandwidth').click();
  await page.getByLabel('Filter tracks').fill('queue');
  await expect(app.trackNames).toHaveText(['compute · queue depth']);
  await app.drawn();
});

test('the critical path is highlighted and split, for as long as it is shown', async ({ launch, writeTrace }) => {
  const host = { ph: 'X', pid: 10, tid: 10 };
  const more = [
    { ...host, cat: 'cpu_op', name: 'beside', ts: 310, dur: 100 },
    { ...host, cat: 'cuda_runtime', name: 'cudaDeviceSynchronize', ts: 420, dur: 160 },
  ];
  const app = await launch(writeTrace('training.json', { traceEvents: [...TRAINING.traceEvents, ...more] }));
  const colorAt = async (...where) => (await app.pixels())(...(await app.pointAt(...where)));
  const [gemm, beside] = [await colorAt('stream 7', 560), await colorAt('main', 400, 1)];
  await show(app, 'Critical path');
  await expect(highlight(app)).toContainText(/Critical path.*matches/);
  await expect(app.page.getByRole('region', { name: 'Parts of the path' })).toContainText(
    /Host 580 µs.*Launch 270 µs.*Compute 150 µs/,
  );
  expect(await colorAt('stream 7', 560)).toBe(gemm);
  expect(await colorAt('main', 400, 1)).not.toBe(beside);
  await show(app, 'Overview');
  await expect.poll(() => colorAt('main', 400, 1)).toBe(beside);
});

test('two traces are compared, and a failure leaves the open one alone', async ({ launch, writeTrace }) => {
  const faster = TRAINING.traceEvents.map((event) => (event.name === 'gemm' ? { ...event, dur: 100 } : event));
  const app = await launch(writeTrace('after.json', TRAINING));
  const { page } = app;
  await show(app, 'Compare');
  await app.choose(writeTrace('broken.json', 'no trace'));
  await app.button('Compare with a trace…').click();
  await expect(page.getByRole('alert')).toContainText('Cannot compare with broken.json');
  await app.choose(writeTrace('before.json', { traceEvents: faster }));
  await app.button('Compare with a trace…').click();
  const mm = page.getByRole('table', { name: 'Changes' }).getByRole('row', { name: /aten::mm/ });
  await expect(mm).toContainText(/100 µs.*150 µs.*\+50 µs.*\+50%/);
  await expect(page.getByRole('tabpanel')).toContainText('Device: unknown → Test GPU');
  await expect.poll(() => app.engines()).toHaveLength(1);
  await app.button('aten::mm', mm).click();
  await expect(highlight(app)).toContainText('1 match');
  await app.button('Swap before and after').click();
  await expect(mm).toContainText('−33.3%');
});

test('each side’s steps can be chosen for a comparison', async ({ launch, writeTrace }) => {
  const run = (...lengthsUs) =>
    lengthsUs.map((dur, at) => ({
      ph: 'X',
      cat: 'user_annotation',
      name: `ProfilerStep#${at}`,
      pid: 1,
      tid: 1,
      ts: 1000 * at + 1,
      dur,
    }));
  const app = await launch(writeTrace('after.json', run(900, 120, 120)));
  const { page } = app;
  await show(app, 'Analysis');
  await show(app, 'Compare');
  await app.choose(writeTrace('before.json', run(880, 100, 100)));
  await app.button('Compare with a trace…').click();
  await expect(page.getByRole('tabpanel').last()).toContainText('step time is within the spread between steps');
  for (const side of ['before', 'after']) {
    await page.getByLabel(`Steps ${side}`).fill('1-');
    await page.keyboard.press('Enter');
  }
  await expect(page.getByRole('table', { name: 'Totals' })).toContainText(/Step time.*100 µs.*120 µs.*\+20%/);
  await expect(page.getByRole('tabpanel').last()).not.toContainText('within the spread');
});

test('a slice leads to a slider, whose moves give a new step time', async ({ launch, writeTrace }) => {
  const app = await launch(writeTrace('training.json', TRAINING));
  const { page } = app;
  await page.mouse.click(...(await app.pointAt('stream 7', 560)));
  await show(app, 'Details');
  await page.locator('.details').getByRole('button', { name: 'What if…' }).click();
  const answer = page.getByRole('region', { name: 'Prediction' }).getByRole('status');
  // The host is the limit here, so a faster kernel gains nothing.
  await expect(answer).toContainText('no gain');
  await page.getByRole('slider').press('End');
  await expect(answer).toContainText(/would take .* more/);
  await expect(page.getByRole('img', { name: /measured and predicted/ })).toBeVisible();
  await page.getByLabel('Add a ready-made change').selectOption('no-stragglers');
  await expect(page.getByRole('region', { name: 'Prediction' })).toContainText('straggler here.');
});
