// A slice's args are a set and a few ids in columns, or else are read from its source.
import type { SliceId } from '../../protocol/units.ts';
import { ArgSet, ID_SLOTS } from '../import/arg-set.ts';
import { argText } from '../import/args-reader.ts';
import { remember } from '../import/remember.ts';
import { itemAt, NONE, PAGE_ROWS } from '../model/columns.ts';
import { RowList } from '../model/row-list.ts';
import { positionOf, type Source, sourceIdOf } from '../model/source.ts';
import { ArgSetId } from '../model/tables.ts';
import type { Trace } from '../model/trace.ts';
import { mergeSort } from '../pipeline/sort.ts';
import type { LoadedTrace } from '../store/loaded-trace.ts';
import { Job } from './job.ts';

/** As the details show them, whatever the source. */
export type Args = Map<string, string>;

const SLICES_A_TURN = 256;

/** Ranks have the same sets, so a set is known by its text. */
const MAX_PARSED = 20_000;
const parsed = new Map<string, ArgSet>();

export function argSetOf({ argSets }: Source, id: number): ArgSet {
  const text = argSets.textOf(id);
  if (parsed.size >= MAX_PARSED) parsed.clear();
  return parsed.get(text) ?? remember(parsed, text, () => new ArgSet(text));
}

/** The set of a slice's end event, which is empty for a slice without one. */
export function endSetIdOf({ slices, ends }: Trace, slice: SliceId): number {
  const end = slices.pairing.get(slice) - 1;
  return end < 0 ? ArgSetId.Empty : ends.argSet.get(end);
}

/** Whether one set and the slice's columns hold all its args. */
export const hasOneSet = (trace: Trace, slice: SliceId): boolean =>
  trace.slices.argSet.get(slice) !== ArgSetId.InSource && endSetIdOf(trace, slice) === ArgSetId.Empty;

/** Nothing if they are in the source. The args of an end event replace those of its begin event. */
function argsInSets(trace: Trace, slice: SliceId): Args | undefined {
  const ids = [trace.slices.argSet.get(slice), endSetIdOf(trace, slice)];
  if (ids.includes(ArgSetId.InSource)) return undefined;
  const args: Args = new Map();
  for (const id of ids) {
    for (const { key, value, slot } of id === ArgSetId.Empty ? [] : argSetOf(trace.sourceOf(slice), id).entries)
      args.set(key, slot === NONE ? value : String(trace.slices[itemAt(ID_SLOTS, slot)].get(slice)));
  }
  return args;
}

export async function argsOf(loaded: LoadedTrace, slice: SliceId): Promise<Args> {
  let found: Args = new Map();
  await visitArgs(new Job(), loaded, Int32Array.of(slice), (args) => {
    found = args;
  });
  return found;
}

/** Gives each slice's place in `slices`, in no order. */
export async function visitArgs(
  job: Job,
  loaded: LoadedTrace,
  slices: Int32Array,
  visit: (args: Args, index: number) => void,
): Promise<void> {
  const inSource = new RowList();
  await job.forEach(slices, (slice, index) => {
    const args = argsInSets(loaded.trace, slice);
    if (args) visit(args, index);
    else inSource.push(index);
  });
  if (inSource.length) await readFromSources(job, loaded, slices, inSource.take(), visit);
}

/** For what follows from args other than ids, such as a shape. `derive` runs once for each set. */
export async function deriveFromArgs<Value>(
  job: Job,
  loaded: LoadedTrace,
  slices: Int32Array,
  derive: (args: Args) => Value,
  visit: (value: Value, index: number) => void,
): Promise<void> {
  const { trace } = loaded;
  const [values, others] = [new WeakMap<ArgSet, { value: Value }>(), new RowList()];
  let known: { source?: Source; byId: ({ value: Value } | undefined)[] } = { byId: [] };
  await job.forEach(slices, (slice, index) => {
    if (!hasOneSet(trace, slice)) return others.push(index);
    const [source, id] = [trace.sourceOf(slice), trace.slices.argSet.get(slice)];
    if (known.source !== source) known = { source, byId: [] };
    if (!known.byId[id]) {
      const set = argSetOf(source, id);
      known.byId[id] = remember(values, set, () => ({ value: derive(new Map(set.shared)) }));
    }
    visit(itemAt(known.byId, id)?.value as Value, index);
  });
  const rest = others.view().map((index) => slices[index] ?? 0);
  await visitArgs(job, loaded, rest, (args, at) => visit(derive(args), others.at(at)));
}

/**
 * For slices of one source, in the order of their records: gives each one's place, and where its row of `numbers` starts.
 * A row has each key's number or NaN.
 */
export async function visitNumbers(
  job: Job,
  loaded: LoadedTrace,
  slices: Int32Array,
  keys: readonly string[],
  visit: (numbers: Float64Array, first: number, index: number) => void,
): Promise<void> {
  const { trace } = loaded;
  if (!slices.length) return;
  const numbers = new Float64Array(PAGE_ROWS * keys.length);
  await loaded.withOriginal(trace.sourceOf(itemAt(slices, 0)), async ({ numbersReader }) => {
    const read = numbersReader?.();
    for (let from = 0; from < slices.length; from += PAGE_ROWS) {
      const part = slices.subarray(from, from + PAGE_ROWS);
      const setRow = (args: Args, at: number) =>
        numbers.set(
          keys.map((key) => Number(args.get(key))),
          at * keys.length,
        );
      const records = trace.slices.record.gather(part, new Float64Array(part.length));
      await (read?.(records.map(positionOf), keys, numbers) ?? visitArgs(job, loaded, part, setRow));
      for (let at = 0; at < part.length; at++) visit(numbers, at * keys.length, from + at);
      await job.takeTurns(from / slices.length);
    }
  });
}

/** Goes through each source once, in file order. */
async function readFromSources(
  job: Job,
  loaded: LoadedTrace,
  slices: Int32Array,
  indexes: Int32Array,
  visit: (args: Args, index: number) => void,
): Promise<void> {
  const { trace } = loaded;
  const sliceAt = (index = 0) => slices[index] ?? 0;
  const records = Float64Array.from(indexes, (index) => trace.slices.record.get(sliceAt(index)));
  const { rows, times: sorted } = mergeSort({ rows: indexes, times: records }, (a, b) => a - b);
  for (let from = 0, to = 0; from < rows.length; from = to) {
    const source = trace.sourceOf(sliceAt(rows[from]));
    while (to < rows.length && sourceIdOf(sorted[to] ?? 0) === source.id) to++;
    const positions = sorted.subarray(from, to).map(positionOf);
    await loaded.withOriginal(source, async (input) => {
      const read = input.argsReader?.(positions);
      for (let at = from; at < to; at++) {
        const args: Args = new Map();
        for (const [key, value] of (await read?.(positions[at - from] ?? 0, trace.endPositionOf(sliceAt(rows[at])))) ??
          [])
          args.set(key, argText(value));
        visit(args, rows[at] ?? 0);
        if (at % SLICES_A_TURN === 0) await job.takeTurns(at / rows.length);
      }
    });
  }
}
