import { Int32Column, itemAt, NONE } from '../../model/columns.ts';
import type { ArgValue } from '../args-reader.ts';
import { remember } from '../remember.ts';
import { connectionOf } from './apis.ts';
import { PAYLOAD } from './capture.ts';
import type { DeviceTasks } from './device-tasks.ts';
import { ACL_MODES, LEVELS, nameIn } from './enumerations.ts';
import type { Grouped } from './group.ts';
import { TaskClass } from './host-tasks.ts';
import { Level } from './names.ts';
import { type Fields, fieldsOf, launchFields } from './payloads.ts';
import { Header } from './records.ts';
import { deviceIndexOf, Track } from './task-tracks.ts';
import { ATTACHED_KINDS } from './tree.ts';

const POSITION_STEP = 8;
const NO_MODEL = 0xffffffff;

/** The payload of a record that tells when a stream is captured into a model, and when that model is destroyed. */
const Captured = { isDestroyed: PAYLOAD, stream: PAYLOAD + 2, model: PAYLOAD + 6, device: PAYLOAD + 8 } as const;

/** What stands behind a position after those of the APIs. The numbers from 0 are places among the devices' logs. */
const [DPU_TASK, COLLECTIVE, HOST_ONLY] = [-1, -2, -3];

/** Hands out the slices' positions, and decodes their args from the records. */
export class SliceArgs {
  private count = 0;
  private readonly kinds = new Int32Column();
  private readonly tasks = new Int32Column();
  private readonly rows = new Int32Column();
  /** Rows of capture records, by device and stream or, for the destroyed, by device and model. */
  private readonly captures = new Map<string, number[]>();

  constructor(
    private readonly grouped: Grouped,
    private readonly logs: DeviceTasks[],
  ) {
    const { captureStream } = grouped.host;
    for (let row = 0; row < captureStream.count; row++) {
      const field = (at: number) => captureStream.u16(row, at);
      const what = field(Captured.isDestroyed) ? `model ${field(Captured.model)}` : field(Captured.stream);
      remember(this.captures, `${field(Captured.device)} ${what}`, () => []).push(row);
    }
  }

  placeApi(api: number): number {
    return api * POSITION_STEP;
  }

  placeTask(task: number, log: number, row: number): number {
    return this.place(row === NONE ? HOST_ONLY : log, task, row);
  }

  placeCollective(task: number): number {
    return this.place(COLLECTIVE, task, NONE);
  }

  placeDpuTask(row: number): number {
    return this.place(DPU_TASK, NONE, row);
  }

  /** A key that several records have is numbered from its second use on. */
  read(position: number): Map<string, ArgValue> {
    const args = new Map<string, ArgValue>();
    const uses = new Map<string, number>();
    for (const [key, value] of this.fieldsAt(position / POSITION_STEP).flatMap(Object.entries)) {
      const use = (uses.get(key) ?? 0) + 1;
      uses.set(key, use);
      args.set(use > 1 ? `${key} (${use})` : key, value);
    }
    return args;
  }

  private place(kind: number, task: number, row: number): number {
    this.kinds.set(this.count, kind);
    this.tasks.set(this.count, task);
    this.rows.set(this.count, row);
    return (this.grouped.apis.count + this.count++) * POSITION_STEP;
  }

  private fieldsAt(place: number): Fields[] {
    const at = place - this.grouped.apis.count;
    if (at < 0) return this.ofApi(place);
    const [kind, task, row] = [this.kinds.get(at), this.tasks.get(at), this.rows.get(at)];
    if (kind === DPU_TASK) return [this.ofDpuTask(row)];
    if (kind === COLLECTIVE) return this.ofCollective(task);
    return task === NONE ? [ofDeviceTask(itemAt(this.logs, kind), row)] : this.ofHostTask(task);
  }

