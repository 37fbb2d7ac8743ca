// The parts of an event as JSON text, which keeps every digit.
import type { Nanoseconds } from '../../protocol/units.ts';

export const text = JSON.stringify;

export function microseconds(ns: Nanoseconds): string {
  if (ns < 0) return `-${microseconds(-ns)}`;
  // One that is far from the rest is not exact anyway, but must not get an exponent.
  const fraction = ns % 1000;
  return `${BigInt(Math.round((ns - fraction) / 1000))}.${String(fraction).padStart(3, '0')}`;
}

/** A pid or a tid. */
export const idText = (id: string): string => (/^(0|-?[1-9]\d*)$/.test(id) ? id : text(id));

export const metadata = (name: string, place: string, args: string): string =>
  `{"ph":"M","name":"${name}",${place},"args":{${args}}}`;

export interface EventPart {
  /** Each with a comma before it. */
  events: Buffer;
  count: number;
  /** If they are to replace those in the events. NaN is none. */
  timesNs?: Float64Array;
  /** The share of the source that is done. */
  fraction: number;
}

export const partOf = (events: string[], fraction: number): EventPart => ({
  events: Buffer.from(['', ...events].join(',\n')),
  count: events.length,
  fraction,
});
