import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { ACL, CaptureWriter, HCCL, MODEL, NODE, RUNTIME, TASK } from '../../../../e2e/bench/formats/ascend.mjs';
import { Role } from '../../../protocol/roles.ts';
import { deviceTotals, expectRoundTrip, expectSurvivesDamage, writeFolder } from '../../testing/formats.ts';
import { argsOf, openPath } from '../../testing/traces.ts';

const EPOCH_NS = 1_700_000_000_000_000_000n;
const APIS = 'host/data/unaging.api_event.data.slice_0';

function filesOf(write) {
  const capture = new CaptureWriter();
  write(capture);
  return capture.files();
}

const openFiles = (files, options) => openPath(writeFolder(files), options);
const openCapture = (write, options) => openFiles(filesOf(write), options);
const times = (trace, { slice }) => [Number(BigInt(trace.absolute(slice.startNs)) - EPOCH_NS), slice.durNs];
const countsOf = (trace, title) => trace.loaded.trace.sources[0].counts.get(title);
const redundant = async (trace) =>
  (await trace.all()).filter((details) => argsOf(details).redundant).map(({ fullName }) => fullName);
const argOfEach = (trace, key, ...names) =>
  Promise.all(names.map(async (name) => argsOf(await trace.slice(name))[key]));

/** A Node span of 100 ns with one task. */
function launch(capture, at, op, task, more) {
  capture.api(NODE, 'launch', at, at + 100, op);
  capture.track(at + 50, task, more);
}

function allReduce(capture, at, task) {
  capture.api(NODE, 'launch', at, at + 100, 'hcom_allReduce_');
  capture.host('compact.hccl_op_info', NODE, at + 100, [
    [0, 1, 2],
    [1, 1, 4],
    [2, 8, 'MESH-RING'],
    [10, 8, 4096],
    [18, 8, 'world'],
  ]);
  capture.api(HCCL, 'master', at + 10, at + 40, 'Launch_Ffts');
  capture.contexts(HCCL, at + 40, 'Launch_Ffts', [0, 2]);
  capture.host('additional.hccl_info', HCCL, at + 40, [
    [0, 8, 'Notify_Wait'],
    [28, 4, 5],
    [44, 4, 1],
    [48, 8, 2n ** 64n - 1n],
    [104, 4, 1],
    [112, 4, 0xffffffff],
  ]);
  capture.track(at + 20, task, { type: TASK.FFTS_PLUS });
  capture.api(HCCL, 'slave', at + 50, at + 90, 'Memcpy');
  capture.track(at + 60, task, { type: TASK.MEMCPY_ASYNC, stream: 3 });
  capture.run(at + 190, at + 410, task);
  for (const context of [0, 1, 2]) capture.run(at + 200, at + 300 + 50 * context, task, { context });
  capture.run(at + 150, at + 500, task, { stream: 3 });
}

function everything(capture) {
  capture.event(MODEL, 'ModelExecute', 10, 9, 3);
  capture.api(ACL, 'aclnnMm', 90, 300);
  capture.api(ACL, 'aclrtRecordEvent', 95, 250);
  launch(capture, 100, 'MatMul', 1);
  capture.basic(200, 'MatMul');
  capture.tensors(200, 'MatMul', [[0, 2, 1, 4]]);
  capture.run(1000, 1500, 1);
  capture.api(ACL, 'aclrtMemcpyAsync', 400, 500);
  capture.track(450, 2, { type: TASK.MEMCPY_ASYNC });
  capture.run(1500, 1600, 2);
  allReduce(capture, 2000, 3);
  capture.event(MODEL, 'ModelExecute', 3000, 9, 3);
  capture.api(ACL, 'aclrtSynchronizeStream', 3100, 3200);
  capture.flip(3300, 0, 1);
}

