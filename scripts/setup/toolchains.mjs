// Vendors' compilers, runtimes and headers from conda-forge, for `npm run test:runtimes`.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, isOnPath, run, TaskError } from '../shell.mjs';

const TOOLCHAINS = {
  // The CUPTI of 13.2 crashes without NVIDIA's driver.
  cuda: [
    'cuda-cupti-dev=13.1.115',
    'cuda-nvtx-dev=13.1.115',
    'cuda-cudart-dev_linux-64=13.1.80',
    'cuda-crt-dev_linux-64=13.1.115',
  ],
  dpcpp: ['dpcpp_linux-64=2025.3.2', 'intel-opencl-rt=2025.3.2'],
};

/** @param {keyof typeof TOOLCHAINS} name */
export const toolchain = (name) => join(CACHE, 'toolchains', name);

export function installToolchains() {
  for (const [name, packages] of Object.entries(TOOLCHAINS)) {
    const prefix = toolchain(/** @type {keyof typeof TOOLCHAINS} */ (name));
    const stamp = join(prefix, `.installed ${packages.join(' ')}`);
    if (existsSync(stamp)) continue;
    if (!isOnPath('micromamba'))
      throw new TaskError('The toolchains come from conda-forge. Install micromamba, and try again.');
    console.log(`Installing ${packages.join(', ')}.`);
    rmSync(prefix, { recursive: true, force: true });
    run('micromamba', ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages]);
    writeFileSync(stamp, '');
  }
}
