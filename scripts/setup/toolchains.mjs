// Vendors' compilers, runtimes and headers from conda-forge, for `npm run test:runtimes`.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, isOnPath, run, TaskError } from '../shell.mjs';

/** CUPTI and the headers that it includes, from their versions. */
const cupti = (/** @type {string[]} */ ...[own, runtime, compiler]) => [
  `cuda-cupti-dev=${own}`,
  `cuda-cudart-dev_linux-64=${runtime}`,
  `cuda-${own?.startsWith('12.1.') ? 'nvcc' : 'crt'}-dev_linux-64=${compiler}`,
];

const TOOLCHAINS = {
  'cuda-12.1': cupti('12.1.105', '12.1.105', '12.1.105'),
  'cuda-12.4': cupti('12.4.127', '12.4.127', '12.4.131'),
  'cuda-12.6': cupti('12.6.80', '12.6.77', '12.6.85'),
  'cuda-12.8': cupti('12.8.90', '12.8.90', '12.8.93'),
  'cuda-12.9': cupti('12.9.79', '12.9.79', '12.9.86'),
  'cuda-13.2': cupti('13.2.23', '13.2.75', '13.2.78'),
  // NVIDIA's libcuda, which loads an injection library even where it finds no GPU.
  'cuda-driver': ['cuda-compat=13.2.0'],
  cuda: [...cupti('13.1.115', '13.1.80', '13.1.115'), 'cuda-nvtx-dev=13.1.115'],
  dpcpp: ['dpcpp_linux-64=2025.3.2', 'intel-opencl-rt=2025.3.2', 'opencl-headers=2025.06.13', 'level-zero=1.29.0'],
  pytorch: ['python=3.12', 'pytorch-cpu=2.13', 'numpy'],
  'python-3.9': ['python=3.9'],
  'python-3.10': ['python=3.10'],
  'python-3.11': ['python=3.11'],
  'python-3.13': ['python=3.13'],
  'python-3.14': ['python=3.14'],
  samplers: ['py-spy', 'samply'],
  producers: ['python=3.12', 'jax=0.10', 'jaxlib=*=cpu*', 'onnxruntime', 'onnx'],
  // It holds an nsys, which needs none of its dependencies.
  nsys: ['--no-deps', 'nsight-compute=2026.1'],
  // Only `npm run test:spark` installs this.
  spark: ['python=3.12', 'pyspark=4.1', 'openjdk=21'],
  // Only the runtimes and headers of these.
  'dpcpp-2025.1': ['intel-sycl-rt=2025.1.0', 'opencl-headers=2024.10.24'],
  'dpcpp-2025.2': ['intel-sycl-rt=2025.2.0'],
};

/** @param {keyof typeof TOOLCHAINS} name */
export const toolchain = (name) => join(CACHE, 'toolchains', name);

/** @param {string[]} names */
export function installToolchains(names = Object.keys(TOOLCHAINS).filter((name) => name !== 'spark')) {
  for (const [name, packages] of Object.entries(TOOLCHAINS).filter(([one]) => names.includes(one))) {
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
