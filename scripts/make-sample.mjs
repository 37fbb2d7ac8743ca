// Writes assets/sample.json.gz: five steps of an imaginary training run, in PyTorch's format. The GPU starves in
// the third step, while the host waits for its data.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { ROOT } from './shell.mjs';

const PID = 4100;
const MAIN = PID;
const AUTOGRAD = 4131;
const COMPUTE = 7;
const COMMUNICATION = 20;
const LAYERS = 4;

/** @type {object[]} */
const events = [];
const streamFreeAt = new Map();
let nowNs = 1_000_000;
let tid = MAIN;
let lastId = 0;
let opId = 0;
let allocated = 512 << 20;
let seed = 1;

/** @param {number} microseconds */
function about(microseconds) {
  seed = (seed * 48271) % 2147483647;
  return Math.round(microseconds * 1000 * (0.9 + (0.2 * seed) / 2147483647));
}

/** @type {(cat: string, name: string, ownMicroseconds: number, inside?: () => void, args?: object) => void} */
function host(cat, name, ownMicroseconds, inside, args = {}) {
  const startNs = nowNs;
  const event = { ph: 'X', cat, name, pid: PID, tid, ts: startNs / 1000, dur: 0, args };
  events.push(event);
  nowNs += about(ownMicroseconds * 0.7);
  inside?.();
  nowNs += about(ownMicroseconds * 0.3);
  event.dur = (nowNs - startNs) / 1000;
  nowNs += about(1.5);
}

/** @type {(name: string, dims: number[][], inside: () => void) => void} */
function op(name, dims, inside) {
  opId = ++lastId;
  host('cpu_op', name, 14, inside, { 'External id': opId, 'Input Dims': dims });
}

/** @type {(name: string, microseconds: number, stream?: number, cat?: string) => void} */
function launch(name, microseconds, stream = COMPUTE, cat = 'kernel') {
  const ids = { 'External id': opId, correlation: ++lastId };
  const flow = { cat: 'ac2g', name: 'ac2g', id: ids.correlation };
  events.push({ ...flow, ph: 's', pid: PID, tid, ts: nowNs / 1000 });
  host('cuda_runtime', cat === 'kernel' ? 'cudaLaunchKernel' : 'cudaMemcpyAsync', 9, undefined, ids);
  const startNs = Math.max(
    nowNs + about(4),
    (streamFreeAt.get(stream) ?? 0) + about(1),
    streamFreeAt.get(COMPUTE) ?? 0,
  );
  const durNs = about(microseconds);
  streamFreeAt.set(stream, startNs + durNs);
  const shape =
    cat === 'kernel' ? { grid: [128, 8, 1], block: [256, 1, 1], 'registers per thread': 64 } : { bytes: 4 << 20 };
  const args = { ...ids, device: 0, stream, ...shape };
  events.push({ ph: 'X', cat, name, pid: 0, tid: stream, ts: startNs / 1000, dur: durNs / 1000, args });
  events.push({ ...flow, ph: 'f', bp: 'e', pid: 0, tid: stream, ts: startNs / 1000 });
}

/** @param {number} mebibytes */
function allocate(mebibytes) {
  allocated += mebibytes << 20;
  events.push({ ph: 'C', name: 'GPU memory', pid: 0, ts: nowNs / 1000, args: { bytes: allocated } });
}

const ACTIVATIONS = [32, 512, 1024];
const WEIGHTS = [4096, 1024];

function forwardLayer() {
  op('aten::layer_norm', [ACTIVATIONS], () =>
    launch('void demo::layer_norm_kernel<float, 4>(int, float const*, float*)', 38),
  );
  op('aten::linear', [ACTIVATIONS, WEIGHTS], () =>
    op('aten::addmm', [ACTIVATIONS, WEIGHTS], () => launch('gemm_bf16_128x128_tn', 150)),
  );
  allocate(128);
  op('aten::scaled_dot_product_attention', [ACTIVATIONS], () => launch('attention_forward_kernel', 190));
  op('aten::gelu', [ACTIVATIONS], () =>
    launch('void demo::elementwise_kernel<4, demo::Gelu<float> >(int, demo::Gelu<float>)', 30),
  );
  allocate(64);
}

