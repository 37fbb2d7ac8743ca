import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { SYCL_ENVIRONMENT, SYCL_PROGRAM, syclSource } from '../electron/capture/testing/sycl.ts';
import { expect, ROOT, test } from './app.ts';

test('a SYCL buffer that is never freed shows in the Memory view, with its line, kernels and accessors', async ({
  launch,
}, testInfo) => {
  const path = testInfo.outputPath('leak.warp');
  execFileSync(process.execPath, [join(ROOT, 'dist/cli.cjs'), 'record', '-o', path, SYCL_PROGRAM, 'leak'], {
    env: { ...process.env, ...SYCL_ENVIRONMENT },
    stdio: 'pipe',
  });
  const app = await launch(path);
  const { page } = app;
  await app.opened('leak.warp');
  await page.getByRole('tab', { name: 'Memory', exact: true }).click();
  await expect(page.getByRole('tabpanel')).toContainText('Peak 20 kB');
  await expect(page.getByRole('img', { name: 'Live bytes over time' })).toBeVisible();
  await expect
    .poll(() => app.rows())
    .toEqual([
      expect.stringMatching(`^SYCL buffer 1 \\| 4,096 B \\| .*${syclSource('freed')} \\| Fill \\| yes`),
      expect.stringMatching(`^SYCL buffer 2 \\| 16 kB \\| .*${syclSource('leaked')} \\| Fill, Twice \\| never`),
    ]);
  await expect(page.locator('.lifetime.leaks')).toHaveCount(1);

  await app.button('1 never freed, 16 kB').click();
  await expect(page.locator('.lifetime')).toHaveCount(1);
  await page.getByRole('grid').getByText('SYCL buffer 2').click();
  await page.getByRole('tab', { name: 'Details' }).click();
  await expect(page.getByRole('region', { name: 'Links' })).toContainText(/History.*SYCL accessor, write, sycl.cc:\d+/);
  await app.field('Used by (2)').getByRole('button', { name: 'Twice' }).click();
  await expect(app.field('Launch')).toContainText('clEnqueueNDRangeKernel');
});
