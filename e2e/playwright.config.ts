import { defineConfig } from 'playwright/test';
import { HAS_DISPLAY } from '../scripts/shell.mjs';

/** These need vendors' toolchains, which `npm run test:runtimes` installs. */
const RUNTIME_SPECS = '*.runtime.spec.ts';

export default defineConfig({
  projects: [
    { name: 'app', testMatch: '*.spec.ts', testIgnore: RUNTIME_SPECS, grepInvert: /@slow/ },
    { name: 'slow', testMatch: '*.spec.ts', grep: /@slow/ },
    { name: 'runtimes', testMatch: RUNTIME_SPECS },
  ],
  outputDir: '../test-results',
  // Windows on one display share its keyboard focus. Without a display, each worker starts its own.
  workers: HAS_DISPLAY ? 1 : 2,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  reporter: 'list',
});
