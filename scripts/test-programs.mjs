import { make } from './setup/setup.mjs';

const SANITIZERS = { tsan: 'thread', asan: 'address,undefined' };

/** Builds the programs that the tests and the benchmark record. */
export const buildTestPrograms = () => make('e2e/programs');

/** Builds them and the recorder again under each sanitizer, in a folder of .cache. */
export function buildSanitized() {
  for (const [folder, sanitizers] of Object.entries(SANITIZERS)) {
    make('native', `SANITIZE=${sanitizers}`, `OUT=../.cache/${folder}`);
    make('e2e/programs', `SANITIZE=${sanitizers}`, `OUT=../../.cache/${folder}`);
  }
}
