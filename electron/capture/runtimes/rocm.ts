import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findLibrary, joinPaths, type Runtime } from './runtime.ts';

const HIP_NAMES = ['libamdhip64.so', 'libamdhip64.so.7', 'libamdhip64.so.6', 'libamdhip64.so.5'];
const ROCTRACER_NAMES = ['libroctracer64.so.4', 'libroctracer64.so'];
const UNTESTED = 'this adapter has not run on AMD hardware';

/** Where the installation that a program is most likely to use has HIP, past any links. */
function findHip(own: NodeJS.ProcessEnv): string | undefined {
  const inFolder = (folder: string) => HIP_NAMES.map((name) => join(folder, name)).find(existsSync);
  const folders = [own.ROCM_PATH && join(own.ROCM_PATH, 'lib'), ...(own.LD_LIBRARY_PATH?.split(':') ?? [])];
  const path =
    [...folders, '/opt/rocm/lib'].map((folder) => folder && inFolder(folder)).find(Boolean) ??
    HIP_NAMES.map((name) => findLibrary(name, own)).find(Boolean);
  return path && realpathSync(path);
}

export const rocm: Runtime = {
  id: 'rocm',
  name: 'ROCm',
  buildHelp: 'It needs no headers. Build Warpline again.',
  environment: (adapter, own) => ({
    LD_PRELOAD: joinPaths(own.LD_PRELOAD, join(dirname(adapter), 'libwarpline-rocm-preload.so')),
    // HSA splits this list at spaces, and a backslash keeps the next character as it is.
    HSA_TOOLS_LIB: [own.HSA_TOOLS_LIB, adapter.replace(/["\\]/g, '\\$&')].filter(Boolean).join(' '),
  }),
  diagnose(own) {
    const hip = findHip(own);
    if (!hip) {
      return {
        isReady: false,
        detail: `there is no libamdhip64.so; ${UNTESTED}`,
        remedy:
          'Install ROCm 5.3 to 6 with roctracer, or set ROCM_PATH to it. A PyTorch wheel brings its own. With ROCm 7, use rocprofv3, whose output Warpline opens.',
      };
    }
    if (Number(/\.so\.(\d+)[^/]*$/.exec(hip)?.[1]) >= 7) {
      return {
        isReady: false,
        detail: `${hip} is from ROCm 7 or later; ${UNTESTED}`,
        remedy: 'Use rocprofv3, whose output Warpline opens.',
      };
    }
    const roctracer = ROCTRACER_NAMES.map((name) => join(dirname(hip), name)).find(existsSync);
    return roctracer
      ? { isReady: true, detail: `${roctracer}; ${UNTESTED}` }
      : {
          isReady: false,
          detail: `there is no libroctracer64.so beside ${hip}; ${UNTESTED}`,
          remedy: 'Install the roctracer of the same ROCm release. If it is in another folder, add it to LD_PRELOAD.',
        };
  },
};
