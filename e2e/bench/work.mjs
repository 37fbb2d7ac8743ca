// FLOPs, modules and memory on 20 M events of real traces, and a memory snapshot of 1 GB.
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { drawn, launchApp } from './launch.mjs';
import { measureCommand } from './measure.mjs';
import { report } from './report.mjs';
import { writeSnapshot } from './snapshot.mjs';
import { tile } from './tile.mjs';

const VIEWS = {
  'kineto-cuda/tracelens-h100-qwen.json.gz': ['Roofline', 'Modules'],
  'kineto-cpu/slow-loader.json.gz': ['Memory use'],
};

/**
 * Each view is timed from its click to its rows, in a window that has just loaded the trace and worked out nothing.
 * @param {string} path
 * @param {string} view
 * @param {string} scratch
 */
async function benchView(path, view, scratch) {
  const { app, page } = await launchApp(scratch, path, { operands: [path] });
  try {
    await drawn(page);
    const startedAt = performance.now();
    await page.getByRole('tab', { name: view, exact: true }).click();
    const rows = page
      .getByRole('region', { name: view })
      .locator('tbody td, [role=treeitem], [role=treegrid] [role=row]');
    await rows.first().waitFor({ timeout: 60_000 });
    report(`  ${view}, after the load`, (performance.now() - startedAt) / 1000, 's', { atMost: 3 });
  } finally {
    await app.close();
  }
}

/** @param {string} scratch */
export async function benchWork(scratch) {
  console.log('\nWork done and memory');
  const path = join(scratch, 'tiled.json');
  for (const [name, views] of Object.entries(VIEWS)) {
    if (!tile(name, path, 20e6)) continue;
    report(`20 M events of ${name.split('/')[1]}`, statSync(path).size / 1e9, 'GB');
    for (const view of views) await benchView(path, view, scratch);
  }
  writeSnapshot(path, 1e9);
  const { seconds, mebibytes } = measureCommand('report', path, '--json', '--no-cache');
  report('The report of a memory snapshot of 1 GB', seconds, 's');
  report('  peak memory against its size', (mebibytes * 2 ** 20) / statSync(path).size, 'times', { atMost: 1 });
  rmSync(path);
}
