import { once } from 'node:events';

const BATCH_CHARACTERS = 1 << 20;

/** Prints what `JSON.stringify` would with two spaces of indent. A list can be longer than one string may be. */
export async function printJson(value: unknown): Promise<void> {
  let batch = '';
  for (const piece of piecesOf(value, '\n')) {
    batch += piece;
    if (batch.length < BATCH_CHARACTERS) continue;
    // A reader that has gone, such as `head`, ends the output.
    if (!process.stdout.write(batch) && !(await once(process.stdout, 'drain').catch(() => undefined))) return;
    batch = '';
  }
  process.stdout.write(`${batch}\n`);
}

/** A million numbers fit in one string, and are printed many times faster that way. */
const isShort = (list: unknown[]) => list.length < 1e6 && list.every((item) => typeof item === 'number');

const needsPieces = (value: unknown): value is object =>
  Array.isArray(value) ? !isShort(value) : typeof value === 'object' && Object.values(value ?? {}).some(needsPieces);

function* piecesOf(value: unknown, newLine: string): Generator<string> {
  if (!needsPieces(value)) {
    yield (JSON.stringify(value, undefined, 2) ?? 'null').replaceAll('\n', newLine);
    return;
  }
  const isList = Array.isArray(value);
  let opening = isList ? '[' : '{';
  for (const [key, item] of isList ? value.entries() : Object.entries(value).filter(([, one]) => one !== undefined)) {
    yield `${opening}${newLine}  ${isList ? '' : `${JSON.stringify(key)}: `}`;
    yield* piecesOf(item, `${newLine}  `);
    opening = ',';
  }
  yield newLine + (isList ? ']' : '}');
}
