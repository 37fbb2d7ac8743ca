// How soon a slider answers, and how a prediction's time grows with the ranks.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { drawn, launchApp } from './launch.mjs';
import { measureCommand } from './measure.mjs';
import { median, report } from './report.mjs';

/**
 * One step, in which each op has a launch and a kernel, and each hundredth kernel is a collective.
 * @type {(folder: string, ranks: number, slices: number) => string}
 */
function writeJob(folder, ranks, slices) {
  mkdirSync(folder);
  const ops = Math.ceil(slices / 3);
  for (let rank = 0; rank < ranks; rank++) {
    const host = { ph: 'X', pid: 100 + rank, tid: 1 };
    const traceEvents = Array.from({ length: ops }, (_, at) => {
      const [ts, args] = [1e6 + 20 * at, { correlation: at + 1, stream: 7, device: 0 }];
      const name = at % 100 === 99 ? 'ncclDevKernel_AllReduce_Sum_f32_RING_LL' : 'gemm';
      return [
        { ...host, cat: 'cpu_op', name: 'aten::mm', ts, dur: 15 },
        { ...host, cat: 'cuda_runtime', name: 'cudaLaunchKernel', ts: ts + 8, dur: 4, args },
        { ph: 'X', pid: 0, tid: 7, cat: 'kernel', name, ts: ts + 14, dur: 10, args },
      ];
    }).flat();
    const step = { ...host, cat: 'user_annotation', name: 'ProfilerStep#1', ts: 1e6, dur: 20 * ops };
    const distributedInfo = { rank, world_size: ranks };
    writeFileSync(
      join(folder, `rank-${rank}.json`),
      JSON.stringify({ distributedInfo, traceEvents: [step, ...traceEvents] }),
    );
  }
  return folder;
}

/** @param {string} scratch */
async function benchSlider(scratch) {
  const path = join(writeJob(join(scratch, 'slider'), 1, 100_000), 'rank-0.json');
  const { app, page } = await launchApp(scratch, path, { operands: [path] });
  try {
    await drawn(page);
    await page.getByRole('listitem').filter({ hasText: 'aten::mm' }).getByRole('button', { name: 'What if…' }).click();
    await page.getByRole('region', { name: 'Prediction' }).getByRole('status').waitFor();
    const times = [];
    for (let move = 0; move < 15; move++) {
      const answered = page.evaluate(`new Promise((resolve) => {
        let startedAt;
        addEventListener('keydown', () => (startedAt = performance.now()), { once: true, capture: true });
        new MutationObserver(() => requestAnimationFrame(() => resolve(performance.now() - startedAt)))
          .observe(document.querySelector('.what-if [role=status]'), { subtree: true, characterData: true, childList: true });
      })`);
      await page.getByRole('slider').press('ArrowRight');
      times.push(Number(await answered));
    }
    report('From a move of the slider to its answer, 100,000 slices', median(times), 'ms', { atMost: 100 });
  } finally {
    await app.close();
  }
}

/** @param {string} scratch */
export async function benchPredict(scratch) {
  console.log('\nPrediction');
  await benchSlider(scratch);
  const [few = 0, many = 0] = [16, 128].map((ranks) => {
    const folder = writeJob(join(scratch, `job-of-${ranks}`), ranks, 10_000);
    const { seconds } = measureCommand('predict', folder, '--scale', 'gemm=0.5', '--no-cache');
    report(`predict on ${ranks} ranks of 10,000 slices, with the load`, seconds, 's');
    return seconds / ranks;
  });
  report('  time for each rank, 128 against 16', many / few, 'times', { atMost: 1.25 });
}
