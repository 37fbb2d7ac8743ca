import type { LinkId } from '../../model/tables.ts';
import type { Process, Thread } from '../../model/tracks.ts';
import { newMap, remember } from '../remember.ts';
import type { Database } from '../sqlite/database.ts';
import type { RowWriter } from '../sqlite/row-writer.ts';
import type { Cell } from '../sqlite/rows.ts';
import { textOf } from '../sqlite/schema.ts';
import { type Strings, stringsIn } from '../sqlite/strings.ts';
import { findRank, findStartNs } from './capture.ts';
import { Devices } from './devices.ts';

/** CUPTI sets every bit of an id that does not apply. */
export const isId = (id: Cell): boolean => typeof id === 'number' && id >= 0 && id !== 2 ** 32 - 1;

type InContext = Record<'globalPid' | 'contextId' | 'deviceId', Cell>;

interface GlobalId {
  /** With its machine. */
  process: string;
  pid: number;
  tid: number;
  thread?: Thread;
  /** By device, then by stream id. */
  streams?: Map<Cell, Map<Cell, Thread>>;
}

/** From the top: 16 bits for the machine, 24 for the process and 24 for the thread. */
function splitGlobalId(cell: Cell): GlobalId {
  const id = /^-?\d+$/.test(String(cell)) ? BigInt(String(cell)) : 0n;
  return {
    process: String(id >> 24n),
    pid: Number((id >> 24n) & 0xffffffn),
    tid: Number(id & 0xffffffn),
    thread: undefined,
    streams: undefined,
  };
}

/** The processes, threads, devices and names that the events of one export refer to. */
export class Session {
  readonly strings: Strings;
  private readonly ids = new Map<Cell, GlobalId>();
  private readonly threadNames = new Map<Cell, Cell>();
  private readonly processNames = new Map<string, string>();
  private readonly streamNames = new Map<string, string>();
  private readonly contexts: Map<Cell, Map<Cell, Cell>>;
  private readonly devices: Devices;
  private readonly rankInName: number | undefined;
  private firstWorker: string | undefined;
  /** Exports that were trimmed by hand may not say whose a kernel is. */
  private readonly hasProcesses: boolean;

  constructor(
    readonly database: Database,
    readonly writer: RowWriter,
  ) {
    const { source } = writer.builder;
    this.strings = stringsIn(database, 'StringIds', 'value');
    this.contexts = writer.kept('contexts');
    this.devices = new Devices(database);
    const kernels = database.rows('CUPTI_ACTIVITY_KIND_KERNEL', []);
    this.hasProcesses = !kernels.table || kernels.has('globalPid');
    for (const { globalTid, nameId } of database.rows('ThreadNames', ['globalTid', 'nameId']))
      this.threadNames.set(globalTid, nameId);
    for (const { globalPid, name } of database.rows('PROCESSES', ['globalPid', 'name']))
      this.processNames.set(this.processOf(globalPid), textOf(name));
    for (const row of database.rows('TARGET_INFO_CUDA_CONTEXT_INFO', ['processId', 'contextId', 'deviceId']))
      this.contextsOf(row.processId).set(row.contextId, row.deviceId);
    for (const row of database.rows('TARGET_INFO_NVTX_CUDA_STREAM', ['processId', 'streamId', 'name']))
      this.streamNames.set(`${row.processId} ${row.streamId}`, textOf(row.name));
    source.clockOffsetNs = findStartNs(database);
    this.rankInName = source.rank;
    source.rank = findRank(database, source.rank);
  }

  processOf(globalId: Cell): string {
    return this.split(globalId).process;
  }

  thread(globalTid: Cell): Thread {
    const id = this.split(globalTid);
    if (!id.thread) {
      id.thread = this.writer.builder.thread(String(id.pid), String(id.tid));
      id.thread.name ||= this.strings(this.threadNames.get(globalTid)) ?? '';
      id.thread.process.name ||= this.processNames.get(id.process) ?? '';
    }
    return id.thread;
  }

  process(globalPid: Cell): Process {
    return this.writer.builder.process(String(this.split(globalPid).pid));
  }

  /** As the device's tracks have it. */
  deviceNumber({ globalPid, deviceId }: Omit<InContext, 'contextId'>): Cell {
    return this.devices.find(this.split(globalPid).pid, deviceId).number;
  }

  noteContext({ globalPid, contextId, deviceId }: InContext): void {
    const devices = this.contextsOf(this.split(globalPid).pid);
    if (!devices.has(contextId)) devices.set(contextId, deviceId);
  }

  deviceOfContext({ globalPid, contextId, deviceId }: InContext): Cell {
    return (contextId ? this.contextsOf(this.split(globalPid).pid).get(contextId) : undefined) ?? deviceId;
  }

  stream({ globalPid, streamId }: Record<'globalPid' | 'streamId', Cell>, deviceId: Cell): Thread {
    const id = this.split(globalPid);
    id.streams ??= new Map();
    const ofDevice = remember(id.streams, deviceId, newMap<Cell, Thread>);
    return remember(ofDevice, streamId, () => this.findStream(id, deviceId, streamId));
  }

  private findStream({ process, pid }: GlobalId, deviceId: Cell, streamId: Cell): Thread {
    this.firstWorker ??= process;
    // The environment is then that of a launcher, and the file holds several ranks.
    if (process !== this.firstWorker) this.writer.builder.source.rank = this.rankInName;
    const { number, name } = this.devices.find(pid, deviceId);
    const isContext = !isId(streamId);
    const stream = this.writer.stream(number, isContext ? -1 : streamId, pid, isContext ? 'Context' : undefined);
    const title = this.streamNames.get(`${pid} ${streamId}`);
    if (title) stream.name += ` (${title})`;
    stream.process.deviceName ||= name;
    return stream;
  }

  correlation(id: Cell, globalId: Cell): LinkId {
    return this.writer.correlation(id, this.hasProcesses ? this.processOf(globalId) : undefined);
  }

  name(id: Cell): string {
    return this.writer.required(this.strings(id)) ?? `String ${id}`;
  }

  /** The device of each. */
  private contextsOf(pid: Cell): Map<Cell, Cell> {
    return remember(this.contexts, pid, newMap<Cell, Cell>);
  }

  private split(globalId: Cell): GlobalId {
    return remember(this.ids, globalId, splitGlobalId);
  }
}