describe('files', () => {
  test('slices are read by age and then by number, across a split record, gzipped or not', async () => {
    const { [APIS]: bytes, ...files } = filesOf((capture) => {
      for (const time of [10, 20, 40, 80]) capture.event(MODEL, 'Execute', time, 0, 0);
    });
    const trace = await openFiles({
      ...files,
      'host/data/aging.api_event.data.slice_0': bytes.subarray(120),
      'host/data/unaging.api_event.data.slice_10': gzipSync(bytes.subarray(50, 120)),
      'host/data/unaging.api_event.data.slice_2': bytes.subarray(0, 50),
      'host/data/unaging.api_event.data.slice_2.done': 'filesize:50',
    });
    expect((await trace.all()).map((details) => times(trace, details))).toEqual([
      [10, 10],
      [40, 40],
    ]);
    expect(trace.problems).toEqual({});
  });

  test('a record without the magic is skipped, and a cut slice loses only its last record', async () => {
    const files = filesOf((capture) => {
      for (const [at, name] of [...'abcd'].entries()) capture.api(ACL, name, 10 * at + 1, 10 * at + 5);
    });
    const bytes = files[APIS].fill(0, 0, 1);
    const trace = await openFiles({
      ...files,
      [APIS]: bytes.subarray(0, 100),
      [APIS.replace(/0$/, '1')]: bytes.subarray(120),
    });
    expect(trace.names).toEqual(['AscendCL@b', 'AscendCL@d']);
    expect(trace.problems).toEqual({ 'damaged-record': 1, 'cut-off': 1 });
  });

  test('dictionaries split at the first colon, the last entry wins, and a missing one shows its number', async () => {
    const trace = await openFiles({
      ...filesOf((capture) => {
        capture.api(HCCL, 'master', 1, 2, 2n ** 64n - 2n);
        capture.api(HCCL, 'master', 3, 4, 2n ** 64n - 3n);
        for (const type of [27, 29]) capture.host('api_event.data', RUNTIME, 5, [[0, 8, 6]], type);
      }),
      'host/data/aging.additional.hash_dic.slice_0': '18446744073709551614:old\n18446744073709551614:a::b\n',
    });
    expect(trace.names).toEqual([
      'Communication@18446744073709551613',
      'Communication@a::b',
      'Runtime@29',
      'Runtime@DYNAMIC_ENABLE',
    ]);
  });

  test('events pair on level, type, thread, request and item', async () => {
    const trace = await openCapture((capture) => {
      capture.event(MODEL, 'Load', 10, 1, 7);
      capture.event(NODE, 'Load', 11, 1, 7);
      capture.event(MODEL, 'Execute', 12, 1, 7);
      capture.event(MODEL, 'Load', 13, 2, 7);
      capture.event(MODEL, 'Load', 14, 1, 8);
      capture.thread = 2;
      capture.event(MODEL, 'Load', 15, 1, 7);
      capture.thread = 1;
      capture.event(MODEL, 'Load', 30, 1, 7);
    });
    const [load, ...others] = await trace.all();
    expect([times(trace, load), argsOf(load)['Request Id'], others]).toEqual([[10, 20], '7', []]);
    expect(trace.problems).toEqual({ 'lone-event': 5 });
  });

  test('it survives export, alone and as one of two ranks', async () => {
    const folder = writeFolder(filesOf(everything));
    const trace = await openPath(folder);
    expect(deviceTotals(trace)).toEqual([3, 800, 3]);
    const essence = async (one) =>
      (await one.all())
        .map((details) => [details.fullName, details.slice.role, details.parent?.name, details.launch?.name])
        .sort();
    expect(await essence(await expectRoundTrip(trace))).toEqual(await essence(trace));
    const ranks = await openPath([folder, writeFolder(filesOf(everything))], {
      alignment: { method: 'collectives', offsets: {} },
    });
    expect(ranks.loaded.trace.sources[1].alignment.matched).toBe(1);
    expect(deviceTotals(await expectRoundTrip(ranks))).toEqual([6, 1600, 6]);
  });

  test('it survives damage to any of its files', async () => {
    const files = filesOf(everything);
    for (const [name, content] of Object.entries(files))
      await expectSurvivesDamage(Buffer.from(content), (bytes) => writeFolder({ ...files, [name]: bytes }), 1);
  });

  test('a folder without a record, and one file of a capture, are explained', async () => {
    await expect(openFiles({ [APIS]: '' })).rejects.toThrow('no whole record');
    await expect(openFiles({ any: filesOf(everything)[APIS] })).rejects.toThrow('open the PROF folder');
  });
});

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

describe('batches', () => {
  const batchesWith = async (info, flipNumber) => {
    const trace = await openCapture((capture) => {
      Object.assign(capture.info, info);
      const track = (time, task, kernel, stream) => capture.track(time, 9 * 2 ** 16 + task, { kernel, stream });
      track(10, 65535, 'before');
      track(20, 0, 'raced');
      capture.flip(30, 1, flipNumber);
      track(30, 0, 'with it');
      track(40, 2, 'after');
      track(50, 2, 'other stream', 3);
    });
    return (await argOfEach(trace, 'Batch Id', 'before', 'raced', 'with it', 'after', 'other stream')).join('');
  };

  test('a flip starts a batch, which takes in the tasks that raced it unless the stream was destroyed', async () => {
    expect([await batchesWith({}, 1), await batchesWith({}, 65535)]).toEqual(['01110', '00010']);
  });

  test.each([{ drvVersion: 0x072210 }, ...['0', '2', '11'].map((version) => ({ platform_version: version }))])(
    'with %o the recorded batch stands',
    async (info) => expect(await batchesWith(info, 1)).toBe('99999'),
  );

  test('the device counts batches by its own flips', async () => {
    const trace = await openCapture((capture) => {
      launch(capture, 100, 'First', 5);
      capture.run(300, 310, 5);
      capture.flip(400, 0, 1);
      launch(capture, 500, 'Second', 5);
      capture.run(700, 720, 5);
    });
    expect([deviceTotals(trace), times(trace, await trace.slice('Second'))]).toEqual([
      [2, 30, 2],
      [700, 20],
    ]);
  });

  test.each(['15', '16'])(
    'platform %s has wide task ids, no contexts, and streams only on the host',
    async (version) => {
      const trace = await openCapture((capture) => {
        capture.info.platform_version = version;
        launch(capture, 100, 'Wide', 70000, { stream: 9 });
        capture.contexts(NODE, 200, 'Wide', [0, 1]);
        capture.run(300, 310, 70000);
      });
      expect(argsOf(await trace.slice('Wide'))).toMatchObject({ 'Task Id': '70000', 'Batch Id': '0', stream: '9' });
      expect([deviceTotals(trace), trace.problems]).toEqual([[1, 10, 1], {}]);
    },
  );
});

