import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, ROOT, SAMPLE, test } from './app.ts';

test.skip(process.platform !== 'linux', 'Recording is for Linux.');

const program = (name) => join(ROOT, 'native/build/programs', name);

const [SAVE, DISCARD, CANCEL] = [0, 1, 2];

const barOf = ({ page }) => page.getByRole('region', { name: 'Recording' });

async function record(app, fields) {
  await app.page.getByRole('button', { name: /^Record a program/i }).click();
  for (const [label, text] of Object.entries(fields)) await app.page.getByLabel(label, { exact: true }).fill(text);
  await app.button('Record').click();
}

async function count(app, noun) {
  const text = await app.page.locator('.status-bar').innerText();
  return Number(new RegExp(`([\\d,]+) ${noun}`).exec(text)?.[1].replaceAll(',', '') ?? 0);
}

async function statistics(app) {
  await app.page.keyboard.press('Control+a');
  await app.page.keyboard.press('2');
  await expect(app.page.getByRole('grid')).toHaveAttribute('aria-busy', 'false');
  return (await app.copiedCsv()).sort();
}

/** Where the view ends, without waiting for a moving one to be sharp. */
const viewEndNs = async (app) => Number(await app.canvas.getAttribute('data-end-ns'));

function isRunning(pid) {
  try {
    return !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

const pidOf = async ({ page }) =>
  Number(/pid (\d+)/.exec(await page.locator('.group-header').first().textContent())[1]);

test('records a real program, shows it live, pauses, stops, saves, reopens and exports', async ({
  launch,
}, testInfo) => {
  const app = await launch();
  const { page } = app;
  const bar = barOf(app);
  await record(app, { Program: program('opencl'), Arguments: 'steps 100000' });

  await expect.poll(() => count(app, 'device op')).toBeGreaterThan(100);
  await expect(bar).toContainText(/Recording.*[1-9][\d,]* events\/s.*0 dropped/);
  await expect(app.trackNames).toContainText(['Main thread', 'Memory objects', 'Queue 1']);
  const followedNs = await viewEndNs(app);
  await expect.poll(() => viewEndNs(app)).toBeGreaterThan(followedNs + 200e6);
  await page.getByRole('tab', { name: 'Output' }).click();
  await expect(page.getByRole('log')).toContainText('step 50');

  // A pan leaves the newest events, and search and selection work while more come.
  await page.keyboard.press('a');
  await expect(app.button('Follow')).toHaveAttribute('aria-pressed', 'false');
  await page.getByLabel('Search', { exact: true }).fill('churn');
  const matches = async () =>
    Number.parseInt((await page.locator('.search-bar output').textContent()).replace(',', ''), 10);
  await expect.poll(matches).toBeGreaterThan(0);
  const [pannedNs, found] = [await viewEndNs(app), await matches()];
  await expect.poll(matches).toBeGreaterThan(found + 20);
  expect(await viewEndNs(app)).toBe(pannedNs);
  await page.keyboard.press('Enter');
  await expect(app.field('Launch')).toContainText('clEnqueueNDRangeKernel');
  await expect(app.field('Queued')).toBeVisible();
  await page.keyboard.press('Escape');
  await app.button('Follow').click();
  await expect.poll(() => viewEndNs(app)).toBeGreaterThan(pannedNs);

  await app.button('Pause').click();
  await expect(bar).toContainText(/Paused.*[a-z]0 events\/s/);
  const paused = await count(app, 'slice');
  await page.waitForTimeout(500);
  expect(await count(app, 'slice')).toBe(paused);
  await app.button('Resume').click();
  await expect.poll(() => count(app, 'slice')).toBeGreaterThan(paused);

  const pid = await pidOf(app);
  await app.button('Stop').click();
  await expect(bar).toContainText(/opencl.*was stopped.*Not saved/);
  await expect(app.button('Export')).toBeEnabled();
  expect(isRunning(pid)).toBe(false);
  await page.keyboard.press('m');
  await page.keyboard.press('Enter');
  const live = await statistics(app);
  expect(live).toContainEqual(expect.stringMatching(/^churn,Kernel,\d+/));

  const [saved, exported] = [testInfo.outputPath('run.warp'), testInfo.outputPath('run.json')];
  await app.choose(saved);
  await app.button('Save…').click();
  await app.opened('run.warp');
  await expect(bar).not.toContainText('Not saved');
  expect(readdirSync(testInfo.outputPath('user-data/recordings'))).toEqual([]);
  await app.choose(exported);
  await app.menu('export');
  await expect(page.getByText('Exported run.json')).toBeVisible();

  for (const [path, name] of [
    [saved, 'run.warp'],
    [exported, 'run.json'],
  ]) {
    await app.menu('close-trace');
    await app.choose(path);
    await app.button('Open a trace…').click();
    await app.opened(name);
    expect(await statistics(app)).toEqual(live);
    if (path === saved) await expect(page.getByRole('tab', { name: 'Markers' })).toHaveText('Markers1');
  }
});

test('the Overview follows a running recording', async ({ launch }) => {
  const app = await launch();
  await record(app, { Program: program('opencl'), Arguments: 'steps 100000' });
  await expect.poll(() => count(app, 'device op')).toBeGreaterThan(10);
  await app.menu('show-overview');
  const heading = app.page.locator('.overview .heading').first();
  const operations = async () => Number(/([\d,]+) operations/.exec(await heading.innerText())?.[1].replaceAll(',', ''));
  const first = await operations();
  await expect.poll(operations).toBeGreaterThan(first);
  await app.menu('stop-recording');
});

test('the dialog says what is wrong, passes on all it takes, and remembers it', async ({ launch }, testInfo) => {
  const first = await launch();
  await record(first, { Program: 'no-such-program' });
  await expect(first.page.getByRole('alert')).toHaveText('Cannot start no-such-program: it is not on the PATH.');
  await first.page.keyboard.press('Escape');

  const fields = {
    Program: 'sh',
    Arguments: `-c 'echo "<b>$GREETING</b> in $PWD"; ls /proc/$$/fd; exit 3'`,
    Folder: testInfo.outputDir,
    Environment: 'GREETING=hello there',
    Delay: '0',
    Duration: '1.5s',
    'Size limit': '10MB',
  };
  await record(first, fields);
  await expect(barOf(first)).toContainText('exited with status 3');
  await expect(first.page.getByRole('log')).toHaveText(`<b>hello there</b> in ${testInfo.outputDir} 0 1 2`);
  await expect(barOf(first)).toContainText('Nothing was recorded: the program exited with status 3');
  await first.electron.close();

  const second = await launch();
  await second.button('Record a program…').click();
  for (const [label, text] of Object.entries(fields))
    await expect(second.page.getByLabel(label, { exact: true })).toHaveValue(text);
});

test('a recording that is empty gives its adapter’s reason', async ({ launch }) => {
  const app = await launch();
  const Environment = `STAND_IN_REFUSES=35\nLD_LIBRARY_PATH=${program('cuda/site-packages/nvidia/cu13/lib')}`;
  await record(app, { Program: program('cuda/program'), Arguments: 'packaged', Environment });
  await expect(barOf(app)).toContainText('CUDA is not recorded: this user may not profile');
});

test('kinds are switched and drops are shown while it runs, and a clear makes room', async ({ launch }) => {
  const app = await launch();
  const bar = barOf(app);
  await record(app, { Program: program('annotated'), Arguments: 'steady 100000', 'Size limit': '300kB' });
  await expect(bar).toContainText('dropped: limit reached');
  await expect(app.page.getByRole('tab', { name: /^Problems\d/ })).toBeVisible();

  await app.button('Activities').click();
  await app.page.getByRole('menuitemcheckbox', { name: 'Annotations' }).click();
  await app.page.getByRole('menuitemcheckbox', { name: /samples/i }).click();
  await app.page.keyboard.press('Escape');
  await app.answer(0);
  await app.button('Clear').click();
  await expect(app.page.getByText('Waiting for events…')).toBeVisible();
  await expect(bar).toContainText(/kB0 dropped$/);
  await app.button('Activities').click();
  await app.page.getByRole('menuitemcheckbox', { name: 'Annotations', checked: false }).click();
  await expect.poll(() => count(app, 'slice')).toBeGreaterThan(1000);
});

test('threads are drawn for as long as they lived, and found by their ids', async ({ launch }) => {
  const app = await launch();
  await record(app, { Program: program('annotated'), Arguments: 'lifetimes' });
  await expect(barOf(app)).toContainText('exited with status 0');
  await expect(app.button('Export')).toBeEnabled();
  await app.page.getByLabel('Filter tracks').fill('sequence 2');
  await expect(app.trackNames).toHaveCount(1);
  const name = await app.trackNames.textContent();
  const pixel = await app.pixels();
  const { y, height } = await app.header(name).boundingBox();
  const isLine = async (time) => {
    const [red, green] = pixel((await app.pointAt(name, time))[0], y + height - 2).split(',');
    return green - red > 20;
  };
  const { endNs } = await app.view();
  expect([await isLine(100_000), await isLine(endNs / 1000 - 30_000)]).toEqual([false, true]);
});

test('leaving an unsaved recording asks first', async ({ launch }, testInfo) => {
  const app = await launch();
  const start = async () => {
    await record(app, { Program: program('annotated'), Arguments: 'steady 100000' });
    await expect(barOf(app)).toContainText('Recording');
    await expect(app.trackNames.filter({ hasText: /^Main thread$/ })).toHaveCount(1);
    await expect.poll(() => count(app, 'slice')).toBeGreaterThan(0);
    return pidOf(app);
  };
  const first = await start();
  await app.answer(CANCEL);
  for (const [asked, command] of ['close-window', 'close-trace', 'open-sample'].entries()) {
    await app.menu(command);
    await expect.poll(() => app.questions()).toEqual(Array(asked + 1).fill('Save the recording of annotated?'));
  }
  await expect(barOf(app)).toContainText('Recording');

  await app.answer(DISCARD);
  await app.menu('open-sample');
  await app.opened(SAMPLE.split('/').at(-1));
  await expect
    .poll(() => [isRunning(first), readdirSync(testInfo.outputPath('user-data/recordings'))])
    .toEqual([false, []]);

  const second = await start();
  await app.answer(SAVE);
  await app.choose(testInfo.outputPath('kept.warp'));
  await Promise.all([app.electron.waitForEvent('close'), app.menu('close-window')]);
  expect(isRunning(second)).toBe(false);
  expect(await count(await launch(testInfo.outputPath('kept.warp')), 'slice')).toBeGreaterThan(0);
});

test('a killed Warpline leaves the program running, and offers the recording at its next start', async ({
  launch,
}, testInfo) => {
  const first = await launch();
  await record(first, { Program: program('annotated'), Arguments: 'steady 4000' });
  await expect.poll(() => count(first, 'slice')).toBeGreaterThan(0);
  const pid = await pidOf(first);
  process.kill(await first.electron.evaluate(() => process.pid), 'SIGKILL');
  await expect.poll(() => isRunning(pid), { timeout: 30_000 }).toBe(false);

  const second = await launch();
  await expect(second.page.getByRole('status')).toContainText('A recording was interrupted: annotated.warp');
  await second.button('Recover').click();
  await expect.poll(() => count(second, 'slice')).toBe(40_000);
  await second.page.getByRole('tab', { name: 'Output' }).click();
  await expect(second.page.getByRole('log')).toHaveText('running finished');
  await second.choose(testInfo.outputPath('recovered.warp'));
  await second.button('Save…').click();
  await second.opened('recovered.warp');
  expect(readdirSync(testInfo.outputPath('user-data/recordings'))).toEqual([]);
});

test('the packaged app records clpeak', async ({ launch }) => {
  const app = await launch(undefined, { packaged: true });
  await record(app, { Program: 'clpeak', Arguments: '--kernel-latency' });
  await expect(barOf(app)).toContainText('exited with status 0', { timeout: 45_000 });
  await expect.poll(() => count(app, 'device op')).toBe(20_002);
});
