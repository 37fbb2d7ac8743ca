import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { SearchQuery } from '../../../protocol/analysis.ts';

/** Gives the indexes of the texts that match. A text matches if one of its lines does. */
export type Matcher = (texts: string[] | NulEnded) => Promise<number[]>;

/** Many texts in one string, each ended by NUL. */
type NulEnded = string;

/** It runs in a worker, so it may refer to nothing outside itself. */
function matchLines(pattern: RegExp, input: string[] | NulEnded): number[] {
  const found = [];
  const texts = typeof input === 'string' ? input.split('\0') : input;
  for (let index = 0; index < texts.length; index++) {
    const text = texts[index] ?? '';
    for (let from = 0, to = 0; from < text.length; from = to + 1) {
      to = text.indexOf('\n', from);
      if (to < 0) to = text.length;
      if (!pattern.test(text.slice(from, to))) continue;
      found.push(index);
      break;
    }
  }
  return found;
}

/** Plain text cannot match across lines, so one pass over the whole string will do. */
function findInJoined(pattern: RegExp, joined: NulEnded): number[] {
  const found = [];
  let index = 0;
  let end = joined.indexOf('\0');
  for (pattern.lastIndex = 0; pattern.test(joined); pattern.lastIndex = end) {
    for (; end < pattern.lastIndex; end = joined.indexOf('\0', end + 1)) index++;
    found.push(index);
  }
  return found;
}

/** Throws a SyntaxError for a bad pattern. The matcher lasts until `signal` aborts. */
export function createMatcher({ text, isRegex }: SearchQuery, signal: AbortSignal): Matcher {
  if (!isRegex) {
    const source = text.replace(/[\0\n]/g, ' ').replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
    const [single, repeated] = [new RegExp(source, 'i'), new RegExp(source, 'gi')];
    return async (texts) =>
      typeof texts === 'string'
        ? findInJoined(repeated, texts)
        : texts.flatMap((one, index) => (single.test(one) ? index : []));
  }

  // A pattern can backtrack for years, and only ending its thread stops it.
  const worker = new Worker(
    `const { parentPort, workerData } = require('node:worker_threads');
     parentPort.on('message', (input) => parentPort.postMessage((${matchLines})(workerData, input)));`,
    { eval: true, workerData: new RegExp(text, 'i') },
  );
  signal.addEventListener('abort', () => worker.terminate());
  return async (texts) => {
    worker.postMessage(texts);
    return (await once(worker, 'message', { signal }))[0];
  };
}
