// The native files of a package: those that it came with if they load, and otherwise another install's or new ones.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ADDON, buildNative, digestOfSources, LIBRARIES, SOURCES_STAMP } from '../setup/native.mjs';
import { ask, ROOT, TaskError } from '../shell.mjs';

/** @param {string} root */
const librariesIn = (root) =>
  existsSync(join(root, LIBRARIES)) ? readdirSync(join(root, LIBRARIES)).filter((name) => name.endsWith('.so')) : [];

/** @param {string} root */
const addonLoads = (root) => ask(process.execPath, ['-e', 'require(process.argv[1])', join(root, ADDON)]) !== undefined;

/** @param {string} root */
function recorderLoads(root) {
  if (process.platform !== 'linux') return true;
  const names = librariesIn(root);
  if (!names.includes('libwarpline.so')) return false;
  // The loader only warns of a preloaded library of another architecture.
  const { status, stderr } = spawnSync(process.execPath, ['--version'], {
    cwd: join(root, LIBRARIES),
    env: { ...process.env, LD_PRELOAD: names.map((name) => `./${name}`).join(':') },
  });
  return status === 0 && !stderr.includes('libwarpline');
}

/** Takes the binaries of the checkout or install that WARPLINE_PREBUILT names, if they are of these sources and load. */
export function copyPrebuilt() {
  if (!process.env.WARPLINE_PREBUILT) return false;
  const donor = resolve(process.env.WARPLINE_PREBUILT);
  const stamp = join(donor, SOURCES_STAMP);
  const isOfTheseSources = existsSync(stamp) && readFileSync(stamp, 'utf8') === digestOfSources();
  if (!isOfTheseSources || !addonLoads(donor) || !recorderLoads(donor)) {
    console.error(`WARPLINE_PREBUILT is ignored: ${donor} has no build of these sources that loads here.`);
    return false;
  }
  if (realpathSync(donor) === ROOT) return true;
  rmSync(join(ROOT, LIBRARIES), { recursive: true, force: true });
  const binaries = readdirSync(join(donor, LIBRARIES)).filter((name) => /\.so$|^warpline-sampler$/.test(name));
  for (const file of [ADDON, SOURCES_STAMP, ...binaries.map((name) => join(LIBRARIES, name))])
    cpSync(join(donor, file), join(ROOT, file));
  return true;
}

/** @param {() => void} work */
export function compiling(work) {
  try {
    work();
  } catch (error) {
    if (!(error instanceof TaskError)) throw error;
    throw new TaskError(
      `Warpline's native code has to be compiled for this machine, and ${error.message}.\n` +
        "It needs a C++20 compiler (CXX chooses one), make, Python 3 and zlib's headers. On Debian:\n\n" +
        '  sudo apt-get install g++ make python3 zlib1g-dev\n',
    );
  }
}

export function ensureBinaries() {
  if ((addonLoads(ROOT) && recorderLoads(ROOT)) || copyPrebuilt()) return;
  for (const folder of ['native/addon/build', LIBRARIES]) rmSync(join(ROOT, folder), { recursive: true, force: true });
  compiling(buildNative);
  if (!addonLoads(ROOT) || !recorderLoads(ROOT))
    throw new TaskError(
      "Warpline's native code was compiled, but does not load. Is the compiler's libstdc++ on LD_LIBRARY_PATH?",
    );
}
