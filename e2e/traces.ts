const host = (cat, name, ts, dur, args) => ({ ph: 'X', cat, name, pid: 10, tid: 10, ts, dur, args });
const kernel = (name, ts, dur, correlation) => ({
  ph: 'X',
  cat: 'kernel',
  name,
  pid: 0,
  tid: 7,
  ts,
  dur,
  args: { correlation, grid: [8, 1, 1] },
});
const named = (name, pid, tid, args) => ({ ph: 'M', name, pid, tid, args });

/** A millisecond of training. Times are microseconds from its start. */
export const TRAINING = {
  deviceProperties: [{ id: 0, name: 'Test GPU' }],
  traceEvents: [
    named('process_name', 10, 0, { name: 'python' }),
    named('thread_name', 10, 10, { name: 'main' }),
    named('process_labels', 0, 0, { labels: 'GPU 0' }),
    named('process_sort_index', 0, 0, { sort_index: 99 }),
    named('thread_name', 0, 7, { name: 'stream 7' }),
    host('user_annotation', 'forward', 0, 1000),
    host('cpu_op', 'aten::mm', 100, 200, { 'Input Dims': [[64, 32]] }),
    host('cuda_runtime', 'cudaLaunchKernel', 150, 50, { correlation: 1 }),
    kernel('gemm', 420, 150, 1),
    host('cpu_op', 'aten::relu', 620, 50),
    host('cuda_runtime', 'cudaLaunchKernel', 630, 20, { correlation: 2 }),
    kernel('tiny', 750.003, 0.002, 2),
    { ph: 'i', name: 'checkpoint', pid: 10, tid: 10, ts: 850 },
    ...[
      [0, 10],
      [500, 40],
    ].map(([ts, value]) => ({ ph: 'C', name: 'memory', pid: 0, ts, args: { value } })),
  ],
};

const GEMM = 'void blas::detail::gemm_kernel<blas::Tile128, float>(blas::Params<float>)';

/** Four steps of a millisecond. Each step's gemm takes 100 µs, but the third step's takes 400. */
export const STEPS = {
  traceEvents: [
    named('process_name', 10, 0, { name: 'python' }),
    ...[
      [10, 10, 'main'],
      [10, 5, 'loader'],
      [0, 7, 'compute'],
      [0, 3, 'network'],
      [0, 1, 'copies'],
    ].map(([pid, tid, name]) => named('thread_name', pid, tid, { name })),
    named('process_labels', 0, 0, { labels: 'GPU 0' }),
    named('process_labels', 1, 0, { labels: 'GPU 1' }),
    ...[0, 1, 2, 3].flatMap((step) => {
      const at = step * 1000;
      return [
        host('user_annotation', `ProfilerStep#${step}`, at, 1000),
        host('cpu_op', 'aten::mm', at + 100, 200, { dtype: step === 1 ? 'bfloat16' : 'float' }),
        host('cuda_runtime', 'cudaLaunchKernel', at + 150, 50, { correlation: step + 1 }),
        host('cpu_op', 'aten::relu', at + 600, 100),
        { ...host('cpu_op', 'decode', at + 50, 300), tid: 5 },
        kernel(GEMM, at + 420, step === 2 ? 400 : 100, step + 1),
        { ...kernel('ncclKernel_AllReduce', at + 850, 100, 90 + step), tid: 3 },
        { ...kernel('Memcpy HtoD', at + 20, 60, 80 + step), cat: 'gpu_memcpy', tid: 1 },
        { ...kernel(`ProfilerStep#${step}`, at + 420, 400), cat: 'gpu_user_annotation' },
      ];
    }),
  ],
};
