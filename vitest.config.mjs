import { configDefaults } from 'vitest/config';

/** These need vendors' toolchains, which `npm run test:runtimes` installs. */
const RUNTIME_TESTS = 'electron/**/*.runtime.test.ts';

const MODES = {
  test: { include: ['{electron,renderer}/**/*.test.ts'], exclude: [...configDefaults.exclude, RUNTIME_TESTS] },
  runtimes: { include: [RUNTIME_TESTS, 'electron/engine/one-answer.test.ts'] },
  // The recorder's tests again, in the builds of each sanitizer.
  sanitizers: {
    include: ['electron/capture/*.test.ts'],
    exclude: [RUNTIME_TESTS],
    testNamePattern: /\.cache\/[ta]san/,
  },
};

export default ({ mode }) => ({
  test: {
    ...MODES[mode],
    testTimeout: 120_000,
    // The default leaves a core idle, which is half of a small machine.
    maxWorkers: '100%',
  },
});
