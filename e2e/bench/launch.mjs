import { join } from 'node:path';
import { _electron } from 'playwright';
import { electronFlags, findElectron } from '../../scripts/setup/electron-path.mjs';
import { ROOT } from '../../scripts/shell.mjs';

/**
 * Waits for a sharp timeline.
 * @param {import('playwright').Page} page
 * @param {{ orPreview?: boolean }} [options]
 */
export const drawn = (page, { orPreview = false } = {}) =>
  page.waitForFunction(
    (orPreview) =>
      document.querySelector('.timeline canvas[aria-busy=false]') &&
      (orPreview || / in [\d.]+ s/.test(document.querySelector('.status-bar')?.textContent ?? '')),
    orPreview,
    { timeout: 1_800_000, polling: 25 },
  );

/**
 * The app at 1600×900. Its Open dialog chooses `path`, and it saves no recording.
 * @param {string} scratch
 * @param {string} [path]
 * @param {{ operands?: string[], usesCache?: boolean }} [options]
 */
export async function launchApp(scratch, path = '', { operands = [], usesCache = false } = {}) {
  const args = [...electronFlags(), `--user-data-dir=${join(scratch, 'user-data')}`, ROOT, ...operands];
  if (!usesCache) args.push('--no-cache');
  const app = await _electron.launch({ executablePath: findElectron(ROOT), args });
  const page = await app.firstWindow();
  await app.evaluate(({ BrowserWindow, dialog }, path) => {
    BrowserWindow.getAllWindows()[0]?.setContentSize(1600, 900);
    dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] });
    dialog.showMessageBox = async () => ({ response: 1, checkboxChecked: false });
  }, path);
  return { app, page };
}
