import { defineConfig } from 'playwright/test';

export default defineConfig({
  testMatch: '*.spec.ts',
  outputDir: '../test-results',
  // Windows share one display and its keyboard focus.
  workers: 1,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  reporter: 'list',
});
