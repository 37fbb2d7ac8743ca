import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { expect, test } from './app.ts';
import { writeJob } from './bench/cluster-job.mjs';

const rank = (skew) => [
  { ph: 'X', cat: 'cpu_op', name: 'forward', pid: 1, tid: 1, ts: 100 + skew, dur: 100 },
  { ph: 'X', cat: 'kernel', name: 'ncclAllReduce', pid: 0, tid: 7, ts: 200 + skew, dur: 100 },
];

test('opens a folder of ranks, and lines them up by collectives and by a typed offset', async ({
  launch,
  writeTrace,
}, testInfo) => {
  mkdirSync(testInfo.outputPath('job'), { recursive: true });
  const files = [writeTrace('job/rank-10.json', rank(30)), writeTrace('job/rank-2.json', rank(0))];
  writeTrace('job/rank-3.json', '[{"ph":"X","na');
  const app = await launch();
  const { page } = app;
  await app.choose(testInfo.outputPath('job'));
  await app.button('Open a folder…').click();
  await app.opened('job');
  await expect(page.locator('.group-header')).toContainText([
    'Rank 2 · Process 1',
    'Rank 2 · Device 0',
    'Rank 10 · Process 1',
  ]);
  const lasts = (text) => expect(page.locator('.status-bar > span').first()).toHaveText(text);
  await lasts('230 µs');

  await page.getByRole('tab', { name: /^Files/ }).click();
  await expect(page.getByRole('tabpanel')).toContainText(/rank-3.json.*Not read: the file ends before/);
  await page.getByLabel('Filter tracks').fill('Rank');
  await app.button('Ends of collectives').click();
  const offset = page.getByLabel('Offset of rank-10.json');
  await expect(offset).toHaveValue('-30 µs');
  await expect(page.getByRole('tabpanel')).toContainText('the ends of 1 collective');
  await lasts('200 µs');
  await app.menu('load-range');
  await expect(page.getByRole('dialog')).toContainText('It lasts 200 µs');
  await page.getByRole('dialog').getByRole('textbox').fill('0us - 50us');
  await page.keyboard.press('Enter');
  await expect(page.getByText('limited to 0 ns to 50 µs of 200 µs')).toBeVisible();
  await app.button('Use the whole trace').click();
  await expect(page.getByText('limited to')).toBeHidden();
  await page.getByRole('tab', { name: /^Files/ }).click();
  await expect(offset).toHaveValue('-30 µs');
  await page.getByLabel('Filter tracks').fill('Rank');
  await offset.fill('1ms');
  await offset.press('Enter');
  await expect(page.getByRole('tabpanel')).toContainText('a typed offset');
  await lasts('1.23 ms');
  await expect(page.getByLabel('Filter tracks')).toHaveValue('Rank');

  const exported = testInfo.outputPath('all.json');
  await app.choose(exported);
  await app.menu('export');
  await expect(page.getByRole('status').filter({ hasText: 'Exported' })).toBeVisible();
  await app.menu('open');
  await app.opened('all.json');
  await lasts('1.23 ms');
  await expect(page.locator('.group-header')).toContainText(['Rank 2 · Process 1', 'Rank 10 · Device 0']);

  await app.electron.evaluate(
    ({ dialog }, filePaths) => Object.assign(dialog, { showOpenDialog: async () => ({ filePaths }) }) && 0,
    files,
  );
  await app.menu('open');
  await app.opened('rank-10.json and 1 more');
});

test('the window starts aligned if it is told to', async ({ launch, writeTrace }, testInfo) => {
  mkdirSync(testInfo.outputPath('job'), { recursive: true });
  for (const skew of [0, 30]) writeTrace(`job/rank-${skew}.json`, rank(skew));
  const flags = [`--alignment=${JSON.stringify({ method: 'collectives', offsets: {} })}`];
  const { page } = await launch(testInfo.outputPath('job'), { flags });
  await expect(page.locator('.status-bar > span').first()).toHaveText('200 µs');
});

test('a stored job opens on its map, and a click puts an outlier beside a typical rank', async ({
  launch,
}, testInfo) => {
  const [job, store] = [testInfo.outputPath('job'), testInfo.outputPath('store')];
  writeJob(job, { tensor: 4, data: 8, slowRank: 21 });
  execFileSync(process.execPath, ['dist/cli.cjs', 'index', job, '--store', store]);
  const app = await launch(job, { flags: [`--store=${store}`] });
  const { page } = app;
  await app.opened('job');
  await page
    .getByRole('list', { name: 'Outliers' })
    .getByRole('button', { name: /Slow rank.*Rank 21 computes/ })
    .click();
  await expect(page.locator('.group-header')).toHaveCount(4);
  await expect(page.getByLabel('Filter tracks')).toHaveValue(/^Rank 21 ·, Rank \d+ ·$/);
  await page.getByLabel('Figure').selectOption('Waiting for ranks');
  await app.button('Heat map of ranks against steps').click({ position: { x: 2, y: 2 } });
  await expect(page.locator('.rank-heat output')).toContainText(/^Rank 0, step 1: 7\.\d ms$/);
  await expect(page.getByLabel('Filter tracks')).toHaveValue(/^Rank 0 ·, /);
});