function backwardLayer() {
  op('GeluBackward0', [ACTIVATIONS], () =>
    launch('void demo::elementwise_kernel<4, demo::GeluGrad<float> >(int, demo::GeluGrad<float>)', 42),
  );
  op('AttentionBackward0', [ACTIVATIONS], () => launch('attention_backward_kernel', 330));
  op('AddmmBackward0', [ACTIVATIONS], () => {
    op('aten::mm', [ACTIVATIONS, WEIGHTS], () => launch('gemm_bf16_128x128_nn', 140));
    op('aten::mm', [WEIGHTS, ACTIVATIONS], () => launch('gemm_bf16_128x128_nt', 145));
  });
  allocate(-192);
  op('c10d::allreduce_', [WEIGHTS], () => launch('ncclDevKernel_AllReduce_Sum_bf16_RING_LL', 420, COMMUNICATION));
}

function waitForDevice() {
  nowNs = streamFreeAt.get(COMPUTE);
}

/** @param {number} step */
function train(step) {
  host('user_annotation', 'load batch', step === 3 ? 4200 : 160);
  events.push({ ph: 'i', s: 't', name: 'batch ready', pid: PID, tid, ts: nowNs / 1000 });
  op('aten::to', [[32, 512]], () =>
    op('aten::copy_', [[32, 512]], () => launch('Memcpy HtoD (Pinned -> Device)', 180, COMPUTE, 'gpu_memcpy')),
  );
  host('user_annotation', 'forward', 20, () => {
    for (let layer = 0; layer < LAYERS; layer++) host('user_annotation', `layer ${layer}`, 130, forwardLayer);
  });
  host('user_annotation', 'backward', 60, () => {
    tid = AUTOGRAD;
    for (let layer = 0; layer < LAYERS; layer++)
      host('cpu_op', 'autograd::engine::evaluate_function', 220, backwardLayer);
    tid = MAIN;
  });
  streamFreeAt.set(COMPUTE, streamFreeAt.get(COMMUNICATION));
  host('user_annotation', 'Optimizer.step#AdamW.step', 240, () =>
    op('aten::_fused_adamw_', [WEIGHTS], () => launch('fused_adamw_kernel', 260)),
  );
  op('aten::item', [[]], () => {
    launch('Memcpy DtoH (Device -> Pageable)', 3, COMPUTE, 'gpu_memcpy');
    host('cuda_runtime', 'cudaStreamSynchronize', 4, waitForDevice, {
      correlation: ++lastId,
    });
  });
}

/** @type {(name: string, pid: number, tid: number, args: object) => void} */
const describe = (name, pid, tid, args) => void events.push({ ph: 'M', name, pid, tid, args });

describe('process_name', PID, 0, { name: 'python' });
describe('process_labels', PID, 0, { labels: 'CPU' });
describe('thread_name', PID, MAIN, { name: `thread ${MAIN} (python)` });
describe('thread_name', PID, AUTOGRAD, { name: `thread ${AUTOGRAD} (autograd)` });
describe('process_labels', 0, 0, { labels: 'GPU 0' });
describe('process_sort_index', 0, 0, { sort_index: 5_000_000 });
for (const stream of [COMPUTE, COMMUNICATION]) describe('thread_name', 0, stream, { name: `stream ${stream}` });
allocate(0);
for (let step = 1; step <= 5; step++) host('user_annotation', `ProfilerStep#${step}`, 40, () => train(step));

const trace = {
  schemaVersion: 1,
  deviceProperties: [{ id: 0, name: 'Sample GPU' }],
  baseTimeNanoseconds: 1_790_000_000e9,
  traceEvents: events,
};
writeFileSync(join(ROOT, 'assets/sample.json.gz'), gzipSync(JSON.stringify(trace)));
