// Repeats a public PyTorch trace end to end. Each copy gets later times, and ids of its own.
import { closeSync, existsSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

const PUBLIC = join(import.meta.dirname, '../../../shared/traces');

const COUNTED = /("(?:ts|id|correlation|External id|Sequence number|Python id|Python parent id|Ev Idx)":)(\d+)/;
const IDS_PER_COPY = 1_000_000;

/**
 * Returns false if the public traces are missing.
 * @param {string} name The trace's path among the public traces.
 * @param {string} path
 * @param {number} events At least so many.
 */
export function tile(name, path, events) {
  if (!existsSync(PUBLIC)) return false;
  const { traceEvents, ...rest } = JSON.parse(gunzipSync(readFileSync(join(PUBLIC, name))).toString());
  /** @type {{ ph: string, ts: number, dur?: number }[][]} */
  const [names = [], timed = []] = [true, false].map((isName) =>
    traceEvents.filter((/** @type {{ ph: string }} */ { ph }) => (ph === 'M') === isName),
  );
  const firstUs = timed.reduce((first, { ts }) => Math.min(first, ts), Number.POSITIVE_INFINITY);
  const spanUs = Math.ceil(timed.reduce((last, { ts, dur = 0 }) => Math.max(last, ts + dur), 0) - firstUs) + 100;
  const pieces = JSON.stringify(timed).slice(1, -1).split(COUNTED);
  const file = openSync(path, 'w');
  writeSync(file, JSON.stringify({ ...rest, traceEvents: names }).slice(0, -2));
  for (let copy = 0; copy * timed.length < events; copy++) {
    let text = ',';
    for (let at = 0; at < pieces.length; at += 3) {
      const key = pieces[at + 1];
      text += pieces[at];
      if (key) text += key + (Number(pieces[at + 2]) + copy * (key === '"ts":' ? spanUs : IDS_PER_COPY));
    }
    writeSync(file, text);
  }
  writeSync(file, ']}');
  closeSync(file);
  return true;
}
