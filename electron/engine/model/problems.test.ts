import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROBLEMS } from './problems.ts';

test('the manual lists exactly the kinds in the catalogue', () => {
  const firstCells = readFileSync('docs/problems.md', 'utf8')
    .match(/^\| `[^|]*/gm)
    .join();
  expect(firstCells.match(/[\w-]+/g).sort()).toEqual(Object.keys(PROBLEMS).sort());
});
