import { readdir } from 'node:fs/promises';
import { Role } from '../../../protocol/roles.ts';
import type { Nanoseconds } from '../../../protocol/units.ts';
import { API_CATEGORY, REDUNDANT_CATEGORY, taskRole } from '../../dialects/ascend.ts';
import { NONE } from '../../model/columns.ts';
import { RowList } from '../../model/row-list.ts';
import { UNFINISHED, UNTIMED } from '../../model/tables.ts';
import { TraceError } from '../../model/trace-error.ts';
import type { Thread } from '../../model/tracks.ts';
import { ActivityWriter } from '../activity-writer.ts';
import type { TraceBuilder } from '../builder.ts';
import type { Input } from '../format.ts';
import { remember } from '../remember.ts';
import { connectionOf } from './apis.ts';
import { PAYLOAD, readCapture } from './capture.ts';
import { Collectives } from './collectives.ts';
import { Counts, countRecords } from './counts.ts';
import { DeviceTasks } from './device-tasks.ts';
import { LEVELS, nameIn } from './enumerations.ts';
import { type Grouped, group } from './group.ts';
import { TaskClass } from './host-tasks.ts';
import { type Joined, join } from './join.ts';
import { Level } from './names.ts';
import { Header } from './records.ts';
import { SliceArgs } from './slice-args.ts';
import { NO_CONTEXT } from './task-keys.ts';
import { deviceIndexOf, Track } from './task-tracks.ts';

const SLICES_A_TURN = 8192;

/** The share of the work that is done when the first slice is written. */
const GROUPED_FRACTION = 0.4;

/** A group's row comes after those of streams, whose ids have 16 bits. */
const FIRST_GROUP_TID = 2 ** 16;

const API_PREFIXES = new Map<number, string>([
  [Level.acl, 'AscendCL'],
  [Level.model, 'Model'],
  [Level.node, 'Node'],
  [Level.hccl, 'Communication'],
  [Level.runtime, 'Runtime'],
]);

const CATEGORIES = new Map([
  [Role.Kernel, 'kernel'],
  [Role.Copy, 'gpu_memcpy'],
  [Role.Fill, 'gpu_memset'],
  [Role.Derived, 'gpu_user_annotation'],
]);

const NAME_PREFIXES = new Map([
  [Role.Copy, 'Memcpy '],
  [Role.Fill, 'Memset '],
]);

export async function* importCapture(input: Input, builder: TraceBuilder): AsyncGenerator<number> {
  const { source } = builder;
  const capture = await readCapture(input.path, await readdir(input.path), builder.problems);
  const all = [...Object.values(capture.host), ...capture.devices.map(({ log }) => log)];
  const records = all.reduce((sum, { count }) => sum + count, 0);
  if (!records) throw new TraceError('its data files hold no whole record');
  source.originSeconds = capture.originSeconds;

  const grouped = yield* group(capture);
  const logs = capture.devices.map((device) => new DeviceTasks(capture, device));
  const writer = new CaptureWriter(builder, grouped, logs);
  const { args } = writer;
  input.argsReader = () => async (position) => args.read(position);
  source.counts.set('Records by thread', countRecords(grouped).table());
  const expected = grouped.apis.count + grouped.tasks.count + capture.host.dpuTrack.count;
  for (const _ of writer.write()) {
    if (++source.eventCount % SLICES_A_TURN === 0)
      yield Math.min(1, GROUPED_FRACTION + ((1 - GROUPED_FRACTION) * source.eventCount) / expected);
  }
  source.counts.set('Tasks by device', writer.taskCounts.table());
  source.eventCount = records;
}

class CaptureWriter {
  readonly args: SliceArgs;
  readonly taskCounts = new Counts('NPU');
  private readonly activity: ActivityWriter;

  constructor(
    private readonly builder: TraceBuilder,
    private readonly grouped: Grouped,
    private readonly logs: DeviceTasks[],
  ) {
    this.args = new SliceArgs(grouped, logs);
    this.activity = new ActivityWriter(builder);
  }

  /** It yields after each slice. */
  *write(): Generator<void> {
    const { tasks, tracks, host } = this.grouped;
    yield* this.writeApis();
    const byDevice = new Map(this.logs.map(({ device }) => [device.index, new RowList()]));
    for (let task = 0; task < tasks.count; task++)
      remember(byDevice, tracks.device(tasks.track(task)), () => new RowList()).push(task);
    for (const [device, hostTasks] of byDevice) yield* this.writeDevice(device, hostTasks.take());
    for (let row = 0; row < host.dpuTrack.count; row++) yield this.writeDpuTask(row);
  }

