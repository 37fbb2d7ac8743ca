import type { Tensor } from './inputs.ts';
import { type OpInputs, product, sizeInBytes } from './inputs.ts';
import type { OpModel, Work } from './op-model.ts';

/** The places of a convolution's settings among its inputs. */
interface Settings {
  stride: number;
  padding: number;
  dilation: number;
  /** The padding of the output follows it. */
  transposed?: number;
}

/** Each element of the smaller side of a convolution, which is the input if it is transposed, meets one filter. */
const flopsOf = (smallerSide: number, { dims }: Tensor) => 2 * smallerSide * product(dims.slice(1));

const convolve =
  ({ transposed = -1, ...places }: Settings): OpModel['work'] =>
  (inputs) => {
    const [input, weight] = inputs.tensors(2);
    const [stride, padding, dilation] = [places.stride, places.padding, places.dilation].map((at) =>
      inputs.numbers(at),
    );
    if (!input || !weight || !stride || !padding || !dilation || input.dims.length !== weight.dims.length)
      return undefined;
    const isTransposed = inputs.flag(transposed);
    const [batch = 0, channels = 0, ...sizes] = input.dims;
    const outputSizes = sizes.map((size, axis) => {
      const along = (list: number[] = []) => list[axis] ?? list[0] ?? 0;
      const reach = along(dilation) * ((weight.dims[2 + axis] ?? 1) - 1) + 1 - 2 * along(padding);
      return isTransposed
        ? (size - 1) * along(stride) + reach + along(inputs.numbers(transposed + 1))
        : Math.floor((size - reach) / along(stride)) + 1;
    });
    const [first = 0, second = 0] = weight.dims;
    const filters = isTransposed ? second * (inputs.number(transposed + 2) ?? 1) : first;
    const outputs = batch * filters * product(outputSizes);
    return {
      flops: flopsOf(isTransposed ? batch * channels * product(sizes) : outputs, weight),
      bytes: sizeInBytes(input) + sizeInBytes(weight) + outputs * input.elementBytes,
      type: input.type,
    };
  };

function convolveBack(inputs: OpInputs): Work | undefined {
  const [[gradient, input, weight], mask] = [inputs.tensors(3), inputs.flags(10)];
  if (!gradient || !input || !weight || !mask) return undefined;
  const count = mask.slice(0, 2).filter(Boolean).length;
  return {
    flops: count * flopsOf(product((inputs.flag(7) ? input : gradient).dims), weight),
    bytes: sizeInBytes(gradient) + count * (sizeInBytes(input) + sizeInBytes(weight)),
    type: input.type,
  };
}

export const CONVOLUTIONS: OpModel[] = [
  {
    ops: 'convolution _convolution',
    kind: 'convolution',
    work: convolve({ stride: 3, padding: 4, dilation: 5, transposed: 6 }),
  },
  { ops: 'cudnn_convolution', kind: 'convolution', work: convolve({ padding: 2, stride: 3, dilation: 4 }) },
  {
    ops: 'miopen_convolution mkldnn_convolution',
    kind: 'convolution',
    work: convolve({ padding: 3, stride: 4, dilation: 5 }),
  },
  { ops: 'convolution_backward', kind: 'convolution', isBackward: true, work: convolveBack },
];
