import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROBLEMS } from './problems.ts';

test('the manual lists exactly the kinds in the catalogue', () => {
  const section = readFileSync('docs/chrome-json.md', 'utf8').split('## Problems')[1].split('\n## ')[0];
  const firstCells = section.match(/^\| `[^|]*/gm).join();
  expect(firstCells.match(/[\w-]+/g).sort()).toEqual(Object.keys(PROBLEMS).sort());
});
