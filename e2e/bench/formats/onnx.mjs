import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Each run has one node, with a kernel on each of two streams. @param {number} runs */
export function onnxText(runs) {
  /** @type {(cat: string, name: string, ts: number, dur: number, args?: object) => string} */
  const line = (cat, name, ts, dur, args = {}) =>
    JSON.stringify({
      cat,
      pid: cat === 'Kernel' ? -1 : 40,
      tid: cat === 'Kernel' ? -1 : 40,
      dur,
      ts,
      ph: 'X',
      name,
      args,
    });
  const kernel = { op_name: 'Conv', parent_name: 'c1_kernel_time', grid_x: '8', block_x: '128' };
  const lines = Array.from({ length: runs }, (_, at) => [
    line('Node', 'c1_kernel_time', 1000 * at + 20, 40, {
      input_type_shape: [{ float: [1, 3, 224, 224] }],
      op_name: 'Conv',
      provider: 'CUDAExecutionProvider',
    }),
    line('Kernel', 'conv_fwd', 1000 * at + 60, 100, { stream: '13', ...kernel }),
    line('Kernel', 'MemcpyDeviceToHost', 1000 * at + 100, 100, { stream: '14', ...kernel }),
    line('Session', 'model_run', 1000 * at + 10, 500),
  ]);
  return `[\n${[line('Session', 'model_loading_uri', 1, 5), ...lines.flat()].join(',\n')}\n]\n`;
}

/** @type {import('../formats.mjs').Writers} */
export const WRITERS = {
  'ONNX Runtime': (folder, events) => writeFileSync(join(folder, 'profile.json'), onnxText(events / 4)),
};
