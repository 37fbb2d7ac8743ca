import type { Nanoseconds } from '../../../protocol/units.ts';
import type { OpKind, Peaks, Rates } from '../../../protocol/work.ts';
import { ANY_MODEL, isMatrixKind, roundRate } from '../../../protocol/work.ts';
import type { Work } from '../../dialects/work/op-model.ts';
import { knownDevice } from '../../dialects/work/peaks.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { percentOf } from '../groups.ts';

/** The peaks for a model of device, and where they come from. The user's take the place of the maker's, one by one. */
export function peaksOf({ hints }: LoadedTrace, model: string): { peaks: Peaks; source?: string } {
  const [known, own] = [knownDevice(model), { ...hints.peaks?.[model], ...hints.peaks?.[ANY_MODEL] }];
  const sources = [...(Object.keys(own).length ? ['you'] : []), ...(known ? [known.source] : [])];
  return { peaks: { ...known?.peaks, ...own }, source: sources.join(' and ') || undefined };
}

/** In TFLOP/s. Only the ops that run on matrix units have one. */
export const peakFor = (peaks: Peaks, kind: OpKind | undefined, type: string): number | undefined =>
  kind && isMatrixKind(kind) ? peaks[type as keyof Peaks] : undefined;

/** Summed work over summed time. */
export function ratesOf(
  work: Pick<Work, 'flops' | 'bytes'>,
  ns: Nanoseconds,
  peakTflops?: number,
  peakGbPerS?: number,
): Rates {
  const [tflops, gbPerS] = [work.flops ? work.flops / ns / 1000 : undefined, work.bytes / ns];
  return {
    tflops: tflops && roundRate(tflops),
    gbPerS: roundRate(gbPerS),
    flopsPercent: tflops && peakTflops && percentOf(tflops, peakTflops),
    bandwidthPercent: peakGbPerS && percentOf(gbPerS, peakGbPerS),
  };
}
