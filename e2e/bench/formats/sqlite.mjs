import { join } from 'node:path';
import Connection from 'libsql';

/**
 * @param {string} path
 * @param {string} sql
 */
export function writeDatabase(path, sql) {
  const connection = new Connection(path);
  connection.exec(`PRAGMA synchronous = OFF; BEGIN; ${sql}; COMMIT`);
  connection.close();
  return path;
}

/** @param {Record<string, string>} tables Their columns. */
const create = (tables, prefix = '', suffix = '') =>
  Object.entries(tables)
    .map(([name, columns]) => `CREATE TABLE ${prefix}${name}${suffix} (${columns});`)
    .join('\n');

/** Inserts the values for each `i` from 1 to `count`. */
const repeat = (/** @type {string} */ table, /** @type {number} */ count, /** @type {string} */ values) =>
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})
   INSERT INTO ${table} SELECT ${values} FROM n;`;

const ID = 'id INTEGER PRIMARY KEY';
const WORK = 'start, end, deviceId, streamId, correlationId, globalPid';

export const NSIGHT_TABLES = create({
  StringIds: `${ID}, value`,
  CUPTI_ACTIVITY_KIND_RUNTIME: 'start, end, globalTid, correlationId, nameId',
  CUPTI_ACTIVITY_KIND_KERNEL: `${WORK}, demangledName, gridX, gridY, gridZ, staticSharedMemory, dynamicSharedMemory`,
  NVTX_EVENTS: 'start, end, eventType, globalTid, text, textId, domainId, category, int64Value',
});

/** Two processes, each with a range around every launch. */
export function nsightSql(/** @type {number} */ launches) {
  const process = '((1 << 48) + ((100 + i % 2) << 24))';
  return `${NSIGHT_TABLES}
    INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'); ${repeat('StringIds', 50, "1 + i, 'gemm_' || i")}
    ${repeat('NVTX_EVENTS', launches, `i * 100, i * 100 + 90, 59, ${process} + 7, 'aten::mm, op_id = ' || i, NULL, 0, NULL, NULL`)}
    ${repeat('CUPTI_ACTIVITY_KIND_RUNTIME', launches, `i * 100 + 10, i * 100 + 30, ${process} + 7, (i + 1) / 2, 1`)}
    ${repeat('CUPTI_ACTIVITY_KIND_KERNEL', launches, `i * 100 + 40, i * 100 + 90, i % 2, 7, (i + 1) / 2, ${process}, 2 + i % 50, 8, 1, 1, 0, 512`)}`;
}

/** An op, its call and its task, for each launch. */
export function ascendSql(/** @type {number} */ launches) {
  const [time, thread] = ['1736410576000000000 + i * 100', '(100 << 32) + 7'];
  return `${create({
    STRING_IDS: `${ID}, value`,
    PYTORCH_API: 'startNs, endNs, globalTid, name, type',
    CANN_API: 'startNs, endNs, type, globalTid, connectionId, name',
    TASK: 'startNs, endNs, deviceId, connectionId, globalTaskId, taskType, streamId',
    COMPUTE_TASK_INFO: 'name, globalTaskId INTEGER PRIMARY KEY',
  })}
    INSERT INTO STRING_IDS VALUES (0, 'aten::mm'), (1, 'launch'), (2, 'KERNEL_AICORE'), (3, 'MatMulV2');
    ${repeat('PYTORCH_API', launches, `CAST(${time} AS TEXT), CAST(${time} + 90 AS TEXT), ${thread}, 0, 50001`)}
    ${repeat('CANN_API', launches, `${time} + 10, ${time} + 30, 10000, ${thread}, i - 1, 1`)}
    ${repeat('TASK', launches, `${time} + 40, ${time} + 90, 0, i - 1, i, 2, 5`)}
    ${repeat('COMPUTE_TASK_INFO', launches, '3, i')}`;
}

export const rpdTables = (/** @type {2 | 3} */ version) =>
  create(
    {
      string: `${ID}, string`,
      ...(version === 3 && { ustring: `${ID}, string` }),
      api: `${ID}, pid, tid, start, end, apiName_id, args_id${version === 3 ? ', domain_id' : ''}`,
      op: `${ID}, gpuId, queueId, start, end, description_id, opType_id`,
      api_ops: `${ID}, api_id, op_id`,
      kernelapi: 'api_ptr_id bigint PRIMARY KEY, gridX, gridY, gridZ, workgroupX, workgroupY, workgroupZ',
      copyapi: 'api_ptr_id bigint PRIMARY KEY, size, kind',
    },
    'rocpd_',
  );

/** The ids of each later session of a file start 2^32 higher. */
export function rpdSql(/** @type {number} */ launches) {
  const [id, time] = ['(1 << 32) + i', '8306017000000000 + i * 100'];
  return `${rpdTables(3)}
    INSERT INTO rocpd_string VALUES (1, 'hipLaunchKernel'), (2, 'KernelExecution');
    ${repeat('rocpd_string', 50, "2 + i, 'gemm_' || i")} INSERT INTO rocpd_ustring VALUES (1, '');
    ${repeat('rocpd_api', launches, `${id}, 100, 100, ${time}, ${time} + 20, 1, 1, NULL`)}
    ${repeat('rocpd_kernelapi', launches, `${id}, 8, 1, 1, 256, 1, 1`)}
    ${repeat('rocpd_op', launches, `${id}, 2, 0, ${time} + 30, ${time} + 80, 3 + i % 50, 2`)}
    ${repeat('rocpd_api_ops', launches, `i, ${id}, ${id}`)}`;
}

/** With process 100, its thread 101, a CPU as agent 0 and a GPU as agent 2. */
export function rocpdTables(/** @type {3 | 4} */ version, suffix = '_01ab') {
  const span = version === 3 ? 'pid, tid, agent_id, stream_id, start, end' : 'track_id, start_id, end_id';
  const grid = 'grid_size_x, grid_size_y, grid_size_z, workgroup_size_x, workgroup_size_y, workgroup_size_z';
  const tables = {
    string: `${ID}, string`,
    info_process: `${ID}, pid, command, environment`,
    info_thread: `${ID}, tid, name`,
    info_agent: `${ID}, nid, type, type_index, product_name`,
    info_kernel_symbol: `${ID}, display_name, arch_vgpr_count`,
    info_pmc: `${ID}, name`,
    track: `${ID}, pid, tid, name_id${version === 4 ? ', agent_id, stream_id' : ''}`,
    event: `${ID}, category_id, stack_id, correlation_id, extdata`,
    arg: `${ID}, event_id, name, value`,
    pmc_event: `${ID}, event_id, pmc_id, value`,
    region: `${ID}, ${span}, name_id, event_id`,
    sample: `${ID}, track_id, ${version === 3 ? 'timestamp' : 'timestamp_id'}, event_id`,
    kernel_dispatch: `${ID}, ${span}, kernel_id, event_id, ${grid}`,
    memory_copy: `${ID}, ${span}, name_id, event_id, src_agent_id, dst_agent_id, size`,
    memory_allocate: `${ID}, ${span}, type, level, address, size, event_id`,
    ...(version === 4 && { timestamp: `${ID}, value`, info_category: `${ID}, name` }),
  };
  return `${create(tables, 'rocpd_', suffix)}
    INSERT INTO rocpd_info_process${suffix} VALUES (1, 100, '/bin/train --fast', '{"OMPI_COMM_WORLD_RANK":"5"}');
    INSERT INTO rocpd_info_thread${suffix} VALUES (1, 101, 'worker');
    INSERT INTO rocpd_info_agent${suffix} VALUES (0, 1, 'CPU', 0, 'EPYC'), (2, 1, 'GPU', 0, 'MI300X');
    INSERT INTO rocpd_info_kernel_symbol${suffix} VALUES (1, 'gemm', 64);`;
}

export function rocpdSql(/** @type {number} */ launches, suffix = '_01ab') {
  const time = '1071420000000000 + i * 100';
  return `${rocpdTables(3, suffix)}
    INSERT INTO rocpd_string${suffix} VALUES (1, 'HIP_RUNTIME_API_EXT'), (2, 'KERNEL_DISPATCH'), (3, 'hipLaunchKernel');
    ${repeat(`rocpd_event${suffix}`, 2 * launches, `i, 1 + (i > ${launches}), 1 + (i - 1) % ${launches}, 0, '{}'`)}
    ${repeat(`rocpd_arg${suffix}`, launches, "i, i, 'sharedMemBytes', '0'")}
    ${repeat(`rocpd_region${suffix}`, launches, `i, 1, 1, NULL, NULL, ${time}, ${time} + 20, 3, i`)}
    ${repeat(`rocpd_kernel_dispatch${suffix}`, launches, `i, 1, 1, 2, 0, ${time} + 30, ${time} + 80, 1, ${launches} + i, 2048, 1, 1, 256, 1, 1`)}`;
}

/** @type {import('../formats.mjs').Writers} */
export const WRITERS = {
  'Ascend database': (folder, events) => writeDatabase(join(folder, 'profile.db'), ascendSql(Math.ceil(events / 3))),
  'Nsight Systems SQLite': (folder, events) =>
    writeDatabase(join(folder, 'a.sqlite'), nsightSql(Math.ceil(events / 3))),
  'rocpd SQLite': (folder, events) => writeDatabase(join(folder, '1_results.db'), rocpdSql(Math.ceil(events / 2))),
  'rocmProfileData SQLite': (folder, events) => writeDatabase(join(folder, 'a.rpd'), rpdSql(Math.ceil(events / 2))),
};
