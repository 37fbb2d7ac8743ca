// What perf's events count, and how much time a sample of one stands for.
import type { Nanoseconds } from '../../../protocol/units.ts';

/** Their periods are nanoseconds. */
const CLOCK = /^(cpu|task)-clock$/;
const CYCLES = /^((cpu|ref|bus)[-_])?cycles$|^cpu_clk_unhalted\./i;

/** Such as sched:sched_switch. After the colon of a counter, only its modifiers follow. */
export const TRACEPOINT = /^\w+:(?![ukhpPGHSDIWe]+$)\w+$/;

/** "cycles" for "cycles:u" and for "cpu_core/cycles/P". A hybrid CPU has such an event for each kind of core. */
const counterOf = (event: string) => /^(?:(?:cpu|arm)\w*\/)?([^:/,]*)/.exec(event)?.[1] ?? event;

/** The same for two events that sample different cores in the same way. */
export const withoutCoreKind = (event: string): string => event.replace(/^cpu_(core|atom|lowpower)\//, 'cpu/');

export const countsTime = (event: string): boolean => CLOCK.test(counterOf(event)) || CYCLES.test(counterOf(event));

export const isClock = (event: string): boolean => CLOCK.test(counterOf(event));

/** The time between an event's samples, if the comments that "perf script --header" prints give it. */
export function intervalInHeader(header: string[], event: string): Nanoseconds | undefined {
  const own = header.find((line) => line.startsWith(`# event : name = ${event},`)) ?? '';
  const rate = Number(/sample_freq \} = (\d+)/.exec(own)?.[1]);
  if (rate) return /, freq = 1\b/.test(own) ? Math.round(1e9 / rate) : isClock(event) ? rate : undefined;
  // Old versions give only the command.
  const [options = ''] = header.find((line) => line.startsWith('# cmdline :'))?.split(' -- ') ?? [];
  const hertz = Number(/ (?:-[ag]*F ?|--freq[ =])(\d+)\b/.exec(options)?.[1]);
  return hertz ? Math.round(1e9 / hertz) : undefined;
}
