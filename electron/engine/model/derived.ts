import type { Trace } from './trace.ts';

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
