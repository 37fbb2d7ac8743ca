// Small traces in PyTorch's layout. Times are microseconds.
import { call, kernel, op, X } from './traces.ts';

export const annotation = (name, ts, dur, more) => X(name, ts, dur, { cat: 'user_annotation', ...more });
export const frame = (name, ts, dur, more) => X(name, ts, dur, { cat: 'python_function', ...more });
export const step = (number, ts, dur, more) => annotation(`ProfilerStep#${number}`, ts, dur, more);
export const launch = (ts, id, more) => call('cudaLaunchKernel', ts, 2, id, more);

/** A launch, and its kernel 5 µs later. */
export const launched = (name, ts, dur, id, more) => [launch(ts, id), kernel(name, ts + 5, dur, id, more)];

export const kindsOf = (findings) => findings.map(({ kind }) => kind);

/** An op's args with record_shapes=True. An input is a tensor's sizes, or the text of any other value. */
export const shapes = (inputs, type = 'c10::BFloat16') => ({
  'Input Dims': inputs.map((input) => (Array.isArray(input) ? input : [])),
  'Input type': inputs.map((input) => (Array.isArray(input) ? type : 'Scalar')),
  'Concrete Inputs': inputs.map((input) => (Array.isArray(input) ? '' : input)),
});

/** An op of 4 µs with its launch, and a kernel that starts when the op ends. */
export const ran = (name, inputs, ts, dur, id, kernelName = 'gemm', type = undefined) => [
  op(name, ts, 4, { args: shapes(inputs, type) }),
  launch(ts + 1, id),
  kernel(kernelName, ts + 4, dur, id),
];

export const onDevice = (name, traceEvents) => ({ deviceProperties: [{ id: 0, name }], traceEvents });

export const H100 = 'NVIDIA H100 80GB HBM3';
