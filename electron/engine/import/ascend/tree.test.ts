import { describe, expect, test } from 'vitest';
import { ACL, HCCL, MODEL, NODE, RUNTIME, TASK } from '../../../../e2e/bench/formats/ascend.mjs';
import { Role } from '../../../protocol/roles.ts';
import { allReduce, argOfEach, countsOf, launch, openCapture, times } from '../../testing/ascend.ts';
import { deviceTotals } from '../../testing/formats.ts';
import { argsOf } from '../../testing/traces.ts';

const redundant = async (trace) =>
  (await trace.all()).filter((details) => argsOf(details).redundant).map(({ fullName }) => fullName);

describe('grouping', () => {
  test('APIs sort by time, the higher level first, and are counted by thread and kind', async () => {
    const trace = await openCapture((capture) => {
      capture.api(RUNTIME, 'r', 10, 50);
      capture.api(NODE, 'n', 10, 50);
      capture.api(MODEL, 'm', 10, 50);
      capture.thread = 2;
      capture.api(MODEL, 'early', 5, 50);
      capture.host('additional.graph_id_map', MODEL, 70, [[0, 8, 'graph']]);
    });
    expect(await argOfEach(trace, 'connection_id', 'Model@early', 'Model@m', 'Node@n', 'Runtime@r')).toEqual([
      '1',
      '2',
      '3',
      '4',
    ]);
    expect((await trace.slice('Runtime@r')).depth).toBe(2);
    expect(countsOf(trace, 'Records by thread')).toEqual({
      'Thread 1': { api: 3 },
      'Thread 2': { api: 1, graph_id_map: 1 },
    });
    expect(trace.problems).toEqual({});
  });

  test('an API of no length is redundant at each level of the tree, and still counted', async () => {
    const trace = await openCapture((capture) => {
      for (const level of [ACL, MODEL, NODE, HCCL, RUNTIME]) capture.api(level, 'a', 10, 10, 'a');
    });
    expect(await redundant(trace)).toEqual(['AscendCL@a', 'Model@a', 'Node@a', 'Communication@a']);
    expect([trace.totals.slices, trace.problems]).toEqual([5, { 'redundant-api': 3 }]);
  });

  test.each([
    [ACL, 'AscendCL', {}],
    [MODEL, 'Model', { 'redundant-api': 2 }],
    [HCCL, 'Communication', { 'redundant-api': 2 }],
  ])('at level %i, overlapping or touching the last accepted API is redundant', async (level, prefix, problems) => {
    const trace = await openCapture((capture) => {
      capture.api(level, 'first', 1000, 5000, 'first');
      capture.api(level, 'overlaps', 2000, 9000, 'overlaps');
      capture.api(level, 'touches', 5000, 6000, 'touches');
      capture.api(level, 'clear', 5001, 7000, 'clear');
    });
    expect(await redundant(trace)).toEqual([`${prefix}@overlaps`, `${prefix}@touches`]);
    expect(trace.problems).toEqual(problems);
    expect(countsOf(trace, 'Records by thread')['Thread 1']).toEqual({ api: 4, redundant_api: 2 });
  });

  test('among ACL calls, only recording and awaiting an event are reported', async () => {
    const trace = await openCapture((capture) => {
      for (const name of ['outer', 'aclrtRecordEvent', 'aclrtStreamWaitEvent', 'opCompile'])
        capture.api(ACL, name, 10, 50);
    });
    expect([(await redundant(trace)).length, trace.problems]).toEqual([3, { 'redundant-api': 2 }]);
  });

  test.each([undefined, 1])('a redundant API owns no children and no tasks, in batches of %s', async (batchEvents) => {
    const trace = await openCapture(
      (capture) => {
        capture.api(ACL, 'outer', 10, 900);
        capture.api(ACL, 'inner', 20, 800);
        launch(capture, 100, 'Add', 1);
        capture.track(500, 2, { type: TASK.MEMCPY_ASYNC });
        for (const task of [1, 2]) capture.run(1000 * task, 1000 * task + 5, task);
      },
      { batchEvents },
    );
    expect((await trace.slice('Node@launch')).parent.name).toBe('AscendCL@outer');
    expect((await trace.slice('Memcpy MEMCPY_ASYNC')).launch.name).toBe('AscendCL@outer');
    expect((await trace.slice('AscendCL@inner')).deviceOps.total).toBe(0);
    expect((await trace.slice('AscendCL@outer')).deviceOps.total).toBe(2);
    expect(trace.problems).toEqual({});
  });

  test('nodes may nest; basic info goes to the inner one, and the rest to the outer', async () => {
    const trace = await openCapture((capture) => {
      capture.api(NODE, 'outer', 10, 90);
      capture.api(NODE, 'inner', 20, 40);
      capture.basic(30, 'In');
      capture.basic(60, 'Out');
      capture.host('compact.node_attr_info', NODE, 30, [
        [0, 8, 'In'],
        [12, 8, 'axis:1'],
      ]);
    });
    expect(await redundant(trace)).toEqual([]);
    expect(await argOfEach(trace, 'Op Name', 'Node@inner', 'Node@outer')).toEqual(['In', 'Out']);
    expect(await argOfEach(trace, 'Attributes', 'Node@inner', 'Node@outer')).toEqual([undefined, 'axis:1']);
  });

  test('a record belongs to a span of its thread from after its start to its end', async () => {
    const trace = await openCapture((capture) => {
      capture.api(NODE, 'launch', 10, 20);
      for (const time of [10, 20, 21]) capture.basic(time, `at ${time}`);
      capture.thread = 2;
      capture.basic(15, 'elsewhere');
    });
    expect(Object.values(argsOf(await trace.slice('Node@launch'))).filter((value) => /^at|^else/.test(value))).toEqual([
      'at 20',
    ]);
    expect(trace.problems).toEqual({ 'unattached-record': 3 });
  });

  test('a task goes to the deepest span, down to five levels, or to none', async () => {
    const trace = await openCapture((capture) => {
      for (let depth = 1; depth <= 7; depth++) capture.api(NODE, `n${depth}`, depth, 100 - depth, `op${depth}`);
      for (const [task, time] of [50, 98, 200].entries()) {
        capture.track(time, task, { kernel: 'bare' });
        capture.run(300 + task, 301 + task, task);
      }
    });
    const launches = await Promise.all(
      ['op5', 'op2', 'bare'].map(async (name) => (await trace.slice(name)).launch?.name),
    );
    expect(launches).toEqual(['Node@n5', 'Node@n2', undefined]);
  });

  test('a kernel has its model, its op and its concatenated tensors as args', async () => {
    const trace = await openCapture((capture) => {
      capture.api(MODEL, 'Execute', 10, 500, 9, 3);
      capture.host('additional.fusion_op_info', MODEL, 20, [
        [0, 8, 'Fused'],
        [8, 4, 2],
        [44, 8, 64],
        [52, 8, 'a'],
        [60, 8, 'b'],
      ]);
      launch(capture, 100, 'Item', 1);
      capture.tensors(
        200,
        'Concat',
        [1, 2, 3, 4, 5].map((size) => [0, 2, 1, size]),
      );
      capture.tensors(200, 'Concat', [
        [1, 0x204, 27, 3, 5, 0, 9],
        [1, 0xffffffff, 0],
      ]);
      capture.age = 'aging';
      capture.basic(200, 'Concat', 'ConcatD', 2 * 2 ** 16 + 20);
      capture.run(600, 700, 1);
    });
    expect(argsOf(await trace.slice('Concat'))).toMatchObject({
      'Model Id': '9',
      'Request Id': '3',
      'Op Type': 'ConcatD',
      'Block Dim': '20',
      'Mix Block Dim': '40',
      'Op State': 'dynamic',
      'Input Shapes': '[[1], [2], [3], [4], [5]]',
      'Output Shapes': '[[3, 5], []]',
      'Output Formats': '["FRACTAL_Z:2", "UNDEFINED"]',
      'Output Data Types': '["DT_BF16", "FLOAT"]',
    });
    expect(argsOf(await trace.slice('Model@Execute'))).toMatchObject({
      'Fused Ops': '["a", "b"]',
      'Total Memory': '64',
    });
    expect(countsOf(trace, 'Records by thread')['Thread 1'].tensor_info).toBe(1);
  });

  test('without a Model span, the model is that of a captured stream', async () => {
    const trace = await openCapture((capture) => {
      capture.host('compact.capture_stream_info', RUNTIME, 150, [
        [2, 2, 2],
        [6, 2, 8],
      ]);
      capture.host('compact.capture_stream_info', RUNTIME, 350, [
        [0, 2, 1],
        [2, 2, 0xffff],
        [6, 2, 8],
      ]);
      for (const [task, name] of [...'abc'].entries()) launch(capture, 1 + 200 * task, name, task);
    });
    expect(await argOfEach(trace, 'Model Id', ...'abc')).toEqual(['4294967295', '8', '4294967295']);
  });

  test('a task is compute, and named after its node, only under a node that is an op', async () => {
    const trace = await openCapture((capture) => {
      launch(capture, 100, 'Dsa', 1, { type: TASK.STARS_COMMON });
      launch(capture, 300, 'LcclAllReduce', 2, { kernel: 'lccl kernel' });
      capture.api(NODE, 'step_info', 500, 600, 'step');
      capture.track(550, 3, { type: TASK.STARS_COMMON });
      launch(capture, 700, 'Op', 4, { type: TASK.EVENT_RECORD });
      capture.track(900, 5, { type: TASK.MAINTENANCE });
      for (const task of [1, 2, 3, 4]) capture.run(1000 * task, 1000 * task + 1, task);
    });
    expect((await trace.all()).filter(({ launch }) => launch).map(({ slice }) => [slice.name, slice.role])).toEqual([
      ['Dsa', Role.Kernel],
      ['lccl kernel', Role.Kernel],
      ['STARS_COMMON', Role.DeviceWait],
      ['EVENT_RECORD', Role.DeviceWait],
    ]);
  });

  test('each context is a task, and their parent is no work', async () => {
    const trace = await openCapture((capture) => {
      launch(capture, 100, 'Graph', 1, { type: TASK.FFTS_PLUS });
      capture.contexts(NODE, 200, 'A', [0, 1]);
      capture.contexts(NODE, 200, 'B', [2]);
      capture.track(300, 2, { type: TASK.KERNEL_MIX_AIC, kernel: 'Mixed' });
      capture.run(900, 2000, 1);
      for (const context of [0, 1, 2]) capture.run(1000 + 100 * context, 1010 + 100 * context, 1, { context });
      capture.run(2990, 3010, 2);
      capture.run(3000, 3005, 2, { context: 0 });
    });
    expect(deviceTotals(trace)).toEqual([4, 35, 3]);
    expect((await trace.slice('Node@launch')).deviceOps.slices.map(({ name }) => name)).toEqual(['A', 'A', 'B']);
    expect([argsOf(await trace.slice('Mixed'))['Subtask Id'], trace.problems]).toEqual(['0', {}]);
  });

  test('a collective is one op over its master tasks, launched by its node', async () => {
    const trace = await openCapture((capture) => allReduce(capture, 1000, 1));
    const op = (await trace.all()).find(({ slice }) => slice.role === Role.Communication);
    expect([times(trace, op), op.launch.name, deviceTotals(trace), trace.problems]).toEqual([
      [1200, 200],
      'Node@launch',
      [1, 200, 1],
      {},
    ]);
    expect(argsOf(op)).toMatchObject({
      data_type: 'FP32',
      alg_type: 'MESH-RING',
      count: '4096',
      relay: 'no',
      retry: 'yes',
    });
    expect(argsOf(await trace.slice('Notify_Wait'))).toMatchObject({
      'Subtask Id': '1',
      master: 'yes',
      'dst rank': '5',
      notify_id: '18446744073709551615',
      'link type': 'HCCS',
      'rdma type': 'INVALID_TYPE',
    });
    expect(argsOf(await trace.slice('Memcpy')).master).toBe('no');
  });

  test('a range of HCCL contexts must have two ends', async () => {
    const trace = await openCapture((capture) => {
      allReduce(capture, 1000, 1);
      capture.contexts(HCCL, 1040, 'Launch_Ffts', [3, 4, 5]);
    });
    expect(trace.problems).toEqual({ 'damaged-record': 1 });
  });

  test('a DPU task stays out of the tree, and takes its name from its track', async () => {
    const trace = await openCapture((capture) => {
      launch(capture, 100, 'Op', 70000, { device: 0x1002, kernel: 'OnDpu' });
      capture.host('compact.dpu_track', RUNTIME, 180, [
        [0, 2, 0x1002],
        [2, 2, 4],
        [4, 4, 70000],
        [16, 8, 120],
      ]);
    });
    const task = await trace.slice('OnDpu');
    expect([times(trace, task), task.launch, argsOf(task)['Task Type'], trace.totals.slices]).toEqual([
      [120, 60],
      undefined,
      'AI_CPU',
      2,
    ]);
    expect(trace.tracks.get(task.slice.track).group.name).toBe('DPU 2');
  });

  test('the extension of a track counts only if its length says so', async () => {
    const trace = await openCapture((capture) => {
      for (const [name, length] of [
        ['new', 40],
        ['old', 24],
      ])
        capture.host(
          'compact.task_track',
          RUNTIME,
          length,
          [
            [4, 4, length],
            [8, 8, TASK.KERNEL_SIMT],
            [16, 8, name],
            [24, 2, 7],
            [32, 2, 3],
          ],
          0,
          length,
        );
    });
    expect(await argOfEach(trace, 'grid', 'new', 'old')).toEqual(['[7, 0, 0]', undefined]);
    expect(await argOfEach(trace, 'block', 'new')).toEqual(['[0, 3, 0]']);
  });
});
