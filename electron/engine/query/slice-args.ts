import type { SliceId } from '../../protocol/units.ts';
import { argText } from '../import/args-reader.ts';
import { readArgs } from '../import/chrome/read-args.ts';
import { ReadAhead } from '../import/source/read-ahead.ts';
import type { LoadedTrace } from '../load-trace.ts';
import { mergeSort } from '../pipeline/sort.ts';
import type { Job } from './job.ts';

/** As the details show them, whatever the source. */
export type Args = Map<string, string>;

const SLICES_A_TURN = 256;

/** Those of the end event replace those of the begin event, as Chrome's format says. */
function argsReaderOf({ trace, source, argsReader }: LoadedTrace): (slice: SliceId) => Promise<Args> {
  const decode = argsReader?.();
  if (decode) return async (slice) => new Map(Array.from(await decode(slice), ([key, value]) => [key, argText(value)]));
  const [begins, ends] = [new ReadAhead(source), new ReadAhead(source)];
  return async (slice) => {
    const end = trace.slices.pairing.get(slice) - 1;
    const args = await readArgs(begins, trace.slices.record.get(slice));
    return new Map(end < 0 ? args : [...args, ...(await readArgs(ends, trace.ends.record.get(end)))]);
  };
}

export function argsOf(loaded: LoadedTrace, slice: SliceId): Promise<Args> {
  return argsReaderOf(loaded)(slice).finally(() => loaded.source.assertUnchanged());
}

/** Goes through the source once, and gives each slice's place in `slices`. */
export async function visitArgs(
  job: Job,
  loaded: LoadedTrace,
  slices: Int32Array,
  visit: (args: Args, index: number) => void,
): Promise<void> {
  const records = Float64Array.from(slices, (slice) => loaded.trace.slices.record.get(slice));
  const { rows } = mergeSort({ rows: slices.map((_, index) => index), times: records }, (a, b) => a - b);
  const read = argsReaderOf(loaded);
  await loaded.source.assertUnchanged();
  for (const [done, index] of rows.entries()) {
    visit(await read(slices[index] ?? 0), index);
    if (done % SLICES_A_TURN === 0) await job.takeTurns();
  }
}

/** A list of numbers, or one. Empty for anything else. */
export const numbersIn = (value = ''): number[] =>
  /^[[\]\d,\s]+$/.test(value) ? (value.match(/\d+/g) ?? []).map(Number) : [];
