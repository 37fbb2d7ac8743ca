import type { Label, Trace } from './trace.ts';

/** Makes a function of a trace run once for each generation of it. */
export function derived<Value>(derive: (trace: Trace) => Value): (trace: Trace) => Value {
  const cache = new WeakMap<Trace, { generation: number; value: Value }>();
  return (trace) => {
    let known = cache.get(trace);
    if (known?.generation !== trace.generation) {
      known = { generation: trace.generation, value: derive(trace) };
      cache.set(trace, known);
    }
    return known.value;
  };
}

/** Makes a function that gives a small number for each label, by its id, for hot loops. Each label is looked at once. */
export function labelTable(numberOf: (label: Label) => number): (trace: Trace) => Uint8Array {
  const cache = new WeakMap<Trace, { count: number; numbers: Uint8Array }>();
  return (trace) => {
    const { labels } = trace;
    const table = cache.get(trace) ?? { count: 0, numbers: new Uint8Array(0) };
    cache.set(trace, table);
    if (labels.length > table.numbers.length) {
      const numbers = new Uint8Array(2 * labels.length);
      numbers.set(table.numbers);
      table.numbers = numbers;
    }
    for (; table.count < labels.length; table.count++)
      table.numbers[table.count] = numberOf(labels[table.count] as Label);
    return table.numbers;
  };
}
