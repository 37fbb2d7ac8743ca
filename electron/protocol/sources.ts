import { countOf, formatDuration, parseDuration } from './units.ts';

/** How much faster the trace's clock runs than a source's. Waits in collectives are corrected by this, and the timeline is not. */
export interface Drift {
  ppm: number;
  /** The source's own time at which its offset is exact. */
  pivotNs: number;
  /** The largest error of the offset alone, at the source's first or last collective. */
  worstNs: number;
}

/** How a source's times were put on the trace's clock. */
export interface Alignment {
  /**
   * `start` lines it up with the start of the first source, on request or since their clocks cannot be the same.
   * The first source is the `clock` that the others are put on.
   */
  method: 'clock' | 'collectives' | 'typed' | 'start';
  /** What is added to its own times, as a decimal string. */
  offsetNs: string;
  /** How many collectives it has in common with the sources before it, if that was asked. */
  matched?: number;
  /** Half of their ends are within this of each other. */
  spreadNs?: number;
  drift?: Drift;
}

export function describeMethod({ method, matched, spreadNs, drift }: Alignment): string {
  if (method === 'typed') return 'a typed offset';
  if (method === 'collectives') {
    const spread = spreadNs ? `, ±${formatDuration(spreadNs, 1)}` : '';
    const drifts = drift
      ? `; a drift of ${drift.ppm} ppm is taken out of waits, and leaves the timeline up to ${formatDuration(drift.worstNs, 1)} off`
      : '';
    return `the ends of ${countOf(matched ?? 0, 'collective')}${spread}${drifts}`;
  }
  const base = method === 'start' ? 'its start' : 'its own clock';
  return matched === 0 ? `${base}; no collectives end together` : base;
}

/** In seconds with all their digits where a double would lose some. */
export function formatOffset(offsetNs: string): string {
  const [sign, digits] = [offsetNs.startsWith('-') ? '-' : '+', offsetNs.replace('-', '')];
  return (
    sign +
    (Number.isSafeInteger(Number(digits))
      ? formatDuration(Number(digits))
      : `${digits.slice(0, -9)}.${digits.slice(-9)} s`)
  );
}

/** Reads what `formatOffset` writes. */
export function parseOffset(text: string): string | undefined {
  const [, sign, rest = ''] = /^\s*([-−+]?)(.*)$/.exec(text) ?? [];
  const ns = parseDuration(rest);
  return ns === undefined ? undefined : String(sign && sign !== '+' ? -ns : ns);
}

export const describeAlignment = (alignment: Alignment): string =>
  `${alignment.offsetNs === '0' ? 'placed' : `moved ${formatOffset(alignment.offsetNs)}`} by ${describeMethod(alignment)}`;

/** `auto` aligns recordings from several hosts by their collectives, and leaves all other sources on their own clocks. */
export const ALIGN_METHODS = {
  auto: 'Automatic',
  clock: 'Own clocks',
  collectives: 'Ends of collectives',
  start: 'Starts',
};

export interface AlignmentRequest {
  method: keyof typeof ALIGN_METHODS;
  /** Nanoseconds as decimal strings, by a source's name or its rank. They take the method's place. */
  offsets: Record<string, string>;
  /** It held for an earlier load, so files that it names may have gone. */
  isRepeat?: boolean;
}

export const DEFAULT_ALIGNMENT: AlignmentRequest = { method: 'auto', offsets: {} };

export interface SourceInfo {
  name: string;
  format: string;
  rank?: number;
  events: number;
  alignment: Alignment;
}

/** One that was not read, or not to its end. Only a failure is a problem: the others are no traces, or repeat one. */
export interface SkippedFile {
  name: string;
  reason: string;
  isFailure: boolean;
}
