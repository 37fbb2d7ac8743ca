// Ops that do little with each element, so that the memory's bandwidth is their limit. Their FLOPs are a convention.

import type { Tensor } from './inputs.ts';
import { type OpInputs, product, sizeInBytes } from './inputs.ts';
import type { OpModel, Work } from './op-model.ts';

const sumOfBytes = (tensors: Tensor[]) => tensors.reduce((sum, tensor) => sum + sizeInBytes(tensor), 0);

/** The number of elements of the shape that all these are broadcast to. */
function broadcastCount(tensors: Tensor[]): number {
  const sizes: number[] = [];
  for (const { dims } of tensors)
    for (const [at, size] of dims.toReversed().entries()) sizes[at] = size === 1 ? (sizes[at] ?? 1) : size;
  return product(sizes);
}

/** `count` inputs are read. A later tensor is a result that the caller gave. */
const map =
  (count: number, flopsEach = 1, resultBytes?: number): OpModel['work'] =>
  (inputs) => {
    // A Python number is recorded as a double without dimensions, and widens no result.
    const tensors = inputs.tensors(count).filter(({ dims }, at) => dims.length || !at);
    const [widest] = tensors.toSorted((a, b) => b.elementBytes - a.elementBytes);
    if (!widest) return undefined;
    const outputs = broadcastCount(tensors);
    const bytes = sumOfBytes(tensors) + outputs * (resultBytes ?? widest.elementBytes);
    return { flops: flopsEach * outputs, bytes, type: widest.type };
  };

/** The first input is only written, and `count` inputs after it are read. */
const overwrite =
  (count: number): OpModel['work'] =>
  (inputs) => {
    const tensors = inputs.tensors(1 + count);
    return tensors[0] && { flops: 0, bytes: sumOfBytes(tensors), type: tensors[0].type };
  };

/** The second input lists the axes, and without any, all are reduced. */
function reduce(inputs: OpInputs): Work | undefined {
  const input = inputs.tensor(0);
  if (!input) return undefined;
  const axes = inputs.numbers(1)?.map((axis) => (axis + input.dims.length) % input.dims.length) ?? [];
  const outputs = axes.length ? product(input.dims.filter((_, axis) => !axes.includes(axis))) : 1;
  return { flops: product(input.dims), bytes: sizeInBytes(input) + outputs * input.elementBytes, type: input.type };
}

/** `passes` tensors as large as the first input are read or written. Weights and statistics are small beside those. */
const sweep =
  (flopsEach: number, passes: number): OpModel['work'] =>
  (inputs) => {
    const input = inputs.tensor(0);
    const count = product(input?.dims ?? []);
    return input && { flops: flopsEach * count, bytes: passes * count * input.elementBytes, type: input.type };
  };

/** Its results are among its first `count` inputs. */
const inAndOut =
  (count: number, flopsEach: number): OpModel['work'] =>
  (inputs) => {
    const tensors = inputs.tensors(count);
    return tensors[0] && { flops: flopsEach * tensors[0].stored, bytes: sumOfBytes(tensors), type: tensors[0].type };
  };

/** A kernel of Inductor's is given its inputs, its results, and how many elements it goes through, which no tensor's use exceeds. */
function fused(inputs: OpInputs): Work | undefined {
  const [tensors, counts] = [inputs.tensors(), inputs.allNumbers()];
  if (!tensors[0] || !counts.length) return undefined;
  const used = tensors.map((tensor) => ({ ...tensor, stored: Math.min(tensor.stored, product(counts)) }));
  return { bytes: sumOfBytes(used), type: tensors[0].type };
}

const withInPlace = (ops: string) => ops.replace(/\S+/g, '$& $&_');

const elementwise = (ops: string | RegExp, work: OpModel['work']): OpModel => ({ ops, kind: 'elementwise', work });
const reduction = (ops: string | RegExp, work: OpModel['work']): OpModel => ({ ops, kind: 'reduction', work });
const normalisation = (ops: string, work: OpModel['work']): OpModel => ({ ops, kind: 'normalisation', work });
const back = (model: OpModel): OpModel => ({ ...model, isBackward: true });

export const MEMORY_BOUND: OpModel[] = [
  normalisation(
    'layer_norm native_layer_norm group_norm native_group_norm batch_norm native_batch_norm _native_batch_norm_legit _native_batch_norm_legit_no_training cudnn_batch_norm miopen_batch_norm',
    sweep(7, 2),
  ),
  normalisation(
    'rms_norm _fused_rms_norm aiter::rmsnorm aiter::rms_norm _C::rms_norm sgl_kernel::rmsnorm',
    sweep(4, 2),
  ),
  normalisation(
    'aiter::add_rmsnorm aiter::rmsnorm2d_fwd_with_add_ck _C::fused_add_rms_norm sgl_kernel::fused_add_rmsnorm',
    sweep(5, 4),
  ),
  back(
    normalisation(
      'native_layer_norm_backward native_group_norm_backward native_batch_norm_backward cudnn_batch_norm_backward miopen_batch_norm_backward _fused_rms_norm_backward',
      sweep(11, 3),
    ),
  ),
  reduction('_softmax _log_softmax', sweep(5, 2)),
  back(reduction('_softmax_backward_data _log_softmax_backward_data', sweep(4, 3))),
  reduction('sum mean prod amax amin argmax argmin all any', reduce),
  reduction(/^triton_(red|per)_/, fused),
  elementwise(/^triton_poi_/, fused),
  elementwise(
    withInPlace(
      'abs neg exp log sqrt rsqrt reciprocal sin cos tanh erf sigmoid relu gelu silu leaky_relu hardtanh clamp clamp_min clamp_max',
    ),
    map(1),
  ),
  elementwise(withInPlace('add sub mul div pow maximum minimum masked_fill'), map(2)),
  elementwise(withInPlace('addcmul addcdiv lerp'), map(3, 3)),
  elementwise('eq ne lt le gt ge', map(2, 1, 1)),
  elementwise('where', map(3)),
  back(elementwise('threshold_backward gelu_backward silu_backward sigmoid_backward tanh_backward', map(2))),
  elementwise('copy_', overwrite(1)),
  elementwise('fill_', overwrite(0)),
  elementwise(
    '_C::silu_and_mul _C::gelu_and_mul sgl_kernel::silu_and_mul sgl_kernel::gelu_and_mul aiter::silu_and_mul',
    inAndOut(2, 2),
  ),
];
