import { expect, test } from './app.ts';

const slice = (name, tid, ts, dur, args) => ({ ph: 'X', name, pid: 1, tid, ts, dur, args });

async function find(app, text) {
  await app.drawn();
  await app.page.getByLabel('Search', { exact: true }).fill(text);
  await app.page.keyboard.press('Enter');
}

test('10,000 tracks can be searched, filtered and summed up', async ({ launch, writeTrace }) => {
  const app = await launch(
    writeTrace(
      'wide.json',
      Array.from({ length: 10_000 }, (_, tid) => slice(tid === 9000 ? 'needle' : 'work', tid + 2, tid % 50, 50)),
    ),
  );
  await find(app, 'needle');
  await expect(app.header('Thread 9002')).toBeInViewport();
  expect(await app.trackNames.count()).toBeLessThan(60);
  await app.click('Thread 9003', 25);
  await expect(app.field('Track')).toHaveText('Process 1 › Thread 9003');
  await app.menu('select-all');
  await expect.poll(async () => (await app.rows())[0]).toMatch(/^work \| Slice \| 9,999 \| 499\.95 ms/);
  await app.page.getByLabel('Filter tracks').fill('thread 777');
  await expect(app.trackNames).toHaveCount(11);
});

test('a stack 2,000 deep can be reached, clicked and turned into a flame graph', async ({ launch, writeTrace }) => {
  const app = await launch(
    writeTrace(
      'deep.json',
      Array.from({ length: 2000 }, (_, depth) => slice(`depth ${depth}`, 1, depth, 5000 - 2 * depth)),
    ),
  );
  await find(app, 'depth 1999');
  await expect(app.selectedName).toHaveText('depth 1999');
  await app.click('Thread 1', 2500, 1995);
  await expect(app.selectedName).toHaveText('depth 1995');
  await expect(app.field('Self time')).toHaveText('2 µs');
  await expect(app.header('Thread 1').getByRole('heading'), 'its name follows the scroll').toBeInViewport();
  await app.menu('show-flame');
  await app.button('Bottom-up').click();
  await expect(app.page.locator('.flame-graph button').nth(1)).toHaveAccessibleName('depth 1999: 1.002 ms, 20.0%');
});

test('a name of 140,000 characters is cut where it must be, and whole where it is asked for', async ({
  launch,
  writeTrace,
}) => {
  const name = `${'Instantiate<T>'.repeat(10_000)}end`;
  const app = await launch(writeTrace('long.json', [slice(name, 1, 0, 10)]));
  await app.page.mouse.move(...(await app.pointAt('Thread 1', 5)));
  expect((await app.page.getByRole('tooltip').boundingBox()).height).toBeLessThan(100);
  await find(app, '<T>end');
  await app.page.getByRole('button', { name: 'Show all 140,003 characters' }).click();
  expect(await app.selectedName.textContent()).toBe(name);
  await expect(app.field('Duration')).toBeInViewport();
  await app.menu('show-statistics');
  await expect.poll(async () => (await app.rows())[0]?.length).toBeLessThan(400);
  expect((await app.copiedCsv())[1]).toContain(name);
});

test('HTML and formulas in a trace stay text everywhere', async ({ launch, writeTrace }) => {
  const text = '=HYPERLINK(1)<img src=x onerror=alert(1)>';
  const app = await launch(
    writeTrace('text.json', `[${JSON.stringify(slice(text, text, 0, 10, { [text]: text }))},${text}]`),
  );
  const { page } = app;
  const expectText = async (locator) => {
    await expect(locator.first()).toContainText(text);
    await expect(page.locator('img')).toHaveCount(0);
  };
  await page.mouse.move(...(await app.pointAt(text, 5)));
  await expectText(page.getByRole('tooltip'));
  await app.click(text, 5);
  await expectText(app.selectedName);
  expect((await app.copiedCsv())[1]).toBe(`"'${text}","'${text}"`);
  await app.menu('show-flame');
  await expectText(page.locator('.flame-graph button').last());
  await app.menu('show-problems');
  await expectText(page.locator('.problems code'));
  expect((await app.copiedCsv())[1]).toMatch(/^damaged-record,Damaged record,1,/);
  await app.menu('show-statistics');
  await expectText(page.locator('tbody td'));
  expect((await app.copiedCsv())[1]).toMatch(/^"'=HYPERLINK/);
  await page.locator('tbody td').first().click();
  await expectText(page.locator('.sheet strong'));
  await expect.poll(() => app.rows()).toHaveLength(1);
  expect((await app.copiedCsv())[1]).toBe(`"'${text}",Process 1 › ${text},0,10000`);
});
