import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, ROOT, test } from './app.ts';

const PUBLIC = join(ROOT, '../shared/traces');
test.skip(!existsSync(PUBLIC), 'There are no public traces.');

test('two clicks lead from the Overview to the slow matrix product, with its shape and rate', async ({ launch }) => {
  const app = await launch(join(PUBLIC, 'kineto-rocm/tracelens-sglang-prefill.json.gz'));
  await app.button(/^Roofline:.*457 TFLOP\/s/).click();
  await expect.poll(async () => (await app.rows())[0]).toMatch(/15360×4096, 24576×4096.*457/);
  await app.page.getByRole('grid').getByText('457', { exact: true }).click();
  await expect(app.page.locator('.search-bar')).toContainText('36 matches');

  await app.page.getByRole('tab', { name: 'Details', exact: true }).click();
  await expect(app.field('Module')).toContainText('Qwen2MLP › MergedColumnParallelLinear');
  await expect(app.field('Rate')).toContainText(/4\d\d TFLOP\/s, 3\d.*% of the peak/);
});

test('two clicks lead from the Overview to a tensor at the peak', async ({ launch }) => {
  const app = await launch(join(PUBLIC, 'kineto-cpu/slow-loader.json.gz'));
  await app.button('Memory: CPU peaks at 73.9 MB.').click();
  await expect.poll(async () => (await app.rows()).filter((row) => row.startsWith('16.4 MB')).length).toBe(3);
  await app.page.getByRole('grid').getByText('aten::cross_entropy_loss').click();
  await expect(app.page.locator('.search-bar')).toContainText('1 match');
});
