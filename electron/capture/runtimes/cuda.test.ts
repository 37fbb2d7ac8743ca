import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { tempPath } from '../../engine/testing/traces.ts';
import { cuda } from './cuda.ts';
import { nvtx } from './nvtx.ts';

function folderWith(...files) {
  const folder = tempPath();
  for (const file of files) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), '');
  }
  return folder;
}

test.each([
  ['CUDA_INJECTION64_PATH', cuda],
  ['NVTX_INJECTION64_PATH', nvtx],
])("%s gets the adapter unless it names the user's own library", (variable, runtime) => {
  expect(runtime.environment('adapter.so', { [variable]: '' })[variable]).toBe('adapter.so');
  expect(runtime.environment('adapter.so', { [variable]: 'own.so' })).not.toHaveProperty(variable);
  expect(runtime.diagnose({ [variable]: 'own.so' })).toMatchObject({ isReady: false, remedy: `Unset ${variable}.` });
});

test.runIf(process.platform === 'linux')('CUPTI is looked for in CUDA_HOME, and then beside nvcc', () => {
  const [home, other] = [folderWith('extras/CUPTI/lib64/libcupti.so.12'), folderWith('bin/nvcc', 'lib/libcupti.so.13')];
  const { WARPLINE_CUPTI_FOLDERS } = cuda.environment('adapter.so', { CUDA_HOME: home, PATH: join(other, 'bin') });
  expect(WARPLINE_CUPTI_FOLDERS.split(':').slice(0, 2)).toEqual([join(home, 'extras/CUPTI/lib64'), join(other, 'lib')]);
});

test('a ready diagnosis names the CUPTI, and says that no GPU has run it', () => {
  const folder = folderWith('libcuda.so.1', 'libcupti.so.13');
  expect(cuda.diagnose({ LD_LIBRARY_PATH: folder })).toEqual({
    isReady: true,
    detail: `${join(folder, 'libcupti.so.13')}, unless the program has its own. The CUPTI path has not run on a GPU`,
  });
});
