// Writes raw Ascend captures and opens them.
import { CaptureWriter, HCCL, NODE, TASK } from '../../../e2e/bench/formats/ascend.mjs';
import { writeFolder } from './formats.ts';
import { argsOf, openPath } from './traces.ts';

export const EPOCH_NS = 1_700_000_000_000_000_000n;

export function filesOf(write) {
  const capture = new CaptureWriter();
  write(capture);
  return capture.files();
}

export const openFiles = (files, options) => openPath(writeFolder(files), options);
export const openCapture = (write, options) => openFiles(filesOf(write), options);
export const times = (trace, { slice }) => [Number(BigInt(trace.absolute(slice.startNs)) - EPOCH_NS), slice.durNs];
export const countsOf = (trace, title) => trace.loaded.trace.sources[0].counts.get(title);
export const argOfEach = (trace, key, ...names) =>
  Promise.all(names.map(async (name) => argsOf(await trace.slice(name))[key]));

/** A Node span of 100 ns with one task. */
export function launch(capture, at, op, task, more) {
  capture.api(NODE, 'launch', at, at + 100, op);
  capture.track(at + 50, task, more);
}

export function allReduce(capture, at, task) {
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
