import { readFileSync } from 'node:fs';
import { expect, test, WHITE } from './app.ts';
import { TRAINING } from './traces.ts';

test('opens a trace, draws it, zooms, selects a kernel, follows it to its op and exports', async ({
  launch,
  writeTrace,
}, testInfo) => {
  const app = await launch(writeTrace('training.json', TRAINING));
  const { page } = app;
  await app.opened('training.json');
  await expect(page.locator('.group-header')).toHaveText(['pythonpid 10', 'GPU 0Test GPU']);

  await test.step('slices are drawn where they ran, with labels, and nothing else is', async () => {
    const pixel = await app.pixels();
    const at = async (...where) => pixel(...(await app.pointAt(...where)));
    expect([await at('stream 7', 415), await at('stream 7', 575), await at('main', 350, 1)]).toEqual([
      WHITE,
      WHITE,
      WHITE,
    ]);
    expect(new Set([WHITE, await at('stream 7', 560), await at('main', 560), await at('main', 290, 1)]).size).toBe(4);
    expect(await at('stream 7', 750.004), 'two nanoseconds still show').not.toBe(WHITE);
    const [x, y] = await app.pointAt('stream 7', 420);
    const label = Array.from({ length: 40 }, (_, i) => Number.parseInt(pixel(x + i + 2, y), 10));
    expect(Math.min(...label), 'dark text').toBeLessThan(80);
    const [markerX, markerY] = await app.pointAt('main', 850, 1);
    expect(pixel(markerX + 2, markerY + 6), 'the instant’s marker').not.toBe(WHITE);
    expect([await at('memory', 250), await at('memory', 750)], 'the counter is low, then high').toEqual([
      WHITE,
      expect.not.stringMatching(WHITE),
    ]);
  });

  await test.step('zooming keeps the time under the pointer', async () => {
    const before = await app.view();
    const point = await app.pointAt('stream 7', 450);
    await page.mouse.move(...point);
    await page.keyboard.down('Control');
    await page.mouse.wheel(0, -100);
    await page.keyboard.up('Control');
    await expect.poll(async () => (await app.view()).spanNs).toBeLessThan(before.spanNs * 0.7);
    expect(Math.abs((await app.pointAt('stream 7', 450))[0] - point[0])).toBeLessThan(1);
    await page.keyboard.press('0');
  });

  await test.step('a kernel shows its details and an arrow from its launch', async () => {
    const [[x0, y0], [x1, y1]] = [await app.pointAt('main', 200, 2), await app.pointAt('stream 7', 420)];
    const middle = (pixel) => [-1, 0, 1].map((dy) => pixel((x0 + x1) / 2, (y0 + y1) / 2 + dy));
    const before = middle(await app.pixels());
    await app.click('stream 7', 500);
    await expect(app.selectedName).toHaveText('gemm');
    await expect(app.field('Duration')).toHaveText('150 µs');
    await expect(app.field('Launch delay')).toHaveText('220 µs');
    await expect(app.field('Track')).toHaveText('GPU 0 › stream 7');
    await expect(app.field('grid')).toHaveText('[8,1,1]');
    expect(middle(await app.pixels())).not.toEqual(before);
  });

  await test.step('links lead from kernel to op to launch and back', async () => {
    await app.opLink.getByRole('button', { name: 'aten::mm' }).click();
    await expect(app.field('Input Dims')).toHaveText('[[64,32]]');
    await expect(app.field('Self time')).toHaveText('150 µs');
    await app.field('Launches').getByRole('button').click();
    await expect(app.selectedName).toHaveText('cudaLaunchKernel');
    await app.field('Device work').getByRole('button').click();
    await expect(app.selectedName).toHaveText('gemm');
  });

  await test.step('File > Export writes Chrome JSON', async () => {
    const output = testInfo.outputPath('out.json');
    await app.choose(output);
    await app.menu('export');
    await expect(page.getByText('Exported out.json')).toBeVisible();
    expect(JSON.parse(readFileSync(output, 'utf8'))).toEqual(TRAINING);
  });
});

