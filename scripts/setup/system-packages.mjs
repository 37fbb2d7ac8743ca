import { existsSync } from 'node:fs';
import { ask, isOnPath, run, TaskError } from '../shell.mjs';

/** @type {string | undefined} */
let libraries;

/** @param {string} name */
function hasLibrary(name) {
  libraries ??= ask('/sbin/ldconfig', ['-p']) ?? '';
  return libraries.includes(`\t${name} `);
}

/** Debian's names for what each purpose needs, with a check that works on any Linux. */
const NEEDS = {
  build: {
    'g++': () => isOnPath('g++'),
    make: () => isOnPath('make'),
    python3: () => isOnPath('python3'),
    'zlib1g-dev': () => existsSync('/usr/include/zlib.h'),
    'libdw-dev': () => existsSync('/usr/include/elfutils/libdwfl.h'),
  },
  sampler: { libdw1: () => hasLibrary('libdw.so.1') },
  // A real runtime and real programs, for the tests and the benchmark.
  opencl: {
    // The loader's cache can list a libOpenCL.so that the linker does not find, so the compiler is asked.
    'ocl-icd-opencl-dev': () =>
      existsSync('/usr/include/CL/cl_layer.h') &&
      Boolean(ask('c++', ['-print-file-name=libOpenCL.so'])?.startsWith('/')),
    'pocl-opencl-icd': () => existsSync('/etc/OpenCL/vendors/pocl.icd'),
    clpeak: () => isOnPath('clpeak'),
    'clblast-utils': () => isOnPath('clblast_tuner_xaxpy'),
  },
  archives: { zstd: () => isOnPath('zstd') },
  perf: { 'linux-perf': () => isOnPath('perf') },
  slurm: {
    slurmctld: () => existsSync('/usr/sbin/slurmctld'),
    slurmd: () => existsSync('/usr/sbin/slurmd'),
    'slurm-client': () => isOnPath('srun'),
    munge: () => isOnPath('munge'),
  },
  levelZero: { 'libze-dev': () => existsSync('/usr/include/level_zero/ze_ddi.h') },
  window: {
    'libgtk-3-0': () => hasLibrary('libgtk-3.so.0'),
    libnss3: () => hasLibrary('libnss3.so'),
    libasound2: () => hasLibrary('libasound.so.2'),
    libgbm1: () => hasLibrary('libgbm.so.1'),
    libgl1: () => hasLibrary('libGL.so.1'),
    'libgl1-mesa-dri': () =>
      !isOnPath('dpkg') || /Status: install ok/.test(ask('dpkg', ['-s', 'libgl1-mesa-dri']) ?? ''),
  },
  assembledRuntime: { libxnvctrl0: () => hasLibrary('libXNVCtrl.so.0') },
  virtualDisplay: { xvfb: () => isOnPath('xvfb-run'), xauth: () => isOnPath('xauth') },
  desktop: {
    'desktop-file-utils': () => isOnPath('desktop-file-validate'),
    'shared-mime-info': () => isOnPath('update-mime-database'),
    'libglib2.0-bin': () => isOnPath('gio'),
  },
  browser: { chromium: () => isOnPath('chromium'), 'openssh-client': () => isOnPath('ssh') },
  format: { 'clang-format': () => isOnPath('clang-format') },
};

/** @typedef {keyof typeof NEEDS} Purpose */

export const canInstall = () => process.getuid?.() === 0 && isOnPath('apt-get');

let updated = false;

export function updatePackageLists() {
  if (!updated) run('apt-get', ['update', '-qq']);
  updated = true;
}

/** @param {Purpose[]} purposes */
export const packagesFor = (purposes) => purposes.flatMap((purpose) => Object.keys(NEEDS[purpose]));

/** @param {Purpose[]} purposes */
export function missingPackages(purposes) {
  if (process.platform !== 'linux') return [];
  return purposes.flatMap((purpose) =>
    Object.entries(NEEDS[purpose]).flatMap(([name, isPresent]) => (isPresent() ? [] : [name])),
  );
}

/**
 * Installs what is missing as root, and otherwise names it in one line to paste.
 * @param {Purpose[]} purposes
 */
export function ensureSystemPackages(purposes) {
  const missing = missingPackages(purposes);
  if (!missing.length) return;
  if (!isOnPath('apt-get'))
    throw new TaskError(`Install your system's equivalents of these Debian packages: ${missing.join(' ')}`);

  if (canInstall()) updatePackageLists();
  // Newer releases renamed some libraries for 64-bit time.
  const names = missing.map((name) => (ask('apt-cache', ['show', `${name}t64`]) ? `${name}t64` : name));
  if (!canInstall()) {
    throw new TaskError(
      `Some system packages are missing. Run this, then try again:\n\n  sudo apt-get update && sudo apt-get install -y ${names.join(' ')}\n`,
    );
  }
  run('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...names], {
    env: { DEBIAN_FRONTEND: 'noninteractive' },
  });
}
