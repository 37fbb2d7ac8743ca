import { shapeOf } from '../registry.ts';
import { ATTENTION } from './attention.ts';
import { CONVOLUTIONS } from './convolutions.ts';
import { OpInputs } from './inputs.ts';
import { MATRIX_PRODUCTS } from './matrix-products.ts';
import { MEMORY_BOUND } from './memory-bound.ts';
import type { OpModel, Work } from './op-model.ts';

const MODELS = [...MATRIX_PRODUCTS, ...ATTENTION, ...CONVOLUTIONS, ...MEMORY_BOUND];

const BY_NAME = new Map(
  MODELS.flatMap((model) =>
    (typeof model.ops === 'string' ? model.ops.split(' ') : []).map(
      (name) => [name.includes('::') ? name : `aten::${name}`, model] as const,
    ),
  ),
);

const BY_PATTERN = MODELS.filter(({ ops }) => ops instanceof RegExp);

export const modelOf = (op: string): OpModel | undefined =>
  BY_NAME.get(op) ?? BY_PATTERN.find(({ ops }) => (ops as RegExp).test(op));

/** What the calls of one op with equal args have in common. */
export interface CallFacts {
  name: string;
  shape: string;
  /** Those of its tensors, such as "bf16, fp32". */
  types: string;
  model?: OpModel;
  work?: Work;
}

export function callFacts(name: string, args: Map<string, string>): CallFacts {
  const [model, inputs] = [modelOf(name), new OpInputs(args)];
  const work = model?.work?.(inputs);
  const isSound =
    work &&
    work.bytes > 0 &&
    Number.isSafeInteger(Math.round(work.bytes)) &&
    (work.flops ?? 0) >= 0 &&
    work.flops !== Number.POSITIVE_INFINITY;
  const types = [...new Set(inputs.tensors().flatMap(({ dims, type }) => (dims.length ? type : [])))].join(', ');
  return { name, shape: shapeOf(args), types, model, work: isSound ? work : undefined };
}

/** A product of FP32 tensors runs as TF32 if the program allows that, which only the kernel's name tells. */
export const typeOnDevice = (type: string, kernel: string): string =>
  type === 'fp32' && /tf32|xf32|_S_MX_|s1688|s16816/i.test(kernel) ? 'tf32' : type;

export const HOW_TO_RECORD_SHAPES = 'Profile with record_shapes=True to get FLOPs and bytes.';
