// Runs in which each launch has its kernel, as AMD's profilers write them.
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const LINES_AT_A_TIME = 10_000;
const PID = 4242;
const KERNELS = 50;

/** A machine that has been up for long enough has times that a double cannot hold. */
const startOf = (/** @type {number} */ launch) => 12_000_000_000_000_001n + BigInt(launch) * 20_003n;
const nameOf = (/** @type {number} */ launch) => `void gemm_${launch % KERNELS}<float, 4>(float const*, float*, int)`;

/**
 * @param {string} path
 * @param {number} events Half of them are launches.
 * @param {(launch: number, startNs: bigint) => string} textOf
 */
function appendEach(path, events, textOf) {
  const launches = Math.ceil(events / 2);
  for (let first = 1; first <= launches; first += LINES_AT_A_TIME) {
    const length = Math.min(LINES_AT_A_TIME, launches - first + 1);
    appendFileSync(path, Array.from({ length }, (_, at) => textOf(first + at, startOf(first + at))).join(''));
  }
}

/** @type {import('../formats.mjs').Writers} */
export const WRITERS = {
  'rocprofv3 CSV'(folder, events) {
    const calls = join(folder, `${PID}_hip_api_trace.csv`);
    writeFileSync(
      calls,
      '"Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp","End_Timestamp"\n',
    );
    appendEach(
      calls,
      events,
      (id, ns) => `"HIP_RUNTIME_API","hipLaunchKernel",${PID},${PID},${id},${ns},${ns + 4001n}\n`,
    );
    const kernels = join(folder, `${PID}_kernel_trace.csv`);
    writeFileSync(
      kernels,
      '"Kind","Agent_Id","Queue_Id","Stream_Id","Thread_Id","Dispatch_Id","Kernel_Id","Kernel_Name","Correlation_Id","Start_Timestamp","End_Timestamp","LDS_Block_Size","Scratch_Size","VGPR_Count","Accum_VGPR_Count","SGPR_Count","Workgroup_Size_X","Workgroup_Size_Y","Workgroup_Size_Z","Grid_Size_X","Grid_Size_Y","Grid_Size_Z"\n',
    );
    appendEach(
      kernels,
      events,
      (id, ns) =>
        `"KERNEL_DISPATCH","Agent 2",1,${1 + (id % 4)},${PID},${id},${id % KERNELS},"${nameOf(id)}",${id},${ns + 6000n},${ns + 15_001n},512,0,32,0,48,256,1,1,65536,1,1\n`,
    );
  },

  'rocprofv3 JSON'(folder, events) {
    const path = join(folder, `${PID}_results.json`);
    const definitions = {
      metadata: { pid: PID, command: ['./train'] },
      agents: [{ id: { handle: 37946 }, type: 2, logical_node_type_id: 0, product_name: 'AMD Instinct MI300X' }],
      strings: {
        buffer_records: [
          { kind: 'HIP_RUNTIME_API', operations: ['hipLaunchKernel'] },
          { kind: 'KERNEL_DISPATCH', operations: ['KERNEL_DISPATCH_COMPLETE'] },
        ],
      },
      kernel_symbols: Array.from({ length: KERNELS }, (_, id) => ({
        kernel_id: id,
        formatted_kernel_name: nameOf(id),
      })),
      callback_records: { counter_collection: [] },
    };
    /** @type {(id: number, kind: number, startNs: bigint, durNs: bigint) => string} */
    const opening = (id, kind, startNs, durNs) =>
      `${id > 1 ? ',' : ''}{"size":184,"kind":${kind},"operation":0,"thread_id":${PID},"correlation_id":{"internal":${id},"external":0},"start_timestamp":${startNs},"end_timestamp":${startNs + durNs}`;
    writeFileSync(
      path,
      `{"rocprofiler-sdk-tool":[${JSON.stringify(definitions).slice(0, -1)},"buffer_records":{"kernel_dispatch":[`,
    );
    appendEach(
      path,
      events,
      (id, ns) =>
        `${opening(id, 1, ns + 6000n, 9001n)},"dispatch_info":{"size":72,"agent_id":{"handle":37946},"queue_id":{"handle":1},"kernel_id":${id % KERNELS},"dispatch_id":${id},"private_segment_size":0,"group_segment_size":512,"workgroup_size":{"x":256,"y":1,"z":1},"grid_size":{"x":65536,"y":1,"z":1}},"stream_id":{"handle":${1 + (id % 4)}}}`,
    );
    appendFileSync(path, '],"hip_api":[');
    appendEach(path, events, (id, ns) => `${opening(id, 0, ns, 4001n)}}`);
    appendFileSync(path, ']}}]}');
  },

  'rocprof v1 JSON'(folder, events) {
    const path = join(folder, 'results.json');
    /** @type {(pid: number, name: string) => string} */
    const section = (pid, name) => `,{"args":{"name":"${name}"},"ph":"M","pid":${pid},"name":"process_name"}\n`;
    /** @type {(name: string, pid: number, tid: number, ns: bigint, durNs: bigint) => string} */
    const slice = (name, pid, tid, ns, durNs) =>
      `,{"ph":"X","name":"${name}","pid":"${pid}","tid":"${tid}","ts":"${ns / 1000n}","dur":"${durNs / 1000n}",\n  "args":{\n    "BeginNs":"${ns}",\n    "EndNs":"${ns + durNs}"\n  }\n}\n`;
    /** @type {(phase: string, id: number, pid: number, tid: number, ns: bigint) => string} */
    const flow = (phase, id, pid, tid, ns) =>
      `,{"ts":${ns / 1000n},"ph":"${phase}","cat":"DataFlow","id":${id},"pid":${pid},"tid":${tid},"name":"dep"}\n`;
    writeFileSync(path, `{ "traceEvents":[{}\n${section(2, 'CPU HIP API')}${section(1, 'COPY')}${section(6, 'GPU0')}`);
    appendEach(path, events, (_, ns) => slice('hipLaunchKernel', 2, PID, ns, 4001n));
    appendEach(path, events, (id, ns) => slice(nameOf(id), 6, 1, ns + 6000n, 9001n));
    appendEach(path, events, (id, ns) => flow('s', id, 2, PID, ns + 2000n) + flow('t', id, 6, 1, ns + 6000n));
    appendFileSync(path, ']}\n');
  },
};
