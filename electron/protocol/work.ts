// Work done against time taken. `docs/efficiency.md` defines each figure.
import type { Nanoseconds, SliceId } from './units.ts';

export const OP_KINDS = ['gemm', 'attention', 'convolution', 'normalisation', 'reduction', 'elementwise'] as const;

export type OpKind = (typeof OP_KINDS)[number];

/** These kinds run on a device's matrix units, which is what a peak in FLOP/s is for. */
export const isMatrixKind = (kind: OpKind): boolean => OP_KINDS.indexOf(kind) <= OP_KINDS.indexOf('convolution');

export const PEAK_TYPES = ['fp64', 'fp32', 'tf32', 'bf16', 'fp16', 'fp8', 'int8', 'fp4'] as const;

/** Dense TFLOP/s for each type, and the memory's bandwidth. What is missing is not known. */
export type Peaks = Partial<Record<(typeof PEAK_TYPES)[number] | 'gb/s', number>>;

export const PEAKS_HELP = `TFLOP/s for types and the memory’s GB/s, such as bf16=989,fp32=67,gb/s=3350; the types are ${PEAK_TYPES.join(', ')}`;

export function parsePeaks(text: string): Peaks | undefined {
  const entries = text.split(',').map((part) => {
    const [, key = '', digits] = /^\s*([\w/]+)\s*=\s*(\d+\.?\d*|\.\d+)\s*$/.exec(part) ?? [];
    return [key.toLowerCase(), Number(digits)] as const;
  });
  const isSound = ([key, value]: readonly [string, number]) => [...PEAK_TYPES, 'gb/s'].includes(key) && value > 0;
  return entries.every(isSound) ? Object.fromEntries(entries) : undefined;
}

export const writePeaks = (peaks: Peaks): string =>
  Object.entries(peaks)
    .map(([key, value]) => `${key}=${value}`)
    .join(', ');

/** In place of a model's name: the peaks hold for every device. */
export const ANY_MODEL = '*';

/** What a user can tell Warpline that a trace does not say. */
export interface Hints {
  /** The trace, or the folder of traces, in which its graphs were captured. */
  capture?: string;
  /** The name of the annotation that marks a step. */
  stepBy?: string;
  /** By the model of a device. They take the place of Warpline's own. */
  peaks?: Record<string, Peaks>;
}

/** A rate is missing where its work is not known, and a share where the peak is not. */
export interface Rates {
  tflops?: number;
  gbPerS?: number;
  /** Of the peak in FLOP/s for its type. */
  flopsPercent?: number;
  bandwidthPercent?: number;
}

/** The calls of one op with equal inputs, on one model of device. */
export interface RooflineRow extends Rates {
  name: string;
  shape: string;
  shortShape: string;
  type?: string;
  kind: OpKind;
  calls: number;
  totalNs: Nanoseconds;
  /** Their time beyond what the roofline allows. */
  lostNs?: Nanoseconds;
  bound?: 'compute' | 'memory';
  flops?: number;
  bytes?: number;
  model: string;
  peakTflops?: number;
  peakGbPerS?: number;
}

/** What a device operation, or an op, does in the model's own terms. */
export interface WorkDetails extends Rates {
  op: string;
  /** Missing for an op that is known from a graph's capture. */
  opSlice?: SliceId;
  shape: string;
  types: string;
  /** The classes of the modules around it, outermost first. */
  modules: string[];
  isBackward: boolean;
  /** The innermost Python frame that is not a framework's. */
  source?: string;
  flops?: number;
  bytes?: number;
  /** Of all operations of the call. */
  deviceNs?: Nanoseconds;
}

/** To three or four digits. */
export const roundRate = (rate: number): number => Number(rate.toPrecision(4));

/** Input shapes as people write them: "[[8,4],[4],[]]" becomes "8×4, 4". */
export const readableShape = (shape: string): string =>
  (shape.match(/\d+(,\d+)*/g) ?? []).map((sizes) => sizes.replaceAll(',', '×')).join(', ');