test('W, A, S, D and dragging move the view', async ({ launch, writeTrace }) => {
  const app = await launch(writeTrace('training.json', TRAINING));
  const { keyboard } = app.page;
  const whole = await app.view();
  const after = async (key) => {
    await keyboard.press(key);
    return app.view();
  };
  await keyboard.down('w');
  await expect
    .poll(() => app.canvas.evaluate(({ dataset }) => dataset.endNs - dataset.startNs))
    .toBeLessThan(whole.spanNs / 5);
  await keyboard.up('w');
  const zoomed = await app.view();
  const right = await after('d');
  expect(right.startNs).toBeGreaterThan(zoomed.startNs);
  expect((await after('a')).startNs).toBeLessThan(right.startNs);
  const wider = await after('s');
  expect(wider.spanNs).toBeGreaterThan(zoomed.spanNs);

  await keyboard.down('Shift');
  await app.drag([900, 200], [700, 200]);
  await keyboard.up('Shift');
  const draggedPx =
    (((await app.view()).startNs - wider.startNs) / wider.spanNs) * (await app.canvas.boundingBox()).width;
  expect(draggedPx).toBeCloseTo(200, 0);
  await app.button('Dragging Pans').click();
  await expect(app.button('Dragging Pans')).toHaveAttribute('aria-pressed', 'true');
  await app.drag([700, 200], [900, 200]);
  expect((await app.view()).startNs).toBeCloseTo(wider.startNs, -1);
  expect(await after('0')).toEqual(whole);
});

test('zooms down to single nanoseconds', async ({ launch, writeTrace }) => {
  const app = await launch(writeTrace('training.json', TRAINING));
  await app.page.mouse.dblclick(...(await app.pointAt('stream 7', 750)));
  await expect(app.field('Duration')).toHaveText('2 ns');
  await expect.poll(async () => (await app.view()).spanNs).toBe(10);
  await expect(app.page.getByLabel('Ruler starts from')).toHaveText('749 µs');
  await app.page.keyboard.press('Escape');
  const pixel = await app.pixels();
  const isDrawn = async (ns) => pixel(...(await app.pointAt('stream 7', 750 + ns / 1000))) !== WHITE;
  expect(await Promise.all([2.9, 3.6, 4.9, 5.1].map(isDrawn))).toEqual([false, true, true, false]);
});

test('hovering shows a tooltip for slices, instants and counters', async ({ launch, writeTrace }) => {
  const app = await launch(writeTrace('training.json', TRAINING));
  const tooltip = app.page.getByRole('tooltip');
  for (const [where, text] of [
    [['stream 7', 500], 'gemm150 µsKernel at 420 µs'],
    [['main', 850, 1], 'checkpointInstant at 850 µs'],
    [['memory', 700], 'memory40since 500 µs'],
  ]) {
    await app.page.mouse.move(...(await app.pointAt(...where)));
    await expect(tooltip).toHaveText(text);
  }
  await app.page.mouse.move(...(await app.pointAt('stream 7', 100)));
  await expect(tooltip).toBeHidden();
});

test('draws nothing while nothing changes', async ({ launch, writeTrace }) => {
  const app = await launch(writeTrace('training.json', TRAINING));
  await app.drawn();
  await app.page.evaluate(() => {
    const { clear } = WebGL2RenderingContext.prototype;
    window.frameCount = 0;
    WebGL2RenderingContext.prototype.clear = function (mask) {
      window.frameCount++;
      clear.call(this, mask);
    };
  });
  await app.page.waitForTimeout(500);
  expect(await app.page.evaluate('frameCount')).toBe(0);
  await app.menu('zoom-in');
  await expect.poll(() => app.page.evaluate('frameCount')).toBeGreaterThan(0);
});
