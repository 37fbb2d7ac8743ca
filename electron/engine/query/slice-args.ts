import type { SliceId } from '../../protocol/units.ts';
import { argText } from '../import/args-reader.ts';
import { readArgs } from '../import/chrome/read-args.ts';
import type { Input } from '../import/format.ts';
import { ReadAhead } from '../import/source/read-ahead.ts';
import type { LoadedTrace } from '../load/loaded-trace.ts';
import { positionOf } from '../model/source.ts';
import type { Trace } from '../model/trace.ts';
import { mergeSort } from '../pipeline/sort.ts';
import type { Job } from './job.ts';

/** As the details show them, whatever the source. */
export type Args = Map<string, string>;

const SLICES_A_TURN = 256;

type Read = (slice: SliceId) => Promise<Args>;

/** Those of the end event replace those of the begin event, as Chrome's format says. */
function argsReaderOf(trace: Trace, { text, argsReader }: Input): Read {
  const at = (slice: SliceId) => positionOf(trace.slices.record.get(slice));
  if (!text) {
    const decode = argsReader?.();
    return async (slice) =>
      new Map(
        Array.from((await decode?.(at(slice), trace.endPositionOf(slice))) ?? [], ([key, value]) => [
          key,
          argText(value),
        ]),
      );
  }
  const [beginText, endText] = [new ReadAhead(text), new ReadAhead(text)];
  return async (slice) => {
    const end = trace.endPositionOf(slice);
    const args = await readArgs(beginText, at(slice));
    return new Map(end === undefined ? args : [...args, ...(await readArgs(endText, end))]);
  };
}

export function argsOf(loaded: LoadedTrace, slice: SliceId): Promise<Args> {
  const input = loaded.inputOf(slice);
  return argsReaderOf(loaded.trace, input)(slice).finally(() => input.assertUnchanged());
}

/** Goes through each source once, and gives each slice's place in `slices`. */
export async function visitArgs(
  job: Job,
  loaded: LoadedTrace,
  slices: Int32Array,
  visit: (args: Args, index: number) => void,
): Promise<void> {
  const records = Float64Array.from(slices, (slice) => loaded.trace.slices.record.get(slice));
  const { rows } = mergeSort({ rows: slices.map((_, index) => index), times: records }, (a, b) => a - b);
  let last: { input: Input; read: Read } | undefined;
  for (const [done, index] of rows.entries()) {
    const slice = slices[index] ?? 0;
    const input = loaded.inputOf(slice);
    if (last?.input !== input) {
      await input.assertUnchanged();
      last = { input, read: argsReaderOf(loaded.trace, input) };
    }
    visit(await last.read(slice), index);
    if (done % SLICES_A_TURN === 0) await job.takeTurns(done / rows.length);
  }
}

/** A list of numbers, or one. Empty for anything else. */
export const numbersIn = (value = ''): number[] =>
  /^[[\]\d,\s]+$/.test(value) ? (value.match(/\d+/g) ?? []).map(Number) : [];
