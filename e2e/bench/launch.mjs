import { join } from 'node:path';
import { _electron } from 'playwright';
import { electronFlags, findElectron } from '../../scripts/setup/electron-path.mjs';
import { ROOT } from '../../scripts/shell.mjs';

/**
 * The app at 1600×900. Its Open dialog chooses `path`, and it saves no recording.
 * @param {string} scratch
 */
export async function launchApp(scratch, path = '') {
  const args = [...electronFlags(), `--user-data-dir=${join(scratch, 'user-data')}`, ROOT];
  const app = await _electron.launch({ executablePath: findElectron(ROOT), args });
  const page = await app.firstWindow();
  await app.evaluate(({ BrowserWindow, dialog }, path) => {
    BrowserWindow.getAllWindows()[0]?.setContentSize(1600, 900);
    dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] });
    dialog.showMessageBox = async () => ({ response: 1, checkboxChecked: false });
  }, path);
  return { app, page };
}
