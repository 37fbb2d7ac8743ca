import { defineConfig } from 'playwright/test';

/** These need vendors' toolchains, which `npm run test:runtimes` installs. */
const RUNTIME_SPECS = '*.runtime.spec.ts';

export default defineConfig({
  projects: [
    { name: 'app', testMatch: '*.spec.ts', testIgnore: RUNTIME_SPECS },
    { name: 'runtimes', testMatch: RUNTIME_SPECS },
  ],
  outputDir: '../test-results',
  // Windows share one display and its keyboard focus.
  workers: 1,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  reporter: 'list',
});
