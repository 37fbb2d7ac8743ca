import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { ACL, HCCL, MODEL, NODE, RUNTIME, TASK } from '../../../../e2e/bench/formats/ascend.mjs';
import { allReduce, filesOf, launch, openCapture, openFiles, times } from '../../testing/ascend.ts';
import { deviceTotals, expectRoundTrip, expectSurvivesDamage, writeFolder } from '../../testing/formats.ts';
import { argsOf, openPath } from '../../testing/traces.ts';

const APIS = 'host/data/unaging.api_event.data.slice_0';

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