  private *writeApis(): Generator<void> {
    const { apis, tree, clock, metadata } = this.grouped;
    const pid = String(metadata.pid ?? 'host');
    const threads = new Map<number, Thread>();
    if (apis.count) this.builder.process(pid).name = 'CANN';
    for (let api = 0; api < apis.count; api++) {
      const [level, tid] = [apis.level(api), apis.thread(api)];
      const prefix = API_PREFIXES.get(level) ?? nameIn(LEVELS, level);
      yield this.add(
        remember(threads, tid, () => this.builder.thread(pid, String(tid))),
        tree.isRedundant(api) ? REDUNDANT_CATEGORY : API_CATEGORY,
        `${prefix}@${level === Level.hccl ? apis.itemName(api) : apis.typeName(api)}`,
        apis.hasBegin(api) ? clock.timeOf(apis.beginTicks(api)) : UNTIMED,
        clock.timeOf(apis.endTicks(api)),
        this.args.placeApi(api),
        api,
      );
    }
  }

  private *writeDevice(device: number, hostTasks: Int32Array): Generator<void> {
    const { tasks, tracks } = this.grouped;
    const logAt = this.logs.findIndex((log) => log.device.index === device);
    const log = this.logs[logAt];
    const streams = new Map<number, Thread>();
    const collectives = new Collectives(this.grouped);
    for (const joined of join(this.grouped, hostTasks, log)) {
      const { task, row, repeat, isParent } = joined;
      const ran = row === NONE ? undefined : log;
      const [startNs, endNs] = ran ? [ran.startNs(row), ran.endNs(row)] : [UNTIMED, UNTIMED];
      const stream = task === NONE ? (ran?.stream(row) ?? 0) : tracks.stream(tasks.track(task));
      const role = this.roleOf(joined, ran);
      if (task !== NONE && !isParent && tasks.classOf(task) === TaskClass.Hccl)
        collectives.add(task, repeat, startNs, endNs);
      this.taskCounts.add(device, task === NONE ? 'device_only' : ran ? 'joined' : 'host_only');
      yield this.add(
        remember(streams, stream, () => this.activity.stream(device, stream, undefined, 'NPU')),
        CATEGORIES.get(role) ?? 'cuda_sync',
        (NAME_PREFIXES.get(role) ?? '') + (task === NONE ? ran?.typeName(row) : tasks.name(task)),
        startNs,
        endNs,
        this.args.placeTask(task, logAt, row),
        task === NONE ? NONE : tasks.launch(task),
      );
    }
    const groups = new Map<string, number>();
    for (const { name, group, task, startNs, endNs } of collectives.list()) {
      const tid = remember(groups, group, () => FIRST_GROUP_TID + groups.size);
      const thread = this.activity.stream(device, tid, `Group ${group} Communication`, 'NPU');
      yield this.add(thread, 'kernel', name, startNs, endNs, this.args.placeCollective(task), tasks.launch(task));
    }
  }

  /** The tasks of a collective and the parents of subtasks take time that others already account for. */
  private roleOf({ task, row, isParent }: Joined, ran?: DeviceTasks): Role {
    const { tasks, tracks } = this.grouped;
    if (isParent || (task !== NONE && tasks.classOf(task) === TaskClass.Hccl)) return Role.Derived;
    if (task !== NONE && tasks.classOf(task) === TaskClass.Compute) return Role.Kernel;
    const hostType = task === NONE ? '' : tracks.typeName(tasks.track(task));
    if (/\D/.test(hostType) || !ran) return taskRole(hostType) ?? Role.DeviceWait;
    return taskRole(ran.typeName(row)) ?? (ran.context(row) === NO_CONTEXT ? Role.DeviceWait : Role.Derived);
  }

  private writeDpuTask(row: number): void {
    const { tracks, clock, host } = this.grouped;
    const { dpuTrack } = host;
    const stream = dpuTrack.u16(row, Track.stream);
    const thread = this.builder.thread(String(dpuTrack.u16(row, Track.device) | 0x1000), String(stream));
    thread.process.labels.add(`DPU ${deviceIndexOf(dpuTrack, row)}`);
    const timeAt = (at: number) => clock.timeOf(dpuTrack.ticks(row, at, clock));
    const name = tracks.dpuKernelName(row) ?? 'AI_CPU';
    this.add(thread, 'kernel', name, timeAt(PAYLOAD + 16), timeAt(Header.time), this.args.placeDpuTask(row), NONE);
  }

  /** `api` is the slice's own, or the one that launched it. */
  private add(
    thread: Thread,
    category: string,
    name: string,
    startNs: Nanoseconds,
    endNs: Nanoseconds,
    position: number,
    api: number,
  ): void {
    const { builder } = this;
    const label = builder.sliceLabel(category, name);
    const durNs = endNs >= startNs ? endNs - startNs : Number.isNaN(startNs) ? 0 : UNFINISHED;
    const correlation = api === NONE ? NONE : connectionOf(api);
    builder.addSlice(builder.trackFor(thread, label), label, startNs, durNs, position, correlation, NONE);
  }
}
