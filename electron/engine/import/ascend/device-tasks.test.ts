import { describe, expect, test } from 'vitest';
import { ACL, NODE, RUNTIME } from '../../../../e2e/bench/formats/ascend.mjs';
import { argOfEach, countsOf, filesOf, launch, openCapture, openFiles, times } from '../../testing/ascend.ts';
import { deviceTotals } from '../../testing/formats.ts';
import { argsOf } from '../../testing/traces.ts';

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
