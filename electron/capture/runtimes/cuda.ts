import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../attempt.ts';
import { diagnoseTaken, injection } from './injection.ts';
import { findLibrary, joinPaths, type Runtime } from './runtime.ts';

const VARIABLE = 'CUDA_INJECTION64_PATH';
const CUPTI_NAMES = ['libcupti.so.13', 'libcupti.so.12', 'libcupti.so.11.8'];
const UNTESTED = 'The CUPTI path has not run on a GPU';

/** Where toolkits have CUPTI, which is seldom on the library path. */
function cuptiFolders(own: NodeJS.ProcessEnv): string[] {
  const nvcc = own.PATH?.split(':')
    .map((folder) => join(folder, 'nvcc'))
    .find(existsSync);
  const nvccRoot = nvcc && attempt(() => join(realpathSync(nvcc), '../..'));
  return [...new Set([own.CUDA_HOME, own.CUDA_PATH, nvccRoot, own.CONDA_PREFIX, '/usr/local/cuda'])]
    .flatMap((root) => (root ? ['lib64', 'lib', 'extras/CUPTI/lib64'].map((folder) => join(root, folder)) : []))
    .filter((folder) => CUPTI_NAMES.some((name) => existsSync(join(folder, name))));
}

export const cuda: Runtime = {
  id: 'cuda',
  name: 'CUDA',
  buildHelp: 'Install the CUDA toolkit 11.8 or later with CUPTI, set CUDA_HOME to it, and build Warpline again.',
  environment: (adapter, own) => ({
    ...injection(VARIABLE, adapter, own),
    WARPLINE_CUPTI_FOLDERS: joinPaths(...cuptiFolders(own)),
  }),
  diagnose(own) {
    const taken = diagnoseTaken(VARIABLE, own);
    if (taken) return taken;
    if (!findLibrary('libcuda.so.1', own)) {
      return { isReady: false, detail: `there is no libcuda.so.1. ${UNTESTED}`, remedy: "Install NVIDIA's driver." };
    }
    const find = (...folders: string[]) => CUPTI_NAMES.map((name) => findLibrary(name, own, ...folders)).find(Boolean);
    const cupti = find() ?? find(...cuptiFolders(own));
    return cupti
      ? { isReady: true, detail: `${cupti}, unless the program has its own. ${UNTESTED}` }
      : {
          isReady: false,
          detail: `there is no libcupti, so only programs that have their own are recorded. ${UNTESTED}`,
          remedy: 'Install CUPTI (conda-forge: cuda-cupti), and set CUDA_HOME or put its folder on LD_LIBRARY_PATH.',
        };
  },
};
