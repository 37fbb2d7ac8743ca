/** A row of the slice table. It never changes while a trace is open. */
export type SliceId = number;

export type TrackId = number;

/** Whole nanoseconds: a duration, or an offset from the trace's origin. */
export type Nanoseconds = number;

export interface TimeRange {
  startNs: Nanoseconds;
  endNs: Nanoseconds;
}

const TIME_UNITS = [
  { name: 's', ns: 1e9, digits: 9 },
  { name: 'ms', ns: 1e6, digits: 6 },
  { name: 'µs', ns: 1e3, digits: 3 },
] as const;

/** In the largest unit that fits, exact unless `maxDecimals` says otherwise. */
export function formatDuration(ns: Nanoseconds, maxDecimals = 9): string {
  if (ns < 0) return `−${formatDuration(-ns, maxDecimals)}`;
  const unit = TIME_UNITS.find((candidate) => ns >= candidate.ns);
  if (!unit) return `${Math.round(ns)} ns`;
  const step = 10 ** Math.max(0, unit.digits - maxDecimals);
  const rounded = Math.round(ns / step) * step;
  const remainder = rounded % unit.ns;
  const decimals = String(remainder).padStart(unit.digits, '0').replace(/0+$/, '');
  return `${formatCount(Math.round((rounded - remainder) / unit.ns))}${decimals && '.'}${decimals} ${unit.name}`;
}

/** A GPU's derived counter can have a fraction. */
export const formatCount = (count: number): string =>
  String(Number.isInteger(count) ? count : Number(count.toFixed(3))).replace(/\B(?=(\d{3})+(\.|$))/g, ',');

/** A measured value of any size, such as a counter's. */
export const formatNumber = (value: number, maximumSignificantDigits = 6): string =>
  Number.isSafeInteger(value) || (Math.abs(value) >= 10 ** maximumSignificantDigits && Math.abs(value) < 1e15)
    ? formatCount(Math.round(value))
    : value.toLocaleString('en', {
        maximumSignificantDigits,
        notation: Math.abs(Math.log10(Math.abs(value))) > 9 ? 'scientific' : 'standard',
      });

/** Such as 1.25M. Counters are often bytes, where a B for billions would mislead. */
export const formatCompact = (value: number): string =>
  Math.abs(value) < 1000 || Math.abs(value) >= 1e15
    ? formatNumber(value, 3)
    : value.toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 3 }).replace('B', 'G');

export const countOf = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

export const formatPercent = (percent: number): string => `${Number(percent.toFixed(1))}%`;

export function formatBytes(bytes: number): string {
  if (bytes < 0) return `−${formatBytes(-bytes)}`;
  if (bytes < 1e3) return `${bytes} B`;
  if (bytes < 1e6) return `${Math.round(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(2)} GB`;
}

export function parseBytes(text: string): number | undefined {
  const [, digits, prefix = '', binary] = /^(\d+(?:\.\d+)?)\s*(?:([kmgt])(i)?)?b?$/i.exec(text.trim()) ?? [];
  const unit = (binary ? 1024 : 1000) ** ' kmgt'.indexOf(prefix.toLowerCase() || ' ');
  return digits === undefined ? undefined : Math.floor(Number(digits) * unit);
}

const UNIT_DIGITS = new Map([
  ['ns', 0],
  ['us', 3],
  ['µs', 3],
  ['μs', 3],
  ['ms', 6],
  ['s', 9],
]);

export const TIME_HELP = 'a number and a unit, such as 250ns, 40us, 1.5ms or 2s';

/** Reads what `formatDuration` writes, exactly. Only 0 may go without a unit, and commas only group thousands. */
export function parseDuration(text: string): bigint | undefined {
  const [, whole = '', fraction = '', unit = ''] =
    /^(\d{1,3}(?:,\d{3})+|\d*)(?:\.(\d*))?\s*(\D*)$/.exec(text.trim()) ?? [];
  if (!whole && !fraction) return undefined;
  const scaled = BigInt(whole.replaceAll(',', '') + fraction);
  const digits = UNIT_DIGITS.get(unit.toLowerCase()) ?? (scaled || unit ? undefined : 0);
  if (digits === undefined) return undefined;
  const divisor = 10n ** BigInt(fraction.length);
  return (scaled * 10n ** BigInt(digits) + divisor / 2n) / divisor;
}

/** A time that a user typed counts from the start of the trace, unless it only makes sense as a timestamp. */
export function resolveTime(typedNs: bigint, originNs: bigint, bounds: TimeRange): Nanoseconds {
  const asTimestampNs = Number(typedNs - originNs);
  const isTimestamp =
    typedNs > bounds.endNs - bounds.startNs && asTimestampNs >= bounds.startNs && asTimestampNs <= bounds.endNs;
  return isTimestamp ? asTimestampNs : bounds.startNs + Number(typedNs);
}

/** As a user typed it: see `resolveTime`. A missing end is the trace's. */
export interface TypedRange {
  from?: bigint;
  to?: bigint;
}
