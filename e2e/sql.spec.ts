import { expect, test } from './app.ts';
import { TRAINING } from './traces.ts';

test('a query is completed, run, followed to its slice, cancelled and remembered', async ({ launch, writeTrace }) => {
  const path = writeTrace('training.json', TRAINING);
  const app = await launch(path);
  await app.opened('training.json');
  const { page } = app;
  const [editor, status] = [page.getByLabel('Query', { exact: true }), page.getByLabel('Query status')];
  const run = async (query) => {
    await editor.fill(query);
    await editor.press('Control+Enter');
  };

  await page.keyboard.press('q');
  await expect(editor).toBeFocused();
  await page.keyboard.type('select id, name, du');
  await page.keyboard.press('Tab');
  for (const key of ['ArrowLeft', 'ArrowLeft', 'Control+Space', 'Tab']) await page.keyboard.press(key);
  await page.keyboard.type(' from sl');
  await page.keyboard.press('Tab');
  await page.keyboard.type(' where is_d');
  for (const key of ['ArrowDown', 'ArrowUp', 'Enter']) await page.keyboard.press(key);
  await page.keyboard.type(' order by 3');
  const query = 'select id, name, dur_ns from slices where is_device_op order by 3';
  await expect(editor).toHaveValue(query);
  await page.keyboard.press('Control+Enter');
  await expect(status).toHaveText(/^2 rows in/, { timeout: 20_000 });
  expect((await app.copiedCsv()).map((line) => line.replace(/^\d+/, ''))).toEqual([
    'id,name,dur_ns',
    ',tiny,2',
    ',gemm,150000',
  ]);
  await page.locator('.sql-rows').getByText('gemm').dblclick();
  await expect(app.selectedName).toHaveText('gemm');

  await app.menu('show-sql');
  await run('select max(hash(a.range, b.range)) from range(100000000) a, range(100000000) b');
  await page.getByRole('tabpanel').getByRole('button', { name: 'Cancel' }).click();
  await expect(status).toHaveText('Cancelled');
  await page.getByRole('tabpanel').getByRole('button', { name: 'Run' }).click();
  await expect(status).toHaveText('Running…');
  await page.keyboard.press('Escape');
  await expect(status).toHaveText('Cancelled');
  await app.button('Tables').click();
  await expect(page.locator('.sql-guide')).toContainText('launch_id');
  await run(`from read_text('${path}')`);
  await expect(page.getByRole('alert')).toContainText('read_text() is not available');
  await run("select '<b>' || range from range(20000)");
  await expect(status).toContainText('Only the first 10,000 rows');
  expect((await app.rows())[0]).toBe('<b>0');

  await app.button('Examples').click();
  await page.getByRole('menuitem', { name: 'Longest idle gaps' }).click();
  await expect.poll(() => app.rows()).toEqual([expect.stringMatching(/GPU 0 \| 180,003 \| true \| tiny$/)]);

  await app.electron.close();
  const again = await launch(path);
  await again.opened('training.json');
  await again.menu('show-sql');
  await again.button('History').click();
  await again.page.getByRole('menuitem').last().click();
  await expect(again.page.getByLabel('Query', { exact: true })).toHaveValue(query);
});
