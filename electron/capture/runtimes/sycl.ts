import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findLibrary, type Runtime } from './runtime.ts';

const DISPATCHER = 'libxptifw.so';

function findDispatcher(own: NodeJS.ProcessEnv): string | undefined {
  const name = own.XPTI_FRAMEWORK_DISPATCHER || DISPATCHER;
  if (name.includes('/')) return existsSync(name) ? name : undefined;
  const prefixes = [own.CMPLR_ROOT, own.CONDA_PREFIX];
  return findLibrary(name, own, ...prefixes.map((prefix) => prefix && join(prefix, 'lib')));
}

export const sycl: Runtime = {
  id: 'sycl',
  name: 'SYCL',
  buildHelp: 'Build Warpline again.',
  environment: (adapter, own) => ({
    XPTI_TRACE_ENABLE: own.XPTI_TRACE_ENABLE ?? '1',
    // libsycl searches its own folder for a bare name, so each program gets the one that came with its runtime.
    XPTI_FRAMEWORK_DISPATCHER: own.XPTI_FRAMEWORK_DISPATCHER || DISPATCHER,
    XPTI_SUBSCRIBERS: [own.XPTI_SUBSCRIBERS, adapter].filter(Boolean).join(','),
  }),
  diagnose(own) {
    if (!['1', 'true'].includes(own.XPTI_TRACE_ENABLE ?? '1'))
      return { isReady: false, detail: 'XPTI_TRACE_ENABLE switches tracing off', remedy: 'Unset it.' };
    const dispatcher = findDispatcher(own);
    if (!dispatcher) {
      return {
        isReady: false,
        detail: `there is no ${own.XPTI_FRAMEWORK_DISPATCHER || DISPATCHER}`,
        remedy:
          'Install DPC++ 2025.1 or later (conda-forge: dpcpp_linux-64), and put its lib folder on LD_LIBRARY_PATH. A program that brings its own runtime is recorded without that.',
      };
    }
    return readFileSync(dispatcher).includes('xptiCreateTracepoint')
      ? { isReady: true, detail: dispatcher }
      : {
          isReady: false,
          detail: `the runtime in ${dirname(dispatcher)} is too old`,
          remedy: 'Install DPC++ 2025.1 or later.',
        };
  },
};
