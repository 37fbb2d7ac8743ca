import { product, sizeInBytes } from './inputs.ts';
import type { OpModel } from './op-model.ts';

interface Product {
  /** The places of the two factors and of the bias among the inputs. */
  left: number;
  right: number;
  bias?: number;
  /** The place of the result's type, for an op whose factors are narrower than its result. */
  resultType?: number;
  /** Whether the right factor is N by K, as a layer's weight is. */
  isWeight?: boolean;
}

/** By the number of a ScalarType. */
const RESULT_BYTES: Record<number, number> = { 3: 4, 5: 2, 6: 4, 15: 2 };

const multiply =
  ({ left, right, bias = -1, resultType = -1, isWeight }: Product): OpModel['work'] =>
  (inputs) => {
    const [a, b, added] = [inputs.tensor(left), inputs.tensor(right), inputs.tensor(bias)];
    if (!a?.dims.length || !b?.dims.length) return undefined;
    const [inner, columns = 1] = isWeight ? b.dims.slice(-2).reverse() : b.dims.slice(-2);
    if (inner !== a.dims.at(-1)) return undefined;
    const outputs = product(a.dims.slice(0, -1)) * columns;
    const resultBytes = RESULT_BYTES[inputs.number(resultType) ?? -1] ?? (a.type === 'int8' ? 4 : a.elementBytes);
    return {
      flops: 2 * outputs * (inner ?? 0) * (a.type === 'fp4' ? 2 : 1) + (added ? outputs : 0),
      bytes: sizeInBytes(a) + sizeInBytes(b) + outputs * resultBytes + (added ? sizeInBytes(added) : 0),
      type: a.type,
    };
  };

/**
 * A factor with two dimensions is cut into groups at offsets that are not recorded. All of it is taken to be used, and
 * every group's weight to be read.
 */
const multiplyGroups =
  (offsets: number, resultBytes?: number): OpModel['work'] =>
  (inputs) => {
    const [a, b] = inputs.tensors(2);
    if (!a || !b || a.dims.length < 2 || b.dims.length < 2) return undefined;
    const [[rows = 0, inner = 0], columns = 0] = [a.dims.slice(-2), b.dims.at(-1)];
    const batch = a.dims.length > 2 && b.dims.length > 2 ? (a.dims[0] ?? 0) : 1;
    const results = a.dims.length + b.dims.length === 4 ? (inputs.tensor(offsets)?.stored ?? 1) : batch;
    return {
      flops: 2 * batch * rows * inner * columns * (a.type === 'fp4' ? 2 : 1),
      bytes: sizeInBytes(a) + sizeInBytes(b) + results * rows * columns * (resultBytes ?? a.elementBytes),
      type: a.type,
    };
  };

const gemm = (ops: string, work?: OpModel['work']): OpModel => ({ ops, kind: 'gemm', work });

export const MATRIX_PRODUCTS = [
  gemm('mm bmm mv dot _int_mm', multiply({ left: 0, right: 1 })),
  gemm('addmm baddbmm addmv addmm_ baddbmm_ addmv_ _addmm_activation', multiply({ left: 1, right: 2, bias: 0 })),
  gemm('_scaled_mm', multiply({ left: 0, right: 1, bias: 4, resultType: 6 })),
  gemm('_scaled_mm_v2', multiply({ left: 0, right: 1, bias: 8, resultType: 9 })),
  gemm('_grouped_mm', multiplyGroups(2)),
  gemm('_scaled_grouped_mm', multiplyGroups(4, 2)),
  gemm(
    'aiter::gemm_a16w16 vllm::rocm_unquantized_gemm mkldnn::_linear_pointwise',
    multiply({ left: 0, right: 1, bias: 2, isWeight: true }),
  ),
  // Its result comes first, and is no bias.
  gemm('_C::cutlass_scaled_mm', (inputs) => {
    const [work, result] = [multiply({ left: 1, right: 2 })?.(inputs), inputs.tensor(0)];
    return work && result && { ...work, bytes: inputs.tensors(3).reduce((sum, one) => sum + sizeInBytes(one), 0) };
  }),
];