  private ofApi(api: number): Fields[] {
    const { apis, tree } = this.grouped;
    const level = apis.level(api);
    const own: Fields = {
      level: nameIn(LEVELS, level),
      Mode: level === Level.acl ? nameIn(ACL_MODES, apis.type(api) >>> 16) : apis.typeName(api),
      item_id: apis.itemName(api),
      connection_id: connectionOf(api),
    };
    if (level === Level.model) own['Request Id'] = apis.requestId(api);
    if (tree.isRedundant(api)) own.redundant = 'yes';
    return [own, ...ATTACHED_KINDS.flatMap((kind) => fieldsOf(this.grouped, kind, tree.recordsOf(api, kind)))];
  }

  private ofHostTask(task: number): Fields[] {
    const { grouped } = this;
    const { tasks, tracks } = grouped;
    const track = tasks.track(task);
    const own = {
      ...this.launchOf(task),
      stream: tracks.stream(track),
      'Task Type': tracks.typeName(track),
      'Task Id': tracks.task(track),
      'Batch Id': tracks.batch(track),
      'Subtask Id': tasks.context(task),
      ...launchFields(grouped, track, tracks.typeName(track)),
    };
    if (tasks.classOf(task) === TaskClass.Other) return [own];
    if (tasks.classOf(task) === TaskClass.Hccl) {
      const infos = tasks.hcclInfo(task) === NONE ? [] : [tasks.hcclInfo(task)];
      return [own, { master: tasks.isMaster(task) ? 'yes' : 'no' }, ...fieldsOf(grouped, 'hcclInfo', infos)];
    }
    const op = tasks.op(task);
    const ofOp = (['nodeBasic', 'nodeAttr', 'tensor'] as const).flatMap((kind) => {
      const rows = grouped.tree.recordsOf(tasks.launch(task), kind);
      const ownRows = rows.filter((row) => grouped.host[kind].u64(row, PAYLOAD) === op);
      return fieldsOf(grouped, kind, ownRows);
    });
    return [own, ...ofOp];
  }

  private ofCollective(task: number): Fields[] {
    const { tasks, tree } = this.grouped;
    return [this.launchOf(task), ...fieldsOf(this.grouped, 'hcclOp', tree.recordsOf(tasks.launch(task), 'hcclOp'))];
  }

  private ofDpuTask(row: number): Fields {
    const { dpuTrack } = this.grouped.host;
    return {
      device: deviceIndexOf(dpuTrack, row),
      stream: dpuTrack.u16(row, Track.stream),
      'Task Type': 'AI_CPU',
      'Task Id': dpuTrack.u32(row, Track.task),
      'Thread Id': dpuTrack.u32(row, Header.thread),
    };
  }

  private launchOf(task: number): Fields {
    const { apis, tasks, tracks } = this.grouped;
    const model = tasks.spanAt(task, Level.model);
    return {
      connection_id: tasks.launch(task) === NONE ? -1 : connectionOf(tasks.launch(task)),
      'Model Id': model === NONE ? this.capturedModel(tasks.track(task)) : apis.item(model),
      'Request Id': model === NONE ? -1 : apis.requestId(model),
      device: tracks.device(tasks.track(task)),
    };
  }

  private capturedModel(track: number): number {
    const { tracks, host, clock } = this.grouped;
    const ticksOf = (row: number) => host.captureStream.ticks(row, Header.time, clock);
    const latest = (what: string | number) =>
      this.captures.get(`${tracks.device(track)} ${what}`)?.findLast((row) => ticksOf(row) <= tracks.ticks(track));
    const begun = latest(tracks.stream(track));
    if (begun === undefined) return NO_MODEL;
    const model = host.captureStream.u16(begun, Captured.model);
    const destroyed = latest(`model ${model}`);
    return destroyed !== undefined && ticksOf(destroyed) > ticksOf(begun) ? NO_MODEL : model;
  }
}

const ofDeviceTask = (log: DeviceTasks, row: number): Fields => ({
  connection_id: -1,
  device: log.device.index,
  stream: log.stream(row),
  'Task Type': log.typeName(row),
  'Task Id': log.task(row),
  'Batch Id': log.batch(row),
  'Subtask Id': log.context(row),
});
