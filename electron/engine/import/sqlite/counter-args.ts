import type { Cell } from './rows.ts';
import type { Args } from './schema.ts';

/** A kernel's hardware counters, as the Kernels table reads them. Each is summed over its instances. */
export function counterArgs(values: (readonly [name: Cell, value: Cell])[]): Args {
  const sums = new Map<Cell, number>();
  for (const [name, value] of values) sums.set(name, (sums.get(name) ?? 0) + Number(value));
  const args: Args = { counters: [...sums.keys()].join(',') };
  for (const [name, sum] of sums) args[`counter ${name}`] = sum;
  return args;
}
