import { existsSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const RECORDER = 'libwarpline.so';
const OPENCL_LAYER = 'libwarpline-opencl.so';

/** The folder of the libraries that are loaded into the program. */
export function findLibraries(): string {
  const path = createRequire(import.meta.url).resolve('#recorder');
  return dirname(path).replace(/app\.asar(?=\/)/, 'app.asar.unpacked');
}

export const hasOpenClLayer = (libraries: string): boolean => existsSync(join(libraries, OPENCL_LAYER));

/** LD_PRELOAD cannot name a path with a space or a colon, so such a folder gets a link for as long as Warpline runs. */
function loadable(folder: string): string {
  if (!/[\s:]/.test(folder)) return folder;
  const home = mkdtempSync(join(tmpdir(), 'warpline-'));
  process.once('exit', () => rmSync(home, { recursive: true, force: true }));
  symlinkSync(folder, join(home, 'lib'));
  return join(home, 'lib');
}

/** What makes a program and its children join a recording. What they had in these lists stays. */
export function recordingEnvironment(own: NodeJS.ProcessEnv, path: string, libraries: string): NodeJS.ProcessEnv {
  const folder = loadable(libraries);
  const list = (...items: (string | false | undefined)[]) => items.filter(Boolean).join(':') || undefined;
  return {
    ...own,
    WARPLINE_RECORDING: path,
    LD_PRELOAD: list(join(folder, RECORDER), own.LD_PRELOAD),
    // The last layer is the first to be called.
    OPENCL_LAYERS: list(own.OPENCL_LAYERS, hasOpenClLayer(folder) && join(folder, OPENCL_LAYER)),
    // AddressSanitizer would refuse to start behind a preloaded library.
    ASAN_OPTIONS: list('verify_asan_link_order=0', own.ASAN_OPTIONS),
  };
}
