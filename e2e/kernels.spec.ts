import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, ROOT, test } from './app.ts';

test.skip(process.platform !== 'linux', 'Recording is for Linux.');

test('profiles from the dialog, and leads from the Kernels table to a kernel’s code and buffers', async ({
  launch,
}, testInfo) => {
  const listed = execFileSync(process.execPath, [join(ROOT, 'dist/cli.cjs'), 'record', '--list-counters'], {
    stdio: 'pipe',
  });
  test.skip(!listed.includes('task-clock'), 'perf_event_open is forbidden here.');
  const app = await launch();
  const { page } = app;
  await page.getByRole('button', { name: /^Record a program/i }).click();
  await page.getByLabel('Program', { exact: true }).fill(join(ROOT, 'native/build/programs/profiled'));
  await page.getByLabel('Arguments', { exact: true }).fill('in-place');
  await page.getByLabel('Counters', { exact: true }).fill('task-clock, warps');
  await app.button('Record').click();
  await expect(page.getByRole('alert')).toContainText('"warps" is not available');
  await page.getByLabel('Counters', { exact: true }).fill('task-clock');
  await page.getByLabel('Kernels to profile').fill('blend');
  await app.button('Record').click();
  await expect(page.getByRole('region', { name: 'Recording' })).toContainText('exited');

  await page.getByRole('tab', { name: 'Kernels' }).click();
  await expect(page.getByRole('grid').locator('th')).toContainText([
    'Name',
    'Global size',
    'task-clock',
    'Not profiled',
  ]);
  await expect
    .poll(() => app.rows())
    .toEqual([
      expect.stringMatching(/^add .* \| it is not among --kernels$/),
      ...Array(2).fill(expect.stringMatching(/^blend .* 4096 \| 64 .* \| [\d,]+ \| $/)),
    ]);
  await page.getByRole('grid').getByText('blend').first().click();
  await page.getByRole('tab', { name: 'Details' }).click();
  await app.button('source').click();
  await expect(page.locator('.listing [aria-current=true]')).toContainText('kernel void blend(');
  await page.getByRole('button', { name: /^build options \d/ }).click();
  await expect(page.getByLabel('Listing')).toHaveText('-DSTEP=7 -cl-kernel-arg-info');
  const saved = testInfo.outputPath('options.txt');
  await app.choose(saved);
  await app.button('Save the build options').click();
  await expect(() => expect(readFileSync(saved, 'utf8')).toBe('-DSTEP=7 -cl-kernel-arg-info')).toPass();
  await page.keyboard.press('Escape');

  await app.field('Memory (3)').getByRole('button', { name: 'Sub-buffer' }).click();
  await expect(app.field('Used by (2)')).toContainText('blend');
  await page.getByRole('tab', { name: 'Memory', exact: true }).click();
  await app.button('1 never freed, 16 kB').click();
  await expect
    .poll(() => app.rows())
    .toEqual([expect.stringMatching(/^Buffer 2 \| 16 kB \| .*profiled.cc:\d+ \| blend ×2 \| never/)]);
});