describe('the join', () => {
  test('one host task takes every run; several take none; either side alone is kept', async () => {
    const trace = await openCapture((capture) => {
      for (const [at, [name, task]] of [
        ['Replayed', 1],
        ['Twin', 2],
        ['Twin', 2],
        ['Never', 3],
      ].entries())
        launch(capture, 1 + 200 * at, name, task);
      for (const [at, task] of [1, 1, 2].entries()) capture.run(1000 + 10 * at, 1005 + 10 * at, task);
      capture.run(2000, 2001, 1, { device: 1 });
      capture.run(3000, undefined, 7);
      capture.run(undefined, 3000, 8);
    });
    expect(deviceTotals(trace)).toEqual([5, 16, 2]);
    expect(trace.problems).toEqual({ 'ambiguous-task': 2, untimed: 1, unfinished: 1, 'lone-event': 1 });
    expect((await trace.slice('Never')).launch.name).toBe('Node@launch');
    expect(argsOf(await trace.slice('AI_CORE')).connection_id).toBe('-1');
    expect(countsOf(trace, 'Tasks by device')).toEqual({
      'NPU 0': { joined: 2, device_only: 2, host_only: 1 },
      'NPU 1': { device_only: 1 },
    });
  });

  test.each([
    ['bit 12', false, 0, [0x5803, 0xe005], [3, 0x4005]],
    ['bit 13', false, 0, [0x2abc, 0x5803], [3, 0x5abc]],
    ['neither', false, 0, [0x0803, 0xe005], [3, 0xe005]],
    ['expanded', true, 0, [0x7003, 0xe005], [0x7003, 0xe005]],
    ['expanded with bit 15', true, 0, [0x9234, 0xf003], [0x7003, 0x9234]],
    ['expanded, of a plain type', true, 3, [0x9234, 0xf003], [0x1234, 0xf003]],
  ])('ids are unscrambled: %s', async (_, isExpanded, type, [rawStream, rawTask], [stream, task]) => {
    const trace = await openCapture((capture) => {
      capture.host('compact.expand_stream_spec', RUNTIME, 1, [[0, 1, Number(isExpanded)]]);
      launch(capture, 100, 'Op', task, { stream });
      capture.run(300, 310, rawTask, { stream: rawStream, type });
    });
    expect(deviceTotals(trace)).toEqual([1, 10, 1]);
  });
});

describe('clocks', () => {
  const [HOST, DEVICE] = [2n ** 60n, 2n ** 62n];
  const withCounters = (capture) => {
    capture.info.CPU = [{ Frequency: '1' }, { Frequency: '100.000000' }];
    capture.info.DeviceInfo = [{ hwts_frequency: '50' }];
    capture.start = { collectionTimeBegin: '1700000000000001', clockMonotonicRaw: '9007199254740993' };
    capture.hostLog = `[Host]\nclock_monotonic_raw: 9007199254741000\ncntvct: ${HOST}\ncntvct_diff: 3\n`;
    capture.deviceLog = `cntvct: ${DEVICE}\n`;
    capture.api(ACL, 'call', HOST + 1n, HOST + 4n);
    capture.run(DEVICE + 5n, DEVICE + 7n, 1);
  };

  test('both counters are put on the wall clock, exactly', async () => {
    const trace = await openCapture(withCounters);
    expect((await trace.all()).map((details) => times(trace, details))).toEqual([
      [1047, 30],
      [1137, 40],
    ]);
    expect(trace.problems).toEqual({});
  });

  test('at 1000 MHz the host’s ticks are monotonic time already', async () => {
    const trace = await openCapture((capture) => {
      capture.start.clockMonotonicRaw = '500';
      capture.hostLog = '[Host]\nclock_monotonic_raw: 7\ncntvct: 99\n';
      capture.api(ACL, 'early', 100, 200);
      capture.api(ACL, 'no begin', 0, 600);
    });
    expect([times(trace, await trace.slice('AscendCL@early')), trace.problems]).toEqual([[-400, 100], { untimed: 1 }]);
  });

  test('without anchors, durations stand and the doubt is reported', async () => {
    const trace = await openFiles({ ...filesOf(withCounters), 'host/host_start.log': '' });
    expect([(await trace.all()).map(({ slice }) => slice.durNs), trace.problems]).toEqual([
      [30, 40],
      { 'no-clock': 2 },
    ]);
  });
});
