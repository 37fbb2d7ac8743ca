import { execFileSync } from 'node:child_process';
import { open } from 'node:fs/promises';
import { expect, test } from './app.ts';
import { nsightSql, writeDatabase } from './bench/formats/sqlite.mjs';
import { TRAINING } from './traces.ts';

test('the start screen opens the sample, a chosen file, and next time a recent one', async ({ launch, writeTrace }) => {
  const first = await launch();
  await first.page.getByRole('button', { name: 'Try the sample' }).click();
  await first.opened('sample.json.gz');
  await expect(first.page.locator('.status-bar')).toContainText('195 device ops');
  await first.choose(writeTrace('training.json', TRAINING));
  await first.menu('open');
  await first.opened('training.json');
  await expect.poll(() => first.engines()).toHaveLength(1);
  await first.electron.close();

  const second = await launch();
  const recent = second.page.getByRole('region', { name: 'Recent traces' }).getByRole('button');
  await expect(recent).toHaveCount(1);
  await recent.click();
  await second.opened('training.json');
  await second.menu('close-trace');
  await expect(second.page.getByRole('button', { name: 'Open a trace' })).toBeVisible();
});

test('a dropped file opens', async ({ launch, writeTrace }) => {
  const app = await launch();
  await expect(app.page.getByText('drop files')).toBeVisible();
  const devtools = await app.page.context().newCDPSession(app.page);
  const data = { items: [], files: [writeTrace('dropped.json', TRAINING)], dragOperationsMask: 1 };
  const drag = (type) => devtools.send('Input.dispatchDragEvent', { type, x: 300, y: 300, data });
  await drag('dragEnter');
  await drag('dragOver');
  await expect(app.page.getByText('Drop to open')).toBeVisible();
  await drag('drop');
  await app.opened('dropped.json');
});

test('a file that cannot be opened says why, and the open trace stays', async ({ launch, writeTrace }) => {
  const app = await launch(writeTrace('training.json', TRAINING));
  await app.opened('training.json');
  await app.choose(writeTrace('package.json', '{"name":"demo"}'));
  await app.menu('open');
  await expect(app.page.getByRole('alert')).toHaveText(
    'Cannot open package.jsonNot a trace: it is JSON, but has no "traceEvents" array.',
  );
  await app.page.getByRole('button', { name: 'Dismiss' }).click();
  await app.click('stream 7', 500);
  await expect(app.selectedName).toHaveText('gemm');
});

test('loading shows progress and can be cancelled', async ({ launch, writeTrace }, testInfo) => {
  const app = await launch(writeTrace('training.json', TRAINING));
  await app.opened('training.json');
  // A pipe that stays open is a load that lasts as long as the test needs.
  const path = testInfo.outputPath('slow.json');
  execFileSync('mkfifo', [path]);
  await app.choose(path);
  await app.menu('open');
  const pipe = await open(path, 'w');
  await pipe.writeFile(`[${'{"ph":"X","name":"a","ts":1,"dur":1},'.repeat(250_000)}`);
  const card = app.page.getByRole('region', { name: 'Opening slow.json' });
  await expect(card).toContainText(/[\d,]+ events?/);
  await card.getByRole('button', { name: 'Cancel' }).click();
  await expect(card).toBeHidden();
  await expect.poll(() => app.engines()).toHaveLength(1);
  await pipe.close();
  await app.click('stream 7', 500);
  await expect(app.selectedName).toHaveText('gemm');
});

test('problems are listed, and lead to their slices', async ({ launch, writeTrace }) => {
  const twice = JSON.stringify(TRAINING.traceEvents.find(({ name }) => name === 'gemm'));
  const app = await launch(
    writeTrace('damaged.json', JSON.stringify(TRAINING).replace(twice, `${twice},{"ph":"X","na,${twice}`)),
  );
  await app.page.getByRole('button', { name: '2 problems' }).click();
  await expect(app.page.locator('.problems tbody tr')).toHaveText([
    /^Damaged record1.*Byte [\d,]+ \{"ph":"X","na,/,
    /^Duplicate record1/,
  ]);
  await expect(app.header('stream 7 · duplicates')).toBeHidden();
  await app.page.getByRole('button', { name: 'Show slice' }).click();
  await expect(app.field('Track')).toHaveText('GPU 0 › stream 7 · duplicates');
  await expect(app.header('stream 7 · duplicates')).toBeVisible();
});

test('the page can reach neither Node, nor files, nor other windows', async ({ launch }) => {
  const app = await launch();
  await expect(app.page.getByText('drop files')).toBeVisible();
  const reach = await app.page.evaluate(async () => [
    typeof require,
    typeof process,
    await fetch(location.href).then(
      () => 'fetched',
      () => 'refused',
    ),
    window.open('about:blank'),
  ]);
  expect(reach).toEqual(['undefined', 'undefined', 'refused', null]);
});

test('the packaged app opens a trace, its sample and a database', async ({ launch, writeTrace }) => {
  test.skip(process.platform !== 'linux', 'It looks for the Linux package.');
  const app = await launch(writeTrace('training.json', TRAINING), { packaged: true });
  expect(await app.electron.evaluate(({ app }) => app.isPackaged)).toBe(true);
  await app.click('stream 7', 500);
  await expect(app.opLink).toContainText('aten::mm');
  await app.menu('open-sample');
  await app.opened('sample.json.gz');
  await app.choose(writeDatabase(test.info().outputPath('report.sqlite'), nsightSql(3)));
  await app.menu('open');
  await app.opened('report.sqlite');
  await expect(app.page.locator('.status-bar')).toContainText('3 device ops');
});
