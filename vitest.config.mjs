import { configDefaults } from 'vitest/config';

/** These need vendors' toolchains, which `npm run test:runtimes` installs. */
const RUNTIME_TESTS = 'electron/**/*.runtime.test.ts';

export default ({ mode }) => ({
  test: {
    include:
      mode === 'runtimes'
        ? [RUNTIME_TESTS, 'electron/engine/one-answer.test.ts']
        : ['{electron,renderer}/**/*.test.ts'],
    exclude: [...configDefaults.exclude, ...(mode === 'runtimes' ? [] : [RUNTIME_TESTS])],
    testTimeout: 120_000,
    // The default leaves a core idle, which is half of a small machine.
    maxWorkers: '100%',
  },
});
