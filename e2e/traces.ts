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
