import type { Nanoseconds } from '../../protocol/units.ts';
import { type Source, sourceIdOf } from '../model/source.ts';
import type { Trace } from '../model/trace.ts';

/** Gives sources these shifts. A track is of one source, so its order, nesting and index stay as they are. */
export function shiftSources(trace: Trace, shifts: Map<Source, Nanoseconds>): void {
  const moves = Float64Array.from(trace.sources, (source) => (shifts.get(source) ?? source.shiftNs) - source.shiftNs);
  for (const { length, timeNs, record } of moves.some(Boolean)
    ? [trace.slices, trace.ends, trace.samples, trace.flows]
    : []) {
    for (let row = 0; row < length; row++) timeNs.set(row, timeNs.get(row) + (moves[sourceIdOf(record.get(row))] ?? 0));
  }
  for (const { life, process } of trace.threads) {
    if (!life) continue;
    life.startNs += moves[process.source.id] ?? 0;
    life.endNs += moves[process.source.id] ?? 0;
  }
  for (const [source, shiftNs] of shifts) source.shiftNs = shiftNs;
  trace.generation++;
}
