import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { adapterOf, RUNTIMES } from './runtimes/registry.ts';
import { joinPaths } from './runtimes/runtime.ts';

const RECORDER = 'libwarpline.so';

/** The folder of the libraries that are loaded into the program. */
export function findLibraries(): string {
  const path = createRequire(import.meta.url).resolve('#recorder');
  return dirname(path).replace(/app\.asar(?=\/)/, 'app.asar.unpacked');
}

/** LD_PRELOAD cannot name a path with a space or a colon, nor XPTI_SUBSCRIBERS one with a comma, so such a folder gets a link for as long as Warpline runs. */
function loadable(folder: string): string {
  if (!/[\s:,]/.test(folder)) return folder;
  const home = mkdtempSync(join(tmpdir(), 'warpline-'));
  process.once('exit', () => rmSync(home, { recursive: true, force: true }));
  symlinkSync(folder, join(home, 'lib'));
  return join(home, 'lib');
}

/** What makes a program and its children join a recording. What they had in these lists stays. */
export function recordingEnvironment(own: NodeJS.ProcessEnv, path: string, libraries: string): NodeJS.ProcessEnv {
  const folder = loadable(libraries);
  const environment = { ...own };
  for (const runtime of RUNTIMES) {
    const adapter = adapterOf(runtime, folder);
    if (adapter) Object.assign(environment, runtime.environment(adapter, environment));
  }
  return {
    ...environment,
    WARPLINE_RECORDING: path,
    LD_PRELOAD: joinPaths(join(folder, RECORDER), environment.LD_PRELOAD),
    // AddressSanitizer would refuse to start behind a preloaded library.
    ASAN_OPTIONS: joinPaths('verify_asan_link_order=0', own.ASAN_OPTIONS),
  };
}
