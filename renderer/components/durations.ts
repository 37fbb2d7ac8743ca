import { formatDuration, type Nanoseconds } from '../../electron/protocol/units.ts';

export const describeDuration = (durNs: Nanoseconds): string =>
  Number.isFinite(durNs) ? formatDuration(durNs) : 'unfinished';
